// SPDX-License-Identifier: BSD-3-Clause
// PTX as the interpreter holds it. NVIDIA's "Parallel Thread Execution ISA" defines the language.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ptx {

/// The program did something that is undefined on a card, or that the interpreter does not know.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Type {
  char kind = 'b';  ///< b, u, s or f, as in PTX's names. A predicate is one bit of kind b.
  int bits = 0;

  std::size_t bytes() const { return bits / 8; }
};

/// An index into a thread's registers. Literals and variables' addresses get registers too.
using Register = std::size_t;

struct Operand {
  std::vector<Register> registers;  ///< Several for a vector in braces.
  std::int64_t offset = 0;          ///< Of an address in brackets.
};

struct Instruction {
  std::string text;
  std::string opcode;
  std::vector<std::string> modifiers;
  std::vector<Type> types;  ///< The modifiers that name types, in their order.
  std::vector<Operand> operands;
  Register guard = 0;  ///< A thread executes the instruction if this predicate is `guard_value`.
  bool guard_value = true;
  std::string label;  ///< Where a branch goes.

  bool has(std::string_view modifier) const;
  Register operator[](std::size_t operand) const { return operands[operand].registers.front(); }
};

enum class Space { global, constant, shared, local, parameter };

struct Variable {
  std::string name;
  Space space = Space::global;
  std::vector<std::uint8_t> bytes;
  bool is_pointer = false;  ///< Whether it is a parameter that takes a buffer.
};

/// The high bits of an address say which variable or buffer it points into, and the low bits
/// where. So an index that leaves one array is never taken for an element of the next.
constexpr int offset_bits = 40;

constexpr std::uint64_t address_of(std::size_t region) {
  return std::uint64_t{region + 1} << offset_bits;
}

struct Kernel {
  std::size_t parameters = 0;  ///< The parameters are the first variables.
  std::vector<Variable> variables;
  std::vector<Instruction> code;
  std::map<std::string, std::size_t> labels;
  std::map<std::string, Register> registers;
  std::map<Register, std::uint64_t> constants;
};

using Module = std::map<std::string, Kernel>;

/// Reads the kernels that Clang writes. All functions must have been inlined.
Module parse(std::string_view text);

}  // namespace ptx
