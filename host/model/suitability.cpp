// SPDX-License-Identifier: BSD-3-Clause
#include "model/suitability.hpp"

#include "support/hash.hpp"

namespace clsweep {

std::optional<std::string> specialization_mismatch(const Design& design, const Integers& dimensions,
                                                   const Arrays& operands) {
  for (const auto& [name, size] : design.specialized_dimensions) {
    if (!dimensions.contains(name) || dimensions.at(name) != size) {
      return fmt::format("the design is specialized on {} = {}", name, size);
    }
  }
  for (const auto& [name, hash] : design.specialized_operands) {
    const std::string found = operands.contains(name) ? hash_of(operands.at(name).bytes()) : "none";
    if (found != hash) {
      return fmt::format("the design is specialized on another {}; this case's hash is {}", name,
                         found);
    }
  }
  return std::nullopt;
}

std::optional<std::string> unsuitability(const Design& design, const Integers& dimensions,
                                         const Arrays& operands) {
  for (const Expression& constraint : design.constraints) {
    if (!holds(constraint, design.names(dimensions))) {
      return "the case breaks the constraint " + constraint;
    }
  }
  return specialization_mismatch(design, dimensions, operands);
}

}  // namespace clsweep
