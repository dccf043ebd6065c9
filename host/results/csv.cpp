// SPDX-License-Identifier: BSD-3-Clause
#include "results/csv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/identity.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

constexpr std::array design_columns{"design", "operation", "variant", "precision"};
constexpr std::array input_columns{"input", "rows", "cols", "nnz"};
constexpr std::array result_columns{
    "device",      "driver",     "status",      "message",  "time_ms",   "min_ms",
    "ci_low_ms",   "ci_high_ms", "samples",     "gflops",   "gbps",      "sol_ms",
    "sol_percent", "bound",      "error_ratio", "build_ms", "layout_ms", "layout_bytes"};
constexpr std::array further_columns{
    "cache",          "wall_ms",       "sol_note",  "ceiling",       "profile",
    "max_error",      "peak_gflops",   "peak_gbps", "emulated",      "machine",
    "device_index",   "rank",          "tied",      "final_ms",      "final_low_ms",
    "final_high_ms",  "drift_percent", "form",      "key",           "kind",
    "speedup",        "final_wall_ms", "limit_ms",  "limit_percent", "limit",
    "off_target",     "items_per_s",   "item_unit", "reference",     "cycles",
    "padding_percent"};

/// The fields that a record or a row may have beside its columns.
constexpr std::array other_fields{"schema",
                                  "checksum",
                                  "samples_ms",
                                  "flops",
                                  "bytes",
                                  "own_flops",
                                  "data_bytes",
                                  "moved_bytes",
                                  "written_bytes",
                                  "launch",
                                  "launches",
                                  "library",
                                  "matrix_units",
                                  "may_use_matrix_units",
                                  "recipe",
                                  "other_recipes",
                                  "recipe_added_later",
                                  "fingerprint",
                                  "timeout_s",
                                  "build_timeout_s",
                                  "target",
                                  "platform",
                                  "platform_version",
                                  "device_type",
                                  "environment",
                                  "build_options",
                                  "version",
                                  "kernel_hash",
                                  "design_hash",
                                  "files_hash",
                                  "headers",
                                  "case_hash",
                                  "binary_hash",
                                  "synthesis",
                                  "measured_at",
                                  "reused_at",
                                  "merged",
                                  "study",
                                  "input_name",
                                  "problem",
                                  "caches",
                                  "limit_gbps",
                                  "speedup_over",
                                  "knob_columns",
                                  "refused",
                                  "time",
                                  "attempt",
                                  "features",
                                  "host_clock",
                                  "speedup_by",
                                  "device_setup",
                                  "compute_units",
                                  "gate_gap_ms"};

bool is_upper_case(std::string_view name) {
  return std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

/// A knob whose name means something else in a row gets a prefix.
std::string column_of_knob(const std::string& knob) {
  const auto is_among = [&](const auto&... groups) {
    return ((std::ranges::count(groups, knob) > 0) || ...);
  };
  const bool is_taken = is_among(design_columns, input_columns, result_columns, area_columns,
                                 further_columns, other_fields);
  return is_taken || knob.starts_with("size_") || knob.starts_with("knob_") ? "knob_" + knob : knob;
}

std::string header_of(std::vector<std::string> columns) {
  for (std::string& name : columns) {
    name = std::ranges::all_of(name, is_name_character) ? name : csv_text(name);
  }
  return fmt::format("{}\n", fmt::join(columns, ","));
}

/// An empty `digits` keeps all of a real number's.
std::string line_of(std::vector<std::string> cells, const Json& row, std::optional<int> digits) {
  for (std::string& cell : cells) {
    const auto value = row.find(cell);
    if (value == row.end() || value->is_null()) {
      cell.clear();
    } else if (value->is_string()) {
      cell = csv_text(value->get_ref<const std::string&>());
    } else {
      cell = value->is_number_float() && digits
                 ? fmt::format("{:.{}g}", value->get<double>(), *digits)
                 : to_text(*value);
    }
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace

void CsvColumns::add_knob(const std::string& knob) {
  if (std::find(common_knobs.begin(), common_knobs.end(), knob) == common_knobs.end()) {
    knobs_.insert(knob);
  }
}

void CsvColumns::add_those_of(const Json& record) {
  for (const auto& field : record.items()) {
    if (field.key().starts_with("size_")) {
      sizes_.insert(field.key());
    } else if (is_upper_case(field.key())) {
      add_knob(field.key());
    }
  }
  for (const std::string& column : field_or(record, "knob_columns", std::vector<std::string>())) {
    add_knob(column);
  }
}

std::vector<std::string> CsvColumns::names() const {
  std::vector<std::string> all;
  const auto append = [&](const auto&... groups) {
    (all.insert(all.end(), groups.begin(), groups.end()), ...);
  };
  append(design_columns, common_knobs, knobs_, input_columns, sizes_, result_columns, area_columns,
         further_columns);
  if (has_device_setup_) {
    all.emplace_back("device_setup");
  }
  return all;
}

std::string CsvColumns::header() const {
  return header_of(names());
}

std::string CsvColumns::row(const Json& record) const {
  return line_of(names(), record, 7);
}

Json design_fields(const Design& design) {
  Json fields = {{"design", design.name},
                 {"operation", design.operation},
                 {"variant", design.variant},
                 {"precision", cell_of(design.precision)}};
  for (const auto& knob : design.knobs.items()) {
    const std::string column = column_of_knob(knob.key());
    fields[column] = knob.value();
    if (!is_upper_case(column)) {
      fields["knob_columns"].push_back(column);
    }
  }
  return fields;
}

std::string csv_table(const std::vector<std::string>& columns, const Json& rows) {
  std::string text = header_of(columns);
  for (const Json& row : rows) {
    text += line_of(columns, row, std::nullopt);
  }
  return text;
}

std::string csv_text(std::string_view text) {
  if (text.empty()) {
    return "";
  }
  // Spreadsheets evaluate a formula even inside quotes, and some skip white space to find one.
  const std::size_t first = text.find_first_not_of(" \t\r\n");
  const bool formula =
      first != text.npos && std::string_view("=+-@").find(text[first]) != text.npos;
  std::string cell = formula || text.front() == '\t' || text.front() == '\r' ? "\"'" : "\"";
  // A trip through JSON replaces the bytes that are not UTF-8.
  for (const char character : Json::parse(to_text(text)).get<std::string>()) {
    cell.append(character == '"' ? 2 : 1, character);
  }
  return cell + '"';
}

}  // namespace clsweep
