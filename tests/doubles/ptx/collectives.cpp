// SPDX-License-Identifier: BSD-3-Clause
// The instructions that all lanes of a warp execute together.
#include <cmath>

#include "warp.hpp"

namespace ptx {
namespace {

void require_whole_warp(const Lanes& members) {
  if (static_cast<LaneMask>(members[0]) != all_lanes) {
    throw Fault("a member mask that leaves out lanes");
  }
}

/// `shfl.sync.idx d, a, lane, clamp, members`.
Action shuffle(const Instruction& in) {
  return [d = in[0], a = in[1], b = in[2], c = in[3], members = in[4]](Warp& warp, LaneMask) {
    require_whole_warp(warp.registers[members]);
    const Lanes values = warp.registers[a];
    for (std::size_t lane = 0; lane < warp_lanes; ++lane) {
      const std::size_t segment = warp.registers[c][lane] >> 8 & 31;
      const std::size_t last = (lane & segment) | (warp.registers[c][lane] & 31 & ~segment);
      const std::size_t source = (lane & segment) | (warp.registers[b][lane] & 31 & ~segment);
      warp.registers[d][lane] = values[source <= last ? source : lane];
    }
  };
}

Action ballot(const Instruction& in) {
  return [d = in[0], vote = in[1], members = in[2]](Warp& warp, LaneMask) {
    require_whole_warp(warp.registers[members]);
    std::uint64_t votes = 0;
    for (int lane = 0; lane < warp_lanes; ++lane) {
      votes |= (warp.registers[vote][lane] & 1) << lane;
    }
    warp.registers[d].fill(votes);
  };
}

/// The matrix units cut a sum in f32 off, and do not round it to the nearest.
float toward_zero(double sum) {
  const auto nearest = static_cast<float>(sum);
  return std::abs(nearest) > std::abs(sum) ? std::nextafter(nearest, 0.0F) : nearest;
}

/// `mma` computes D = A B + C for 8 or 16 rows and 8 columns. A lane's `quad` is its number over
/// four, and its `member` the remainder. The ISA's sections on matrix fragments give it these:
///   A's register i: row quad + 8 (i % 2), column member + 4 (i / 2)
///   B's register i: row member + 4 i, column quad
///   C's and D's register i: row quad + 8 (i / 2), column 2 member + i % 2
Action matrix_product(const Instruction& in) {
  const bool is_tf32 = in.has("tf32");
  const std::vector<Operand>& operands = in.operands;
  return [=](Warp& warp, LaneMask) {
    const auto element = [&](std::size_t operand, std::size_t index, std::size_t lane) -> double {
      const std::uint64_t bits = warp.registers[operands[operand].registers.at(index)][lane];
      // A factor in TF32 has no use for the last 13 bits of its register.
      return is_tf32 ? real_in<float>(operand < 3 ? bits & 0xffffe000 : bits)
                     : real_in<double>(bits);
    };
    const std::vector<Register>& targets = operands[0].registers;
    const std::size_t depth = 4 * operands[2].registers.size();
    std::array<Lanes, 4> results{};
    for (std::size_t index = 0; index < targets.size(); ++index) {
      for (std::size_t lane = 0; lane < warp_lanes; ++lane) {
        const std::size_t column = 2 * (lane % 4) + index % 2;
        double sum = element(3, index, lane);
        for (std::size_t k = 0; k < depth; ++k) {
          sum = std::fma(element(1, index / 2 + k / 4 * 2, lane / 4 * 4 + k % 4),
                         element(2, k / 4, 4 * column + k % 4), sum);
        }
        results.at(index)[lane] = is_tf32 ? bits_of(toward_zero(sum)) : bits_of(sum);
      }
    }
    for (std::size_t index = 0; index < targets.size(); ++index) {
      warp.registers[targets[index]] = results.at(index);
    }
  };
}

bool is_known_product(const Instruction& in) {
  const bool in_f64 = in.has("f64") && (in.has("m8n8k4") || in.has("m16n8k4") || in.has("m16n8k8"));
  return in_f64 || (in.has("tf32") && in.has("m16n8k8"));
}

}  // namespace

Action collective_action(const Instruction& in) {
  if (in.opcode == "shfl" && in.has("sync") && in.has("idx")) {
    return shuffle(in);
  }
  if (in.opcode == "vote" && in.has("sync") && in.has("ballot")) {
    return ballot(in);
  }
  return in.opcode == "mma" && is_known_product(in) ? matrix_product(in) : Action();
}

}  // namespace ptx
