// SPDX-License-Identifier: BSD-3-Clause
#include "bench/contestant.hpp"

#include <cstring>

#include "bench/compare.hpp"
#include "bench/host_buffer.hpp"

namespace clsweep {
namespace {

/// Returns poison in which no element passes for a result, or nothing if the usual poison will do.
std::optional<Array> poison_against(const Expectation& expectation, ElementType type) {
  if (!is_integer(type) && !expectation.has_nan) {
    return std::nullopt;
  }
  const std::size_t size = size_of(type);
  const std::size_t count = expectation.values.size();
  const std::shared_ptr<char> memory = raw_memory(count * size);
  fill_with_poison(memory.get(), count * size, type);
  const Array poison(type, {static_cast<std::int64_t>(count)}, {memory.get(), count * size},
                     memory);
  const std::vector<std::size_t> passing = right_elements(poison, expectation);
  for (const std::size_t index : passing) {
    const std::vector<ElementType>& fields = expectation.fields;
    const std::size_t bytes = fields.empty() ? size : size_of(fields[index % fields.size()]);
    std::memset(memory.get() + index * size, 0x5A, bytes);  // 0x5A is finite and far from poison.
  }
  return passing.empty() ? std::nullopt : std::optional(poison);
}

}  // namespace

void Contestant::load(ValueKind kind) {
  const Arrays before = std::exchange(contents_, contents_of(kind));
  for (const auto& [name, buffer] : buffers_) {
    if (is_input(name) &&
        !(before.contains(name) && same_memory(before.at(name), contents_.at(name)))) {
      buffer->write(contents_.at(name));
    }
  }
  own_poison_.clear();
  for (const auto& [name, expectation] : test_case_.values(kind).outputs) {
    const ElementType type = test_case_.type_of_buffer(name).value_or(test_case_.precision);
    if (const std::optional<Array> poison = poison_against(expectation, type)) {
      for (const std::string& holder : possible_holders_of(name)) {
        own_poison_[holder] = *poison;
      }
    }
  }
  loaded_ = kind;
  prepare();
}

void Contestant::restore() {
  for (const auto& [name, buffer] : buffers_) {
    if (contents_.contains(name)) {
      if (!is_input(name)) {
        buffer->write(contents_.at(name));
      }
    } else if (own_poison_.contains(name)) {
      buffer->write(own_poison_.at(name));
    } else {
      buffer->poison();
    }
  }
}

std::optional<std::string> Contestant::damage() const {
  for (const auto& [name, buffer] : buffers_) {
    if (!buffer->guard_is_intact()) {
      return fmt::format("the kernel wrote past the end of {}", name);
    }
  }
  for (const auto& [name, buffer] : buffers_) {
    if (is_input(name) && !have_same_bytes(buffer->read(), contents_.at(name))) {
      return fmt::format("the kernel changed its input {}", name);
    }
  }
  return std::nullopt;
}

}  // namespace clsweep
