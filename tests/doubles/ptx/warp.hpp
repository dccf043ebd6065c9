// SPDX-License-Identifier: BSD-3-Clause
// The state on which instructions act.
#pragma once

#include <array>
#include <bit>
#include <functional>
#include <span>

#include "module.hpp"

namespace ptx {

constexpr int warp_lanes = 32;
using Word = std::uint64_t;
using LaneMask = std::uint32_t;
constexpr LaneMask all_lanes = ~LaneMask{0};

/// One register in each lane. The bits beyond its type's are arbitrary.
using Lanes = std::array<Word, warp_lanes>;

/// The threads that have used an element of shared memory since the last barrier.
struct Users {
  static constexpr std::int16_t nobody = -1;
  static constexpr std::int16_t several = -2;
  std::int16_t writer = nobody;
  std::int16_t reader = nobody;
};

/// A variable or a buffer.
struct Region {
  std::string name;
  Space space = Space::global;
  std::span<std::uint8_t> bytes;
  std::size_t bytes_per_thread = 0;    ///< Each thread has its own part of a `.local` variable.
  mutable std::vector<Users> users{};  ///< By an element's first byte, in shared memory alone.
};

struct Memory {
  std::vector<Region> regions;
  /// If set, it is told of the first address of each load of a warp from a buffer.
  std::function<void(const std::uint8_t*)> on_global_load;
};

struct Warp {
  std::vector<Lanes> registers;
  const Memory* memory = nullptr;
  std::size_t first_thread = 0;  ///< Within the work-group.
};

/// What an instruction does to the given lanes.
using Action = std::function<void(Warp&, LaneMask)>;

template <typename Visit>
void for_each_lane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(std::countr_zero(mask));
  }
}

/// The type's bits of a register, extended by its sign or by zeros.
inline std::uint64_t extended(std::uint64_t bits, Type type) {
  const int unused = 64 - type.bits;
  return type.kind == 's' ? static_cast<std::int64_t>(bits << unused) >> unused
                          : bits << unused >> unused;
}

template <typename Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

template <typename Real>
Real real_in(std::uint64_t bits) {
  return std::bit_cast<Real>(static_cast<BitsOf<Real>>(bits));
}

template <typename Real>
std::uint64_t bits_of(Real value) {
  return std::bit_cast<BitsOf<Real>>(value);
}

/// Each of these gives an empty action for an instruction of another kind.
Action arithmetic_action(const Instruction& instruction);
Action memory_action(const Instruction& instruction);
Action collective_action(const Instruction& instruction);

}  // namespace ptx
