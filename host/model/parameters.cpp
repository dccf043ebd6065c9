// SPDX-License-Identifier: BSD-3-Clause
#include "model/parameters.hpp"

#include "support/text.hpp"

namespace clsweep {
namespace {

/// A parameter or an argument. A typedef, a struct and a layout's array have no known `element`.
struct Declared {
  std::string text;
  std::optional<ElementType> element;
  bool is_pointer = false;
  bool is_local = false;

  bool is_opaque() const {
    return text == "sampler_t" || (text.starts_with("image") && text.ends_with("_t"));
  }
};

Declared declared_by(const Json& parameter) {
  auto type = field<std::string>(parameter, "type");
  const bool is_local = field<bool>(parameter, "local");
  Declared declared{(is_local ? "local " : "") + type, {}, type.ends_with('*'), is_local};
  // A pointer to vectors points to their lanes too.
  type.erase(type.find_last_not_of(declared.is_pointer ? "0123456789* " : " ") + 1);
  for (const ElementType known : element_types) {
    declared.element = opencl_name_of(known) == type ? known : declared.element;
  }
  return declared;
}

std::optional<Declared> passed_as(const Argument& argument, const Design& design,
                                  const Case& test_case) {
  const std::string type(opencl_name_of(argument.type));
  if (argument.kind == Argument::Kind::local) {
    return Declared{"local " + type + '*', argument.type, true, true};
  }
  if (argument.kind == Argument::Kind::sampler) {
    return Declared{"sampler_t", {}};
  }
  if (argument.kind == Argument::Kind::null) {
    return Declared{"NULL", {}, true};
  }
  if (argument.kind == Argument::Kind::buffer_or_int) {
    if (const auto image = design.images.find(argument.text); image != design.images.end()) {
      return Declared{image->second.kind, {}};
    }
    const auto scratch = std::ranges::find(design.scratch, argument.text, &Scratch::name);
    const std::optional<ElementType> buffer =
        scratch != design.scratch.end() ? scratch->type : test_case.type_of_buffer(argument.text);
    if (buffer) {
      return Declared{std::string(opencl_name_of(*buffer)) + '*', buffer, true};
    }
    if (!design.layouts.empty() && is_name(argument.text)) {
      return std::nullopt;  // Only the layout knows whether this name is an array.
    }
  }
  return Declared{type, argument.type};
}

/// Compares element types, counting signed and unsigned integers of one size as alike.
bool elements_differ(const Declared& one, const Declared& other) {
  return one.element && other.element &&
         (size_of(*one.element) != size_of(*other.element) ||
          is_integer(*one.element) != is_integer(*other.element));
}

template <typename Differ>
std::optional<std::string> first_difference(const Design& design, const Case& test_case,
                                            const Json& parameters, Differ differ) {
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    // The driver has told the parameters only under the first launch's options.
    const bool is_told = launch->build_options == design.first_launch_options();
    const Json list = is_told ? field_or(parameters, launch->kernel, Json::array()) : Json::array();
    for (std::size_t at = 0; at < list.size() && list.size() == launch->arguments.size(); ++at) {
      const Declared wanted = declared_by(list[at]);
      const std::optional<Declared> passed = passed_as(launch->arguments[at], design, test_case);
      if (passed && differ(wanted, *passed)) {
        return fmt::format("kernel {} takes {} as {}, and the design passes {} as {}",
                           launch->kernel, field<std::string>(list[at], "name"), wanted.text,
                           launch->arguments[at].text, passed->text);
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> unfit_argument(const Design& design, const Case& test_case,
                                          const Json& parameters) {
  return first_difference(
      design, test_case, parameters, [](const Declared& wanted, const Declared& passed) {
        if (wanted.is_opaque() || (passed.is_opaque() && (wanted.is_pointer || wanted.element))) {
          return wanted.text != passed.text;
        }
        // A typedef may stand for a pointer.
        const bool is_known = wanted.is_pointer || wanted.element;
        return wanted.is_local != passed.is_local ||
               (is_known && wanted.is_pointer != passed.is_pointer) ||
               (!passed.is_pointer && elements_differ(wanted, passed));
      });
}

std::optional<std::string> doubtful_buffer(const Design& design, const Case& test_case,
                                           const Json& parameters) {
  return first_difference(design, test_case, parameters,
                          [](const Declared& wanted, const Declared& passed) {
                            return passed.is_pointer && wanted.element && passed.element &&
                                   wanted.element != passed.element;
                          });
}

Interface declared_interface(const Design& design, const Json& parameters) {
  Interface interface;
  for (const Launch* launch : all_of_kind<Launch>(design.steps)) {
    const Json list = field_or(parameters, launch->kernel, Json::array());
    for (std::size_t at = 0; at < std::min(list.size(), launch->arguments.size()); ++at) {
      const Declared declared = declared_by(list[at]);
      const std::string& name = launch->arguments[at].text;
      if (!declared.is_pointer || declared.is_local || name.empty() ||
          std::ranges::count(design.scratch, name, &Scratch::name) > 0) {
        continue;
      }
      const auto known = std::ranges::find(interface, name, &Operand::name);
      Operand& operand = known != interface.end() ? *known : interface.emplace_back(Operand{name});
      const bool is_real =
          declared.text.starts_with("real") && design.precision != ElementType::none;
      operand.type = is_real ? design.precision : declared.element;
      operand.role = field<bool>(list[at], "const") ? operand.role : Operand::Role::updated;
    }
  }
  for (const Repeat* repeat : all_of_kind<Repeat>(design.steps)) {
    for (Operand& operand : interface) {
      const bool swaps = std::ranges::count(repeat->swapped, operand.name) > 0;
      operand.role = swaps ? Operand::Role::updated : operand.role;
    }
  }
  return interface;
}

}  // namespace clsweep
