// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>

#include "model/interface.hpp"
#include "operations/operation.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

const std::map<std::string_view, const Operation*> operations = {
#include "built_in_operations.inc"
};

const Operation& operation_named(std::string_view name) {
  const auto found = operations.find(name);
  if (found == operations.end()) {
    refuse("found the operation '{}', expected one of {}, or a case of your own through --case",
           name, list_keys(operations));
  }
  return *found->second;
}

}  // namespace

Work work_of(std::string_view operation, const Ingredients& ingredients) {
  return operation_named(operation).work_of(ingredients);
}

double share_of_flops(std::string_view operation, const Json& knobs) {
  const auto found = operations.find(operation);
  const auto share = found != operations.end() ? found->second->share_of_flops : nullptr;
  return share != nullptr ? share(knobs) : 1;
}

Avoidable avoidable_in(const Case& test_case) {
  const auto found = operations.find(test_case.operation);
  if (found == operations.end()) {
    return {};
  }
  const Arrays& operands = test_case.real.operands;
  std::map<std::string, double> unread;
  for (const auto& [operand, index, extent] : found->second->gathers) {
    // A ready case may have other operands than the built-in ones.
    if (!operands.contains(operand) || !operands.contains(index) ||
        operands.at(index).type() != ElementType::i32 || !test_case.dimensions.contains(extent)) {
      continue;
    }
    std::vector<bool> is_read(
        std::clamp<std::int64_t>(test_case.dimensions.at(extent), 1, max_index));
    for (const std::size_t place : operands.at(index).as<std::int32_t>()) {
      is_read[std::min(place, is_read.size() - 1)] = true;
    }
    unread[operand] = static_cast<double>(operands.at(operand).bytes().size()) *
                      static_cast<double>(std::count(is_read.begin(), is_read.end(), false)) /
                      static_cast<double>(is_read.size());
  }
  const auto least_bytes = found->second->least_bytes;
  return {unread, least_bytes != nullptr ? std::optional(least_bytes(test_case)) : std::nullopt};
}

Case make_case(std::string_view operation, Ingredients ingredients) {
  const Work work = work_of(operation, ingredients);
  if (work.unit.empty() == (ingredients.precision == ElementType::none)) {
    refuse("found the precision {}, which {} does not have", name_of(ingredients.precision),
           operation);
  }
  Case result;
  result.operation = operation;
  result.precision = ingredients.precision;
  result.dimensions = work.dimensions;
  if (work.unit.empty()) {
    result.flops = work.flops;
    result.bytes = work.bytes(size_of(ingredients.precision));
  } else {
    result.items = work.items;
    result.unit = work.unit;
    result.bytes = work.integer_bytes;
  }
  for (const Operand& operand : interface_of(operation, ingredients.precision)) {
    if (operand.is_written() && operand.type != ingredients.precision) {
      result.output_types[operand.name] = operand.type.value_or(ElementType::none);
    }
  }
  operation_named(operation).add_values(result, ingredients);
  return result;
}

}  // namespace clsweep
