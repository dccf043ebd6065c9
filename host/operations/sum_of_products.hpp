// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "operations/signature.hpp"
#include "operations/tensor.hpp"

namespace clsweep {

/// The arguments of a formula: the operands in f64, and one thread's part of the output.
class Terms {
 public:
  Terms(const Arrays& operands, Tensor<double> output, std::int64_t begin, std::int64_t end)
      : operands_(operands), output_(output), begin_(begin), end_(end) {}

  Tensor<const double> values(const std::string& name) const { return view<double>(name); }
  Tensor<const std::int32_t> indices(const std::string& name) const {
    return view<std::int32_t>(name);
  }
  Tensor<double> output() const { return output_; }

  /// Returns whether this thread sums the output elements that have `first_index`.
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
  /// How often an operand is a factor of each term. An operand that is not listed occurs once.
  std::map<std::string, Expression> powers{};
  /// An element has this many terms, times how often its index occurs on each scattered axis.
  Expression terms_per_hit = "1";
};

/// Makes an operation whose outputs are sums of products. `flops` is called with the dimensions.
Operation sums_of_products(const Signature& signature, double (*flops)(const Integers&),
                           const std::vector<SumOfProducts>& outputs,
                           const std::vector<Gather>& gathers = {});

}  // namespace clsweep
