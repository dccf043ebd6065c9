// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/buffers.hpp"

#include "support/arithmetic.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr cl_ulong zeroed_by_an_item = 1 << 18;

constexpr const char* zeroing_source = R"(
kernel void zero(global uchar* bytes, ulong count, ulong each) {
  const ulong end = min(count, (get_global_id(0) + 1) * each);
  ulong at = get_global_id(0) * each;
  for (; at + sizeof(uint16) <= end; at += sizeof(uint16)) *(global uint16*)(bytes + at) = 0;
  for (; at < end; ++at) bytes[at] = 0;
}
)";

}  // namespace

cl::Buffer buffer_over(const Session& session, std::shared_ptr<char> memory, std::size_t bytes) {
  cl::Buffer buffer(session.context(), CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
                    memory.get());
  // The driver may hold the buffer for a while after its last command.
  buffer.setDestructorCallback(
      [](cl_mem /*buffer*/, void* owned) { delete static_cast<std::shared_ptr<char>*>(owned); },
      new std::shared_ptr<char>(std::move(memory)));
  return buffer;
}

cl::Buffer new_buffer(const Session& session, std::string_view name, std::size_t bytes,
                      const Filler& fill) {
  if (bytes > session.info().max_buffer_bytes) {
    throw Unsupported(fmt::format("{} takes {}, and the device allocates at most {} at once", name,
                                  format_bytes(bytes),
                                  format_bytes(session.info().max_buffer_bytes)));
  }
  bytes = std::max<std::size_t>(bytes, 1);
  if (!session.shares_memory()) {
    return {session.context(), CL_MEM_READ_WRITE, bytes};
  }
  const std::shared_ptr<char> memory = raw_memory(bytes);
  if (fill) {
    fill(memory.get());
  }
  return buffer_over(session, memory, bytes);
}

Zeroing::Zeroing(const Session& session) : session_(session) {
  if (session.shares_memory()) {
    kernel_ = cl::Kernel(session.build_own(zeroing_source), "zero");
  }
}

cl::Event Zeroing::enqueue(const cl::Buffer& buffer, std::size_t bytes,
                           const std::vector<cl::Event>& after) {
  cl::Event event;
  if (kernel_() == nullptr || bytes <= zeroed_by_an_item) {
    session_.queue().enqueueFillBuffer(buffer, cl_uchar{0}, 0, bytes, &after, &event);
    return event;
  }
  kernel_.setArg(0, buffer);
  kernel_.setArg(1, cl_ulong{bytes});
  kernel_.setArg(2, zeroed_by_an_item);
  session_.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, ceil_div(bytes, zeroed_by_an_item),
                                        1, &after, &event);
  return event;
}

}  // namespace clsweep
