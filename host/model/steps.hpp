// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "arrays/array.hpp"
#include "model/json.hpp"

namespace clsweep {

/// The text of an expression over knobs and dimensions; see value_of().
using Expression = std::string;

struct Argument {
  enum class Kind {
    buffer_or_int,  ///< A buffer's name, or else an expression passed as `int`.
    scalar,         ///< An expression passed as `type`.
    local,          ///< Local memory; the expression counts its elements.
    sampler,        ///< The text spells a sampler as OpenCL C does.
    null,           ///< A null pointer.
  };

  Kind kind = Kind::buffer_or_int;
  Expression text;
  ElementType type = ElementType::i32;
};

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  std::vector<Expression> work_items;  ///< One size per dimension, rounded up to whole groups.
  /// Zeros stand for the size that the kernel requires, or else for the driver's choice.
  std::vector<Expression> group_size;
  bool may_cut = false;  ///< Whether COMP_U cuts the first dimension into concurrent parts.
  /// Whether the kernel has one work-item. With `may_cut`, it is launched once for each `part`.
  bool is_task = false;
  std::vector<Expression> offset{};  ///< Empty, or the first global id in each dimension.
  std::string build_options{};       ///< The kernel is built with these after the design's options.

  bool mentions(std::string_view name) const;
};

struct ZeroFill {
  std::string buffer;
};

struct Repeat;
using Step = std::variant<Launch, ZeroFill, Repeat>;

struct Repeat {
  Expression rounds;    ///< The number of rounds, or with a flag their limit.
  std::string counter;  ///< The name of the round's number, which counts from 0.
  /// A buffer that is zeroed before each round. The loop ends when a round leaves it at 0.
  std::string flag;
  std::vector<std::string> swapped;  ///< Empty, or two buffers that swap after each round.
  std::vector<Step> steps;
};

/// Returns an expression's text. In design.json, a plain number needs no quotes.
Expression expression_from(const Json& value);

/// Reads the `steps` of a design or a repeat. Refuses what docs/formats.md does not describe.
std::vector<Step> steps_in(const Json& object, int depth = 0);

/// Collects the steps of one kind, including the steps inside repeats.
template <typename Kind>
std::vector<const Kind*> all_of_kind(const std::vector<Step>& steps) {
  std::vector<const Kind*> found;
  for (const Step& step : steps) {
    if (const auto* wanted = std::get_if<Kind>(&step)) {
      found.push_back(wanted);
    }
    if (const auto* repeat = std::get_if<Repeat>(&step)) {
      std::ranges::copy(all_of_kind<Kind>(repeat->steps), std::back_inserter(found));
    }
  }
  return found;
}

}  // namespace clsweep
