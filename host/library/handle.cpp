// SPDX-License-Identifier: BSD-3-Clause
#include "handle.hpp"

namespace clsweep {

std::string description_of(const Session& session, const OpenDesign& open) {
  constexpr std::array roles{"input", "coefficients", "indices", "starts", "output", "updated"};
  Json operands = Json::object();
  for (const Operand& operand : open.interface) {
    Json& described = operands[operand.name];
    described = {{"role", roles.at(static_cast<std::size_t>(operand.role))},
                 {"type", operand.type ? Json(name_of(*operand.type)) : Json()},
                 {"axes", open.is_built_in ? Json(operand.axes) : Json()}};
    if (!operand.range.empty()) {
      described["range"] = operand.range;
    }
    if (open.design.lengths.contains(operand.name)) {
      described["length"] = open.design.lengths.at(operand.name);
    }
    if (open.exported_counts.contains(operand.name)) {
      described["exported_count"] = open.exported_counts.at(operand.name);
    }
  }
  Json value_types = Json::object();
  for (const auto& [name, type] : open.value_types()) {
    value_types[name] = name_of(type);
  }
  const Design& design = open.design;
  return to_text({{"design", design.name},
                  {"operation", design.operation},
                  {"precision", name_of(design.precision)},
                  {"device", session.info().name},
                  {"alignment", session.alignment()},
                  {"exported_sizes", open.exported_dimensions},
                  {"specialized_sizes", design.specialized_dimensions},
                  {"value_types", value_types},
                  {"structs", open.exported_structs},
                  {"operands", operands}});
}

}  // namespace clsweep
