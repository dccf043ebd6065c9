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

Value truth(bool value) {
  return std::int64_t{value ? 1 : 0};
}

/// Its functions follow the precedence of the operators, from the lowest.
class Parser {
 public:
  Parser(std::string_view text, const Scope& names) : rest_(text), names_(names) {}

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
      return membership(std::move(first), negated);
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

  Part membership(Part member, bool negated) {
    if (negated) {
      require("in");
    }
    const bool square = take("[");
    if (!square) {
      require("(");
    }
    return [member = std::move(member), list = list_before(square ? "]" : ")"), negated] {
      const Value wanted = member();
      const auto matches = [&](const Part& each) { return compare_values("==", wanted, each()); };
      return truth(std::ranges::any_of(list, matches) != negated);
    };
  }

  Part sum() { return arithmetic({"+", "-"}, &Parser::product); }
  Part product() { return arithmetic({"*", "//", "/", "%"}, &Parser::power); }
  Part power() { return arithmetic({"**"}, &Parser::factor); }

  Part arithmetic(std::initializer_list<std::string_view> signs, Part (Parser::*next)()) {
    Part part = (this->*next)();
    for (std::string_view sign; take_one_of(signs, sign);) {
      part = [sign, left = std::move(part), right = (this->*next)()] {
        return calculate(sign, left(), right());
      };
    }
    return part;
  }

  Part factor() {
    if (std::string_view sign; take_one_of({"-", "+"}, sign)) {
      return [sign, part = nested(&Parser::factor)] { return calculate(sign, 0, part()); };
    }
    if (take("(")) {
      Part part = nested(&Parser::choice);
      require(")");
      return part;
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
      return [word, list = list_before(")")] {
        std::vector<Value> arguments;
        std::ranges::transform(list, std::back_inserter(arguments), &Part::operator());
        return call_function(word, arguments);
      };
    }
    if (const auto found = names_.find(word); found != names_.end()) {
      return constant(found->second);
    }
    if (word != "true" && word != "True" && word != "false" && word != "False") {
      refuse("found the name {}, expected one of {}", word, list_keys(names_));
    }
    return constant(truth(word.ends_with("rue")));
  }

  std::vector<Part> list_before(std::string_view closer) {
    std::vector<Part> list;
    while (!take(closer)) {
      list.push_back(nested(&Parser::choice));
      if (!take(",")) {
        require(closer);
        break;
      }
    }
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

  /// A word is taken only whole.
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
    refuse("found {}, expected {}", rest_.empty() ? "its end" : fmt::format("'{:.20}'", rest_),
           what);
  }

  std::string_view rest_;
  const Scope& names_;
  int nesting_ = 0;
};

template <typename Convert>
auto evaluated(std::string_view expression, const Scope& names, Convert convert) {
  try {
    return convert(Parser(expression, names).whole()());
  } catch (const Refusal& refusal) {
    refuse("in the expression '{}': {}", expression.substr(0, 200), refusal.what());
  }
}

}  // namespace

Value value_of(std::string_view expression, const Scope& names) {
  return evaluated(expression, names, std::identity());
}

std::int64_t evaluate(std::string_view expression, const Scope& names) {
  return evaluated(expression, names, as_integer);
}

bool holds(std::string_view condition, const Scope& names) {
  return evaluated(condition, names, is_true);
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
