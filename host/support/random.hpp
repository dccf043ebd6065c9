// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>

namespace clsweep {

/// SplitMix64, with distributions that give the same numbers on every machine. The standard
/// library's distributions differ between vendors.
class Random {
 public:
  /// The streams of one seed are independent, so that each row or operand can have its own.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix(mix(seed + increment) + stream)) {}

  std::uint64_t next() { return mix(state_ += increment); }

  /// Draws uniformly from [0, bound), by rejecting the products that would favour some values.
  std::uint32_t below(std::uint32_t bound) {
    while (true) {
      const std::uint64_t product = (next() >> 32) * bound;
      const auto fraction = static_cast<std::uint32_t>(product);
      if (fraction >= bound || fraction >= (0U - bound) % bound) {
        return static_cast<std::uint32_t>(product >> 32);
      }
    }
  }

  /// Draws uniformly from [0, 1).
  double unit() { return static_cast<double>(next() >> 11) * 0x1p-53; }

  /// Draws uniformly from (-1, 1].
  double signed_unit() { return 1.0 - 2.0 * unit(); }

 private:
  static constexpr std::uint64_t increment = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t state_;
};

}  // namespace clsweep
