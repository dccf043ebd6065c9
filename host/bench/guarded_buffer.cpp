// SPDX-License-Identifier: BSD-3-Clause
#include "bench/guarded_buffer.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "support/arithmetic.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t huge_page_bytes = 2 << 20;
constexpr std::size_t least_guard_bytes = 4 * page_bytes;

/// Eight bytes of it, to be repeated.
std::uint64_t poison_for(ElementType type) {
  if (type == ElementType::f32) {
    return 0x7FA5A5A5'7FA5A5A5;
  }
  return type == ElementType::f64 ? 0x7FF5A5A5'A5A5A5A5 : 0xA5A5A5A5'A5A5A5A5;
}

/// FPGA runtimes transfer directly only from aligned memory: 64 bytes for Intel, a page for XRT.
std::shared_ptr<char> page_aligned(std::size_t bytes) {
  auto* memory =
      static_cast<char*>(std::aligned_alloc(page_bytes, round_up(bytes + 1, page_bytes)));
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  return {memory, std::free};
}

std::shared_ptr<char> poison_of(ElementType type, std::size_t bytes) {
  std::shared_ptr<char> memory = page_aligned(bytes);
  std::fill_n(reinterpret_cast<std::uint64_t*>(memory.get()), ceil_div(bytes, 8), poison_for(type));
  return memory;
}

class FencedMemory {
 public:
  explicit FencedMemory(std::size_t bytes)
      : length_(bytes + 3 * huge_page_bytes),
        mapping_(::mmap(nullptr, length_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (mapping_ == MAP_FAILED) {
      throw std::bad_alloc();
    }
    const auto address = reinterpret_cast<std::uintptr_t>(mapping_);
    start_ = static_cast<char*>(mapping_) + (round_up(address, huge_page_bytes) - address) +
             huge_page_bytes;
    if (::mprotect(start_, bytes, PROT_READ | PROT_WRITE) != 0) {
      ::munmap(mapping_, length_);
      throw std::bad_alloc();
    }
    ::madvise(start_, bytes, MADV_HUGEPAGE);
  }
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory() { ::munmap(mapping_, length_); }

  void* start() const { return start_; }

 private:
  std::size_t length_;
  void* mapping_;
  void* start_ = nullptr;
};

}  // namespace

cl::Buffer allocate(const Session& session, std::size_t bytes) {
  if (session.info().type != "cpu") {
    return {session.context(), CL_MEM_READ_WRITE, bytes};
  }
  auto memory = std::make_unique<FencedMemory>(bytes);
  cl::Buffer buffer(session.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                    memory->start());
  // The driver may hold the buffer for a while after its last command.
  buffer.setDestructorCallback(
      [](cl_mem /*buffer*/, void* owned) { delete static_cast<FencedMemory*>(owned); },
      memory.release());
  return buffer;
}

GuardedBuffer::GuardedBuffer(const Session& session, std::string_view name, ElementType type,
                             std::size_t count)
    : queue_(session.queue()),
      needs_alignment_(session.info().is_fpga()),
      fills_itself_(session.info().is_gpu()),
      type_(type),
      bytes_(count * size_of(type)),
      // A simulator checks every access itself, and a guard zone would hide some from it.
      guard_bytes_(session.info().is_simulator()
                       ? 0
                       : round_up(bytes_, page_bytes) - bytes_ + least_guard_bytes) {
  if (count > max_index) {
    throw Unsupported(fmt::format("{} has {} elements, beyond 32-bit indices", name, count));
  }
  if (bytes_ + guard_bytes_ > session.info().max_buffer_bytes) {
    throw Unsupported(fmt::format("{} takes {}, and the device allocates at most {} at once", name,
                                  format_bytes(bytes_ + guard_bytes_),
                                  format_bytes(session.info().max_buffer_bytes)));
  }
  buffer_ = allocate(session, std::max<std::size_t>(bytes_ + guard_bytes_, 1));
}

void GuardedBuffer::poison() const {
  poison_from(0);
}

void GuardedBuffer::poison_from(std::size_t offset) const {
  const std::size_t bytes = bytes_ + guard_bytes_ - offset;
  if (fills_itself_) {
    queue_.enqueueFillBuffer(buffer_, poison_for(type_), offset, bytes);
    queue_.finish();
  } else {
    write(offset, {poison_of(type_, bytes).get(), bytes});
  }
}

void GuardedBuffer::copy(const cl::Buffer& elements) const {
  poison_from(guard_start());
  queue_.enqueueCopyBuffer(elements, buffer_, 0, 0, bytes_);
  queue_.finish();
}

void GuardedBuffer::write(const Array& elements) const {
  poison_from(guard_start());
  rewrite(elements);
}

void GuardedBuffer::write(std::size_t offset, std::string_view bytes) const {
  std::shared_ptr<char> copy;
  if (needs_alignment_ && reinterpret_cast<std::uintptr_t>(bytes.data()) % page_bytes != 0) {
    copy = page_aligned(bytes.size());
    bytes = {copy.get(), bytes.copy(copy.get(), bytes.size())};
  }
  if (!bytes.empty()) {
    queue_.enqueueWriteBuffer(buffer_, CL_TRUE, offset, bytes.size(), bytes.data());
    // A blocking write only frees its source. A launch on another queue could still overtake it.
    queue_.finish();
  }
}

std::shared_ptr<char> GuardedBuffer::read(std::size_t offset, std::size_t bytes) const {
  std::shared_ptr<char> memory = page_aligned(bytes);
  if (bytes > 0) {
    queue_.enqueueReadBuffer(buffer_, CL_TRUE, offset, bytes, memory.get());
  }
  return memory;
}

Array GuardedBuffer::read() const {
  const std::shared_ptr<char> memory = read(0, bytes_);
  const Shape shape{static_cast<std::int64_t>(bytes_ / size_of(type_))};
  return {type_, shape, {memory.get(), bytes_}, memory};
}

bool GuardedBuffer::guard_is_intact() const {
  const std::size_t lead = bytes_ - guard_start();
  const std::shared_ptr<char> found = read(guard_start(), lead + guard_bytes_);
  return std::memcmp(found.get() + lead, poison_of(type_, guard_bytes_).get(), guard_bytes_) == 0;
}

std::size_t GuardedBuffer::guard_start() const {
  return bytes_ - bytes_ % page_bytes;
}

}  // namespace clsweep
