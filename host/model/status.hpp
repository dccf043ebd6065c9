// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string_view>

#include "model/json.hpp"

namespace clsweep {

/// How a build, a synthesis or a measurement ended; docs/results.md explains each.
enum class Status { ok, built, unsupported, wrong, build_error, crash, timeout };

std::string_view name_of(Status status);

/// Of a record, a build, a manifest or a worker's reply. Refuses an unknown one.
Status status_of(const Json& outcome);

inline bool is_ok(const Json& outcome) {
  return status_of(outcome) == Status::ok;
}

/// Whether it counts against a design.
inline bool is_failure(Status status) {
  return status >= Status::wrong;
}

inline void to_json(Json& json, Status status) {
  json = name_of(status);
}

inline Json outcome_of(Status status, std::string_view message) {
  return {{"status", status}, {"message", message}};
}

}  // namespace clsweep
