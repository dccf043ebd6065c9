// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "model/case.hpp"
#include "model/design.hpp"
#include "runtime/session.hpp"

namespace clsweep {

struct DeviceArray {
  cl::Buffer buffer;
  std::size_t bytes = 0;  ///< The size of the elements. The buffer may be longer.
  cl::Memory image{};     ///< Kernels get this image, if there is one, in place of the buffer.
};

using DeviceArrays = std::map<std::string, DeviceArray>;

/// What the names in a design's steps stand for.
struct Bindings {
  Scope names;
  DeviceArrays arrays;
  Arrays scalars{};  ///< The operands passed by value, which may be vectors or structs.

  /// Returns `names` with the scalars that are single numbers.
  Scope all_names() const;
};

/// Evaluates a size. Refuses a value below `least`, and throws Unsupported beyond 32-bit indices.
std::int64_t evaluate_within(const Expression& expression, const Scope& names, std::int64_t least);

/// Gives the bytes that an argument passes by value.
Array scalar_for(const Argument& argument, const Bindings& bindings);

/// The parts into which a launch may be cut. On the calling thread, each helper gets a part.
inline std::size_t parts_of(const Design& design, const Session& session) {
  return session.crew() != nullptr ? session.crew()->size() : design.parts();
}

/// A launch with its arguments set and its sizes worked out, cut into a part for each queue.
class BoundLaunch {
 public:
  /// Refuses a launch that contradicts itself or its kernel, and throws Unsupported for a launch
  /// beyond the device's limits.
  BoundLaunch(const Session& session, const Design& design, const cl::Program& program,
              const Launch& launch, Bindings bindings);

  /// Enqueues the parts and returns their events. A launch without work-items has no events.
  std::vector<cl::Event> enqueue(const std::vector<cl::CommandQueue>& queues,
                                 const std::vector<cl::Event>& after);

  void set_buffer(cl_uint position, std::string_view name, const DeviceArray& array);

  /// Describes the launch before it is cut, for a program that launches the design itself.
  const Json& description() const { return description_; }

 private:
  struct Part {
    cl::Kernel kernel;
    cl::NDRange offset;
    cl::NDRange work_items;
  };

  Json set_argument(cl::Kernel& kernel, cl_uint position, const Argument& argument,
                    const Bindings& bindings);
  std::pair<cl::Kernel, Json> kernel_for(const std::string& name, const cl::Program& program,
                                         const std::vector<Argument>& arguments,
                                         const Bindings& bindings);
  void bind_range(const Design& design, const cl::Program& program, const Launch& launch,
                  Bindings& bindings);
  void bind_task(const Design& design, const cl::Program& program, const Launch& launch,
                 Bindings& bindings);

  const Session& session_;
  cl::NDRange group_size_{1};
  std::vector<Part> parts_;
  std::vector<cl::Sampler> samplers_;  ///< A kernel does not keep its arguments alive.
  Json description_ = Json::array();
  bool in_turn_ = false;  ///< Whether each part waits for another.
  bool has_run_ = false;
  /// The message for a failed launch, if its groups are larger than the driver vouches for.
  std::optional<std::string> doubt_;
};

}  // namespace clsweep
