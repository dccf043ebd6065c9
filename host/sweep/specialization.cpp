// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/specialization.hpp"

#include <set>

#include "model/parameters.hpp"
#include "model/status.hpp"
#include "support/hash.hpp"

namespace clsweep {

std::optional<std::string> specialization_mismatch(const Design& design, const Case& problem) {
  for (const auto& [name, size] : design.specialized_dimensions) {
    if (!problem.dimensions.contains(name) || problem.dimensions.at(name) != size) {
      return fmt::format("the design is specialized on {} = {}", name, size);
    }
  }
  for (const auto& [name, hash] : design.specialized_operands) {
    const Arrays& operands = problem.real.operands;
    const std::string found = operands.contains(name) ? hash_of(operands.at(name).bytes()) : "none";
    if (found != hash) {
      return fmt::format("the design is specialized on another {}; this case's hash is {}", name,
                         found);
    }
  }
  return std::nullopt;
}

std::optional<Json> obstacle_to(const Design& design, const Case& problem, const Json& parameters) {
  if (const auto mismatch = specialization_mismatch(design, problem)) {
    return outcome_of(Status::unsupported, *mismatch);
  }
  try {
    for (const Expression& constraint : design.constraints) {
      if (!holds(constraint, design.names(problem.dimensions))) {
        return outcome_of(Status::unsupported, "the case breaks the constraint " + constraint);
      }
    }
  } catch (const Refusal& refusal) {
    return outcome_of(Status::build_error, refusal.what());
  }
  const std::optional<std::string> unfit = unfit_argument(design, problem, parameters);
  return unfit ? std::optional(outcome_of(Status::build_error, *unfit)) : std::nullopt;
}

std::vector<std::size_t> designs_for(const std::vector<Design>& designs, const Case& problem,
                                     bool one_of_several) {
  std::vector<std::size_t> chosen;
  std::set<std::size_t> mismatched;
  std::set<std::pair<std::string, Json>> served;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    const Design& design = designs[index];
    if (design.precision != problem.precision) {
      continue;
    }
    chosen.push_back(index);
    if (specialization_mismatch(design, problem)) {
      mismatched.insert(index);
    } else if (one_of_several && !design.variant.empty()) {
      served.emplace(design.variant, design.knobs);
    }
  }
  std::erase_if(chosen, [&](std::size_t index) {
    return mismatched.contains(index) &&
           served.contains({designs[index].variant, designs[index].knobs});
  });
  return chosen;
}

}  // namespace clsweep
