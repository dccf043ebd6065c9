// SPDX-License-Identifier: BSD-3-Clause
#include "bench/guarded_buffer.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/buffers.hpp"
#include "support/arithmetic.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t least_guard_bytes = 4 * page_bytes;

std::shared_ptr<char> poison_of(ElementType type, std::size_t bytes) {
  std::shared_ptr<char> memory = raw_memory(bytes);
  fill_with_poison(memory.get(), bytes, type);
  return memory;
}

}  // namespace

cl::Buffer allocate(const Session& session, std::string_view name, std::size_t bytes) {
  return session.info().type == "cpu" ? buffer_over(session, fenced_memory(bytes), bytes)
                                      : device_buffer(session, name, bytes);
}

GuardedBuffer::GuardedBuffer(const Session& session, std::string_view name, ElementType type,
                             std::size_t count, DeviceCopies* copies)
    : queue_(session.queue()),
      needs_alignment_(session.info().is_fpga()),
      fills_itself_(session.info().is_gpu()),
      copies_(copies),
      type_(type),
      bytes_(count * size_of(type)),
      // A simulator checks every access itself, and a guard zone would hide stray accesses.
      guard_bytes_(session.info().is_simulator()
                       ? 0
                       : round_up(bytes_, page_bytes) - bytes_ + least_guard_bytes) {
  if (count > max_index) {
    throw Unsupported(fmt::format("{} has {} elements, beyond 32-bit indices", name, count));
  }
  const std::size_t whole = std::max<std::size_t>(bytes_ + guard_bytes_, 1);
  require_allocatable(session.info(), name, whole);
  if (session.shares_memory() && bytes_ > 0) {
    in_host_ = std::make_unique<HostBuffer>(type, count, guard_bytes_);
    buffer_ = buffer_over(session, in_host_->memory(), whole);
  } else {
    buffer_ = allocate(session, name, whole);
  }
}

void GuardedBuffer::poison_guard_once() {
  if (!std::exchange(is_guarded_, true)) {
    poison_range(guard_start(), bytes_ + guard_bytes_);
  }
}

void GuardedBuffer::poison() {
  poison_guard_once();
  if (in_host_) {
    const Mapping mapping(queue_, buffer_, CL_MAP_WRITE_INVALIDATE_REGION, bytes_);
    in_host_->poison();
  } else {
    poison_range(0, bytes_);
  }
}

void GuardedBuffer::write(const Array& elements) {
  poison_guard_once();
  if (in_host_) {
    const Mapping mapping(queue_, buffer_, CL_MAP_WRITE_INVALIDATE_REGION, bytes_);
    in_host_->write(elements);
  } else if (copies_ != nullptr && bytes_ > 0) {
    queue_.enqueueCopyBuffer(copies_->of(elements), buffer_, 0, 0, bytes_);
    queue_.finish();
  } else {
    upload(0, elements.bytes());
  }
}

void GuardedBuffer::poison_range(std::size_t begin, std::size_t end) const {
  // A fill takes whole patterns only. The rest goes by an upload, to leave the guard zone alone.
  const std::size_t filled = fills_itself_ ? (end - begin) / 8 * 8 : 0;
  if (filled > 0) {
    const std::array pattern{poison_for(type_)};
    enqueue_fill(queue_, buffer_, std::as_bytes(std::span(pattern)), begin, filled);
    queue_.finish();
  }
  const std::size_t rest = end - begin - filled;
  upload(begin + filled, {poison_of(type_, rest).get(), rest});
}

void GuardedBuffer::upload(std::size_t offset, std::string_view bytes) const {
  // FPGA runtimes transfer directly only from aligned memory: 64 bytes for Intel, a page for XRT.
  std::shared_ptr<char> copy;
  if (needs_alignment_ && reinterpret_cast<std::uintptr_t>(bytes.data()) % page_bytes != 0) {
    copy = raw_memory(bytes.size());
    bytes = {copy.get(), bytes.copy(copy.get(), bytes.size())};
  }
  if (!bytes.empty()) {
    queue_.enqueueWriteBuffer(buffer_, CL_TRUE, offset, bytes.size(), bytes.data());
    // A blocking write only frees its source, so a launch on another queue could still run first.
    queue_.finish();
  }
}

std::shared_ptr<char> GuardedBuffer::download(std::size_t offset, std::size_t bytes) const {
  std::shared_ptr<char> memory = raw_memory(bytes);
  if (bytes > 0) {
    queue_.enqueueReadBuffer(buffer_, CL_TRUE, offset, bytes, memory.get());
  }
  return memory;
}

Array GuardedBuffer::read() const {
  const Shape shape{static_cast<std::int64_t>(bytes_ / size_of(type_))};
  if (in_host_) {
    const auto mapping = std::make_shared<const Mapping>(queue_, buffer_, CL_MAP_READ, bytes_);
    return {type_, shape, {mapping->address(), bytes_}, mapping};
  }
  const std::shared_ptr<char> memory = download(0, bytes_);
  return {type_, shape, {memory.get(), bytes_}, memory};
}

bool GuardedBuffer::guard_is_intact() const {
  const std::size_t lead = bytes_ - guard_start();
  const std::shared_ptr<char> found = download(guard_start(), lead + guard_bytes_);
  return std::memcmp(found.get() + lead, poison_of(type_, guard_bytes_).get(), guard_bytes_) == 0;
}

std::size_t GuardedBuffer::guard_start() const {
  return bytes_ - bytes_ % page_bytes;
}

}  // namespace clsweep
