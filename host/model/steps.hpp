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
    local,          ///< So many elements of `type` in local memory.
  };

  Kind kind = Kind::buffer_or_int;
  Expression text;
  ElementType type = ElementType::i32;
};

struct Launch {
  std::string kernel;
  std::vector<Argument> arguments;
  std::vector<Expression> work_items;  ///< Per dimension; rounded up to whole groups.
  std::vector<Expression> group_size;
  bool may_cut = false;  ///< Whether COMP_U cuts the first dimension into concurrent parts.
  /// A single work-item. If it may be cut, it is launched COMP_U times, each told its `part`.
  bool is_task = false;

  bool mentions(std::string_view name) const;
};

struct ZeroFill {
  std::string buffer;
};

struct Repeat;
using Step = std::variant<Launch, ZeroFill, Repeat>;

struct Repeat {
  Expression rounds;    ///< With a flag, the most that are allowed.
  std::string counter;  ///< The name by which its steps know the round, from 0.
  /// A buffer that is zeroed before each round. The round after which it is still 0 is the last.
  std::string flag;
  std::vector<std::string> swapped;  ///< None, or two buffers that trade names after each round.
  std::vector<Step> steps;
};

/// A number in design.json needs no quotes.
Expression expression_from(const Json& value);

/// The field `steps` of a design or a repeat. Refuses what docs/formats.md does not describe.
std::vector<Step> steps_in(const Json& object, int depth = 0);

/// Those of one kind, also from within repeats.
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
