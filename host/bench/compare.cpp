// SPDX-License-Identifier: BSD-3-Clause
#include "bench/compare.hpp"

#include <fmt/core.h>

#include <atomic>
#include <cmath>
#include <limits>
#include <mutex>

#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// An output's elements beside the expected ones.
template <typename Found, typename Expected>
struct Pairs {
  std::span<const Found> found;
  std::span<const Expected> expected;
  std::span<const double> bounds;

  double bound(std::size_t index) const { return bounds[bounds.size() > 1 ? index : 0]; }

  /// Returns the absolute error, which is infinite if a NaN or an infinity is not matched.
  double error(std::size_t index) const {
    if constexpr (std::is_integral_v<Expected>) {
      const auto [low, high] = std::minmax(found[index], expected[index]);
      return static_cast<double>(static_cast<std::uint64_t>(high) -
                                 static_cast<std::uint64_t>(low));
    } else {
      const auto value = static_cast<double>(found[index]);
      if (const double error = std::abs(value - expected[index]); !std::isnan(error)) {
        return error;
      }
      return std::isnan(value) == std::isnan(expected[index]) ? 0 : infinity;
    }
  }
};

template <typename Visitor>
auto visit_pairs(const Array& output, const Expectation& expectation, Visitor visitor) {
  const Array elements =
      expectation.fields.empty() ? output : as_doubles(output, expectation.fields);
  return visit_elements(elements, [&]<typename T>(std::span<const T> found) {
    const auto bounds = expectation.bounds.as<double>();
    if constexpr (std::is_integral_v<T>) {
      if (expectation.values.type() == output.type()) {
        return visitor(Pairs<T, T>{found, expectation.values.as<T>(), bounds});
      }
    }
    return visitor(Pairs<T, double>{found, expectation.values.as<double>(), bounds});
  });
}

}  // namespace

Comparison compare(std::string_view name, const Array& output, const Expectation& expectation) {
  const std::size_t count = expectation.values.size();
  return visit_pairs(output, expectation, [&](auto pairs) {
    Comparison result;
    std::size_t wrong = 0;
    std::size_t first = count;
    std::mutex merging;
    parallel_ranges(count, 1 << 18, [&](std::size_t begin, std::size_t end) {
      Comparison part;
      std::size_t wrong_here = 0;
      std::size_t first_here = count;
      for (std::size_t index = begin; index < end; ++index) {
        const double bound = pairs.bound(index);
        const double error = bound == infinity ? 0 : pairs.error(index);
        if (!(error <= bound) && wrong_here++ == 0) {
          first_here = index;
        }
        part.max_error = std::max(part.max_error, error);
        if (error > part.error_ratio * bound) {  // The test spares most divisions.
          part.error_ratio = error / bound;
        }
      }
      const std::lock_guard lock(merging);
      result.max_error = std::max(result.max_error, part.max_error);
      result.error_ratio = std::max(result.error_ratio, part.error_ratio);
      wrong += wrong_here;
      first = std::min(first, first_here);
    });
    if (wrong > 0) {
      const std::size_t words = expectation.fields.size();
      const std::string place = words == 0
                                    ? fmt::format("{}[{}]", name, first)
                                    : fmt::format("{}[{}], at its byte {},", name, first / words,
                                                  first % words * size_of(output.type()));
      result.fault = fmt::format("{} is {}, expected {} within {:.3g}; {} of {} elements are wrong",
                                 place, +pairs.found[first], +pairs.expected[first],
                                 pairs.bound(first), wrong, count);
    }
    return result;
  });
}

std::vector<std::size_t> right_elements(const Array& output, const Expectation& expectation) {
  return visit_pairs(output, expectation, [](auto pairs) {
    std::vector<std::size_t> right;
    for (std::size_t index = 0; index < pairs.found.size(); ++index) {
      if (pairs.bound(index) < infinity && pairs.error(index) <= pairs.bound(index)) {
        right.push_back(index);
      }
    }
    return right;
  });
}

bool have_same_bytes(const Array& one, const Array& other) {
  std::atomic<bool> same = one.bytes().size() == other.bytes().size();
  parallel_ranges(same ? one.bytes().size() : 0, 1 << 22, [&](std::size_t begin, std::size_t end) {
    if (one.bytes().substr(begin, end - begin) != other.bytes().substr(begin, end - begin)) {
      same = false;
    }
  });
  return same;
}

}  // namespace clsweep
