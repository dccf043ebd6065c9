// SPDX-License-Identifier: BSD-3-Clause
#include <algorithm>

#include "operations/operation.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

const std::map<std::string_view, const Operation*> operations = {
    {"gemm", &gemm},   {"hpe", &hpe},   {"opsa", &opsa}, {"opsaw", &opsaw},       {"sap", &sap},
    {"sasaw", &sasaw}, {"spmm", &spmm}, {"spmv", &spmv}, {"strassen", &strassen},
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

Work work_of(std::string_view operation, const Recipe& recipe) {
  return operation_named(operation).work_of(recipe);
}

double share_of_flops(std::string_view operation, const Json& knobs) {
  const auto found = operations.find(operation);
  const auto share = found != operations.end() ? found->second->share_of_flops : nullptr;
  return share != nullptr ? share(knobs) : 1;
}

std::map<std::string, double> unread_bytes_of(const Case& problem) {
  const auto found = operations.find(problem.operation);
  if (found == operations.end()) {
    return {};
  }
  const Arrays& operands = problem.real.operands;
  std::map<std::string, double> unread;
  for (const auto& [operand, index, extent] : found->second->gathers) {
    // A ready case may have other operands than the built-in ones.
    if (!operands.contains(operand) || !operands.contains(index) ||
        operands.at(index).type() != ElementType::i32 || !problem.dimensions.contains(extent)) {
      continue;
    }
    std::vector<bool> is_read(
        std::clamp<std::int64_t>(problem.dimensions.at(extent), 1, max_index));
    for (const std::size_t place : operands.at(index).as<std::int32_t>()) {
      is_read[std::min(place, is_read.size() - 1)] = true;
    }
    unread[operand] = static_cast<double>(operands.at(operand).bytes().size()) *
                      static_cast<double>(std::count(is_read.begin(), is_read.end(), false)) /
                      static_cast<double>(is_read.size());
  }
  return unread;
}

Case make_case(std::string_view operation, Recipe recipe) {
  const Work work = work_of(operation, recipe);
  Case result;
  result.operation = operation;
  result.precision = recipe.precision;
  result.dimensions = work.dimensions;
  result.flops = work.flops;
  result.bytes = work.bytes(size_of(recipe.precision));
  operation_named(operation).add_values(result, recipe);
  return result;
}

}  // namespace clsweep
