// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <initializer_list>
#include <string>
#include <utility>

#include "sparse/read.hpp"
#include "support/error.hpp"

namespace clsweep {

inline Csr matrix_of(std::string_view content, ElementType precision = ElementType::f64) {
  return parse_matrices("m", content, precision).at(0);
}

/// `rest` continues the banner: "coordinate real general\n...".
inline std::string market(std::string_view rest) {
  return "%%MatrixMarket matrix " + std::string(rest);
}

inline std::string refusal_of(const std::function<void()>& read) {
  try {
    read();
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
  return "no refusal";
}

/// Each pair is a file's content and how the message starts, for a file named "m".
inline void expect_refusals(std::initializer_list<std::pair<std::string, std::string>> cases,
                            ElementType precision = ElementType::f64) {
  for (const auto& refused : cases) {
    const std::string message = refusal_of([&] { matrix_of(refused.first, precision); });
    EXPECT_EQ(message.substr(0, refused.second.size()), refused.second) << message;
  }
}

}  // namespace clsweep
