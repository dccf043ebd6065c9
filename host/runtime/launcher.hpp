// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "runtime/bound_launch.hpp"
#include "runtime/programs.hpp"

namespace clsweep {

/// Adds `compute_units` and `overwrite_flag` to the names from Design::names().
Scope names_for(const Design& design, const Integers& dimensions, const DeviceInfo& device);

/// A repeat's flag was still raised after the most rounds that it allows.
class Unfinished : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A design's steps, bound to its caller's buffers.
class Launcher {
 public:
  /// Throws as BoundLaunch does. submit() may throw likewise for the later rounds of a repeat.
  Launcher(const Session& session, Design design, Programs programs, Bindings bindings);
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;

  /// Submits the steps to run after the given events, and returns the first and the last step's
  /// events. Blocks after thousands of steps, and to read a flag, which may throw Unfinished.
  std::vector<cl::Event> submit(const std::vector<cl::Event>& after);

  /// Submits in the order of the session's queue, even if the design has queues of its own.
  void submit_in_order(std::vector<cl::Event> after);

  /// The events that mark the end of the last submit().
  const std::vector<cl::Event>& last_events() const { return last_; }

  /// Binds these names to other buffers, from the next submit() on.
  void replace(const DeviceArrays& arrays);

  bool reads_flags() const;

  /// Describes each step as one uncut launch, for a program that launches the design itself. A
  /// repeat shows its first round.
  const Json& steps() const { return description_; }

  /// Counts the steps of the last submit() that had work-items, and so reached the device.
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
  Programs programs_;
  Bindings bindings_;
  std::vector<cl::CommandQueue> queues_;
  Json description_;
  /// Launches, cached by the counters that they mention and by the swaps, so timed runs bind none.
  std::map<std::tuple<const Launch*, Integers, Holders>, BoundLaunch> launches_;

  // The progress of the current submit().
  Integers counters_;
  Holders holders_;
  std::vector<cl::Event> first_;
  std::vector<cl::Event> last_;
  std::size_t submitted_ = 0;
};

}  // namespace clsweep
