// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/specialization.hpp"

#include <set>

#include "model/parameters.hpp"
#include "model/properties.hpp"
#include "model/suitability.hpp"

namespace clsweep {

std::optional<Outcome> obstacle_to(const Design& design, const Case& test_case,
                                   const Json& parameters) {
  try {
    if (const auto reason = unsuitability(design, test_case.dimensions, test_case.real.operands)) {
      return Outcome{Status::unsupported, *reason};
    }
  } catch (const Refusal& refusal) {
    return Outcome{Status::build_error, refusal.what()};
  }
  const std::optional<std::string> unfit = unfit_argument(design, test_case, parameters);
  return unfit ? std::optional(Outcome{Status::build_error, *unfit}) : std::nullopt;
}

std::vector<std::size_t> designs_for(const std::vector<Design>& designs, const Case& test_case,
                                     bool one_of_several) {
  std::vector<std::size_t> chosen;
  std::set<std::size_t> mismatched;
  std::set<std::pair<std::string, Json>> served;
  for (std::size_t index = 0; index < designs.size(); ++index) {
    const Design& design = designs[index];
    // A library's set-up that is named after a property takes only the cases with that property.
    const std::string_view set_up = design.library ? std::string_view(design.library->set_up) : "";
    if (design.precision != test_case.precision ||
        (std::ranges::count(property::all, set_up) > 0 && !test_case.properties.contains(set_up))) {
      continue;
    }
    chosen.push_back(index);
    if (specialization_mismatch(design, test_case.dimensions, test_case.real.operands)) {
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
