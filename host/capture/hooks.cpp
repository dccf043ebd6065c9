// SPDX-License-Identifier: BSD-3-Clause
#include "capture/hooks.hpp"

#include <atomic>
#include <mutex>
#include <set>

#include "capture/recording.hpp"

namespace clsweep::capture {
namespace {

/// No call to the driver may hold the mutex, since the driver's callbacks may come back here.
struct State {
  std::mutex mutex;
  std::map<cl_kernel, Settings> settings;
  std::set<std::string> logged;
  std::atomic<int> open_user_events = 0;
  std::atomic<std::uint64_t> launches = 0;
};

State& state() {
  static State& only = *new State;  // A program may launch kernels while it exits.
  return only;
}

/// Gives an empty name for a handle that the driver refuses.
std::string name_of(const Driver& cl, cl_kernel kernel) {
  try {
    return ask_for_text(cl.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  } catch (const Uncapturable&) {
    return "";
  }
}

bool is_timing() {
  return order() != nullptr && order()->kernel.empty();
}

/// Changes what is known of a kernel's arguments, if the kernel is wanted and the call succeeded.
template <typename Change>
cl_int noting(const Driver& cl, cl_kernel kernel, cl_int status, Change change) {
  if (status == CL_SUCCESS && order() != nullptr && !is_timing() &&
      name_of(cl, kernel) == order()->kernel) {
    const std::lock_guard lock(state().mutex);
    change(state().settings[kernel]);
  }
  return status;
}

Settings settings_of(cl_kernel kernel) {
  const std::lock_guard lock(state().mutex);
  const auto found = state().settings.find(kernel);
  return found != state().settings.end() ? found->second : Settings();
}

void log_once(const Json& entry) {
  std::unique_lock lock(state().mutex);
  if (state().logged.insert(entry.dump(-1, ' ', false, Json::error_handler_t::replace)).second) {
    lock.unlock();
    log(entry);
  }
}

/// Waiting for a launch could last forever while only the program itself can let it start.
bool may_wait() {
  return state().open_user_events == 0;
}

void time_launch(const Driver& cl, const std::string& name, cl_event done) {
  Json entry = {{"kernel", name}};
  cl_ulong start = 0;
  cl_ulong end = 0;
  const auto read = [&](cl_profiling_info moment, cl_ulong& time) {
    return cl.clGetEventProfilingInfo(done, moment, sizeof time, &time, nullptr) == CL_SUCCESS;
  };
  if (may_wait() && cl.clWaitForEvents(1, &done) == CL_SUCCESS &&
      read(CL_PROFILING_COMMAND_START, start) && read(CL_PROFILING_COMMAND_END, end)) {
    entry["ns"] = end - start;
  }
  log(entry);
}

}  // namespace

cl_int set_argument(const Driver& cl, cl_kernel kernel, cl_uint position, std::size_t size,
                    const void* value) {
  return noting(cl, kernel, cl.clSetKernelArg(kernel, position, size, value), [&](Settings& known) {
    Setting& setting = known.arguments[position] = {size};
    if (value != nullptr) {
      setting.bytes.emplace(static_cast<const char*>(value), size);
    }
  });
}

cl_int set_shared_pointer(const Driver& cl, cl_kernel kernel, cl_uint position, const void* value) {
  return noting(cl, kernel, cl.clSetKernelArgSVMPointer(kernel, position, value),
                [](Settings& known) { known.uses_shared_memory = true; });
}

cl_int set_execution_info(const Driver& cl, cl_kernel kernel, cl_uint name, std::size_t size,
                          const void* value) {
  return noting(
      cl, kernel, cl.clSetKernelExecInfo(kernel, name, size, value),
      [&](Settings& known) { known.uses_shared_memory |= name == CL_KERNEL_EXEC_INFO_SVM_PTRS; });
}

cl_kernel clone_kernel(const Driver& cl, cl_kernel kernel, cl_int* status) {
  const Settings original = settings_of(kernel);
  cl_kernel clone = cl.clCloneKernel(kernel, status);
  noting(cl, clone, clone != nullptr ? CL_SUCCESS : CL_INVALID_KERNEL,
         [&](Settings& known) { known = original; });
  return clone;
}

/// The driver may give a later kernel the same handle.
cl_int release_kernel(const Driver& cl, cl_kernel kernel) {
  cl_uint holders = 0;
  cl.clGetKernelInfo(kernel, CL_KERNEL_REFERENCE_COUNT, sizeof holders, &holders, nullptr);
  if (holders == 1) {
    const std::lock_guard lock(state().mutex);
    state().settings.erase(kernel);
  }
  return cl.clReleaseKernel(kernel);
}

/// The wanted kernel's program stays, since Intel's runtime tells nothing of a released program
/// even while its kernel lives.
cl_int release_program(const Driver& cl, cl_program program) {
  std::string names;
  try {
    names = ';' + ask_for_text(cl.clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES) + ';';
  } catch (const Uncapturable&) {
    return cl.clReleaseProgram(program);  // The program was never built.
  }
  const bool is_wanted = order() != nullptr && !is_timing() &&
                         names.find(';' + order()->kernel + ';') != std::string::npos;
  return is_wanted ? CL_SUCCESS : cl.clReleaseProgram(program);
}

cl_event create_user_event(const Driver& cl, cl_context context, cl_int* status) {
  cl_event event = cl.clCreateUserEvent(context, status);
  state().open_user_events += event != nullptr ? 1 : 0;
  return event;
}

cl_int end_user_event(const Driver& cl, cl_event event, cl_int outcome) {
  const cl_int status = cl.clSetUserEventStatus(event, outcome);
  state().open_user_events -= status == CL_SUCCESS ? 1 : 0;
  return status;
}

cl_command_queue create_queue(const Driver& cl, cl_context context, cl_device_id device,
                              cl_command_queue_properties properties, cl_int* status) {
  const cl_command_queue_properties added = is_timing() ? CL_QUEUE_PROFILING_ENABLE : 0;
  return cl.clCreateCommandQueue(context, device, properties | added, status);
}

cl_command_queue create_queue_with(const Driver& cl, cl_context context, cl_device_id device,
                                   const cl_queue_properties* properties, cl_int* status) {
  std::vector<cl_queue_properties> timed{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  for (const cl_queue_properties* pair = properties; pair != nullptr && *pair != 0; pair += 2) {
    if (pair[0] == CL_QUEUE_PROPERTIES) {
      timed[1] |= pair[1];
    } else {
      timed.insert(timed.end(), pair, pair + 2);
    }
  }
  timed.push_back(0);
  return cl.clCreateCommandQueueWithProperties(context, device,
                                               is_timing() ? timed.data() : properties, status);
}

cl_int enqueue_range(const Driver& cl, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                     cl_uint awaited_count, const cl_event* awaited, cl_event* event) {
  const Enqueuing enqueuing{queue,  kernel, dimensions,    offset,
                            global, local,  awaited_count, awaited};
  const std::string name = order() != nullptr ? name_of(cl, kernel) : "";
  if (name.empty() || global == nullptr || dimensions < 1 || dimensions > 3) {
    return enqueuing.launch(cl, event);
  }
  std::optional<cl_int> status;
  cl_event done = nullptr;
  const auto launch = [&] {
    status = enqueuing.launch(cl, &done);
    return done = status == CL_SUCCESS ? done : nullptr;
  };
  try {
    if (is_timing()) {
      if (launch() != nullptr) {
        time_launch(cl, name, done);
      }
    } else if (log_once({{"kernel", name}});
               name == order()->kernel && state().launches++ >= order()->skip) {
      if (!may_wait()) {
        throw Uncapturable("it is launched while a user event is open");
      }
      record(cl, enqueuing, settings_of(kernel), launch);
    }
  } catch (const std::exception& error) {
    log_once({{"refused", error.what()}});
  }
  if (!status) {
    return enqueuing.launch(cl, event);
  }
  if (done != nullptr && event != nullptr) {
    *event = done;
  } else if (done != nullptr) {
    cl.clReleaseEvent(done);
  }
  return *status;
}

cl_int enqueue_task(const Driver& cl, cl_command_queue queue, cl_kernel kernel,
                    cl_uint awaited_count, const cl_event* awaited, cl_event* event) {
  const std::size_t one = 1;
  return enqueue_range(cl, queue, kernel, 1, nullptr, &one, &one, awaited_count, awaited, event);
}

}  // namespace clsweep::capture
