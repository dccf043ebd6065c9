// SPDX-License-Identifier: BSD-3-Clause
#include "model/interface.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

using Role = Operand::Role;

Role role_named(const std::string& name) {
  static const std::map<std::string, Role> roles{
      {"input", Role::input},     {"coefficients", Role::coefficients},
      {"indices", Role::indices}, {"starts", Role::starts},
      {"output", Role::output},   {"updated", Role::updated}};
  if (!roles.contains(name)) {
    refuse("found the role '{}', expected one of {}", name, list_keys(roles));
  }
  return roles.at(name);
}

Operand operand_from(const std::string& name, const Json& fields, ElementType precision) {
  allow_only(fields, {"role", "axes", "range", "type"});
  Operand operand{name, role_named(field<std::string>(fields, "role")),
                  field_or(fields, "axes", std::vector<Expression>()),
                  field_or<std::string>(fields, "range", "")};
  if (fields.contains("type")) {
    operand.type = element_type_named(field<std::string>(fields, "type"));
  } else if (!operand.axes.empty()) {
    operand.type = operand.is_structure() ? ElementType::i32 : precision;
  }
  return operand;
}

}  // namespace

Interface interface_from(const Json& operands, ElementType precision) {
  Interface interface;
  for (const auto& [name, fields] : operands.items()) {
    interface.push_back(operand_from(name, fields, precision));
  }
  return interface;
}

Interface interface_of(std::string_view operation, ElementType precision) {
  static const std::map<std::string_view, std::string_view> texts{
#include "built_in_interfaces.inc"
  };
  const auto text = texts.find(operation);
  return text != texts.end() ? interface_from(parse_object(text->second), precision) : Interface();
}

void check_structure(const Operand& operand, const Array& array, const Integers& dimensions) {
  const auto indices = array.as<std::int32_t>();
  const std::int64_t extent = dimensions.at(operand.range);
  if (operand.role == Role::starts) {
    if (indices.front() != 0 || indices.back() != extent || !std::ranges::is_sorted(indices)) {
      refuse("found {} from {} to {}, expected it to rise from 0 to {} = {} and never fall",
             operand.name, indices.front(), indices.back(), operand.range, extent);
    }
    return;
  }
  parallel_each(indices.size(), 1 << 20, [&](std::size_t at) {
    if (indices[at] < 0 || indices[at] >= extent) {
      refuse("found {}[{}] = {}, expected an index from 0 and below {} = {}", operand.name, at,
             indices[at], operand.range, extent);
    }
  });
}

}  // namespace clsweep
