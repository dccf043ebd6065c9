// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "operations/signature.hpp"
#include "operations/tensor.hpp"

namespace clsweep {

/// What a formula is given: its operands in f64, and one thread's part of the output.
class Terms {
 public:
  Terms(const Arrays& operands, Tensor<double> output, std::int64_t begin, std::int64_t end)
      : operands_(operands), output_(output), begin_(begin), end_(end) {}

  Tensor<const double> values(const std::string& name) const { return view<double>(name); }
  Tensor<const std::int32_t> indices(const std::string& name) const {
    return view<std::int32_t>(name);
  }
  Tensor<double> output() const { return output_; }

  /// Whether this thread sums the elements with that first index.
  bool owns(std::int64_t first_index) const { return first_index >= begin_ && first_index < end_; }

 private:
  template <typename T>
  Tensor<const T> view(const std::string& name) const {
    const Array& array = operands_.at(name);
    return {array.as<T>().data(), array.shape()};
  }

  const Arrays& operands_;
  Tensor<double> output_;
  std::int64_t begin_;
  std::int64_t end_;
};

/// An output in which every element is a sum of products of the same operands.
struct SumOfProducts {
  std::string output;
  void (*formula)(const Terms&);
  /// How often each operand is a factor of a term, where that is not once.
  Integers powers{};
  /// The number of terms in an element, as the product of this and of how often its index on each
  /// scattered axis occurs.
  std::int64_t terms_per_hit = 1;
};

/// Gives the case its value sets, with what the outputs must be.
void add_sums_of_products(Case& result, const Recipe& recipe, const Signature& signature,
                          const std::vector<SumOfProducts>& outputs);

}  // namespace clsweep
