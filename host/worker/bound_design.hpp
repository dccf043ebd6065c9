// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <vector>

#include "design/design.hpp"
#include "layouts/layout.hpp"
#include "opencl/device_copies.hpp"
#include "opencl/guarded_buffer.hpp"

namespace clsweep {

/// A design with its buffers allocated and its launches worked out for one case.
class BoundDesign {
 public:
  /// Refuses a design that contradicts itself or the case, and throws Unsupported for one beyond
  /// the device's limits.
  BoundDesign(const Session& session, const Design& design, const cl::Program& program,
              const Case& problem, const Layout& layout);

  /// Puts the set's operands on the device, and poison in every other buffer. With `copies`, only
  /// what is not among them crosses the bus.
  void load(const ValueSet& values, const Arrays& reordered, DeviceCopies* copies = nullptr);

  /// Puts back the outputs that are also operands, which an application has changed.
  void restore_outputs(const ValueSet& values) const;

  /// Submits every step once, to run after the given events, and returns the steps' events.
  std::vector<cl::Event> submit(const std::vector<cl::Event>& after);

  /// Runs every step once and returns the device's time.
  double apply() { return span_ms(submit({})); }

  Array read(const std::string& name) const { return buffers_.at(name).read(); }

  /// Its buffers and its steps with every size worked out, as one uncut launch each.
  const Json& description() const { return description_; }

  /// Of all its buffers.
  std::uint64_t bytes() const { return bytes_; }

  /// The name of a buffer that was written beyond its end, if any.
  std::optional<std::string> overrun_buffer() const;

 private:
  struct Part {
    cl::Kernel kernel;
    cl::NDRange offset;
    cl::NDRange work_items;
  };
  struct BoundLaunch {
    cl::NDRange group_size;
    std::vector<Part> parts;
    bool in_turn = false;  ///< Whether each part waits for another.
    /// Why the device may refuse it: its groups are larger than the driver vouches for.
    std::optional<std::string> doubt{};
  };

  void allocate_buffers(const Design& design, const Case& problem, const Layout& layout);
  BoundLaunch bind(const Launch& launch, const Design& design, const cl::Program& program);
  BoundLaunch bind_task(const Launch& launch, const Design& design, const cl::Program& program);
  Json arguments_of(const Launch& launch, const Integers& names) const;
  cl::Kernel kernel_for(const std::string& name, const cl::Program& program,
                        const Json& arguments) const;
  std::vector<cl::Event> enqueue(const BoundLaunch& launch,
                                 const std::vector<cl::Event>& after) const;
  std::vector<cl::Event> enqueue(const GuardedBuffer* zeroed,
                                 const std::vector<cl::Event>& after) const;

  const Session& session_;
  Integers names_;
  std::map<std::string, GuardedBuffer> buffers_;
  std::uint64_t bytes_ = 0;
  Json description_;
  Arrays tables_;
  Arrays loaded_;
  std::vector<cl::CommandQueue> queues_;
  std::vector<std::variant<BoundLaunch, const GuardedBuffer*>> steps_;
  bool has_been_applied_ = false;
};

}  // namespace clsweep
