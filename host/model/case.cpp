// SPDX-License-Identifier: BSD-3-Clause
#include "model/case.hpp"

#include <cmath>

#include "arrays/npy.hpp"
#include "model/json.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

using Names = std::vector<std::string>;
using Hashes = std::map<std::string, std::string>;

constexpr const char* mixed_hashes = "mixed/hashes.json";

std::string file_of(std::string_view set, std::string_view name, std::string_view role = "") {
  return fmt::format("{}/{}{}.npy", set, name, role);
}

template <typename Map>
Names names_in(const Map& map) {
  Names names;
  for (const auto& entry : map) {
    names.push_back(entry.first);
  }
  return names;
}

std::string hash_of_array(const Array& array) {
  return hash_of(to_text({name_of(array.type()), array.shape(), hash_of(array.bytes())}));
}

class CaseReader {
 public:
  CaseReader(fs::path folder, const Json& description)
      : folder_(std::move(folder)),
        operands_(field<Names>(description, "operands")),
        outputs_(field<Names>(description, "outputs")) {
    if (outputs_.empty()) {
      refuse("found no outputs, expected at least one");
    }
  }

  /// Operands that the set does not have are those of `base`.
  ValueSet read_set(std::string_view set_name, const ValueSet& base) {
    ValueSet set;
    for (const std::string& name : operands_) {
      const auto shared = base.operands.find(name);
      if (shared == base.operands.end()) {
        set.operands[name] = read(set_name, name);
      } else if (fs::exists(folder_ / file_of(set_name, name))) {
        set.operands[name] = read_like(shared->second, set_name, name);
      } else {
        set.operands[name] = shared->second;
      }
    }
    for (const std::string& name : outputs_) {
      Expectation& output = set.outputs[name];
      output.values = base.outputs.empty()
                          ? read(set_name, name, ".expected")
                          : read_like(base.outputs.at(name).values, set_name, name, ".expected");
      output.bounds = read(set_name, name, ".bound");
      if (output.bounds.type() != ElementType::f64 ||
          (output.bounds.size() != 1 && output.bounds.size() != output.values.size())) {
        refuse("{} must hold one float64, or one for each element of {}",
               file_of(set_name, name, ".bound"), name);
      }
      const auto start = set.operands.find(name);
      const bool is_real = output.values.type() == ElementType::f64;
      if ((!is_real && !is_integer(output.values.type())) ||
          (start != set.operands.end() && start->second.size() != output.values.size())) {
        refuse("{} must hold one float64 or integer for each element of {}",
               file_of(set_name, name, ".expected"), name);
      }
      output.has_nan = is_real && std::ranges::any_of(output.values.as<double>(),
                                                      [](double each) { return std::isnan(each); });
    }
    return set;
  }

  const Hashes& hashes() const { return hashes_; }

 private:
  Array read(std::string_view set, std::string_view name, std::string_view role = "") {
    if (!is_name(name)) {
      refuse("found the operand '{}', expected letters, digits and underscores", name);
    }
    Array array = map_npy(folder_ / file_of(set, name, role));
    hashes_[file_of(set, name, role)] = hash_of_array(array);
    return array;
  }

  Array read_like(const Array& model, std::string_view set, std::string_view name,
                  std::string_view role = "") {
    Array array = read(set, name, role);
    if (array.type() != model.type() || array.size() != model.size()) {
      refuse("{}: found {} of {}, expected {} of {}", file_of(set, name, role), array.size(),
             name_of(array.type()), model.size(), name_of(model.type()));
    }
    return array;
  }

  fs::path folder_;
  Names operands_;
  Names outputs_;
  Hashes hashes_;
};

void describe_types(Case& problem, const Json& description) {
  for (const auto& [name, type] :
       field_or(description, "types", std::map<std::string, std::string>())) {
    problem.output_types[name] = element_type_named(type);
  }
  problem.scalars = field_or(description, "scalars", problem.scalars);
  for (const std::string& name : problem.scalars) {
    if (!problem.real.operands.contains(name) || problem.real.operands.at(name).size() != 1 ||
        problem.real.outputs.contains(name)) {
      refuse("found the scalar {}, expected an operand of one element that is no output", name);
    }
  }
  for (const auto& [name, output] : problem.real.outputs) {
    const ElementType type = problem.type_of_buffer(name).value_or(ElementType::none);
    if (type == ElementType::none) {
      refuse("found no type for the output {}, expected one in \"types\"", name);
    }
    if (output.values.type() != ElementType::f64 && output.values.type() != type) {
      refuse("found expected values of {} for the output {}, which is of {}",
             name_of(output.values.type()), name, name_of(type));
    }
  }
}

Case read_case(const fs::path& folder, const std::string& text) {
  const Json description = parse_document(text);
  Case problem;
  problem.operation = field<std::string>(description, "operation");
  problem.precision = precision_named(field<std::string>(description, "precision"));
  problem.dimensions = field<Integers>(description, "dimensions");
  for (const auto& [name, size] : problem.dimensions) {
    // The name becomes a column's.
    if (!is_name(name) || !description["dimensions"][name].is_number_integer()) {
      refuse(
          "found the dimension '{}' = {}, expected letters, digits and underscores, and an integer",
          name, to_text(description["dimensions"][name]));
    }
  }
  if (description.contains("flops")) {
    problem.flops = field<double>(description, "flops");
  }
  if (description.contains("items")) {
    problem.items = field<double>(description, "items");
    problem.unit = field<std::string>(description, "unit");
  }
  problem.reference = field_or<std::string>(description, "reference", "");
  problem.bytes = field<double>(description, "bytes");
  problem.summary = field_or<std::string>(description, "summary", "");

  CaseReader reader(folder, description);
  problem.real = reader.read_set("real", {});
  describe_types(problem, description);
  if (fs::exists(folder / "exact")) {
    problem.exact = reader.read_set("exact", problem.real);
  }
  if (field_or(description, "hashes", reader.hashes()) != reader.hashes()) {
    refuse("the arrays do not match their hashes");
  }
  problem.hash = hash_of(text + to_text(reader.hashes()));
  if (fs::exists(folder / "mixed")) {
    CaseReader mixed_reader(folder, description);
    problem.mixed = mixed_reader.read_set("mixed", problem.real);
    if (fs::exists(folder / mixed_hashes) &&
        field<Hashes>(parse_document(read_file(folder / mixed_hashes)), "hashes") !=
            mixed_reader.hashes()) {
      refuse("the arrays in mixed/ do not match their hashes");
    }
  }
  return problem;
}

/// Returns the hashes of the files.
Hashes save_set(const fs::path& folder, std::string_view set_name, const ValueSet& set,
                const ValueSet& base) {
  Hashes hashes;
  const auto save = [&](const std::string& file, const Array& array) {
    write_npy(folder / file, array);
    hashes[file] = hash_of_array(array);
  };
  for (const auto& [name, array] : set.operands) {
    if (!base.operands.contains(name) || !same_memory(array, base.operands.at(name))) {
      save(file_of(set_name, name), array);
    }
  }
  for (const auto& [name, output] : set.outputs) {
    save(file_of(set_name, name, ".expected"), output.values);
    save(file_of(set_name, name, ".bound"), output.bounds);
  }
  return hashes;
}

}  // namespace

std::optional<ElementType> Case::type_of_buffer(std::string_view name) const {
  if (const auto operand = real.operands.find(name); operand != real.operands.end()) {
    return scalars.contains(name) ? std::nullopt : std::optional(operand->second.type());
  }
  if (!real.outputs.contains(name)) {
    return std::nullopt;
  }
  const auto stated = output_types.find(name);
  return stated != output_types.end() ? stated->second : precision;
}

void save_case(const fs::path& folder, const Case& problem) {
  Hashes hashes = save_set(folder, "real", problem.real, {});
  hashes.merge(save_set(folder, "exact", problem.exact, problem.real));
  if (const Hashes mixed = save_set(folder, "mixed", problem.mixed, problem.real); !mixed.empty()) {
    write_file(folder / mixed_hashes, to_text({{"schema", schema}, {"hashes", mixed}}, 2) + '\n');
  }
  Json description = {{"schema", schema},
                      {"operation", problem.operation},
                      {"precision", name_of(problem.precision)},
                      {"dimensions", problem.dimensions},
                      {"flops", problem.flops.value_or(0)},
                      {"bytes", problem.bytes},
                      {"summary", problem.summary},
                      {"operands", names_in(problem.real.operands)},
                      {"outputs", names_in(problem.real.outputs)},
                      {"hashes", hashes}};
  if (problem.items) {
    description.erase("flops");
    description.update({{"items", *problem.items}, {"unit", problem.unit}});
  }
  for (const auto& [name, type] : problem.output_types) {
    description["types"][name] = name_of(type);
  }
  write_file(folder / "case.json", to_text(description, 2) + '\n');
}

Case load_case(const fs::path& folder) {
  const std::string text = read_file(folder / "case.json");
  return naming_file((folder / "case.json").string(), [&] { return read_case(folder, text); });
}

}  // namespace clsweep
