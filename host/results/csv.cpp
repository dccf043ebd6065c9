// SPDX-License-Identifier: BSD-3-Clause
#include "results/csv.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "model/columns.hpp"
#include "results/row.hpp"
#include "support/text.hpp"

namespace clsweep {

void CsvColumns::add_knobs(const Json& knobs) {
  for (const auto& [name, value] : knobs.get_ref<const Json::object_t&>()) {
    if (std::ranges::count(common_knobs, name) == 0) {
      knobs_.insert(column_of_knob(name));
    }
  }
}

void CsvColumns::add_sizes(const Integers& dimensions) {
  for (const auto& [name, size] : dimensions) {
    if (column_of(name) != name) {
      sizes_.insert(column_of(name));
    }
  }
}

std::vector<std::string> CsvColumns::names(bool with_device_setup) const {
  std::vector<std::string> all;
  const auto append = [&](const auto&... groups) {
    (all.insert(all.end(), groups.begin(), groups.end()), ...);
  };
  append(listed_as("design"), common_knobs, knobs_, listed_as("input"), sizes_, listed_as("result"),
         listed_as("area"), listed_as("further"));
  if (with_device_setup) {
    all.emplace_back("device_setup");
  }
  return all;
}

std::string csv_header(std::vector<std::string> columns) {
  for (std::string& name : columns) {
    name = std::ranges::all_of(name, is_name_character) ? name : csv_text(name);
  }
  return fmt::format("{}\n", fmt::join(columns, ","));
}

std::string csv_line(std::vector<std::string> columns, const Json& cells,
                     std::optional<int> digits) {
  for (std::string& cell : columns) {
    const Json* value = find_field(cells, cell);
    if (value == nullptr) {
      cell.clear();
    } else if (value->is_string()) {
      cell = csv_text(value->get_ref<const std::string&>());
    } else if (value->is_number_float() && (digits || !std::isfinite(value->get<double>()))) {
      cell = fmt::format("{:.{}g}", value->get<double>(), digits.value_or(1));
    } else {
      cell = to_text(*value);
    }
  }
  return fmt::format("{}\n", fmt::join(columns, ","));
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
