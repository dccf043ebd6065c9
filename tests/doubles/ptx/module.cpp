// SPDX-License-Identifier: BSD-3-Clause
#include "module.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

namespace ptx {
namespace {

constexpr std::string_view blanks = " \t\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Removes the text up to the first of the delimiters, and returns it without the delimiter.
std::string_view take(std::string_view& text, std::string_view delimiters) {
  const std::string_view taken = text.substr(0, text.find_first_of(delimiters));
  text = trimmed(text.substr(std::min(taken.size() + 1, text.size())));
  return trimmed(taken);
}

std::string without_comments(std::string_view text) {
  std::string code;
  while (!text.empty()) {
    const std::string_view line = take(text, "\n");
    (code += line.substr(0, line.find("//"))) += '\n';
  }
  return code;
}

std::optional<Type> type_named(std::string_view name) {
  if (name == "pred") {
    return Type{'b', 1};
  }
  if (name.find_first_of("busf") == 0 && name.size() > 1 &&
      name.find_first_not_of("0123456789", 1) == name.npos) {
    return Type{name[0], std::stoi(std::string(name.substr(1)))};
  }
  return std::nullopt;
}

/// PTX writes a real as its bits in hexadecimal, after 0f or 0d.
std::uint64_t literal(std::string_view text) {
  const bool is_real = text.starts_with("0f") || text.starts_with("0d");
  return std::stoull(std::string(text.substr(is_real ? 2 : 0)), nullptr, is_real ? 16 : 0);
}

/// Reads the likes of `.const .align 4 .b8 table[8] = {1, 2}`.
Variable variable_from(std::string_view text) {
  static const std::map<std::string_view, Space> spaces{{".const", Space::constant},
                                                        {".shared", Space::shared},
                                                        {".local", Space::local},
                                                        {".param", Space::parameter}};
  Variable variable;
  std::size_t element_bytes = 1;
  std::string_view head = take(text, "=");
  while (head.find_first_of(blanks) != head.npos) {
    const std::string_view word = take(head, blanks);
    variable.is_pointer |= word == ".ptr";
    if (spaces.contains(word) && !variable.is_pointer) {
      variable.space = spaces.at(word);
    } else if (const std::optional<Type> type = type_named(word.substr(1))) {
      element_bytes = type->bytes();
    }
  }
  variable.name = take(head, "[");
  variable.bytes.resize(element_bytes * (head.empty() ? 1 : literal(head)));
  text.remove_prefix(text.starts_with('{') ? 1 : 0);
  for (std::size_t at = 0; !text.empty(); at += element_bytes) {
    const std::uint64_t element = literal(take(text, ","));
    std::memcpy(&variable.bytes.at(at), &element, element_bytes);
  }
  return variable;
}

Register register_for(std::string_view name, Kernel& kernel) {
  const auto [found, is_new] =
      kernel.registers.try_emplace(std::string(name), kernel.registers.size());
  if (is_new && name.find_first_of("-0123456789") == 0) {
    kernel.constants[found->second] = literal(name);
  } else if (is_new) {
    const auto variable = std::ranges::find(kernel.variables, name, &Variable::name);
    if (variable != kernel.variables.end()) {
      kernel.constants[found->second] = address_of(variable - kernel.variables.begin());
    }
  }
  return found->second;
}

Operand take_operand(std::string_view& text, Kernel& kernel) {
  Operand operand;
  const char opening = text.front();
  if (opening != '{' && opening != '[') {
    return {{register_for(take(text, ","), kernel)}};
  }
  std::string_view inside = take(text, "}]").substr(1);
  take(text, ",");
  if (opening == '[') {
    operand.registers = {register_for(take(inside, "+"), kernel)};
    operand.offset = inside.empty() ? 0 : static_cast<std::int64_t>(literal(inside));
  }
  while (opening == '{' && !inside.empty()) {
    operand.registers.push_back(register_for(take(inside, ","), kernel));
  }
  return operand;
}

Instruction instruction_from(std::string_view text, Kernel& kernel) {
  Instruction instruction;
  instruction.text = text;
  instruction.guard_value = !text.starts_with("@!");
  instruction.guard = register_for(
      text.starts_with('@') ? take(text, blanks).substr(instruction.guard_value ? 1 : 2) : "1",
      kernel);
  std::string_view name = take(text, blanks);
  instruction.opcode = take(name, ".");
  while (!name.empty()) {
    if (const auto type = type_named(instruction.modifiers.emplace_back(take(name, ".")))) {
      instruction.types.push_back(*type);
    }
  }
  if (instruction.opcode == "bra") {
    instruction.label = text;
  }
  while (instruction.label.empty() && !text.empty()) {
    instruction.operands.push_back(take_operand(text, kernel));
  }
  return instruction;
}

/// Reads statements up to the brace that closes a function's body.
void take_body(std::string_view& text, Kernel& kernel) {
  for (int depth = 1; depth > 0;) {
    const std::string_view word = text.substr(0, text.find_first_of(blanks));
    if (text.starts_with('{') || text.starts_with('}')) {
      depth += text.starts_with('{') ? 1 : -1;
      take(text, "{}");
    } else if (word.ends_with(':')) {
      kernel.labels[std::string(take(text, ":"))] = kernel.code.size();
    } else if (const std::string_view statement = take(text, ";");
               word == ".shared" || word == ".local") {
      kernel.variables.push_back(variable_from(statement));
    } else if (!statement.starts_with('.')) {
      kernel.code.push_back(instruction_from(statement, kernel));
    }
  }
}

}  // namespace

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

Module parse(std::string_view source) {
  const std::string code = without_comments(source);
  Module module;
  std::vector<Variable> shared_by_all;
  for (std::string_view text = trimmed(code); !text.empty();) {
    const std::string_view head = text.substr(0, text.find_first_of(";{="));
    if (text.starts_with(".version") || text.starts_with(".target") ||
        text.starts_with(".address_size")) {
      take(text, "\n");
    } else if (const std::size_t entry = head.find(".entry "); entry != head.npos) {
      text.remove_prefix(entry + std::strlen(".entry "));
      Kernel& kernel = module[std::string(take(text, "("))];
      for (std::string_view list = take(text, ")"); !list.empty(); ++kernel.parameters) {
        kernel.variables.push_back(variable_from(take(list, ",")));
      }
      kernel.variables.insert(kernel.variables.end(), shared_by_all.begin(), shared_by_all.end());
      take(text, "{");
      take_body(text, kernel);
    } else if (head.find(".func") == head.npos) {
      shared_by_all.push_back(variable_from(take(text, ";")));
    } else {
      const bool has_body = text.at(head.size()) == '{';
      take(text, ";{");
      if (Kernel unused; has_body) {
        take_body(text, unused);
      }
    }
  }
  return module;
}

}  // namespace ptx
