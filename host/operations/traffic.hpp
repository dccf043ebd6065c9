// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "operations/operation.hpp"

namespace clsweep {

/// What a case's indices mean for the limit of every design.
struct Traffic {
  std::map<std::string, double> unread_bytes;  ///< For each operand, the bytes that no index names.
  std::optional<double> least_bytes;           ///< See Operation::least_bytes.
  std::uint64_t scattered_reads = 0;           ///< These reads miss the first level of cache.
  std::uint64_t far_reads = 0;                 ///< These reads miss the second level too.
};

/// The result is empty for a user's own operation.
Traffic traffic_of(const Case& test_case);

}  // namespace clsweep
