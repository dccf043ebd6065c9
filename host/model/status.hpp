// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/fields.hpp"

namespace clsweep {

/// docs/results.md explains each status.
enum class Status { ok, built, unsupported, wrong, build_error, crash, timeout };

std::string_view name_of(Status status);
void to_json(Json& json, Status status);
void from_json(const Json& json, Status& status);

/// How a build, a synthesis or a measurement ended.
struct Outcome {
  Status status = Status::ok;
  std::optional<std::string> message{};
  std::optional<double> error_ratio{};  ///< The largest error, as a share of what is allowed.
  CLSWEEP_FIELDS(status, message, error_ratio)

  bool is_ok() const { return status == Status::ok; }

  /// Whether the outcome counts against a design.
  bool is_failure() const;

  std::string cause() const { return message.value_or(""); }
};

}  // namespace clsweep
