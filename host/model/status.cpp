// SPDX-License-Identifier: BSD-3-Clause
#include "model/status.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "model/columns.hpp"

namespace clsweep {
namespace {

constexpr std::array<std::string_view, 7> names{"ok",          "built", "unsupported", "wrong",
                                                "build_error", "crash", "timeout"};

}  // namespace

std::string_view name_of(Status status) {
  return names.at(static_cast<std::size_t>(status));
}

void to_json(Json& json, Status status) {
  json = name_of(status);
}

void from_json(const Json& json, Status& status) {
  const auto* found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) {
    refuse("found the status {}, expected one of {}", to_text(json), fmt::join(names, ", "));
  }
  status = static_cast<Status>(found - names.begin());
}

bool Outcome::is_failure() const {
  return std::ranges::count(listed_as("failed_statuses"), name_of(status)) > 0;
}

}  // namespace clsweep
