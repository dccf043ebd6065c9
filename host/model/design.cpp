// SPDX-License-Identifier: BSD-3-Clause
#include "model/design.hpp"

#include "model/json.hpp"
#include "support/hash.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

LayoutUse layout_from(const Json& layout) {
  allow_only(layout, {"name", "parameters", "operands", "prefix"});
  LayoutUse use{field<std::string>(layout, "name"),
                {},
                field_or(layout, "operands", std::vector<std::string>()),
                field_or<std::string>(layout, "prefix", "")};
  if (!use.prefix.empty() && !is_name(use.prefix)) {
    refuse("found the prefix '{}', expected letters, digits and underscores", use.prefix);
  }
  for (const auto& [name, value] : field_or(layout, "parameters", std::map<std::string, Json>())) {
    use.parameters[name] = expression_from(value);
  }
  return use;
}

Json knobs_from(const Json& description) {
  const auto knobs = field_or(description, "knobs", std::map<std::string, Json>());
  for (const auto& [name, value] : knobs) {
    if (!is_name(name) || value.is_structured() || value.is_null()) {
      refuse("found the knob {} = {:.60}, expected a name, and a number, a text or a truth value",
             name, to_text(value));
    }
    if (std::ranges::count(common_knobs, name) > 0 && !value.is_number_integer()) {
      refuse("found the knob {} = {:.60}, expected an integer", name, to_text(value));
    }
  }
  return knobs;
}

void read_requirements(Design& design, const Json& description) {
  for (const std::string& name : field_or(description, "requires", std::vector<std::string>())) {
    if (name.starts_with("cl_")) {
      design.required_extensions.push_back(name);
    } else if (name == "warps" || name == "matrix_units") {
      (name == "warps" ? design.requires_warps : design.requires_matrix_units) = true;
    } else {
      refuse("found the requirement '{}', expected warps, matrix_units or an extension", name);
    }
  }
  const Json limit = field_or(description, "max_registers", Json(0));
  if (!limit.is_number_integer() || limit < 0 || limit > 255) {
    refuse("found max_registers = {:.60}, expected 0 to 255", to_text(limit));
  }
  design.max_registers = limit.get<int>();
}

void read_source_file(Design& design, const Json& description) {
  design.source_file = field_or(description, "source", design.source_file);
  if (!design.is_hls() && design.source_file != "kernel.cl") {
    refuse("found the source '{}', expected kernel.cl or kernel.cpp", design.source_file);
  }
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    if (design.is_hls() && (design.target != "amd-fpga" || !launch->is_task ||
                            !is_name(launch->kernel) || !launch->build_options.empty())) {
      refuse("found HLS C++, expected the target amd-fpga, and tasks without options of their own");
    }
  }
}

void read_description(Design& design, const Json& description) {
  allow_only(description, {"schema",           "operation",      "variant",       "target",
                           "precision",        "knobs",          "build_options", "requires",
                           "max_registers",    "layouts",        "scratch",       "steps",
                           "constraints",      "specialized_on", "lengths",       "operands",
                           "unaligned_inputs", "calling_thread", "forms",         "comment",
                           "images",           "incumbent",      "source"});
  const std::vector<Json> none;
  design.operation = field<std::string>(description, "operation");
  design.variant = field_or<std::string>(description, "variant", "");
  design.target = field_or<std::string>(description, "target", "cpu");
  if (design.target.empty() || design.target.find_first_of("/.") != std::string::npos) {
    refuse("found the target '{}', expected a name such as cpu or gpu", design.target);
  }
  design.precision = precision_named(field<std::string>(description, "precision"));
  design.knobs = knobs_from(description);
  design.build_options = field_or<std::string>(description, "build_options", "");
  read_requirements(design, description);
  for (const Json& layout : field_or(description, "layouts", none)) {
    design.layouts.push_back(layout_from(layout));
  }
  for (const Json& buffer : field_or(description, "scratch", none)) {
    allow_only(buffer, {"name", "type", "count"});
    design.scratch.push_back({field<std::string>(buffer, "name"),
                              element_type_named(field<std::string>(buffer, "type")),
                              expression_from(field<Json>(buffer, "count"))});
    if (const std::string& name = design.scratch.back().name; !is_name(name)) {
      refuse("found the scratch buffer '{}', expected letters, digits and underscores", name);
    }
  }
  for (const auto& [name, image] : field_or(description, "images", std::map<std::string, Json>())) {
    design.images[name] = image_from(image);
  }
  design.steps = steps_in(description);
  read_source_file(design, description);
  design.incumbent = field_or<std::string>(description, "incumbent", "");
  design.operands =
      interface_from(field_or(description, "operands", Json::object()), design.precision);
  design.unaligned_inputs = field_or(description, "unaligned_inputs", false);
  design.calling_thread = field_or(description, "calling_thread", false);
  design.forms = field_or(description, "forms", design.forms);
  design.lengths = field_or(description, "lengths", design.lengths);
  design.constraints = field_or(description, "constraints", design.constraints);
  const Json specialized = field_or(description, "specialized_on", Json::object());
  allow_only(specialized, {"dimensions", "operands"});
  design.specialized_dimensions = field_or(specialized, "dimensions", Integers());
  design.specialized_operands = field_or(specialized, "operands", design.specialized_operands);
}

}  // namespace

Value value_from(const Json& value) {
  if (value.is_string()) {
    return value.get<std::string>();
  }
  if (value.is_boolean()) {
    return value.get<bool>() ? 1 : 0;
  }
  return value.is_number_float() ? Value(value.get<double>()) : Value(value.get<std::int64_t>());
}

std::int64_t Design::parts() const {
  constexpr std::int64_t most = 1024;
  const auto count = field_or<std::int64_t>(knobs, "COMP_U", 1);
  if (count < 1 || count > most) {
    refuse("found COMP_U = {}, expected 1 to {}", count, most);
  }
  return count;
}

bool Design::can_overwrite() const {
  return std::ranges::any_of(all_of_kind<Launch>(steps),
                             [](const Launch* launch) { return launch->mentions(overwrite_flag); });
}

std::string Design::first_launch_options() const {
  const std::vector<const Launch*> launches = all_of_kind<Launch>(steps);
  return launches.empty() ? "" : launches.front()->build_options;
}

std::string Design::headers_hash() const {
  std::string hashes;
  for (const auto& [file, content] : headers) {
    hashes += content;
  }
  return hashes.empty() ? "" : hash_of(hashes);
}

std::string name_of_version(const std::string& name, const std::string& hash) {
  return fmt::format("{}~{}", name, hash.substr(0, 8));
}

Scope Design::names(const Integers& dimensions) const {
  Scope known;
  for (const auto& knob : knobs.items()) {
    known[knob.key()] = value_from(knob.value());
  }
  known.insert(dimensions.begin(), dimensions.end());
  known.emplace("COMP_U", 1);
  if (precision != ElementType::none) {
    known.emplace("real_bytes", static_cast<std::int64_t>(size_of(precision)));
  }
  return known;
}

Design design_of(const LibrarySetUp& library, const std::string& operation, ElementType precision) {
  Design design;
  design.name = fmt::format("{}-{}-{}", library.name, library.set_up, name_of(precision));
  design.operation = operation;
  design.variant = library.name;
  design.precision = precision;
  design.hash = hash_of(design.name + library.version);  // The library's path is not hashed.
  design.library = library;
  return design;
}

Design load_design(const fs::path& folder) {
  Design design;
  design.folder = fs::absolute(folder).lexically_normal();
  if (!design.folder.has_filename()) {
    design.folder = design.folder.parent_path();
  }
  design.name = design.folder.filename();

  const std::string description = read_file(folder / "design.json");
  naming_file((folder / "design.json").string(),
              [&] { read_description(design, parse_document(description)); });
  design.source = read_file(folder / design.source_file);
  design.source_hash = hash_of(design.source);
  if (design.source.starts_with("\xEF\xBB\xBF")) {
    design.source.erase(0, 3);  // Windows editors add a byte order mark, which compilers reject.
  }
  design.headers = headers_of(design.source, design.build_options, design.folder);
  design.files_hash = hash_of(design.source_hash + description);
  design.hash = hash_of(design.source_hash + description + design.headers_hash());
  design.is_outdated = fs::exists(folder / "outdated");
  return design;
}

std::optional<std::string> specialization_mismatch(const Design& design, const Integers& dimensions,
                                                   const Arrays& operands) {
  for (const auto& [name, size] : design.specialized_dimensions) {
    if (!dimensions.contains(name) || dimensions.at(name) != size) {
      return fmt::format("the design is specialized on {} = {}", name, size);
    }
  }
  for (const auto& [name, hash] : design.specialized_operands) {
    const std::string found = operands.contains(name) ? hash_of(operands.at(name).bytes()) : "none";
    if (found != hash) {
      return fmt::format("the design is specialized on another {}; this case's hash is {}", name,
                         found);
    }
  }
  return std::nullopt;
}

std::optional<std::string> unsuitability(const Design& design, const Integers& dimensions,
                                         const Arrays& operands) {
  for (const Expression& constraint : design.constraints) {
    if (!holds(constraint, design.names(dimensions))) {
      return "the case breaks the constraint " + constraint;
    }
  }
  return specialization_mismatch(design, dimensions, operands);
}

}  // namespace clsweep
