// SPDX-License-Identifier: BSD-3-Clause
#include "model/interface.hpp"

#include <algorithm>

#include "support/error.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

using Role = Operand::Role;

Operand in(const char* name, std::vector<Expression> axes) {
  return {name, Role::input, std::move(axes)};
}

Operand out(const char* name, std::vector<Expression> axes) {
  return {name, Role::output, std::move(axes)};
}

Operand coefficients(const char* name, const char* count) {
  return {name, Role::coefficients, {count}};
}

Operand into(const char* name, std::vector<Expression> axes, const char* range) {
  return {name, Role::indices, std::move(axes), range};
}

Interface with_csr(const Operand& dense, const Operand& result) {
  return {{"Ap", Role::starts, {"rows + 1"}, "nnz"},
          into("Aj", {"nnz"}, "cols"),
          coefficients("Ax", "nnz"),
          dense,
          result};
}

const std::map<std::string_view, Interface>& interfaces() {
  static const Interface product{in("A", {"m", "k"}), in("B", {"k", "n"}), out("C", {"m", "n"})};
  static const std::map<std::string_view, Interface> all{
      {"spmv", with_csr(in("x", {"cols"}), {"y", Role::updated, {"rows"}})},
      {"spmm", with_csr(in("B", {"cols", "n"}), out("C", {"rows", "n"}))},
      {"gemm", product},
      {"strassen", product},
      {"hpe",
       {in("A", {"I", "N"}), coefficients("C", "J"), into("P", {"J", "K"}, "N"), out("O", {"I"})}},
      {"sap",
       {in("A", {"I", "NA"}), in("B", {"I", "NB"}), coefficients("C", "K"), into("PA", {"K"}, "NA"),
        into("PB", {"K"}, "NB"), into("PO", {"K"}, "NO"), out("O", {"I", "NO"})}},
      {"opsa",
       {in("A", {"J", "K"}), in("B", {"J", "L"}), into("PO", {"J"}, "NO"),
        out("O", {"NO", "K", "L"})}},
      {"opsaw",
       {in("A", {"J", "K"}), in("B", {"J", "L"}), in("W", {"NW", "L"}), into("PO", {"J"}, "NO"),
        into("PW", {"J"}, "NW"), out("O", {"NO", "K", "L"})}},
      {"sasaw",
       {in("A", {"E", "NA"}), in("B", {"E", "L"}), coefficients("C", "N"),
        in("W", {"NW", "MW", "L"}), into("PO1", {"E"}, "NO"), into("PW1", {"E"}, "NW"),
        into("PA", {"N"}, "NA"), into("PW2", {"N"}, "MW"), into("PO2", {"N"}, "MO"),
        out("O", {"NO", "MO", "L"})}},
  };
  return all;
}

}  // namespace

Interface interface_of(std::string_view operation, ElementType precision) {
  const auto found = interfaces().find(operation);
  Interface interface = found != interfaces().end() ? found->second : Interface();
  for (Operand& operand : interface) {
    operand.type = operand.is_structure() ? ElementType::i32 : precision;
  }
  return interface;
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
