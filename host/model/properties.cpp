// SPDX-License-Identifier: BSD-3-Clause
#include "model/properties.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>

#include "model/interface.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace clsweep {
namespace {

constexpr std::size_t entries_per_task = 1 << 16;
constexpr std::size_t rows_per_task = 1 << 12;

template <typename Real>
class Entries {
 public:
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  explicit Entries(const Arrays& operands)
      : starts_(operands.at("Ap").as<std::int32_t>()),
        columns_(operands.at("Aj").as<std::int32_t>()),
        values_(operands.at("Ax").as<Real>()) {}

  /// A value that stands for others must be finite, since a kernel may multiply it by padding.
  bool are_all_equal() const {
    return std::isfinite(values_[0]) && all_values([first = bits(0)](Real value) {
             return std::bit_cast<Bits>(value) == first;
           });
  }

  /// A device may flush the subnormal numbers of f32, so those do not count as exact.
  bool are_exact_in_f32() const {
    return sizeof(Real) > sizeof(float) && all_values([](Real value) {
             const auto narrow = static_cast<float>(value);
             return (narrow == value) &
                    ((std::abs(narrow) >= std::numeric_limits<float>::min()) | (narrow == 0));
           });
  }

  bool have_constant_diagonals(std::size_t cols) const {
    // A slot has the complement of its diagonal's bits, or 0 until the first entry is seen.
    const std::size_t rows = starts_.size() - 1;
    const std::unique_ptr<Bits, decltype(&std::free)> slots(
        static_cast<Bits*>(std::calloc(rows + cols, sizeof(Bits))), std::free);
    if (!slots) {
      throw std::bad_alloc();
    }
    const auto agrees = [&](std::size_t row) {
      for (std::int32_t entry = starts_[row]; entry < starts_[row + 1]; ++entry) {
        const std::atomic_ref slot(slots.get()[rows - row + columns_[entry]]);
        const Bits own = ~bits(entry);
        if (Bits seen = slot.load(std::memory_order_relaxed); seen != own || own == 0) {
          seen = 0;
          if (!std::isfinite(values_[entry]) ||
              !(slot.compare_exchange_strong(seen, own) || seen == own)) {
            return false;
          }
        }
      }
      return true;
    };
    return all_pieces(rows, rows_per_task, [&](std::size_t row, std::size_t end) {
      constexpr std::size_t stride = 8;
      while (row < end && agrees(row)) {
        for (++row; row + stride <= end && repeat_row_above(row, row + stride);) {
          row += stride;
        }
      }
      return row == end;
    });
  }

  /// Each entry above the diagonal must have its mirror image, and no other may be below it.
  bool are_symmetric(std::size_t cols) const {
    std::atomic<std::int64_t> surplus_below = 0;
    const auto are_mirrored = [&](std::size_t begin, std::size_t end) {
      std::int64_t surplus = 0;
      for (auto row = static_cast<std::int32_t>(begin); std::cmp_less(row, end); ++row) {
        std::int32_t entry = starts_[row + 1] - 1;
        for (; entry >= starts_[row] && columns_[entry] > row; --entry, --surplus) {
          if (!has_mirror_image(row, entry)) {
            return false;
          }
        }
        surplus +=
            entry + 1 - starts_[row] - (entry >= starts_[row] && columns_[entry] == row ? 1 : 0);
      }
      surplus_below += surplus;
      return true;
    };
    return cols == starts_.size() - 1 && all_pieces(cols, rows_per_task, are_mirrored) &&
           surplus_below == 0;
  }

  Array drawn(const Properties& properties, std::uint64_t seed,
              const std::function<int(std::uint64_t)>& draw) const {
    const bool is_symmetric = properties.contains(property::symmetric);
    const bool by_diagonal = properties.contains(property::constant_diagonals);
    const bool are_equal = properties.contains(property::all_equal);
    return written_array<Real>(values_.size(), [&](std::span<Real> values) {
      parallel_each(starts_.size() - 1, rows_per_task, [&](std::size_t row) {
        for (std::int32_t entry = starts_[row]; entry < starts_[row + 1]; ++entry) {
          const std::uint64_t column = columns_[entry];
          const auto [first, second] = is_symmetric && column < row
                                           ? std::array<std::uint64_t, 2>{column, row}
                                           : std::array<std::uint64_t, 2>{row, column};
          const std::uint64_t key = by_diagonal ? second - first : first << 32 | second;
          values[entry] = static_cast<Real>(draw(Random(seed, are_equal ? 0 : key).next()));
        }
      });
    });
  }

 private:
  Bits bits(std::size_t entry) const { return std::bit_cast<Bits>(values_[entry]); }

  bool repeat_row_above(std::size_t first, std::size_t end) const {
    return continue_diagonals(starts_, columns_, first, end) &&
           std::memcmp(values_.data() + starts_[first], values_.data() + starts_[first - 1],
                       (starts_[end] - starts_[first]) * sizeof(Real)) == 0;
  }

  bool has_mirror_image(std::int32_t row, std::int32_t entry) const {
    const std::int32_t first = starts_[columns_[entry]];
    const std::int32_t end = starts_[columns_[entry] + 1];
    // In a stencil, the image is as far from its row's start as the entry is from its row's end.
    std::int64_t image = std::int64_t{first} + (starts_[row + 1] - 1 - entry);
    if (image >= end || columns_[image] != row) {
      image = std::lower_bound(columns_.begin() + first, columns_.begin() + end, row) -
              columns_.begin();
    }
    return image < end && columns_[image] == row && bits(image) == bits(entry);
  }

  /// Most matrices lack a property, so the first piece is tested before any thread is started.
  template <typename Test>
  static bool all_pieces(std::size_t count, std::size_t grain, const Test& test) {
    const std::size_t first = std::min(count, grain / 16 + 1);
    std::atomic<bool> holds = test(0, first);
    parallel_ranges(holds ? count - first : 0, grain, [&](std::size_t begin, std::size_t end) {
      if (holds && !test(first + begin, first + end)) {
        holds = false;
      }
    });
    return holds;
  }

  template <typename Test>
  bool all_values(const Test& test) const {
    return all_pieces(values_.size(), entries_per_task, [&](std::size_t begin, std::size_t end) {
      unsigned failures = 0;
      for (const Real value : values_.subspan(begin, end - begin)) {
        failures |= test(value) ? 0 : 1;
      }
      return failures == 0;
    });
  }

  std::span<const std::int32_t> starts_;
  std::span<const std::int32_t> columns_;
  std::span<const Real> values_;
};

template <typename Visit>
auto visit_entries(const Arrays& operands, const Visit& visit) {
  return operands.at("Ax").type() == ElementType::f32 ? visit(Entries<float>(operands))
                                                      : visit(Entries<double>(operands));
}

void require_csr(const Integers& dimensions, const Arrays& operands) {
  const auto size = [&](const char* name) {
    return operands.contains(name) ? static_cast<std::int64_t>(operands.at(name).size()) : -1;
  };
  if (!dimensions.contains("rows") || !dimensions.contains("cols") || dimensions.at("rows") < 0 ||
      size("Ap") != dimensions.at("rows") + 1 || size("Aj") < 0 || size("Aj") != size("Ax")) {
    refuse("found properties, which need a CSR matrix of `rows` and `cols` in Ap, Aj and Ax");
  }
  const Integers extents{{"nnz", size("Aj")}, {"cols", dimensions.at("cols")}};
  check_structure({"Ap", Operand::Role::starts, {}, "nnz"}, operands.at("Ap"), extents);
  check_structure({"Aj", Operand::Role::indices, {}, "cols"}, operands.at("Aj"), extents);
}

}  // namespace

bool has_property(std::string_view name, const Integers& dimensions, const Arrays& operands) {
  if (std::ranges::count(property::all, name) == 0) {
    refuse("found the property '{}', expected one of {}", name, fmt::join(property::all, ", "));
  }
  const auto cols = static_cast<std::size_t>(dimensions.at("cols"));
  return operands.at("Ax").size() > 0 && visit_entries(operands, [&](const auto& entries) {
           if (name == property::all_equal) {
             return entries.are_all_equal();
           }
           if (name == property::constant_diagonals) {
             return entries.have_constant_diagonals(cols);
           }
           return name == property::symmetric ? entries.are_symmetric(cols)
                                              : entries.are_exact_in_f32();
         });
}

void require_stated_properties(const Case& test_case) {
  for (const auto& [set_name, kind] : test_case.kinds()) {
    const Arrays& operands = test_case.values(kind).operands;
    for (const std::string& name : test_case.properties) {
      require_csr(test_case.dimensions, operands);
      if (!has_property(name, test_case.dimensions, operands)) {
        refuse("found the property {}, which the values in {}/ lack", name, set_name);
      }
    }
  }
}

Array values_with(const Properties& properties, const Arrays& operands, std::uint64_t seed,
                  const std::function<int(std::uint64_t)>& draw) {
  return visit_entries(operands,
                       [&](const auto& entries) { return entries.drawn(properties, seed, draw); });
}

CLSWEEP_FOR_WIDE_VECTORS bool continue_diagonals(std::span<const std::int32_t> starts,
                                                 std::span<const std::int32_t> columns,
                                                 std::size_t first, std::size_t end) {
  const std::int32_t length = starts[first] - starts[first - 1];
  for (std::size_t row = first; row < end; ++row) {
    if (starts[row + 1] - starts[row] != length) {
      return false;
    }
  }
  std::int32_t differences = 0;
  for (std::int64_t entry = starts[first]; entry < starts[end]; ++entry) {
    differences |= columns[entry] - columns[entry - length] - 1;
  }
  return differences == 0;
}

}  // namespace clsweep
