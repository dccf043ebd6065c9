// SPDX-License-Identifier: BSD-3-Clause
// The functions of the C API.
#include <dlfcn.h>

#include <mutex>

#include "c_boundary.hpp"
#include "handle.hpp"
#include "runtime/boards.hpp"
#include "runtime/layouts/features.hpp"

namespace clsweep {
namespace {

Session session_on(const char* choice, std::string_view target,
                   std::span<const Design> designs = {}) {
  const std::lock_guard lock(discovery_mutex);
  set_driver_defaults();
  point_to_emulated_board(designs);
  return Session(choose_device(list_devices(), choice != nullptr ? choice : "", target));
}

/// The default designs are installed beside this library.
fs::path default_design_for(const DeviceInfo& device, clsweep_type precision) {
  if (precision != CLSWEEP_F32 && precision != CLSWEEP_F64) {
    refuse("found the type {}, expected CLSWEEP_F32 or CLSWEEP_F64", static_cast<int>(precision));
  }
  if (device.is_fpga()) {
    throw Unsupported("an FPGA has no default design, since a design must be synthesized for it");
  }
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&clsweep_error), &library);
  return fs::canonical(library.dli_fname).parent_path() / "clsweep-designs" /
         fmt::format("spmv-{}-{}", device.target(), name_of(element_types.at(precision)));
}

}  // namespace
}  // namespace clsweep

using namespace clsweep;

const char* clsweep_error() {
  return last_error.c_str();
}

void clsweep_set_driver_defaults() {
  status_of_task([] {
    static std::once_flag once;
    std::call_once(once, set_driver_defaults);
  });
}

void clsweep_allow_calling_thread() {
  allow_calling_thread();
}

clsweep_status clsweep_open(const char* folder, cl_command_queue queue, clsweep_kernel** kernel) {
  return status_of_task([&] {
    *not_null(kernel, "a place for the handle") = nullptr;
    const KeptProcess process;
    const cl::CommandQueue callers(not_null(queue, "a queue"), true);
    *kernel = new clsweep_kernel(Session(callers), callers, not_null(folder, "a folder"));
  });
}

clsweep_status clsweep_open_on_device(const char* folder, const char* device,
                                      clsweep_kernel** kernel) {
  return status_of_task([&] {
    *not_null(kernel, "a place for the handle") = nullptr;
    const Design design = load_design(not_null(folder, "a folder"));
    const KeptProcess process;
    *kernel = new clsweep_kernel(session_on(device, design.target, {&design, 1}), {}, folder);
  });
}

clsweep_status clsweep_open_default(clsweep_type precision, cl_command_queue queue,
                                    const char* device, clsweep_kernel** kernel) {
  return status_of_task([&] {
    *not_null(kernel, "a place for the handle") = nullptr;
    if (queue != nullptr && device != nullptr) {
      refuse("found both a queue and a device, expected at most one of them");
    }
    const KeptProcess process;
    const cl::CommandQueue callers =
        queue != nullptr ? cl::CommandQueue(queue, true) : cl::CommandQueue();
    const Session session = queue != nullptr ? Session(callers) : session_on(device, "gpu");
    *kernel = new clsweep_kernel(session, callers, default_design_for(session.info(), precision));
  });
}

void clsweep_close(clsweep_kernel* kernel) {
  if (!is_forked()) {
    delete kernel;
  }
}

cl_command_queue clsweep_queue(const clsweep_kernel* kernel) {
  return kernel != nullptr ? kernel->queue() : nullptr;
}

const char* clsweep_describe(const clsweep_kernel* kernel) {
  return kernel != nullptr ? kernel->description.c_str() : "{}";
}

clsweep_status clsweep_bind(clsweep_kernel* kernel, const clsweep_size* sizes, size_t size_count,
                            const clsweep_array* fixed, size_t fixed_count) {
  return status_of_task([&] {
    not_null(kernel, "a handle")
        ->bind(by_name<Integers>(sizes, size_count, &clsweep_size::value),
               by_name<Arrays>(fixed, fixed_count, array_of));
  });
}

clsweep_status clsweep_bind_csr(clsweep_kernel* kernel, const clsweep_csr* matrix,
                                const clsweep_size* sizes, size_t size_count) {
  return status_of_task([&] {
    clsweep_kernel& handle = *not_null(kernel, "a handle");
    const clsweep_csr& csr = *not_null(matrix, "a matrix");
    if (std::min({csr.rows, csr.cols, csr.entries}) < 0 ||
        std::max({csr.rows, csr.cols, csr.entries}) >= max_index) {
      refuse(
          "found {} x {} with {} entries, expected each from 0 and below {}, the limit of the "
          "kernels' 32-bit indices",
          csr.rows, csr.cols, csr.entries, max_index);
    }
    if (csr.base != 0 && csr.base != 1) {
      refuse("found the base {}, expected 0 or 1", csr.base);
    }
    const auto entries = static_cast<size_t>(csr.entries);
    GivenCsr given(
        csr.rows, csr.cols,
        array_of({"starts", csr.start_type, csr.starts, static_cast<size_t>(csr.rows) + 1}),
        array_of({"columns", csr.column_type, csr.columns, entries}), csr.base, csr.transpose != 0);
    Arrays fixed = given.take_structure();
    fixed["Ax"] = given.sorted(array_of({"values", csr.value_type, csr.values, entries}));
    Integers dimensions = given.dimensions();
    for (const auto& [name, size] : by_name<Integers>(sizes, size_count, &clsweep_size::value)) {
      if (const std::int64_t own = dimensions.emplace(name, size).first->second; own != size) {
        refuse("found {} = {} in the sizes, and the matrix has {}", name, size, own);
      }
    }
    handle.bind(dimensions, fixed);
    if (!given.keeps_order()) {
      handle.matrix = std::move(given);
    }
  });
}

clsweep_status clsweep_check(const clsweep_kernel* kernel, const clsweep_size* sizes,
                             size_t size_count, const clsweep_array* indices) {
  return status_of_task([&] {
    const Array array = array_of(*not_null(indices, "an array"));
    const Operand& operand = not_null(kernel, "a handle")->open.operand(indices->name);
    if (operand.range.empty() || array.type() != ElementType::i32 ||
        (operand.role == Operand::Role::starts && array.size() == 0)) {
      refuse("found no indices in {}, expected some of the type i32", operand.name);
    }
    auto dimensions = by_name<Integers>(sizes, size_count, &clsweep_size::value);
    const bool are_starts = operand.role == Operand::Role::starts;
    dimensions.try_emplace(operand.range, are_starts ? array.as<std::int32_t>().back() : max_index);
    check_structure(operand, array, dimensions);
  });
}

clsweep_status clsweep_update(clsweep_kernel* kernel, const clsweep_array* values) {
  return status_of_task([&] {
    Array array = array_of(*not_null(values, "an array"));
    clsweep_kernel& handle = *not_null(kernel, "a handle");
    const std::string name = values->name;
    array = handle.matrix && name == "Ax" ? handle.matrix->sorted(array) : array;
    if (handle.bound().is_broken_by(name, array)) {
      handle.replace_problem([&] { return handle.bound().with(handle.runners, name, array); });
    } else {
      handle.bound().update(name, array);
    }
  });
}

clsweep_status clsweep_read(clsweep_kernel* kernel, const char* name, clsweep_type type,
                            void* elements, size_t count) {
  return status_of_task([&] {
    const Array room = array_of({name, type, elements, count});
    if (not_null(kernel, "a handle")->matrix && std::string_view(name) == "Ax") {
      refuse("found Ax, which cannot be read back once clsweep_bind_csr has reordered it");
    }
    kernel->bound().read(name, room);
  });
}

clsweep_status clsweep_set_overwrite(clsweep_kernel* kernel, int overwrite) {
  return status_of_task([&] {
    clsweep_kernel& handle = *not_null(kernel, "a handle");
    handle.may_compile |= overwrite != 0 && !handle.overwrites;  // Zeroing is a kernel too.
    handle.overwrites = overwrite != 0;
  });
}

clsweep_status clsweep_enqueue(clsweep_kernel* kernel, const clsweep_buffer* buffers,
                               size_t buffer_count, cl_uint wait_count, const cl_event* wait_list,
                               cl_event* done) {
  return status_of_task([&] {
    clsweep_kernel& handle = *not_null(kernel, "a handle");
    const auto given = by_name<Buffers>(buffers, buffer_count, [](const clsweep_buffer& each) {
      return cl::Buffer(each.buffer, true);
    });
    std::vector<cl::Event> after;
    for (cl_event event : list_of(wait_list, wait_count)) {
      after.emplace_back(not_null(event, "an event"), true);
    }
    handle.follow_callers_queue();
    std::vector<cl::Event> last;
    handle.launching(
        [&] { last = handle.bound().for_buffers().enqueue(given, after, handle.overwrites); });
    handle.session.queue().flush();
    if (done != nullptr || handle.queue != handle.session.queue()) {
      cl::Event event;
      handle.queue.enqueueBarrierWithWaitList(&last, &event);
      if (done != nullptr) {
        *done = std::exchange(event(), nullptr);
      }
    }
  });
}

clsweep_status clsweep_call(clsweep_kernel* kernel, const clsweep_array* arrays, size_t count) {
  const clsweep_status status = status_of_task([&] {
    clsweep_kernel& handle = *not_null(kernel, "a handle");
    const auto given = by_name<Arrays>(arrays, count, array_of);
    handle.launching([&] { handle.bound().for_arrays().call(given, handle.overwrites); });
  });
  if (status != CLSWEEP_OK && kernel != nullptr && !is_forked()) {
    ::clFinish(kernel->session.queue()());  // What was enqueued must not outlive the arrays.
  }
  return status;
}

clsweep_status clsweep_features(int32_t rows, int32_t cols, const int32_t* starts,
                                const int32_t* columns, const char** features) {
  return status_of_task([&] {
    thread_local std::string text;
    const Array rising =
        array_of({"Ap", CLSWEEP_I32, starts, static_cast<size_t>(std::max(rows, 0)) + 1});
    const auto entries = static_cast<size_t>(rising.as<std::int32_t>().back());
    const Arrays operands{{"Ap", rising}, {"Aj", array_of({"Aj", CLSWEEP_I32, columns, entries})}};
    const Operands given{{}, {{"rows", rows}, {"cols", cols}}, operands};
    const CsrPattern matrix(LayoutInput(given, {}));
    text = to_text(features_of(matrix));
    *not_null(features, "a place for the text") = text.c_str();
  });
}
