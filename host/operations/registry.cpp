// SPDX-License-Identifier: BSD-3-Clause
#include "operations/operation.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {

MakeCase operation_named(std::string_view name) {
  static const std::map<std::string_view, MakeCase> operations = {
      {"spmv", make_spmv_case},
  };
  const auto found = operations.find(name);
  if (found == operations.end()) {
    refuse("found the operation '{}', expected {}, or a case of your own through --case", name,
           list_keys(operations));
  }
  return found->second;
}

}  // namespace clsweep
