// SPDX-License-Identifier: BSD-3-Clause
#include "bench/host_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "support/arithmetic.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t bytes_per_thread = 2 * huge_page_bytes;

}  // namespace

std::shared_ptr<char> fenced_memory(std::size_t bytes) {
  const std::size_t length = bytes + 3 * huge_page_bytes;
  void* mapping = ::mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::bad_alloc();
  }
  const auto address = reinterpret_cast<std::uintptr_t>(mapping);
  char* start = static_cast<char*>(mapping) + (round_up(address, huge_page_bytes) - address) +
                huge_page_bytes;
  std::shared_ptr<char> memory(start, [=](char* /*start*/) { ::munmap(mapping, length); });
  if (::mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) {
    throw std::bad_alloc();
  }
  ::madvise(start, bytes, MADV_HUGEPAGE);
  return memory;
}

void fill_with_poison(char* memory, std::size_t bytes, ElementType type) {
  std::array<std::uint64_t, 8> line{};
  line.fill(poison_for(type));
  parallel_ranges(bytes, bytes_per_thread, [&](std::size_t begin, std::size_t end) {
    for (; end - begin >= sizeof line; begin += sizeof line) {
      std::memcpy(memory + begin, line.data(), sizeof line);
    }
    std::memcpy(memory + begin, line.data(), end - begin);
  });
}

Array HostBuffer::read() const {
  const Shape shape{static_cast<std::int64_t>(count_)};
  return {type_, shape, {memory_.get(), count_ * size_of(type_)}, memory_};
}

}  // namespace clsweep
