// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "runtime/bound_launch.hpp"

namespace clsweep {

/// What a design's expressions may name on a device: Design::names() and `compute_units`.
Scope names_for(const Design& design, const Integers& dimensions, const DeviceInfo& device);

/// A repeat's flag was still raised after the most rounds that it allows.
class Unfinished : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A design's steps, bound to its caller's buffers.
class Launcher {
 public:
  /// Throws as BoundLaunch does. So may submit(), for the later rounds of a repeat.
  Launcher(const Session& session, Design design, cl::Program program, Bindings bindings);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher() = default;

  /// Submits the steps, to run after the given events. Returns the events of the first and the last
  /// of them. It blocks to read a flag, which may throw Unfinished, and after thousands of steps.
  std::vector<cl::Event> submit(const std::vector<cl::Event>& after);

  /// The same, in the order of the session's queue also where the design has queues of its own.
  void submit_in_order(std::vector<cl::Event> after);

  /// Those at which the last submit() is done.
  const std::vector<cl::Event>& last_events() const { return last_; }

  /// Gives names other buffers from the next submit() on.
  void replace(const DeviceArrays& arrays);

  const cl::Program& program() const { return program_; }
  bool reads_flags() const;

  /// Each step as one uncut launch, for a program that launches the design itself. A repeat shows
  /// its first round.
  const Json& steps() const { return description_; }

  /// How many steps reached the device in the last submit(). One without work-items does not.
  std::size_t steps_with_work() const { return submitted_; }

  /// The buffer that had this name when the last submit() ended, since buffers may swap.
  const std::string& holder_of(const std::string& name) const;

 private:
  using Holders = std::map<std::string, std::string>;

  Json describe(const std::vector<Step>& steps);
  Json describe(const Repeat& repeat);
  const DeviceArray& array_named(std::string_view key, const std::string& name) const;
  Bindings current_bindings() const;
  BoundLaunch& bound(const Launch& launch);

  void enqueue(const std::vector<Step>& steps);
  void enqueue(const Launch& launch);
  void enqueue(const ZeroFill& fill);
  void enqueue(const Repeat& repeat);
  bool is_raised(const std::string& flag);
  const std::vector<cl::Event>& awaited() const;
  void advance(std::vector<cl::Event> events);
  void flush() const;

  const Session& session_;
  Design design_;
  cl::Program program_;
  Bindings bindings_;
  std::vector<cl::CommandQueue> queues_;
  Json description_;
  /// By the counters that a launch mentions, and by the swaps so far. A timed run then binds none.
  std::map<std::tuple<const Launch*, Integers, Holders>, BoundLaunch> launches_;

  // Where a submit() has got to.
  Integers counters_;
  Holders holders_;
  std::vector<cl::Event> first_;
  std::vector<cl::Event> last_;
  std::size_t submitted_ = 0;
};

}  // namespace clsweep
