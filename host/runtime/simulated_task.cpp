// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/simulated_task.hpp"

#include <deque>

#include "runtime/buffers.hpp"

namespace clsweep {

std::vector<cl::Event> simulate_task(const Simulation& simulation, const Design& design,
                                     const Launch& launch, Bindings bindings,
                                     const cl::CommandQueue& queue,
                                     const std::vector<cl::Event>& after) {
  std::vector<cl::Event> markers(2);
  queue.enqueueMarkerWithWaitList(&after, markers.data());
  queue.finish();
  for (std::int64_t part = 0; part < (launch.may_cut ? design.parts() : 1); ++part) {
    bindings.names["part"] = part;
    std::map<cl_mem, Mapping> mappings;
    std::deque<Array> values;
    std::vector<SimulatedArgument> arguments;
    for (const Argument& argument : launch.arguments) {
      if (argument.kind == Argument::Kind::buffer_or_int &&
          bindings.arrays.contains(argument.text)) {
        // The whole buffer is mapped, so that a stray write meets the guard zone.
        const cl::Buffer& buffer = bindings.arrays.at(argument.text).buffer;
        const bool is_read_only = (buffer.getInfo<CL_MEM_FLAGS>() & CL_MEM_READ_ONLY) != 0;
        const auto mapping = mappings.try_emplace(buffer(), queue, buffer,
                                                  CL_MAP_READ | (is_read_only ? 0 : CL_MAP_WRITE),
                                                  buffer.getInfo<CL_MEM_SIZE>());
        arguments.push_back({mapping.first->second.address(), 0, 'p'});
      } else if (argument.kind == Argument::Kind::null) {
        arguments.push_back({nullptr, 0, 'p'});
      } else if (argument.kind == Argument::Kind::local ||
                 argument.kind == Argument::Kind::sampler) {
        refuse("kernel {}: found local memory or a sampler, which HLS C++ lacks", launch.kernel);
      } else {
        const Array& value = values.emplace_back(scalar_for(argument, bindings));
        arguments.push_back(
            {value.bytes().data(), value.bytes().size(), is_integer(value.type()) ? 'i' : 'f'});
      }
    }
    simulation.call(launch.kernel, arguments);
  }
  queue.enqueueMarkerWithWaitList(nullptr, &markers[1]);
  return markers;
}

}  // namespace clsweep
