// SPDX-License-Identifier: BSD-3-Clause
#include "capture/arguments.hpp"

#include <algorithm>
#include <cstring>

namespace clsweep::capture {
namespace {

template <typename Handle>
Handle handle_in(const Setting& setting) {
  Handle handle = nullptr;
  if (setting.bytes && setting.size == sizeof(void*)) {
    std::memcpy(&handle, setting.bytes->data(), setting.size);
  }
  return handle;
}

std::vector<Parameter> parameters_told(const Driver& cl, cl_kernel kernel) {
  std::vector<Parameter> parameters;
  const auto info = cl.clGetKernelArgInfo;
  for (cl_uint at = 0; at < ask<cl_uint>(cl.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS); ++at) {
    parameters.push_back({ask_for_text(info, kernel, at, CL_KERNEL_ARG_NAME),
                          ask_for_text(info, kernel, at, CL_KERNEL_ARG_TYPE_NAME),
                          ask<cl_uint>(info, kernel, at, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
                          ask<cl_uint>(info, kernel, at, CL_KERNEL_ARG_ACCESS_QUALIFIER),
                          ask<cl_bitfield>(info, kernel, at, CL_KERNEL_ARG_TYPE_QUALIFIER)});
    if (parameters.back().name.empty()) {
      throw Uncapturable("the driver does not tell the names of its parameters");
    }
  }
  return parameters;
}

}  // namespace

Memory::Memory(const Driver& cl, cl_mem handle)
    : cl_(cl),
      handle_(handle),
      bytes_(ask<std::size_t>(cl.clGetMemObjectInfo, handle, CL_MEM_SIZE)) {
  const auto type = ask<cl_mem_object_type>(cl.clGetMemObjectInfo, handle, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_BUFFER) {
    return;
  }
  const bool is_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const bool is_deep = type == CL_MEM_OBJECT_IMAGE3D;
  const bool is_high =
      is_deep || type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  bytes_ = pixel_bytes_ = ask<std::size_t>(cl.clGetImageInfo, handle, CL_IMAGE_ELEMENT_SIZE);
  for (const auto& [extent, has_it] : {std::pair(CL_IMAGE_WIDTH, true),
                                       {CL_IMAGE_HEIGHT, is_high},
                                       {CL_IMAGE_DEPTH, is_deep},
                                       {CL_IMAGE_ARRAY_SIZE, is_array}}) {
    if (has_it) {
      bytes_ *= size_.emplace_back(ask<std::size_t>(cl.clGetImageInfo, handle, extent));
    }
  }
}

Json Memory::description() const {
  // A sub-buffer and an image over a buffer lead to the buffer, and that may lie in the host.
  const auto info = cl_.clGetMemObjectInfo;
  cl_mem root = handle_;
  std::size_t start = 0;
  while (auto* const parent = ask<cl_mem>(info, root, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    start += ask<std::size_t>(info, root, CL_MEM_OFFSET);
    root = parent;
  }
  const bool is_in_host = (ask<cl_mem_flags>(info, root, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0;
  if (is_in_host) {
    start += reinterpret_cast<std::uintptr_t>(ask<void*>(info, root, CL_MEM_HOST_PTR));
  }
  Json described = {
      {"bytes", bytes_},
      {"allocation", is_in_host ? 0 : reinterpret_cast<std::uintptr_t>(root)},
      {"start", start},
      {"end", start + std::max(bytes_, ask<std::size_t>(info, handle_, CL_MEM_SIZE))}};
  if (is_image()) {
    const auto format = ask<cl_image_format>(cl_.clGetImageInfo, handle_, CL_IMAGE_FORMAT);
    described["format"] = {format.image_channel_order, format.image_channel_data_type};
    described["size"] = size_;
  }
  return described;
}

/// The contents go through a buffer of their own, since the host may have no access to the memory.
std::string Memory::read(cl_command_queue queue, cl_uint awaited_count,
                         const cl_event* awaited) const {
  auto* const context = ask<cl_context>(cl_.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
  cl_int status = CL_SUCCESS;
  const Owned<cl_mem> copy(cl_.clCreateBuffer(context, CL_MEM_READ_WRITE, bytes_, nullptr, &status),
                           cl_.clReleaseMemObject);
  require_success(status, "make room for a copy");
  const std::array<std::size_t, 3> origin{};
  std::array<std::size_t, 3> region{1, 1, 1};
  std::ranges::copy(size_, region.begin());
  cl_event copied = nullptr;
  require_success(
      is_image() ? cl_.clEnqueueCopyImageToBuffer(queue, handle_, copy.get(), origin.data(),
                                                  region.data(), 0, awaited_count, awaited, &copied)
                 : cl_.clEnqueueCopyBuffer(queue, handle_, copy.get(), 0, 0, bytes_, awaited_count,
                                           awaited, &copied),
      "copy an argument");
  const Owned<cl_event> released(copied, cl_.clReleaseEvent);
  std::string contents(bytes_, '\0');
  require_success(cl_.clEnqueueReadBuffer(queue, copy.get(), CL_TRUE, 0, bytes_, contents.data(), 1,
                                          &copied, nullptr),
                  "read an argument");
  return contents;
}

bool Memory::is_mapped() const {
  return ask<cl_uint>(cl_.clGetMemObjectInfo, handle_, CL_MEM_MAP_COUNT) > 0;
}

bool Parameter::may_write() const {
  return is_image() ? access != CL_KERNEL_ARG_ACCESS_READ_ONLY
                    : space == CL_KERNEL_ARG_ADDRESS_GLOBAL &&
                          (qualifiers & CL_KERNEL_ARG_TYPE_CONST) == 0;
}

std::vector<Parameter> parameters_of(const Driver& cl, cl_kernel kernel, cl_device_id device,
                                     const std::string& source, const std::string& options) {
  if (options.find("-cl-kernel-arg-info") != std::string::npos) {
    return parameters_told(cl, kernel);
  }
  auto* const context = ask<cl_context>(cl.clGetKernelInfo, kernel, CL_KERNEL_CONTEXT);
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  const Owned<cl_program> program(cl.clCreateProgramWithSource(context, 1, &text, nullptr, &status),
                                  cl.clReleaseProgram);
  require_success(status, "take its source again");
  require_success(cl.clBuildProgram(program.get(), 1, &device,
                                    (options + " -cl-kernel-arg-info").c_str(), nullptr, nullptr),
                  "build its source again");
  const std::string name = ask_for_text(cl.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  const Owned<cl_kernel> copy(cl.clCreateKernel(program.get(), name.c_str(), &status),
                              cl.clReleaseKernel);
  require_success(status, "build its source again");
  return parameters_told(cl, copy.get());
}

Json describe(const Driver& cl, const Parameter& parameter, const Setting& setting,
              std::vector<Memory>& memories) {
  if ((parameter.qualifiers & CL_KERNEL_ARG_TYPE_PIPE) != 0 || parameter.type == "queue_t") {
    throw Uncapturable("its parameter " + parameter.name + " is a pipe or a queue");
  }
  Json described = {{"name", parameter.name}, {"type", parameter.type}};
  if (parameter.space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
    described.update({{"kind", "local"}, {"bytes", setting.size}});
  } else if (parameter.type == "sampler_t") {
    const auto setting_of = [&](cl_sampler_info name) {
      return ask<cl_uint>(cl.clGetSamplerInfo, handle_in<cl_sampler>(setting), name);
    };
    described["kind"] = "sampler";
    described["sampler"] = {setting_of(CL_SAMPLER_NORMALIZED_COORDS),
                            setting_of(CL_SAMPLER_ADDRESSING_MODE),
                            setting_of(CL_SAMPLER_FILTER_MODE)};
  } else if (parameter.space == CL_KERNEL_ARG_ADDRESS_PRIVATE && !parameter.is_image()) {
    const std::string bytes = setting.bytes.value_or("");
    described["kind"] = "value";
    described["value"] = std::vector<unsigned char>(bytes.begin(), bytes.end());
  } else if (auto* const handle = handle_in<cl_mem>(setting)) {
    auto known = std::ranges::find(memories, handle, &Memory::handle);
    described["memory"] = known - memories.begin();
    const Memory& memory = known != memories.end() ? *known : memories.emplace_back(cl, handle);
    described.update({{"kind", memory.is_image() ? "image" : "buffer"},
                      {"may_write", parameter.may_write()},
                      {"may_read", parameter.access != CL_KERNEL_ARG_ACCESS_WRITE_ONLY}});
  } else {
    described["kind"] = "null";
  }
  return described;
}

}  // namespace clsweep::capture
