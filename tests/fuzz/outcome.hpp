// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>

#include "arrays/value_range.hpp"
#include "sparse/csr.hpp"
#include "sparse/text_reader.hpp"
#include "support/error.hpp"

// Whatever the bytes, a reader gives a sound result or a one-line refusal that names the file.

namespace clsweep::fuzz {

inline constexpr const char* file_name = "input";

inline void require(bool holds, std::string_view promise) {
  if (!holds) {
    fmt::print("broken promise: {}\n", promise);  // scripts/fuzz.sh closes standard error.
    std::fflush(stdout);
    std::abort();
  }
}

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Covers both precisions without taking a byte from the file.
inline ElementType precision_for(std::size_t size) {
  return size % 2 == 0 ? ElementType::f32 : ElementType::f64;
}

inline void require_sound(const Csr& matrix, ElementType precision) {
  const auto& starts = matrix.row_starts;
  require(matrix.rows >= 0 && matrix.cols >= 0 && std::ssize(starts) - 1 == matrix.rows &&
              starts.front() == 0 && std::is_sorted(starts.begin(), starts.end()),
          "the rows follow each other from 0");
  require(std::ssize(matrix.columns) == matrix.nnz() && std::ssize(matrix.values) == matrix.nnz(),
          "every entry has a column and a value");
  for (std::int32_t row = 0; row < matrix.rows; ++row) {
    std::int32_t previous = -1;
    for (std::int32_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      require(matrix.columns[entry] > previous && matrix.columns[entry] < matrix.cols,
              "columns ascend and are in range");
      require(fits(matrix.values[entry], precision), "values fit the precision");
      previous = matrix.columns[entry];
    }
  }
}

/// Any other exception escapes, which libFuzzer reports as a crash.
inline void allow_refusal(const std::function<void()>& read) {
  try {
    read();
  } catch (const Refusal& refusal) {
    const std::string_view message = refusal.what();
    require(message.starts_with(file_name), "a refusal names the file");
    require(std::none_of(message.begin(), message.end(), [](unsigned char c) { return c < ' '; }),
            "a refusal is one printable line");
  }
}

inline void check_text_reader(const std::uint8_t* data, std::size_t size,
                              const std::function<Csr(TextReader&, ElementType)>& read) {
  allow_refusal([&] {
    const auto source = open_bytes(file_name, as_text(data, size));
    TextReader text(*source);
    require_sound(read(text, precision_for(size)), precision_for(size));
  });
}

}  // namespace clsweep::fuzz
