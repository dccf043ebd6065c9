// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <string_view>

#include "sparse/fields.hpp"
#include "sparse/fortran_format.hpp"
#include "sparse/text_reader.hpp"
#include "sparse/words.hpp"

namespace clsweep {

/// Reads a list of numbers that starts on a new line. A line that fills the format's columns is cut
/// by them, since its fields may touch. Any other line is split at its blanks, because many writers
/// do not keep to the format that they declare. Faults are thrown as a Mismatch.
class FortranFields {
 public:
  /// `what` names the `count` numbers: "row indices".
  FortranFields(TextReader& text, FortranFormat format, std::int64_t count, std::string_view what)
      : text_(text), format_(format), count_(count), what_(what) {}

  std::int32_t whole_number(const WholeRange& range);
  double value(ElementType precision);

 private:
  std::string_view next();
  void read_line();
  bool cut(std::string_view line, std::size_t fields, std::size_t width);

  TextReader& text_;
  FortranFormat format_;
  std::int64_t count_;
  std::string_view what_;
  std::int64_t taken_ = 0;
  Words fields_;
  std::size_t next_field_ = 0;
  std::size_t width_ = 0;  ///< the width of this line's columns, or 0 if blanks split it
};

}  // namespace clsweep
