// SPDX-License-Identifier: BSD-3-Clause
#include "operations/traffic.hpp"

#include <algorithm>

#include "model/ceilings.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

constexpr std::size_t first_level_lines = 768;
constexpr std::size_t lines_at_a_time = 4;  // A design keeps this much of a place in registers.

/// Follows the indices through a first-level cache that evicts its oldest line.
std::size_t scattered_reads_in(std::span<const std::int32_t> indices, std::size_t places,
                               std::size_t place_bytes) {
  const std::size_t places_per_line = std::max<std::size_t>(line_bytes / place_bytes, 1);
  const std::size_t lines_per_place = std::max<std::size_t>(place_bytes / line_bytes, 1);
  const std::size_t capacity = first_level_lines / std::min(lines_per_place, lines_at_a_time);
  std::vector<std::uint32_t> fetched_at(ceil_div(places, places_per_line));
  std::uint32_t fetches = 0;
  std::size_t scattered = 0;
  for (const std::size_t place : indices) {
    std::uint32_t& when = fetched_at[std::min(place, places - 1) / places_per_line];
    if (when == 0 || fetches - when >= capacity) {
      scattered += when != 0 ? 1 : 0;  // A line's first read counts among the bytes that move.
      when = ++fetches;
    }
  }
  return scattered * lines_per_place;
}

/// Each run of equal indices starts at another place of the operand, where no stream has led.
std::size_t runs_in(std::span<const std::int32_t> indices) {
  std::size_t runs = 0;
  for (std::size_t at = 1; at < indices.size(); ++at) {
    runs +=
        indices[at] != indices[at - 1] && std::int64_t{indices[at]} - 1 != indices[at - 1] ? 1 : 0;
  }
  return runs;
}

double unread_share(std::span<const std::int32_t> indices, std::size_t places) {
  std::vector<bool> is_read(places);
  for (const std::size_t place : indices) {
    is_read[std::min(place, places - 1)] = true;
  }
  return static_cast<double>(std::count(is_read.begin(), is_read.end(), false)) /
         static_cast<double>(places);
}

}  // namespace

Traffic traffic_of(const Case& test_case) {
  Traffic traffic;
  const Operation* operation = find_operation(test_case.operation);
  if (operation == nullptr) {
    return traffic;
  }
  const Arrays& operands = test_case.real.operands;
  for (const auto& [operand, index, extent] : operation->gathers) {
    // A ready case may have other operands than the built-in ones.
    if (!operands.contains(operand) || !operands.contains(index) ||
        operands.at(index).type() != ElementType::i32 ||
        (extent != nullptr && !test_case.dimensions.contains(extent))) {
      continue;
    }
    const auto indices = operands.at(index).as<std::int32_t>();
    const std::size_t bytes = operands.at(operand).bytes().size();
    if (extent == nullptr) {
      (bytes < far_table_bytes / 4 ? traffic.scattered_reads : traffic.far_reads) +=
          runs_in(indices);
      continue;
    }
    const std::size_t places =
        std::clamp<std::int64_t>(test_case.dimensions.at(extent), 1, max_index);
    traffic.unread_bytes[operand] = static_cast<double>(bytes) * unread_share(indices, places);
    traffic.scattered_reads +=
        scattered_reads_in(indices, places, std::max<std::size_t>(bytes / places, 1));
  }
  if (operation->least_bytes != nullptr) {
    traffic.least_bytes = operation->least_bytes(test_case);
  }
  return traffic;
}

}  // namespace clsweep
