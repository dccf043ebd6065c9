// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/fortran_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "arrays/excerpt.hpp"

namespace clsweep {
namespace {

/// The one blank that a field may hold stands for an exponent's plus sign: 0.1E 01.
bool is_one_field(std::string_view field) {
  const auto blank = std::find_if(field.begin(), field.end(), is_blank);
  return blank == field.end() ||
         (std::string_view("EeDd").find(*(blank - 1)) != std::string::npos &&
          all_digits({blank + 1, field.end()}));
}

}  // namespace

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
