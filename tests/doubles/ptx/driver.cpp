// SPDX-License-Identifier: BSD-3-Clause
// Preloaded before gpu_driver, it compiles each program to PTX with Clang, and runs each launch in
// the interpreter. PoCL still keeps the buffers, queues and events, and runs the interpreter as a
// native kernel. A fault ends the process, much as a card's ends its context.
//   CLSWEEP_DOUBLE_COMPILER  the command that turns a file of OpenCL C and options into PTX
//   CLSWEEP_LOAD_LOG         takes the kernel, address and first word of each warp's global load
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <mutex>
#include <sstream>

#include "../preloaded.hpp"
#include "launch.hpp"

namespace {

struct Program {
  std::string source;
  std::string binary;
  std::string log;
  ptx::Module kernels;
};

struct Kernel {
  std::shared_ptr<const Program> program;
  std::string name;
  std::vector<ptx::Argument> arguments;
  std::map<std::size_t, cl_mem> buffers;

  const ptx::Kernel& code() const { return program->kernels.at(name); }
};

/// A program or a kernel as the caller holds it.
template <typename Object>
struct Handle {
  std::shared_ptr<Object> object = std::make_shared<Object>();
  int references = 1;

  cl_int count(int change) {
    if ((references += change) == 0) {
      delete this;
    }
    return CL_SUCCESS;
  }
};

Handle<Program>& handle_of(cl_program program) {
  return *reinterpret_cast<Handle<Program>*>(program);
}

Handle<Kernel>& handle_of(cl_kernel kernel) {
  return *reinterpret_cast<Handle<Kernel>*>(kernel);
}

void report(cl_int* error, cl_int status) {
  if (error != nullptr) {
    *error = status;
  }
}

cl_program new_program(const Program& program, cl_int* error) {
  report(error, CL_SUCCESS);
  return reinterpret_cast<cl_program>(new Handle<Program>{std::make_shared<Program>(program)});
}

std::string take_file(const std::string& path) {
  std::stringstream text;
  text << std::ifstream(path).rdbuf();
  std::remove(path.c_str());
  return text.str();
}

bool compile(Program& program, const std::string& options) {
  std::string stem = "/tmp/clsweep-ptx-XXXXXX";
  ::close(::mkstemp(stem.data()));
  std::ofstream(stem) << program.source;
  std::string command =
      std::string("LD_PRELOAD= ") + std::getenv("CLSWEEP_DOUBLE_COMPILER") + ' ' + stem;
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    command += word.starts_with("-cl-nv-") || word.starts_with("-cl-std") ? "" : " " + word;
  }
  const int status = std::system((command + " >" + stem + ".ptx 2>" + stem + ".log").c_str());
  take_file(stem);
  program.binary = take_file(stem + ".ptx");
  program.log = take_file(stem + ".log");
  return status == 0;
}

/// The host fills a buffer's guard zone first, and then writes its elements. Only the elements are
/// within a kernel's bounds, so this holds their end for each buffer that has a guard zone.
std::map<cl_mem, std::size_t> guarded_bytes;

std::size_t size_of(cl_mem buffer) {
  std::size_t bytes = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
  return bytes;
}

void note_write(cl_mem buffer, std::size_t end) {
  if (const auto known = guarded_bytes.find(buffer); known != guarded_bytes.end()) {
    known->second = std::max(known->second, end);
  }
}

/// The elements of a buffer. They are in the host's memory, where PoCL uses them in place.
std::span<std::uint8_t> elements_of(cl_mem buffer) {
  std::uint8_t* start = nullptr;
  clGetMemObjectInfo(buffer, CL_MEM_HOST_PTR, sizeof start, &start, nullptr);
  return {start, guarded_bytes.contains(buffer) ? guarded_bytes[buffer] : size_of(buffer)};
}

struct Job {
  Kernel kernel;
  ptx::Launch launch;
};

void interpret(void* job_address) {
  static std::mutex one_launch_at_a_time;
  const std::lock_guard lock(one_launch_at_a_time);
  const std::unique_ptr<Job> job(*static_cast<Job**>(job_address));
  std::ofstream loads;
  if (const char* file = std::getenv("CLSWEEP_LOAD_LOG")) {
    loads.open(file, std::ios::app);
    job->launch.on_global_load = [&](const std::uint8_t* place) {
      loads << job->kernel.name << ' ' << reinterpret_cast<std::uintptr_t>(place) << ' '
            << *reinterpret_cast<const std::uint32_t*>(place) << '\n';
    };
  }
  try {
    ptx::run(job->kernel.code(), job->launch);
  } catch (const ptx::Fault& fault) {
    std::fprintf(stderr, "PTX fault in %s: %s\n", job->kernel.name.c_str(), fault.what());
    std::_Exit(1);
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
cl_program clCreateProgramWithSource(cl_context, cl_uint, const char** texts, const size_t* lengths,
                                     cl_int* error) {
  return new_program({std::string(texts[0], lengths[0]), "", "", {}}, error);
}

cl_program clCreateProgramWithBinary(cl_context, cl_uint, const cl_device_id*,
                                     const size_t* lengths, const unsigned char** binaries, cl_int*,
                                     cl_int* error) {
  return new_program({"", std::string(binaries[0], binaries[0] + lengths[0]), "", {}}, error);
}

cl_int clBuildProgram(cl_program handle, cl_uint, const cl_device_id*, const char* options,
                      void (*)(cl_program, void*), void*) {
  Program& program = *handle_of(handle).object;
  if (program.binary.empty() && !compile(program, options)) {
    return CL_BUILD_PROGRAM_FAILURE;
  }
  program.kernels = ptx::parse(program.binary);
  return CL_SUCCESS;
}

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t room, void* value,
                        size_t* size) {
  const std::string& binary = handle_of(handle).object->binary;
  const Query query{room, value, size};
  switch (name) {
    case CL_PROGRAM_DEVICES:
      return query.answer_bytes("", 0);  // The C++ binding asks only to gather logs.
    case CL_PROGRAM_BINARY_SIZES:
      return query.answer(binary.size());
    case CL_PROGRAM_BINARIES:
      binary.copy(*static_cast<char**>(value), binary.size());
      return CL_SUCCESS;
    default:
      return CL_INVALID_VALUE;
  }
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id, cl_program_build_info name,
                             size_t room, void* value, size_t* size) {
  return name == CL_PROGRAM_BUILD_LOG
             ? Query{room, value, size}.answer_text(handle_of(program).object->log)
             : CL_INVALID_VALUE;
}

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* error) {
  const std::shared_ptr<Program>& program = handle_of(handle).object;
  if (!program->kernels.contains(name)) {
    report(error, CL_INVALID_KERNEL_NAME);
    return nullptr;
  }
  report(error, CL_SUCCESS);
  auto* made = new Handle<Kernel>;
  *made->object = {
      program, name, std::vector<ptx::Argument>(program->kernels[name].parameters), {}};
  return reinterpret_cast<cl_kernel>(made);
}

/// The host wants them only for their parameters' names, which PTX does not have.
cl_int clCreateKernelsInProgram(cl_program, cl_uint, cl_kernel*, cl_uint*) {
  return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
}

cl_int clRetainProgram(cl_program program) {
  return handle_of(program).count(1);
}

cl_int clReleaseProgram(cl_program program) {
  return handle_of(program).count(-1);
}

cl_int clRetainKernel(cl_kernel kernel) {
  return handle_of(kernel).count(1);
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return handle_of(kernel).count(-1);
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room, void* value,
                       size_t* size) {
  const auto count = static_cast<cl_uint>(handle_of(kernel).object->arguments.size());
  return name == CL_KERNEL_NUM_ARGS ? Query{room, value, size}.answer(count) : CL_INVALID_VALUE;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id, cl_kernel_work_group_info name,
                                size_t room, void* value, size_t* size) {
  cl_ulong shared_bytes = 0;
  for (const ptx::Variable& variable : handle_of(kernel).object->code().variables) {
    shared_bytes += variable.space == ptx::Space::shared ? variable.bytes.size() : 0;
  }
  const Query query{room, value, size};
  return name == CL_KERNEL_LOCAL_MEM_SIZE ? query.answer(shared_bytes) : query.answer(size_t{256});
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint position, size_t bytes, const void* value) {
  Kernel& kernel = *handle_of(handle).object;
  const ptx::Variable& parameter = kernel.code().variables.at(position);
  const auto* first = static_cast<const std::uint8_t*>(value);
  if (value == nullptr) {
    kernel.arguments.at(position).shared_bytes = bytes;
  } else if (bytes != parameter.bytes.size()) {
    return CL_INVALID_ARG_SIZE;
  } else if (parameter.is_pointer) {
    kernel.buffers[position] = *static_cast<const cl_mem*>(value);
  } else {
    kernel.arguments.at(position).value.assign(first, first + bytes);
  }
  return CL_SUCCESS;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                              const size_t* offset, const size_t* items, const size_t* group,
                              cl_uint waits, const cl_event* awaited, cl_event* event) {
  auto* job = new Job{*handle_of(kernel).object, {}};
  ptx::Launch& launch = job->launch;
  launch.arguments = job->kernel.arguments;
  for (const auto& [position, buffer] : job->kernel.buffers) {
    launch.arguments[position].buffer = elements_of(buffer);
  }
  for (cl_uint axis = 0; axis < axes; ++axis) {
    launch.offset.at(axis) = offset != nullptr ? offset[axis] : 0;
    launch.group_size.at(axis) = group[axis];
    launch.groups.at(axis) = items[axis] / group[axis];
  }
  return clEnqueueNativeKernel(queue, interpret, &job, sizeof(void*), 0, nullptr, nullptr, waits,
                               awaited, event);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void*, cl_int* error) {
  constexpr size_t page = 4096;
  void* memory = std::aligned_alloc(page, bytes / page * page + page);
  cl_mem buffer = REAL(clCreateBuffer)(context, flags | CL_MEM_USE_HOST_PTR, bytes, memory, error);
  clSetMemObjectDestructorCallback(
      buffer, [](cl_mem, void* own) { std::free(own); }, memory);
  guarded_bytes.erase(buffer);  // A buffer that is gone may have had its address.
  return buffer;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern,
                           size_t pattern_bytes, size_t offset, size_t bytes, cl_uint waits,
                           const cl_event* awaited, cl_event* event) {
  if (offset + bytes == size_of(buffer) && *static_cast<const char*>(pattern) != 0) {
    guarded_bytes[buffer] = 0;
  } else {
    note_write(buffer, offset + bytes);
  }
  return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_bytes, offset, bytes, waits,
                                   awaited, event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* source, cl_uint waits,
                            const cl_event* awaited, cl_event* event) {
  note_write(buffer, offset + bytes);
  return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, source, waits, awaited,
                                    event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target,
                           size_t source_offset, size_t offset, size_t bytes, cl_uint waits,
                           const cl_event* awaited, cl_event* event) {
  note_write(target, offset + bytes);
  return REAL(clEnqueueCopyBuffer)(queue, source, target, source_offset, offset, bytes, waits,
                                   awaited, event);
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
