// SPDX-License-Identifier: BSD-3-Clause
#include "model/operators.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

bool is_integer(const Value& value) {
  return std::holds_alternative<std::int64_t>(value);
}

bool is_text(const Value& value) {
  return std::holds_alternative<std::string>(value);
}

bool power_overflows(std::int64_t base, std::int64_t exponent, std::int64_t& result) {
  if (exponent < 0) {
    refuse("it raises an integer to the power {}", exponent);
  }
  result = 1;
  // Beyond 64 factors, only 0, 1 and -1 do not overflow, and only the parity matters to them.
  for (std::int64_t left = std::min(exponent, 64 + exponent % 2); left > 0; --left) {
    if (__builtin_mul_overflow(result, base, &result)) {
      return true;
    }
  }
  return false;
}

std::int64_t on_integers(std::string_view sign, std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  bool overflows = false;
  if (sign == "+") {
    overflows = __builtin_add_overflow(left, right, &result);
  } else if (sign == "-") {
    overflows = __builtin_sub_overflow(left, right, &result);
  } else if (sign == "*") {
    overflows = __builtin_mul_overflow(left, right, &result);
  } else if (sign == "**") {
    overflows = power_overflows(left, right, result);
  } else if (left == std::numeric_limits<std::int64_t>::min() && right == -1) {
    overflows = true;
  } else if (sign == "%") {
    result = left % right;
  } else {
    const bool rounds_up = left % right != 0 && (left < 0) != (right < 0);
    result = left / right - (sign == "//" && rounds_up ? 1 : 0);
  }
  if (overflows) {
    refuse("it overflows 64 bits");
  }
  return result;
}

double on_reals(std::string_view sign, double left, double right) {
  if (sign == "+" || sign == "-") {
    return sign == "+" ? left + right : left - right;
  }
  if (sign == "*" || sign == "**") {
    return sign == "*" ? left * right : std::pow(left, right);
  }
  if (sign == "%") {
    return std::fmod(left, right);
  }
  return sign == "/" ? left / right : std::floor(left / right);
}

std::partial_ordering order_of(const Value& left, const Value& right) {
  if (left.index() == right.index()) {
    return left <=> right;
  }
  return as_real(left) <=> as_real(right);
}

}  // namespace

Value calculate(std::string_view sign, const Value& left, const Value& right) {
  if ((sign.starts_with('/') || sign == "%") && as_real(right) == 0) {
    refuse("it divides by zero");
  }
  if (is_integer(left) && is_integer(right)) {
    return on_integers(sign, as_integer(left), as_integer(right));
  }
  const double result = on_reals(sign, as_real(left), as_real(right));
  if (!std::isfinite(result)) {
    refuse("{} {} {} is not a finite number", as_real(left), sign, as_real(right));
  }
  return result;
}

void require_one_meaning(std::string_view sign, const Value& left, const Value& right) {
  const double a = as_real(left);
  const double b = as_real(right);
  if (b == 0 || std::fmod(a, b) == 0) {
    return;
  }
  if (sign == "/" && is_integer(left) && is_integer(right)) {
    refuse(
        "{0} / {1} is no whole number; write it like {0} // {1} to round down, or like "
        "1.0 * {0} / {1} to keep the fraction",
        a, b);
  }
  if (sign == "%" && (a < 0) != (b < 0)) {
    refuse("the sign of {0} % {1} is in doubt; write it like {0} - {0} // {1} * {1}", a, b);
  }
}

bool compare_values(std::string_view sign, const Value& left, const Value& right) {
  if (sign == "==" || sign == "!=") {
    const bool equal = is_text(left) == is_text(right) && std::is_eq(order_of(left, right));
    return equal == (sign == "==");
  }
  const std::partial_ordering order = order_of(left, right);
  return std::is_eq(order) ? sign.ends_with('=') : std::is_lt(order) == sign.starts_with('<');
}

Value call_function(std::string_view name, std::span<const Value> arguments) {
  if ((name == "min" || name == "max") && arguments.size() >= 2) {
    return *std::ranges::min_element(arguments, [&](const Value& left, const Value& right) {
      return compare_values(name == "min" ? "<" : ">", left, right);
    });
  }
  if (name == "ceil_log2" && arguments.size() == 1) {
    const std::int64_t count = std::max<std::int64_t>(as_integer(arguments[0]), 1);
    return static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
  }
  if ((name != "ceil_div" && name != "round_up") || arguments.size() != 2) {
    refuse(
        "found the function {} of {}, expected min(A, B, ...), max(A, B, ...), ceil_div(A, B), "
        "round_up(A, B) or ceil_log2(A)",
        name, arguments.size());
  }
  const std::int64_t count = as_integer(arguments[0]);
  const std::int64_t divisor = as_integer(arguments[1]);
  if (count < 0 || divisor <= 0) {
    refuse("{}({}, {}) needs a count and a positive divisor", name, count, divisor);
  }
  return on_integers("*", ceil_div(count, divisor), name == "round_up" ? divisor : 1);
}

bool is_true(const Value& value) {
  return is_text(value) ? !std::get<std::string>(value).empty() : as_real(value) != 0;
}

double as_real(const Value& value) {
  if (is_text(value)) {
    refuse("found the text '{}', expected a number", std::get<std::string>(value));
  }
  return is_integer(value) ? static_cast<double>(std::get<std::int64_t>(value))
                           : std::get<double>(value);
}

std::int64_t as_integer(const Value& value) {
  if (is_integer(value)) {
    return std::get<std::int64_t>(value);
  }
  const double real = as_real(value);
  if (real != std::floor(real) || !(std::abs(real) < 0x1p63)) {
    refuse("found {}, expected a whole number", real);
  }
  return static_cast<std::int64_t>(real);
}

}  // namespace clsweep
