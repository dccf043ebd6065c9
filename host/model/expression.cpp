// SPDX-License-Identifier: BSD-3-Clause
#include "model/expression.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

constexpr int max_nesting = 64;

class Evaluator {
 public:
  Evaluator(std::string_view text, const Integers& names)
      : text_(text), rest_(text), names_(names) {}

  std::int64_t whole() {
    const std::int64_t value = sum();
    if (!rest_.empty()) {
      expected("an operator");
    }
    return value;
  }

 private:
  std::int64_t sum() {
    std::int64_t value = product();
    while (const char sign = take_one_of("+-")) {
      value = apply(sign, value, product());
    }
    return value;
  }

  std::int64_t product() {
    std::int64_t value = factor();
    while (const char sign = take_one_of("*/%")) {
      value = apply(sign, value, factor());
    }
    return value;
  }

  std::int64_t factor() {
    if (++nesting_ > max_nesting) {
      fail(fmt::format("it nests more than {} deep", max_nesting));
    }
    std::int64_t value = 0;
    if (take_one_of("-") != 0) {
      value = apply('-', 0, factor());
    } else if (take_one_of("(") != 0) {
      value = sum_before(")");
    } else {
      value = operand();
    }
    --nesting_;
    return value;
  }

  std::int64_t operand() {
    const std::string_view word = take_word();
    if (std::isdigit(static_cast<unsigned char>(word.front())) != 0) {
      std::int64_t value = 0;
      const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
      if (error != std::errc() || end != word.end()) {
        fail(fmt::format("{} is not a 64-bit integer", word));
      }
      return value;
    }
    if (take_one_of("(") != 0) {
      const std::int64_t first = sum_before(",");
      return call(word, first, sum_before(")"));
    }
    const auto found = names_.find(word);
    if (found == names_.end()) {
      fail(fmt::format("found the name {}, expected one of {}", word, list_keys(names_)));
    }
    return found->second;
  }

  std::int64_t sum_before(std::string_view closer) {
    const std::int64_t value = sum();
    if (take_one_of(closer) == 0) {
      expected(fmt::format("'{}'", closer));
    }
    return value;
  }

  std::int64_t call(std::string_view function, std::int64_t left, std::int64_t right) const {
    if (function == "min" || function == "max") {
      return function == "min" ? std::min(left, right) : std::max(left, right);
    }
    if (function != "ceil_div" && function != "round_up") {
      fail(fmt::format("found the function {}, expected min, max, ceil_div or round_up", function));
    }
    if (left < 0 || right <= 0) {
      fail(fmt::format("{}({}, {}) needs a count and a positive divisor", function, left, right));
    }
    return apply('*', ceil_div(left, right), function == "round_up" ? right : 1);
  }

  std::int64_t apply(char sign, std::int64_t left, std::int64_t right) const {
    std::int64_t result = 0;
    bool overflows = false;
    if (sign == '+') {
      overflows = __builtin_add_overflow(left, right, &result);
    } else if (sign == '-') {
      overflows = __builtin_sub_overflow(left, right, &result);
    } else if (sign == '*') {
      overflows = __builtin_mul_overflow(left, right, &result);
    } else if (right == 0) {
      fail("it divides by zero");
    } else if (left == std::numeric_limits<std::int64_t>::min() && right == -1) {
      overflows = true;
    } else {
      result = sign == '/' ? left / right : left % right;
    }
    if (overflows) {
      fail("it overflows 64 bits");
    }
    return result;
  }

  /// The next character if it is one of `choices`, or else 0.
  char take_one_of(std::string_view choices) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (rest_.empty() || choices.find(rest_.front()) == std::string_view::npos) {
      return 0;
    }
    const char taken = rest_.front();
    rest_.remove_prefix(1);
    return taken;
  }

  std::string_view take_word() {
    const std::string_view word(rest_.begin(),
                                std::find_if_not(rest_.begin(), rest_.end(), is_name_character));
    if (word.empty()) {
      expected("a number or a name");
    }
    rest_.remove_prefix(word.size());
    return word;
  }

  [[noreturn]] void expected(std::string_view what) const {
    fail(fmt::format("found {}, expected {}",
                     rest_.empty() ? "its end" : fmt::format("'{:.20}'", rest_), what));
  }

  [[noreturn]] void fail(std::string_view reason) const {
    refuse("in the expression '{}': {}", text_.substr(0, 200), reason);
  }

  std::string_view text_;
  std::string_view rest_;
  const Integers& names_;
  int nesting_ = 0;
};

}  // namespace

std::int64_t evaluate(std::string_view expression, const Integers& names) {
  return Evaluator(expression, names).whole();
}

}  // namespace clsweep
