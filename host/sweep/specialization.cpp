// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/specialization.hpp"

#include <set>

#include "model/parameters.hpp"
#include "model/status.hpp"
#include "model/suitability.hpp"

namespace clsweep {

std::optional<Json> obstacle_to(const Design& design, const Case& problem, const Json& parameters) {
  try {
    if (const auto reason = unsuitability(design, problem.dimensions, problem.real.operands)) {
      return outcome_of(Status::unsupported, *reason);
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
    if (specialization_mismatch(design, problem.dimensions, problem.real.operands)) {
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
