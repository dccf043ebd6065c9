// SPDX-License-Identifier: BSD-3-Clause
// Control flow, with the checks of convergence.
#include "launch.hpp"

#include <algorithm>
#include <cstring>

namespace ptx {
namespace {

constexpr std::uint8_t poison = 0xFF;

enum class Flow { onward, collective, branch, barrier, exit };

struct Step {
  const Instruction* instruction;
  Flow flow = Flow::onward;
  Action action{};
  std::size_t target = 0;
};

Step step_for(const Instruction& in, const Kernel& kernel) {
  if (in.opcode == "bra") {
    return {&in, Flow::branch, {}, kernel.labels.at(in.label)};
  }
  if (in.opcode == "ret" || in.opcode == "bar") {
    return {&in, in.opcode == "ret" ? Flow::exit : Flow::barrier};
  }
  if (Action action = collective_action(in)) {
    return {&in, Flow::collective, action};
  }
  if (in.opcode == "trap") {
    return {&in, Flow::onward, [](Warp&, LaneMask) { throw Fault("a trap"); }};
  }
  Action action = memory_action(in);
  action = action ? action : arithmetic_action(in);
  if (!action) {
    throw Fault("an instruction that the interpreter does not know: " + in.text);
  }
  return {&in, Flow::onward, action};
}

/// Lanes by the step at which they stand.
using Positions = std::map<std::size_t, LaneMask>;

/// The lanes of `mask` for which the instruction's guard holds.
LaneMask guarded(const Instruction& in, const Warp& warp, LaneMask mask) {
  LaneMask active = mask;
  if (in.text.front() == '@') {
    for_each_lane(mask, [&](int lane) {
      const bool holds = ((warp.registers[in.guard][lane] & 1) != 0) == in.guard_value;
      active &= holds ? all_lanes : ~(LaneMask{1} << lane);
    });
  }
  return active;
}

void perform(const Step& step, Warp& warp, LaneMask active) {
  try {
    step.action(warp, active);
  } catch (const Fault& fault) {
    throw Fault(fault.what() + (", in " + step.instruction->text));
  }
}

/// Sends the lanes to a branch's target, or lets them wait at a barrier. Lanes that exit are gone.
void divert(const Step& step, std::size_t at, LaneMask lanes, Positions& running,
            Positions& at_barriers) {
  if (step.flow != Flow::exit) {
    (step.flow == Flow::branch ? running[step.target] : at_barriers[at]) |= lanes;
  }
}

/// The lanes at the earliest step go first, so lanes that have parted meet again where their paths
/// do. Returns the barriers at which lanes wait; the other lanes have ended.
Positions advance(const std::vector<Step>& steps, Warp& warp, Positions running) {
  Positions at_barriers;
  Positions at_collectives;
  while (!running.empty()) {
    auto [at, mask] = std::pair<std::size_t, LaneMask>(*running.begin());
    running.erase(running.begin());
    for (; mask != 0 && (running.empty() || at < running.begin()->first); ++at) {
      const Step& step = steps.at(at);
      LaneMask active = guarded(*step.instruction, warp, mask);
      if (active == 0) {
        continue;
      }
      if (step.flow == Flow::collective && active != all_lanes) {
        mask &= ~active;
        if ((at_collectives[at] |= active) != all_lanes) {
          continue;
        }
        at_collectives.erase(at);
        mask = active = all_lanes;
      }
      if (step.action) {
        perform(step, warp, active);
        continue;
      }
      mask &= ~active;
      divert(step, at, active, running, at_barriers);
    }
    if (mask != 0) {
      running[at] |= mask;
    }
  }
  if (!at_collectives.empty()) {
    throw Fault("only some lanes of a warp reach " +
                steps[at_collectives.begin()->first].instruction->text);
  }
  return at_barriers;
}

class WorkGroup {
 public:
  WorkGroup(const Kernel& kernel, const Launch& launch)
      : kernel_(kernel),
        launch_(launch),
        threads_(launch.group_size[0] * launch.group_size[1] * launch.group_size[2]) {
    for (const Instruction& instruction : kernel.code) {
      steps_.push_back(step_for(instruction, kernel));
    }
    allocate();
    for (std::size_t first = 0; first < threads_; first += warp_lanes) {
      add_warp(first);
    }
  }

  void run(const Extents& group) {
    for (const Region& region : memory_.regions) {
      if (region.space == Space::shared || region.space == Space::local) {
        std::ranges::fill(region.bytes, poison);
      }
    }
    for (Warp& warp : warps_) {
      set_special(warp, {"%ctaid.x", "%ctaid.y", "%ctaid.z"}, [&](std::size_t) { return group; });
    }
    for (std::size_t start = 0; start < steps_.size();) {
      start = run_to_barrier(start) + 1;
    }
  }

 private:
  /// Returns the barrier's step, or the number of steps if all threads have ended.
  std::size_t run_to_barrier(std::size_t start) {
    for (const Region& region : memory_.regions) {
      region.users.assign(region.space == Space::shared ? region.bytes.size() : 0, {});
    }
    std::map<std::size_t, std::size_t> waiting;
    for (Warp& warp : warps_) {
      const std::size_t lanes = std::min<std::size_t>(threads_ - warp.first_thread, warp_lanes);
      const LaneMask present = all_lanes >> (warp_lanes - lanes);
      for (const auto& [at, mask] : advance(steps_, warp, {{start, present}})) {
        waiting[at] += std::popcount(mask);
      }
    }
    if (!waiting.empty() && waiting.begin()->second != threads_) {
      throw Fault("a divergent barrier: " + std::to_string(waiting.begin()->second) + " of " +
                  std::to_string(threads_) + " threads reach it");
    }
    return waiting.empty() ? steps_.size() : waiting.begin()->first;
  }

  void allocate() {
    memory_.on_global_load = launch_.on_global_load;
    for (const Variable& variable : kernel_.variables) {
      const std::size_t per_thread = variable.space == Space::local ? variable.bytes.size() : 0;
      std::vector<std::uint8_t>& bytes = storage_.emplace_back(variable.bytes);
      bytes.resize(std::max(bytes.size(), per_thread * threads_));
      memory_.regions.push_back({variable.name, variable.space, bytes, per_thread});
    }
    for (std::size_t index = 0; index < kernel_.parameters; ++index) {
      const Argument& argument = launch_.arguments.at(index);
      std::uint8_t* parameter = memory_.regions[index].bytes.data();
      if (!kernel_.variables[index].is_pointer) {
        std::ranges::copy(argument.value, parameter);
        continue;
      }
      const std::uint64_t address = address_of(memory_.regions.size());
      std::memcpy(parameter, &address, sizeof address);
      const std::string name = "argument " + std::to_string(index + 1);
      memory_.regions.push_back(
          argument.shared_bytes > 0
              ? Region{name, Space::shared, storage_.emplace_back(argument.shared_bytes)}
              : Region{name, Space::global, argument.buffer});
    }
  }

  void add_warp(std::size_t first_thread) {
    Lanes undefined;
    std::memset(undefined.data(), poison, sizeof undefined);
    Warp& warp = warps_.emplace_back(
        Warp{std::vector<Lanes>(kernel_.registers.size(), undefined), &memory_, first_thread});
    for (const auto& [index, value] : kernel_.constants) {
      warp.registers[index].fill(value);
    }
    const Extents& size = launch_.group_size;
    set_special(warp, {"%tid.x", "%tid.y", "%tid.z"}, [&](std::size_t thread) {
      return Extents{thread % size[0], thread / size[0] % size[1], thread / size[0] / size[1]};
    });
    set_special(warp, {"%ntid.x", "%ntid.y", "%ntid.z"}, [&](std::size_t) { return size; });
    set_special(warp, {"%nctaid.x", "%nctaid.y", "%nctaid.z"},
                [&](std::size_t) { return launch_.groups; });
    set_special(warp, {"%envreg3", "%envreg4", "%envreg5"},
                [&](std::size_t) { return launch_.offset; });
  }

  void set_special(Warp& warp, const std::array<const char*, 3>& names,
                   const std::function<Extents(std::size_t thread)>& values) const {
    for (std::size_t axis = 0; axis < names.size(); ++axis) {
      const auto used = kernel_.registers.find(names.at(axis));
      for (int lane = 0; lane < warp_lanes && used != kernel_.registers.end(); ++lane) {
        warp.registers[used->second][lane] = values(warp.first_thread + lane)[axis];
      }
    }
  }

  const Kernel& kernel_;
  const Launch& launch_;
  std::size_t threads_;
  std::vector<Step> steps_;
  std::vector<std::vector<std::uint8_t>> storage_;
  Memory memory_;
  std::vector<Warp> warps_;
};

}  // namespace

void run(const Kernel& kernel, const Launch& launch) {
  WorkGroup group(kernel, launch);
  const auto [across, down, deep] = launch.groups;
  for (std::size_t index = 0; index < across * down * deep; ++index) {
    group.run({index % across, index / across % down, index / across / down});
  }
}

}  // namespace ptx
