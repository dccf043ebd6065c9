// SPDX-License-Identifier: BSD-3-Clause
#include "capture/hooks.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "capture/recording.hpp"

namespace clsweep::capture {
namespace {

/// No call to the driver may hold the mutex, since the driver's callbacks may come back here.
struct State {
  std::mutex mutex;
  std::map<cl_kernel, Settings> settings;
  std::map<cl_kernel, cl_program> held_programs;
  std::set<std::string> logged;
  std::set<cl_event> open_user_events;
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

bool is_wanted(const Driver& cl, cl_kernel kernel) {
  return order() != nullptr && !is_timing() && name_of(cl, kernel) == order()->kernel;
}

/// Intel's runtime tells nothing of a released program, even while a kernel of it lives.
cl_kernel holding_its_program(const Driver& cl, cl_kernel kernel) {
  cl_program program = nullptr;
  if (kernel != nullptr && is_wanted(cl, kernel) &&
      cl.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr) ==
          CL_SUCCESS &&
      cl.clRetainProgram(program) == CL_SUCCESS) {
    const std::lock_guard lock(state().mutex);
    state().held_programs[kernel] = program;
  }
  return kernel;
}

/// Changes what is known of a kernel's arguments, if the kernel is wanted and the call succeeded.
template <typename Change>
cl_int noting(const Driver& cl, cl_kernel kernel, cl_int status, Change change) {
  if (status == CL_SUCCESS && is_wanted(cl, kernel)) {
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
  if (state().logged.insert(text_of(entry)).second) {
    lock.unlock();
    log(entry);
  }
}

thread_local bool is_in_callback = false;

/// Waiting for a launch could last forever while only the program itself can let it start, or
/// while it holds up the driver's own thread. This gives null if nothing speaks against waiting.
const char* reason_not_to_wait() {
  const std::lock_guard lock(state().mutex);
  if (!state().open_user_events.empty()) {
    return "it is launched while a user event is open";
  }
  return is_in_callback ? "it is launched from an event's callback" : nullptr;
}

struct Callback {
  EventCallback function;
  void* data;
};

/// The driver may call this at once, from within a hook.
void CL_CALLBACK call_back(cl_event event, cl_int status, void* given) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(given));
  const bool was_in_callback = std::exchange(is_in_callback, true);
  const bool was_in_hook = std::exchange(is_in_hook, false);
  callback->function(event, status, callback->data);
  is_in_hook = was_in_hook;
  is_in_callback = was_in_callback;
}

void time_launch(const Driver& cl, const std::string& name, cl_event done) {
  Json entry = {{"kernel", name}};
  cl_ulong start = 0;
  cl_ulong end = 0;
  const auto read = [&](cl_profiling_info moment, cl_ulong& time) {
    return cl.clGetEventProfilingInfo(done, moment, sizeof time, &time, nullptr) == CL_SUCCESS;
  };
  if (reason_not_to_wait() == nullptr && cl.clWaitForEvents(1, &done) == CL_SUCCESS &&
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

cl_kernel create_kernel(const Driver& cl, cl_program program, const char* name, cl_int* status) {
  return holding_its_program(cl, cl.clCreateKernel(program, name, status));
}

cl_int create_kernels(const Driver& cl, cl_program program, cl_uint room, cl_kernel* kernels,
                      cl_uint* count) {
  cl_uint own_count = 0;
  count = count != nullptr ? count : &own_count;
  const cl_int status = cl.clCreateKernelsInProgram(program, room, kernels, count);
  for (cl_uint at = 0; status == CL_SUCCESS && kernels != nullptr && at < *count; ++at) {
    holding_its_program(cl, kernels[at]);
  }
  return status;
}

cl_kernel clone_kernel(const Driver& cl, cl_kernel kernel, cl_int* status) {
  const Settings original = settings_of(kernel);
  cl_kernel clone = cl.clCloneKernel(kernel, status);
  noting(cl, clone, clone != nullptr ? CL_SUCCESS : CL_INVALID_KERNEL,
         [&](Settings& known) { known = original; });
  return holding_its_program(cl, clone);
}

/// The driver may give a later kernel the same handle.
cl_int release_kernel(const Driver& cl, cl_kernel kernel) {
  cl_uint holders = 0;
  cl.clGetKernelInfo(kernel, CL_KERNEL_REFERENCE_COUNT, sizeof holders, &holders, nullptr);
  decltype(State::held_programs)::node_type held;
  if (holders == 1) {
    const std::lock_guard lock(state().mutex);
    state().settings.erase(kernel);
    held = state().held_programs.extract(kernel);
  }
  const cl_int status = cl.clReleaseKernel(kernel);
  if (held) {
    cl.clReleaseProgram(held.mapped());
  }
  return status;
}

cl_event create_user_event(const Driver& cl, cl_context context, cl_int* status) {
  cl_event event = cl.clCreateUserEvent(context, status);
  if (event != nullptr) {
    const std::lock_guard lock(state().mutex);
    state().open_user_events.insert(event);
  }
  return event;
}

cl_int end_user_event(const Driver& cl, cl_event event, cl_int outcome) {
  const cl_int status = cl.clSetUserEventStatus(event, outcome);
  if (status == CL_SUCCESS) {
    const std::lock_guard lock(state().mutex);
    state().open_user_events.erase(event);
  }
  return status;
}

/// A user event that nobody holds any more cannot be what a launch is meant to wait for.
cl_int release_event(const Driver& cl, cl_event event) {
  cl_uint holders = 0;
  cl.clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof holders, &holders, nullptr);
  if (holders == 1) {
    const std::lock_guard lock(state().mutex);
    state().open_user_events.erase(event);
  }
  return cl.clReleaseEvent(event);
}

cl_int set_callback(const Driver& cl, cl_event event, cl_int moment, EventCallback function,
                    void* data) {
  auto* const callback = new Callback{function, data};
  const cl_int status =
      cl.clSetEventCallback(event, moment, function != nullptr ? call_back : nullptr, callback);
  if (status != CL_SUCCESS) {
    delete callback;
  }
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
    if (!is_timing()) {
      log_once({{"kernel", name}});
    } else if (launch() != nullptr) {
      time_launch(cl, name, done);
    }
    if (name == order()->kernel && state().launches++ >= order()->skip) {
      if (const char* reason = reason_not_to_wait()) {
        throw Uncapturable(reason);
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
