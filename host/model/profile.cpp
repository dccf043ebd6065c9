// SPDX-License-Identifier: BSD-3-Clause
#include "model/profile.hpp"

#include <algorithm>

#include "model/json.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

double positive(const Json& table, const std::string& name) {
  const auto value = field<double>(table, name);
  if (!(value >= 1e-9 && value <= 1e12)) {
    refuse("found {} = {}, expected a positive number", name, value);
  }
  return value;
}

}  // namespace

Ceilings Profile::ceilings(std::string_view precision) const {
  const auto found = peak_gflops.find(rated_as(precision));
  if (found == peak_gflops.end()) {
    refuse("the profile {} knows {}, but not {}", name, list_keys(peak_gflops), precision);
  }
  const auto matrix = matrix_gflops.find(precision);
  return {found->second, peak_gbps, name, matrix != matrix_gflops.end() ? matrix->second : 0};
}

Profile parse_profile(std::string_view json) {
  const Json document = parse_document(json);
  Profile profile{field<std::string>(document, "name"), 0, {}};
  const auto memory = field<Json>(document, "memory");
  profile.peak_gbps = positive(memory, "clock_ghz") * positive(memory, "pump_rate") *
                      positive(memory, "bus_bits") / 8;
  const auto compute = field<Json>(document, "compute");
  profile.channels = memory.contains("channels") ? positive(memory, "channels") : 1;
  profile.clock_ghz = positive(compute, "clock_ghz");
  const double core_gigahertz =
      positive(compute, "units") * positive(compute, "cores_per_unit") * profile.clock_ghz;
  const auto flops = field<Json>(compute, "flops_per_cycle");
  for (const auto& entry : flops.items()) {
    profile.peak_gflops[entry.key()] = core_gigahertz * positive(flops, entry.key());
  }
  const Json matrix_flops = field_or(compute, "matrix_flops_per_cycle", Json::object());
  for (const auto& entry : matrix_flops.items()) {
    profile.matrix_gflops[entry.key()] = core_gigahertz * positive(matrix_flops, entry.key());
  }
  return profile;
}

double Schedule::model_ms(const Profile& profile) const {
  if (static_cast<double>(channels) > profile.channels) {
    refuse("the design streams from {} memory channels, and the profile {} states {}", channels,
           profile.name, profile.channels);
  }
  const double transfer_ns = word_bytes * profile.channels / profile.peak_gbps;
  return 1e-6 * static_cast<double>(cycles) * std::max(1 / profile.clock_ghz, transfer_ns);
}

}  // namespace clsweep
