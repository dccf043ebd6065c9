// SPDX-License-Identifier: BSD-3-Clause
#include "results/row.hpp"

#include <algorithm>
#include <set>

#include "model/columns.hpp"

namespace clsweep {
namespace {

template <typename... Parts>
std::set<std::string, std::less<>> keys_of() {
  std::set<std::string, std::less<>> keys{"schema", "checksum", "knob_columns", "refused", "time"};
  const auto add = [&](FieldNames names, const auto&... /*members*/) {
    while (!names.rest.empty()) {
      keys.emplace(names.next());
    }
  };
  (Parts().with_fields(add), ...);
  return keys;
}

/// Readers know a knob by its upper case, so `knob_columns` lists the knobs that are in lower case.
void add_knob_cells(Json& cells, const Json& knobs) {
  Json others;
  for (const auto& [name, value] : knobs.get_ref<const Json::object_t&>()) {
    const std::string column = column_of_knob(name);
    append_field(cells, column, value);
    if (!is_upper_case(column)) {
      others.push_back(column);
    }
  }
  append_field(cells, "knob_columns", others);
}

}  // namespace

Row::Row(const Record& shown, std::string input_label)
    : record(&shown),
      input(std::move(input_label)),
      label(shown.bench.label),
      light(shown.light),
      area(shown.area) {
  context.input_name = shown.plain_name();
  context.kind = shown.is_library() ? "library" : "design";
  // Only a vendor's binary runs on an FPGA.
  context.off_target =
      shown.is_ranked() && shown.code.target.ends_with("fpga") && !shown.build.binary_hash;
}

Json cells_of(const Row& row) {
  Json cells = fields_of(*row.record, row.light, row.area);
  cells["input"] = row.input;
  if (row.label) {
    cells["label"] = *row.label;
  }
  append_field(cells, "schema", Record::schema);
  add_knob_cells(cells, row.record->id.knobs);
  for (const auto& [dimension, size] : row.record->problem.dimensions) {
    append_field(cells, column_of(dimension), size);
  }
  to_json(cells, row.context);
  to_json(cells, row.standing);
  return cells;
}

Json cells_of(const DesignId& id, const Outcome& outcome, double build_ms, const Area& area) {
  Json cells = id;
  add_knob_cells(cells, id.knobs);
  to_json(cells, outcome);
  to_json(cells, area);
  append_field(cells, "build_ms", build_ms);
  return parse_object(to_text(cells));  // This replaces the bytes of a name that are not UTF-8.
}

bool is_upper_case(std::string_view column) {
  return std::ranges::none_of(column, [](char each) { return each >= 'a' && each <= 'z'; });
}

std::string column_of_knob(const std::string& knob) {
  static const auto taken = keys_of<DesignId, Problem, Bench, Outcome, Times, BuildFacts, Area,
                                    Usage, Light, Code, History, Context, Standing>();
  const bool is_taken = taken.contains(knob) || column_of(knob) == knob ||
                        knob.starts_with("size_") || knob.starts_with("knob_");
  return is_taken ? "knob_" + knob : knob;
}

}  // namespace clsweep
