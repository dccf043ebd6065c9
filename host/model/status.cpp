// SPDX-License-Identifier: BSD-3-Clause
#include "model/status.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace clsweep {
namespace {

constexpr std::array<std::string_view, 7> names{"ok",          "built", "unsupported", "wrong",
                                                "build_error", "crash", "timeout"};

}  // namespace

std::string_view name_of(Status status) {
  return names.at(static_cast<std::size_t>(status));
}

Status status_of(const Json& outcome) {
  const auto name = field<std::string>(outcome, "status");
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) {
    refuse("found the status '{}', expected one of {}", name, fmt::join(names, ", "));
  }
  return static_cast<Status>(found - names.begin());
}

}  // namespace clsweep
