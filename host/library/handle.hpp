// SPDX-License-Identifier: BSD-3-Clause
// What lies behind the C API's handle.
#pragma once

#include <mutex>

#include "given_csr.hpp"
#include "kept_process.hpp"
#include "problem.hpp"
#include "runtime/product_check.hpp"

// This header comes last, since runtime/cl.hpp chooses the version of OpenCL.
#include "clsweep.h"

namespace clsweep {

/// Listing devices for the first time is not safe in several threads on every driver.
inline std::mutex discovery_mutex;

/// Gives the JSON of clsweep_describe.
std::string description_of(const Session& session, const OpenDesign& open);

}  // namespace clsweep

// NOLINTNEXTLINE(readability-identifier-naming): clsweep.h fixes this name.
struct clsweep_kernel {
  clsweep_kernel(clsweep::Session on, const cl::CommandQueue& callers,
                 const clsweep::fs::path& folder)
      : runners{{std::move(on), folder}},
        has_own_queue(callers() == nullptr),
        queue(callers() != nullptr ? callers : session.queue()),
        description(clsweep::description_of(session, open)) {
    // This query makes PoCL compile here, and not at a launch that the caller does not wait for.
    if (session.info().is_pocl()) {
      open.programs.first().getInfo<CL_PROGRAM_BINARY_SIZES>();
    }
  }

  /// Runs a task that launches kernels. A driver may read its settings at the first launch.
  template <typename Task>
  void launching(Task task) {
    std::optional<clsweep::KeptProcess> process;
    if (may_compile) {
      process.emplace();
    }
    if (!has_launched && has_own_queue) {
      const std::lock_guard lock(clsweep::discovery_mutex);
      clsweep::set_driver_defaults();
    }
    task();
    has_launched = true;
    may_compile = false;
  }

  clsweep::BoundProblem& bound() const {
    if (!problem) {
      clsweep::refuse("found no problem, expected clsweep_bind first");
    }
    return *problem;
  }

  /// Replaces the problem by the one that `make` gives, which may launch kernels.
  template <typename Make>
  void replace_problem(Make make) {
    if (!clsweep::can_check_product(open)) {
      problem = make();
    } else {
      may_compile = true;
      launching([&] { problem = make(); });
    }
    may_compile = true;
  }

  void bind(const clsweep::Integers& sizes, const clsweep::Arrays& fixed) {
    replace_problem([&] { return std::make_unique<clsweep::BoundProblem>(runners, sizes, fixed); });
    matrix.reset();
  }

  /// Makes the session's queue wait for the caller's. They differ if the caller's is out of order.
  void follow_callers_queue() const {
    if (queue != session.queue()) {
      std::vector<cl::Event> earlier(1);
      queue.enqueueMarkerWithWaitList(nullptr, earlier.data());
      queue.flush();
      session.queue().enqueueBarrierWithWaitList(&earlier);
    }
  }

  clsweep::Runners runners;
  const clsweep::Session& session = runners.device.session;
  const clsweep::OpenDesign& open = runners.device.open;
  bool has_own_queue;
  cl::CommandQueue queue;
  std::string description;
  std::unique_ptr<clsweep::BoundProblem> problem;
  std::optional<clsweep::GivenCsr>
      matrix;  ///< The matrix is kept if Ax comes in the caller's order.
  bool overwrites = false;
  bool has_launched = false;
  bool may_compile = true;
};
