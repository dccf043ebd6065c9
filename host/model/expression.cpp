// SPDX-License-Identifier: BSD-3-Clause
#include "model/expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <functional>
#include <vector>

#include "model/operators.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

constexpr int max_nesting = 64;
constexpr std::size_t max_length = 10'000;  // A chain of operators is evaluated by recursion.

/// A part of an expression, evaluated only if it is needed: `n / k if k else 0` may have k = 0.
using Part = std::function<Value()>;

Part constant(Value value) {
  return [value = std::move(value)] { return value; };
}

std::vector<Value> values_of(const std::vector<Part>& parts) {
  std::vector<Value> values;
  std::ranges::transform(parts, std::back_inserter(values), &Part::operator());
  return values;
}

Value truth(bool value) {
  return std::int64_t{value ? 1 : 0};
}

/// The parser's functions follow the precedence of the operators, from the lowest.
class Parser {
 public:
  Parser(std::string_view text, const Lookup& lookup, Division division)
      : rest_(text), lookup_(lookup), division_(division) {}

  Part whole() {
    if (rest_.size() > max_length) {
      refuse("it has over {} characters", max_length);
    }
    Part part = choice();
    if (!rest_.empty()) {
      expected("an operator");
    }
    return part;
  }

 private:
  Part choice() {
    Part chosen = either();
    if (!take("if")) {
      return chosen;
    }
    Part condition = either();
    require("else");
    return [chosen = std::move(chosen), condition = std::move(condition),
            otherwise = nested(&Parser::choice)] {
      return is_true(condition()) ? chosen() : otherwise();
    };
  }

  Part either() { return logic("or", &Parser::both); }
  Part both() { return logic("and", &Parser::negation); }

  Part logic(std::string_view word, Part (Parser::*next)()) {
    Part part = (this->*next)();
    while (take(word)) {
      part = [word, left = std::move(part), right = (this->*next)()] {
        const Value first = left();
        return is_true(first) == (word == "or") ? first : right();
      };
    }
    return part;
  }

  Part negation() {
    if (!take("not")) {
      return comparison();
    }
    return [part = nested(&Parser::negation)] { return truth(!is_true(part())); };
  }

  Part comparison() {
    Part first = sum();
    if (const bool negated = take("not"); negated || take("in")) {
      return membership({std::move(first)}, negated);
    }
    std::vector<std::pair<std::string_view, Part>> chain;
    for (std::string_view sign; take_one_of({"==", "!=", "<=", ">=", "<", ">"}, sign);) {
      chain.emplace_back(sign, sum());
    }
    if (chain.empty()) {
      return first;
    }
    return [first = std::move(first), chain = std::move(chain)] {
      Value last = first();
      return truth(std::ranges::all_of(chain, [&](const auto& link) {
        const Value left = std::exchange(last, link.second());
        return compare_values(link.first, left, last);
      }));
    };
  }

  /// A tuple is no value, so it may stand only before `in`.
  Part tuple_membership(std::vector<Part> tuple) {
    const bool negated = take("not");
    if (tuple.empty() || !(negated || take("in"))) {
      expected("'in' after a tuple of two or more");
    }
    return membership(std::move(tuple), negated);
  }

  /// `wanted` is one value or a tuple, and each candidate must be as long.
  Part membership(std::vector<Part> wanted, bool negated) {
    if (negated) {
      require("in");
    }
    std::vector<std::vector<Part>> candidates;
    for_each_before(open_list(), [&] {
      candidates.push_back(wanted.size() == 1 ? std::vector{nested(&Parser::choice)}
                                              : list_before(open_list()));
      if (candidates.back().size() != wanted.size()) {
        refuse("found a tuple of {}, expected {}", candidates.back().size(), wanted.size());
      }
    });
    return [wanted = std::move(wanted), candidates = std::move(candidates), negated] {
      const std::vector<Value> values = values_of(wanted);
      const auto matches = [&](const std::vector<Part>& candidate) {
        return std::ranges::equal(values, candidate, [](const Value& value, const Part& part) {
          return compare_values("==", value, part());
        });
      };
      return truth(std::ranges::any_of(candidates, matches) != negated);
    };
  }

  Part sum() { return arithmetic({"+", "-"}, &Parser::product); }
  Part product() { return arithmetic({"*", "//", "/", "%"}, &Parser::power); }
  Part power() { return arithmetic({"**"}, &Parser::factor); }

  Part arithmetic(std::initializer_list<std::string_view> signs, Part (Parser::*next)()) {
    Part part = (this->*next)();
    for (std::string_view sign; take_one_of(signs, sign);) {
      const bool must_agree = division_ == Division::exact && (sign == "/" || sign == "%");
      part = [sign, must_agree, left = std::move(part), right = (this->*next)()] {
        const Value first = left();
        const Value second = right();
        if (must_agree) {
          require_one_meaning(sign, first, second);
        }
        return calculate(sign, first, second);
      };
    }
    return part;
  }

  Part factor() {
    if (std::string_view sign; take_one_of({"-", "+"}, sign)) {
      return [sign, part = nested(&Parser::factor)] { return calculate(sign, 0, part()); };
    }
    if (take("(")) {
      std::vector<Part> parts = list_before(")");
      return parts.size() == 1 ? std::move(parts.front()) : tuple_membership(std::move(parts));
    }
    if (std::string_view quote; take_one_of({"'", "\""}, quote)) {
      const std::string_view text = take_first(std::min(rest_.find(quote), rest_.size()));
      require(quote);
      return constant(std::string(text));
    }
    const bool is_number =
        !rest_.empty() && std::isdigit(static_cast<unsigned char>(rest_[0])) != 0;
    return is_number ? constant(number()) : name_or_call();
  }

  Value number() {
    double real = 0;
    const auto [end, real_error] = std::from_chars(rest_.begin(), rest_.end(), real);
    const std::string_view text = take_first(end - rest_.begin());
    const bool is_real = text.find_first_of(".eE") != std::string_view::npos;
    std::int64_t integer = 0;
    if ((is_real ? real_error : std::from_chars(text.begin(), end, integer).ec) != std::errc()) {
      refuse("{} does not fit 64 bits", text);
    }
    return is_real ? Value(real) : Value(integer);
  }

  Part name_or_call() {
    const std::string_view word =
        take_first(std::ranges::find_if_not(rest_, is_name_character) - rest_.begin());
    if (word.empty()) {
      expected("a number or a name");
    }
    if (take("(")) {
      return [word, list = list_before(")")] { return call_function(word, values_of(list)); };
    }
    if (word == "true" || word == "True" || word == "false" || word == "False") {
      return constant(truth(word.ends_with("rue")));
    }
    return [value = lookup_(word)] { return *value; };
  }

  /// Consumes a list's opening bracket, and returns the bracket that closes it.
  std::string_view open_list() {
    if (take("[")) {
      return "]";
    }
    require("(");
    return ")";
  }

  void for_each_before(std::string_view closer, const std::function<void()>& parse_item) {
    while (!take(closer)) {
      parse_item();
      if (!take(",")) {
        require(closer);
        break;
      }
    }
  }

  std::vector<Part> list_before(std::string_view closer) {
    std::vector<Part> list;
    for_each_before(closer, [&] { list.push_back(nested(&Parser::choice)); });
    return list;
  }

  Part nested(Part (Parser::*parse)()) {
    if (++nesting_ > max_nesting) {
      refuse("it nests more than {} deep", max_nesting);
    }
    Part part = (this->*parse)();
    --nesting_;
    return part;
  }

  /// Consumes `token` if it comes next. A keyword does not match the start of a longer name.
  bool take(std::string_view token) {
    take_first(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    const bool goes_on = is_name_character(token.back()) && rest_.size() > token.size() &&
                         is_name_character(rest_[token.size()]);
    return rest_.starts_with(token) && !goes_on && !take_first(token.size()).empty();
  }

  bool take_one_of(std::initializer_list<std::string_view> tokens, std::string_view& taken) {
    return std::ranges::any_of(tokens, [&](std::string_view token) { return take(taken = token); });
  }

  std::string_view take_first(std::size_t count) {
    return std::exchange(rest_, rest_.substr(count)).substr(0, count);
  }

  void require(std::string_view token) {
    if (!take(token)) {
      expected(fmt::format("'{}'", token));
    }
  }

  [[noreturn]] void expected(std::string_view what) const {
    const bool is_jinja = rest_.find('|') != std::string_view::npos || rest_.starts_with("is ");
    refuse("found {}, expected {}{}", rest_.empty() ? "its end" : fmt::format("'{:.20}'", rest_),
           what,
           is_jinja ? "; write a filter or a test as arithmetic, such as A % 2 == 0 or min(A, B)"
                    : "");
  }

  std::string_view rest_;
  const Lookup& lookup_;
  Division division_;
  int nesting_ = 0;
};

template <typename Task>
auto naming_expression(std::string_view expression, Task task) {
  try {
    return task();
  } catch (const Refusal& refusal) {
    refuse("in the expression '{}': {}", expression.substr(0, 200), refusal.what());
  }
}

}  // namespace

std::function<Value()> parsed(std::string_view expression, const Lookup& lookup,
                              Division division) {
  Part whole =
      naming_expression(expression, [&] { return Parser(expression, lookup, division).whole(); });
  return [expression, whole = std::move(whole)] {
    return naming_expression(expression, std::cref(whole));
  };
}

Lookup lookup_in(const Scope& names) {
  return [&names](std::string_view name) {
    const auto found = names.find(name);
    if (found == names.end()) {
      refuse("found the name {}, expected {}{}", name, names.empty() ? "a number" : "one of ",
             list_keys(names));
    }
    return &found->second;
  };
}

Value value_of(std::string_view expression, const Scope& names, Division division) {
  return parsed(expression, lookup_in(names), division)();
}

std::int64_t evaluate(std::string_view expression, const Scope& names) {
  const Value value = value_of(expression, names);
  return naming_expression(expression, [&] { return as_integer(value); });
}

bool holds(std::string_view condition, const Scope& names) {
  return is_true(value_of(condition, names));
}

bool mentions(std::string_view expression, std::string_view name) {
  while (!expression.empty()) {
    const std::string_view word(expression.begin(),
                                std::ranges::find_if_not(expression, is_name_character));
    if (word == name) {
      return true;
    }
    expression.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return false;
}

}  // namespace clsweep
