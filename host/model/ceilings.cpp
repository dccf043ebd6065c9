// SPDX-License-Identifier: BSD-3-Clause
#include "model/ceilings.hpp"

namespace clsweep {

double Ceilings::gbps_at(double bytes) const {
  double gbps = peak_gbps;
  // Data that is far larger than any level is in memory.
  double above = levels.empty() ? 0 : 2 * static_cast<double>(levels.back().bytes);
  for (std::size_t index = levels.size(); index-- > 0 && bytes < above;) {
    const auto size = static_cast<double>(levels[index].bytes);
    const double nearness = std::min((above - bytes) / (above - size), 1.0);
    gbps += nearness * std::max(levels[index].gbps - gbps, 0.0);
    above = size;
  }
  return gbps;
}

/// A cache shows as a plateau: three sizes in a row at nearly one rate, well above the next.
std::vector<Level> Ceilings::caches() const {
  constexpr double flat = 1.2;
  constexpr double step = 1.4;
  std::vector<Level> found;
  const auto rate = [&](std::size_t at) { return gbps_at(static_cast<double>(levels[at].bytes)); };
  double slower = peak_gbps;
  for (std::size_t last = levels.size(); last-- > 2;) {
    if (rate(last) > step * slower && rate(last - 2) < flat * rate(last)) {
      slower = rate(last - 2);
      found.insert(found.begin(), {levels[last].bytes, slower});
    }
  }
  return found;
}

Ceilings MeasuredCeilings::of(std::string_view precision) const {
  const auto rate = [name = rated_as(precision)](const std::map<std::string, double>& rates) {
    return rates.contains(name) ? rates.at(name) : 0;
  };
  return {rate(peak_gflops), peak_gbps,        "",        rate(matrix_gflops), levels, launch_ms,
          copy_gbps,         scattered_per_ns, far_per_ns};
}

void MeasuredCeilings::take_best_of(const MeasuredCeilings& other) {
  for (const auto rates : {&MeasuredCeilings::peak_gflops, &MeasuredCeilings::matrix_gflops}) {
    for (const auto& [precision, gflops] : other.*rates) {
      (this->*rates)[precision] = std::max((this->*rates)[precision], gflops);
    }
  }
  peak_gbps = std::max(peak_gbps, other.peak_gbps);
  copy_gbps = std::max(copy_gbps, other.copy_gbps);
  scattered_per_ns = std::max(scattered_per_ns, other.scattered_per_ns);
  far_per_ns = std::max(far_per_ns, other.far_per_ns);
  busy = busy && other.busy;
  launch_ms = std::min(launch_ms, other.launch_ms);
  for (Level& level : levels) {
    const auto same = std::ranges::find(other.levels, level.bytes, &Level::bytes);
    level.gbps = std::max(level.gbps, same != other.levels.end() ? same->gbps : 0);
  }
}

bool MeasuredCeilings::exceeds(const MeasuredCeilings& other, double factor) const {
  return peak_gbps > factor * other.peak_gbps || copy_gbps > factor * other.copy_gbps ||
         std::ranges::any_of(peak_gflops, [&](const auto& rate) {
           return rate.second > factor * other.of(rate.first).peak_gflops;
         });
}

}  // namespace clsweep
