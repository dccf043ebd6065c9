// SPDX-License-Identifier: BSD-3-Clause
#include "model/interface.hpp"
#include "operations/operation.hpp"
#include "support/error.hpp"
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

const Operation* find_operation(std::string_view name) {
  const auto found = operations.find(name);
  return found != operations.end() ? found->second : nullptr;
}

double share_of_flops(std::string_view operation, const Json& knobs) {
  const Operation* found = find_operation(operation);
  return found != nullptr && found->share_of_flops != nullptr ? found->share_of_flops(knobs) : 1;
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
