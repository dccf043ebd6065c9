// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/bound_launch.hpp"
#include "runtime/simulation.hpp"

namespace clsweep {

/// Calls each replica of a task in C simulation, on the mapped buffers of any device, once the
/// events are done. Returns two markers, which were enqueued before and after the calls.
std::vector<cl::Event> simulate_task(const Simulation& simulation, const Design& design,
                                     const Launch& launch, Bindings bindings,
                                     const cl::CommandQueue& queue,
                                     const std::vector<cl::Event>& after);

}  // namespace clsweep
