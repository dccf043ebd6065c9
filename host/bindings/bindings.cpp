// SPDX-License-Identifier: BSD-3-Clause
// The host's functions, for scripts/clsweep/support/bindings.py. Arguments and results are
// MessagePack. A path travels as bytes, since it need not be UTF-8.
#include <fmt/ranges.h>

#include <functional>
#include <numeric>
#include <utility>

#include "cases/design_folders.hpp"
#include "cases/flag_values.hpp"
#include "cases/inputs.hpp"
#include "model/combinations.hpp"
#include "results/results_folder.hpp"
#include "support/outputs.hpp"

namespace clsweep {
namespace {

using Paths = std::vector<fs::path>;
using Texts = std::vector<std::string>;

Json as_bytes(std::string_view text) {
  return Json::binary({text.begin(), text.end()});
}

void turn_bytes_into_text(Json& value) {
  if (value.is_binary()) {
    value = std::string(value.get_binary().begin(), value.get_binary().end());
  } else if (value.is_structured()) {
    std::ranges::for_each(value, turn_bytes_into_text);
  }
}

Scope scope_from(const Json& names) {
  Scope scope;
  for (const auto& [name, value] : names.get_ref<const Json::object_t&>()) {
    scope[name] = value_from(value);
  }
  return scope;
}

Division division_for(bool is_exact) {
  return is_exact ? Division::exact : Division::as_in_c;
}

Json value_of_expression(const std::string& text, const Json& names, bool is_exact) {
  const Value value = value_of(text, scope_from(names), division_for(is_exact));
  return std::visit([](const auto& each) { return Json(each); }, value);
}

/// Gives the names that come before any fault of syntax, and the fault's message.
Json names_in_expression(const std::string& text) {
  std::set<std::string> names;
  const Value any;
  const auto collect = [&](std::string_view name) {
    names.emplace(name);
    return &any;
  };
  try {
    parsed(text, collect, Division::as_in_c);
  } catch (const Refusal& fault) {
    return Json::array({names, as_bytes(fault.what())});
  }
  return Json::array({names, nullptr});
}

Json combinations(const Json& values_by_knob, const Json& rules, std::size_t most) {
  std::vector<Knob> knobs;
  for (const auto& [name, values] : values_by_knob.get_ref<const Json::object_t&>()) {
    std::ranges::transform(values, std::back_inserter(knobs.emplace_back(Knob{name, {}}).values),
                           value_from);
  }
  std::vector<Constraint> constraints;
  for (const Json& rule : rules) {
    constraints.push_back(
        {rule["text"], scope_from(rule["names"]), division_for(rule["is_exact"])});
  }
  const auto [choices, broken] = valid_combinations(knobs, constraints, most);
  const auto* first = reinterpret_cast<const char*>(choices.data());
  return Json::array({as_bytes({first, choices.size() * sizeof choices[0]}), broken});
}

Json designs(const Paths& given, const Json& shard) {
  Json found = Json::array();
  for (const fs::path& folder :
       complete_designs(given, shard.is_null() ? Shard() : Shard::parse(shard))) {
    found.push_back(as_bytes(folder.string()));
  }
  return found;
}

Json description_of(const fs::path& folder) {
  const Design design = load_design(folder);
  Json launches = Json::array();
  for (std::size_t step = 0; step < design.steps.size(); ++step) {
    const std::vector<Step> alone{design.steps[step]};
    for (const Launch* launch : all_of_kind<Launch>(alone)) {
      launches.push_back({{"step", step},
                          {"kernel", launch->kernel},
                          {"parts", launch->may_cut ? Json(design.parts()) : Json()}});
    }
  }
  return {{"target", design.target},
          {"source", as_bytes(design.source)},
          {"source_file", design.source_file},
          {"hash", design.hash},
          {"files_hash", design.files_hash},
          {"name_as_version", as_bytes(name_of_version(design.name, design.hash))},
          {"build_options", design.build_options},
          {"launches", launches},
          {"calling_thread", design.calling_thread},
          {"lacks_binary", design.is_for_fpga() && Synthesis(design).identity("hardware").empty()}};
}

ProblemOptions options_from(const Texts& sizes, const Texts& operands) {
  ProblemOptions options;
  std::ranges::for_each(sizes, [&](const std::string& text) { options.add_sizes(text); });
  std::ranges::for_each(operands, [&](const std::string& text) { options.add_operand(text); });
  return options;
}

Json axes_and_operands(const Texts& sizes, const Texts& operands) {
  const ProblemOptions options = options_from(sizes, operands);
  Json found = Json::array({Json::array(), Json::array()});
  for (const SizeAxis& axis : options.sizes) {
    found[0].push_back(
        Json::array({as_bytes(fmt::format("{}", fmt::join(axis.names, "="))), axis.values}));
  }
  for (const auto& [name, file] : options.operands.files) {
    found[1].push_back(Json::array({as_bytes(name), as_bytes(file.string())}));
  }
  return found;
}

Json inputs(const Texts& sizes, const Texts& operands, const Paths& matrices, const Json& seed) {
  ProblemOptions options = options_from(sizes, operands);
  options.matrices = matrices;
  options.operands.seed =
      seed.is_null() ? options.operands.seed : whole_number<std::uint64_t>("--seed", seed);
  Json found = Json::array();
  for (const Input& input : list_inputs(options)) {
    found.push_back(Json::array(
        {as_bytes(input.full_name()), as_bytes(input.path.string()), input.operands.sizes}));
  }
  return found;
}

Json cached_case(const std::string& key) {
  const auto found = CaseCache().find(key);
  return found ? Json::array({as_bytes(found->first.string()), found->second}) : Json();
}

void keep_case(const std::string& key, const fs::path& folder, const std::string& remark) {
  CaseCache().adopt(key, folder, remark);
}

std::string csv_table(const Texts& columns, const Json& rows) {
  std::string text = csv_header(columns);
  for (const Json& row : rows) {
    text += csv_line(columns, row, std::nullopt);
  }
  return text;
}

/// Checks an image of design.json, and gives the type and the number of a pixel's elements.
Json pixel_of(const Json& image) {
  const PixelFormat pixel = pixel_format_named(image_from(image).format);
  return Json::array({name_of(pixel.element), pixel.elements});
}

std::string checked_sampler(const std::string& text) {
  return name_of(sampler_named(text));
}

std::string name_of_sampler(bool normalized, std::uint32_t addressing, std::uint32_t filter) {
  return name_of(SamplerSettings{normalized, addressing, filter});
}

using Binding = std::function<Json(const Json& arguments)>;

/// Converts each of Python's arguments to the type of the function's parameter in that place.
template <typename Result, typename... Parameters>
Binding binding_of(Result (*function)(Parameters...)) {
  return [function](const Json& arguments) {
    return [&]<std::size_t... places>(std::index_sequence<places...>)->Json {
      if constexpr (std::is_void_v<Result>) {
        function(arguments.at(places).template get<std::decay_t<Parameters>>()...);
        return {};
      } else {
        return function(arguments.at(places).template get<std::decay_t<Parameters>>()...);
      }
    }
    (std::index_sequence_for<Parameters...>());
  };
}

/// Packs the rows on several threads, into an array that starts with the columns.
std::string packed_rows(const fs::path& folder) {
  const ResultsFolder results(folder, Access::read);
  const std::vector<std::string> rows = results.all_rows(to_msgpack);
  std::string array = "\xDD";  // MessagePack's mark for an array, before its length in 32 bits.
  for (const int shift : {24, 16, 8, 0}) {
    array += static_cast<char>((rows.size() + 1) >> shift);
  }
  array += to_msgpack(results.columns());
  array.reserve(std::transform_reduce(rows.begin(), rows.end(), array.size(), std::plus(),
                                      std::ranges::size));
  for (const std::string& row : rows) {
    array += row;
  }
  return array;
}

std::string answer_to(const std::string& name, const Json& given) {
  static const std::map<std::string, Binding> functions{
      {"value_of", binding_of(value_of_expression)},
      {"names_in", binding_of(names_in_expression)},
      {"combinations", binding_of(combinations)},
      {"designs", binding_of(designs)},
      {"describe", binding_of(description_of)},
      {"axes_and_operands", binding_of(axes_and_operands)},
      {"inputs", binding_of(inputs)},
      {"needs_importer", binding_of(needs_importer)},
      {"cached_case", binding_of(cached_case)},
      {"keep_case", binding_of(keep_case)},
      {"csv", binding_of(csv_table)},
      {"pixel_of", binding_of(pixel_of)},
      {"name_of_pixel_format", binding_of(name_of_pixel_format)},
      {"checked_sampler", binding_of(checked_sampler)},
      {"name_of_sampler", binding_of(name_of_sampler)},
      {"is_replaceable", binding_of(is_replaceable)},
      {"require_replaceable", binding_of(require_replaceable)},
      {"remove_output", binding_of(remove_output)},
      {"put_in_place", binding_of(put_in_place)},
      {"require_results_folder", binding_of(require_results_folder)}};
  return name == "rows" ? packed_rows(given[0]) : to_msgpack(functions.at(name)(given));
}

}  // namespace
}  // namespace clsweep

/// Returns the result, or a refusal's message, in a buffer that the thread's next call replaces.
extern "C" const char* clsweep_call_host(const char* name, const char* arguments, std::size_t* size,
                                         bool* is_refusal) {
  thread_local std::string answer;
  try {
    clsweep::Json given = clsweep::Json::from_msgpack(arguments, arguments + *size);
    clsweep::turn_bytes_into_text(given);
    clsweep::answer_to(name, given).swap(answer);
  } catch (const std::exception& error) {
    answer = error.what();
    *is_refusal = true;
  }
  *size = answer.size();
  return answer.data();
}
