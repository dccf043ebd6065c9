// SPDX-License-Identifier: BSD-3-Clause
#include "model/columns.hpp"

#include "model/json.hpp"

namespace clsweep {

const std::vector<std::string>& listed_as(const std::string& role) {
  static const std::map<std::string, std::vector<std::string>> lists = parse_object(
#include "built_in_columns.inc"
  );
  return lists.at(role);
}

std::string column_of(std::string_view dimension) {
  const bool plain = dimension == "rows" || dimension == "cols" || dimension == "nnz";
  return std::string(plain ? "" : "size_").append(dimension);
}

std::string cell_of(ElementType precision) {
  return std::string(precision == ElementType::none ? "" : name_of(precision));
}

}  // namespace clsweep
