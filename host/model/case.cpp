// SPDX-License-Identifier: BSD-3-Clause
#include "model/case.hpp"

#include "arrays/npy.hpp"
#include "model/design.hpp"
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

Names names_in(const auto& map) {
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

  /// Reads a value set, and takes from `base` each operand for which the set has no file.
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
      if (base.outputs.empty()) {
        output.expect(read(set_name, name, ".expected"));
      } else {
        output.fields = base.outputs.at(name).fields;
        output.expect(read_like(base.outputs.at(name).values, set_name, name, ".expected"));
      }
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

void read_types(Case& test_case, const Json& description) {
  for (const auto& [name, type] :
       field_or(description, "types", std::map<std::string, std::string>())) {
    test_case.output_types[name] = element_type_named(type);
  }
  test_case.scalars = field_or(description, "scalars", test_case.scalars);
  test_case.structs = field_or(description, "structs", test_case.structs);
  for (const std::string& name : test_case.scalars) {
    if (!test_case.real.operands.contains(name) || test_case.real.operands.at(name).size() == 0 ||
        test_case.real.outputs.contains(name)) {
      refuse("found the scalar {}, expected an operand that has a value and is no output", name);
    }
  }
  for (const auto& [name, output] : test_case.real.outputs) {
    const ElementType type = test_case.type_of_buffer(name).value_or(ElementType::none);
    if (type == ElementType::none) {
      refuse("found no type for the output {}, expected one in \"types\"", name);
    }
    if (output.values.type() != ElementType::f64 && output.values.type() != type) {
      refuse("found expected values of {} for the output {}, which is of {}",
             name_of(output.values.type()), name, name_of(type));
    }
  }
}

/// Reads how an output's structs are made up, and how far it may be from a kernel's own result.
void read_comparison(const Json& description, const std::string& name, ElementType type,
                     Expectation& output) {
  for (const std::string& field :
       field_or(field_or(description, "fields", Json::object()), name, Names())) {
    output.fields.push_back(element_type_named(field));
  }
  output.tolerances =
      field_or(field_or(description, "tolerances", Json::object()), name, output.tolerances);
  const std::size_t words = std::max<std::size_t>(output.fields.size(), 1);
  bool fits = output.values.size() % words == 0 &&
              (output.tolerances.empty() || output.tolerances.size() == words);
  for (std::size_t at = 0; at < output.fields.size(); ++at) {
    fits = fits && size_of(output.fields[at]) <= (words - at) * size_of(type);
  }
  if (!fits) {
    refuse("found fields or tolerances that do not fit the output {}", name);
  }
}

Case read_case(const fs::path& folder, const std::string& text) {
  const Json description = parse_document(text);
  Case test_case;
  test_case.operation = field<std::string>(description, "operation");
  test_case.precision = precision_named(field<std::string>(description, "precision"));
  test_case.dimensions = field<Integers>(description, "dimensions");
  for (const auto& [name, size] : test_case.dimensions) {
    // A dimension's name becomes a column of results.csv.
    if (!is_name(name) || !description["dimensions"][name].is_number_integer()) {
      refuse(
          "found the dimension '{}' = {}, expected letters, digits and underscores, and an integer",
          name, to_text(description["dimensions"][name]));
    }
  }
  if (description.contains("flops")) {
    test_case.flops = field<double>(description, "flops");
  }
  if (description.contains("items")) {
    test_case.items = field<double>(description, "items");
    test_case.unit = field<std::string>(description, "unit");
  }
  test_case.reference = field_or<std::string>(description, "reference", "");
  test_case.properties = field_or(description, "properties", test_case.properties);
  test_case.bytes = field<double>(description, "bytes");
  test_case.summary = field_or<std::string>(description, "summary", "");

  CaseReader reader(folder, description);
  test_case.real = reader.read_set("real", {});
  read_types(test_case, description);
  test_case.unanswered = field_or(description, "unanswered", test_case.unanswered);
  for (auto& [name, output] : test_case.real.outputs) {
    read_comparison(description, name, test_case.type_of_buffer(name).value_or(ElementType::u8),
                    output);
    if (!test_case.unanswered.contains(name)) {
      output.widen_bounds(test_case.real.start_of(name));
    }
  }
  if (fs::exists(folder / "exact")) {
    test_case.exact = reader.read_set("exact", test_case.real);
  }
  if (field_or(description, "hashes", reader.hashes()) != reader.hashes()) {
    refuse("the arrays do not match their hashes");
  }
  const std::string reference =
      test_case.unanswered.empty() ? "" : load_design(folder / "reference").hash;
  test_case.hash = hash_of(text + to_text(reader.hashes()) + reference);
  if (fs::exists(folder / "mixed")) {
    CaseReader mixed_reader(folder, description);
    test_case.mixed = mixed_reader.read_set("mixed", test_case.real);
    if (fs::exists(folder / mixed_hashes) &&
        field<Hashes>(parse_document(read_file(folder / mixed_hashes)), "hashes") !=
            mixed_reader.hashes()) {
      refuse("the arrays in mixed/ do not match their hashes");
    }
  }
  return test_case;
}

/// Writes the arrays that `set` does not share with `base`, and returns their hashes.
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

std::map<std::string, ValueKind> Case::kinds() const {
  std::map<std::string, ValueKind> all{
      {"real", ValueKind::real}, {"exact", ValueKind::exact}, {"mixed", ValueKind::mixed}};
  std::erase_if(all, [&](const auto& kind) { return values(kind.second).outputs.empty(); });
  return all;
}

void save_answers(const fs::path& folder, const Case& test_case) {
  for (const auto& [set, kind] : test_case.kinds()) {
    for (const std::string& name : test_case.unanswered) {
      const Expectation& output = test_case.values(kind).outputs.at(name);
      write_npy(folder / file_of(set, name, ".expected"), output.values);
      write_npy(folder / file_of(set, name, ".bound"), output.bounds);
    }
  }
}

void load_answers(const fs::path& folder, Case& test_case) {
  for (const auto& [set, kind] : test_case.kinds()) {
    for (const std::string& name : test_case.unanswered) {
      Expectation& output = test_case.values(kind).outputs.at(name);
      const std::size_t count = output.values.size();
      output.expect(map_npy(folder / file_of(set, name, ".expected")));
      output.bounds = map_npy(folder / file_of(set, name, ".bound"));
      if (output.values.size() != count || output.bounds.size() != count) {
        refuse("{}: found the answers to another case", folder.string());
      }
    }
  }
  test_case.unanswered.clear();
}

void save_case(const fs::path& folder, const Case& test_case) {
  Hashes hashes = save_set(folder, "real", test_case.real, {});
  hashes.merge(save_set(folder, "exact", test_case.exact, test_case.real));
  if (const Hashes mixed = save_set(folder, "mixed", test_case.mixed, test_case.real);
      !mixed.empty()) {
    write_file(folder / mixed_hashes, to_text({{"schema", schema}, {"hashes", mixed}}, 2) + '\n');
  }
  Json description = {{"schema", schema},
                      {"operation", test_case.operation},
                      {"precision", name_of(test_case.precision)},
                      {"dimensions", test_case.dimensions},
                      {"flops", test_case.flops.value_or(0)},
                      {"bytes", test_case.bytes},
                      {"summary", test_case.summary},
                      {"operands", names_in(test_case.real.operands)},
                      {"outputs", names_in(test_case.real.outputs)},
                      {"hashes", hashes}};
  if (test_case.items) {
    description.erase("flops");
    description.update({{"items", *test_case.items}, {"unit", test_case.unit}});
  }
  if (!test_case.properties.empty()) {
    description["properties"] = test_case.properties;
  }
  for (const auto& [name, type] : test_case.output_types) {
    description["types"][name] = name_of(type);
  }
  write_file(folder / "case.json", to_text(description, 2) + '\n');
}

Case load_case(const fs::path& folder) {
  const std::string text = read_file(folder / "case.json");
  return naming_file((folder / "case.json").string(), [&] { return read_case(folder, text); });
}

}  // namespace clsweep
