// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/fortran_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "arrays/excerpt.hpp"
#include "sparse/fields.hpp"
#include "sparse/words.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

class FormatParser {
 public:
  explicit FormatParser(std::string_view text)
      : text_(text), compact_(lower_case(std::string(text))) {
    std::erase_if(compact_, is_blank);
    rest_ = compact_;
  }

  FortranFormat format() {
    int depth = 0;
    int blanks = 0;
    while (!rest_.empty()) {
      const bool negative = take('-');
      const std::optional<int> count = number();
      if (take('(')) {
        if (++depth > 2) {
          fail();
        }
        format_.per_line *= count.value_or(1);
      } else if (take(')')) {
        --depth;
      } else if (take('p')) {
        format_.scale = count.value_or(0) * (negative ? -1 : 1);
      } else if (take('x')) {
        blanks += depth == 2 && blanks < largest ? count.value_or(1) : 0;
      } else if (!take(',')) {
        field(count.value_or(1));
      }
      if (format_.per_line < 1 || format_.per_line > largest) {
        fail();
      }
    }
    if (format_.width == 0) {
      fail();
    }
    format_.width += blanks;
    return format_;
  }

 private:
  static constexpr int largest = 9999;

  void field(int count) {
    if (format_.width != 0 || rest_.find_first_of("ifedg") != 0) {
      fail();
    }
    format_.letter = rest_.front();
    rest_.remove_prefix(1);
    if (format_.letter == 'e' && !take('s')) {
      take('n');
    }
    format_.per_line *= count;
    format_.width = number().value_or(0);
    format_.decimals = take('.') ? number().value_or(0) : 0;
    if (take('e')) {
      number();  // The exponent's digits matter only for writing.
    }
  }

  bool take(char letter) {
    const bool found = rest_.starts_with(letter);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  std::optional<int> number() {
    std::optional<int> found;
    for (; !rest_.empty() && is_digit(rest_.front()); rest_.remove_prefix(1)) {
      found = 10 * found.value_or(0) + (rest_.front() - '0');
      if (*found > largest) {
        fail();
      }
    }
    return found;
  }

  [[noreturn]] void fail() const {
    throw Mismatch{fmt::format("the format {}", excerpt(text_)),
                   "one that repeats a single field, such as (16I5) or (1P,4E20.12)"};
  }

  std::string_view text_;
  std::string compact_;
  std::string_view rest_;
  FortranFormat format_;
};

bool starts_exponent(char letter) {
  return std::string_view("EeDdQq+-").find(letter) != std::string_view::npos;
}

/// Returns the number in a field that fills its columns, as Fortran reads it.
double fortran_value(std::string_view field, const FortranFormat& format, ElementType precision) {
  if (format.letter == 'i' || field.empty()) {
    return value_in(field, precision);
  }
  const auto exponent_at = std::find_if(field.begin() + 1, field.end(), starts_exponent);
  const std::string_view mantissa(field.begin(), exponent_at);
  std::string_view exponent(exponent_at, field.end());
  const bool implies_point = format.decimals > 0 && mantissa.find('.') == std::string_view::npos;
  if (!parse_number(mantissa) || !(is_digit(mantissa.back()) || mantissa.back() == '.')) {
    return value_in(field, precision);
  }
  if (implies_point && (format.letter != 'f' || !exponent.empty())) {
    // No Fortran program writes such a field, and other readers of these files imply no point.
    if (value_in(field, precision) != 0) {
      throw Mismatch{excerpt(field), fmt::format("a value with a decimal point, as Fortran would "
                                                 "otherwise divide it by 1e{}",
                                                 format.decimals)};
    }
    return 0;
  }
  if (exponent.empty()) {
    const int shift = format.scale + (implies_point ? format.decimals : 0);
    return shift == 0 ? value_in(field, precision)
                      : value_in(fmt::format("{}e{}", mantissa, -shift), precision);
  }
  if (const auto number = parse_number(field); number && fits(*number, precision)) {
    return *number;
  }
  // Old compilers write a blank for the exponent's plus sign, and a sign needs no letter before it.
  const bool has_letter = exponent.front() != '+' && exponent.front() != '-';
  exponent.remove_prefix(has_letter ? 1 : 0);
  const std::string respelled = fmt::format("{}e{}", mantissa, trimmed(exponent));
  return value_in(parse_number(respelled) ? respelled : field, precision);
}

/// The one blank that a field may hold stands for an exponent's plus sign: 0.1E 01.
bool is_one_field(std::string_view field) {
  const auto blank = std::find_if(field.begin(), field.end(), is_blank);
  return blank == field.end() ||
         (std::string_view("EeDd").find(*(blank - 1)) != std::string::npos &&
          all_digits({blank + 1, field.end()}));
}

}  // namespace

std::vector<std::string_view> format_texts_in(std::string_view line) {
  std::vector<std::string_view> texts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t index = 0; index < line.size(); ++index) {
    if (line[index] == '(' && depth++ == 0) {
      start = index;
    } else if (line[index] == ')' && depth > 0 && --depth == 0) {
      texts.push_back(line.substr(start, index + 1 - start));
    }
  }
  return texts;
}

FortranFormat parse_fortran_format(std::string_view text) {
  return FormatParser(text).format();
}

std::int32_t FortranFields::whole_number(const WholeRange& range) {
  const std::string_view field = next();
  std::int32_t number = 0;
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  const bool usual = error == std::errc() && stop == field.data() + field.size() &&
                     number >= range.least && number <= range.most;
  return usual ? number : whole_number_in(field, range);
}

double FortranFields::value(ElementType precision) {
  const std::string_view field = next();
  return width_ > 0 ? fortran_value(field, format_, precision) : value_in(field, precision);
}

std::string_view FortranFields::next() {
  while (next_field_ == fields_.size()) {
    read_line();
  }
  ++taken_;
  return fields_[next_field_++];
}

void FortranFields::read_line() {
  std::string_view line = text_.whole_line();
  if (line.empty()) {
    throw Mismatch{fmt::format("the end of the file after {} {}", taken_, what_),
                   fmt::format("the {} that the header declares", count_)};
  }
  next_field_ = 0;
  fields_.clear();
  line = line.substr(0, line.find_last_not_of(white_space) + 1);
  if (line.empty()) {
    return;
  }
  const auto left = static_cast<std::size_t>(count_ - taken_);
  const std::size_t expected = std::min<std::size_t>(format_.per_line, left);
  const auto width = static_cast<std::size_t>(format_.width);
  // SciPy writes real fields one column narrower than it declares them.
  if (cut(line, expected, width) || (format_.letter == 'e' && cut(line, expected, width - 1))) {
    return;
  }
  if (text_.ended_inside_line() && width_ > 0 && line.size() < expected * width_ &&
      line.size() > (expected - 1) * width_) {
    throw Mismatch{fmt::format("the end of the file inside the field {}",
                               excerpt(trimmed(line.substr((expected - 1) * width_)))),
                   fmt::format("{} columns", width_)};
  }
  width_ = 0;
  fields_ = words_of(line);
  if (fields_.size() > left) {
    throw Mismatch{
        excerpt(fields_[left]),
        fmt::format("the end of the line after the {} {} that the header declares", count_, what_)};
  }
}

bool FortranFields::cut(std::string_view line, std::size_t fields, std::size_t width) {
  if (line.size() != fields * width) {
    return false;
  }
  fields_.clear();
  for (std::size_t start = 0; start < line.size(); start += width) {
    const std::string_view field = trimmed(line.substr(start, width));
    if (is_blank(line[start + width - 1]) || !is_one_field(field)) {
      return false;
    }
    fields_.push_back(field);
  }
  width_ = width;
  return true;
}

}  // namespace clsweep
