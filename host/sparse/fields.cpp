// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "arrays/excerpt.hpp"
#include "support/arithmetic.hpp"

namespace clsweep {
namespace {

/// Returns how much of `word` is a number. A number out of range becomes infinite or zero, which
/// some versions of fast_float report as an error and others do not.
std::size_t parse_prefix(std::string_view word, double& number) {
  const auto [stop, error] = fast_float::from_chars(word.data(), word.data() + word.size(), number);
  return error == std::errc::invalid_argument ? 0 : static_cast<std::size_t>(stop - word.data());
}

/// Fortran writes D or Q for E, and no letter at all before three digits: 1.5-100.
std::optional<std::string_view> fortran_exponent(std::string_view mantissa, std::string_view tail) {
  if (tail.find_first_of("DdQq") == 0) {
    return tail.substr(1);
  }
  const bool signed_three_digits = tail.size() == 4 && tail.find_first_of("+-") == 0;
  if (signed_three_digits && mantissa.find('.') != std::string_view::npos) {
    return tail;
  }
  return std::nullopt;
}

std::string describe(std::string_view word) {
  return word.empty() ? "the end of the line" : excerpt(word);
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) {
    word.remove_prefix(1);
  }
  double number = 0;
  const std::size_t length = word.empty() ? 0 : parse_prefix(word, number);
  if (length == 0) {
    return std::nullopt;
  }
  if (length == word.size()) {
    return number;
  }
  const std::string_view mantissa = word.substr(0, length);
  if (const auto exponent = fortran_exponent(mantissa, word.substr(length))) {
    // Parsing it again rounds once, where scaling by a power of ten would round twice.
    const std::string respelled = std::string(mantissa).append("e").append(*exponent);
    if (parse_prefix(respelled, number) == respelled.size()) {
      return number;
    }
  }
  return std::nullopt;
}

std::int32_t whole_number_in(std::string_view word, const WholeRange& range) {
  const double number = parse_number(word).value_or(std::nan(""));
  const auto most = static_cast<double>(range.most);
  if (number >= static_cast<double>(range.least) && number <= most &&
      number == std::trunc(number)) {
    return static_cast<std::int32_t>(number);
  }
  if (range.most < range.least) {
    throw Mismatch{describe(word), "no entry, as the matrix has no rows or no columns"};
  }
  if (range.most == range.least) {
    throw Mismatch{describe(word), fmt::format("{} of {}", range.what, range.least)};
  }
  const bool beyond_limit = range.most == max_index && number > most;
  throw Mismatch{describe(word),
                 fmt::format("{} from {} to {}{}", range.what, range.least, range.most,
                             beyond_limit ? " (the limit of 32-bit indices)" : "")};
}

double value_in(std::string_view word, ElementType precision) {
  const auto number = parse_number(word);
  if (!number) {
    const bool has_comma = word.find(',') != std::string_view::npos;
    throw Mismatch{describe(word),
                   has_comma ? "a value with a decimal point and no comma" : "a value"};
  }
  if (!fits(*number, precision)) {
    // Advice to use f64 would mislead about a value that no precision holds.
    throw Mismatch{describe(word),
                   fitting_value(std::isfinite(*number) ? precision : ElementType::f64)};
  }
  return *number;
}

std::string_view Fields::word() {
  if (at_line_end()) {
    return {};
  }
  const char* const start = next_;
  while (!is_white_space(*next_) && *next_ != '%') {
    ++next_;
  }
  return {start, static_cast<std::size_t>(next_ - start)};
}

void Fields::skip_to_line_feed(std::string_view last) {
  if (!at_line_end()) {
    throw Mismatch{excerpt(word()), fmt::format("the end of the line after {}", last)};
  }
  next_ = std::find(next_, end_, '\n');
}

}  // namespace clsweep
