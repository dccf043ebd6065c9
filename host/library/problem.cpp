// SPDX-License-Identifier: BSD-3-Clause
#include "problem.hpp"

#include <algorithm>

#include "model/properties.hpp"
#include "model/statistics.hpp"
#include "runtime/product_check.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

/// A product of more bytes is too long to gain from the calling thread, so it is not tried there.
constexpr std::size_t most_bytes_for_calling_thread = 32 << 20;
constexpr int rounds_to_choose = 5;
constexpr int calls_in_a_round = 6;

std::unique_ptr<BoundDesign> bound_and_tested(Runner& runner, const Integers& dimensions,
                                              const Arrays& fixed) {
  auto bound =
      std::make_unique<BoundDesign>(runner.session, runner.open, runner.zeroing, dimensions, fixed);
  if (can_check_product(runner.open) && !runner.tested.contains(bound->properties())) {
    check_product(*bound, runner.open.design, fixed);
    if (std::ranges::all_of(dimensions, [](const auto& size) { return size.second > 0; })) {
      runner.tested.insert(bound->properties());
    }
  }
  return bound;
}

/// Makes zeros for each operand of a call.
Arrays stand_ins_for(const OpenDesign& open, const OperandChecks& checks) {
  Arrays arrays;
  for (const auto& [name, count] : checks.counts()) {
    if (!checks.is_fixed(name)) {
      arrays[name] = array_of_zeros(open.operand(name).type.value_or(open.design.precision), count);
    }
  }
  return arrays;
}

double call_ms(BoundDesign& bound, const Arrays& arrays) {
  std::vector<double> times;
  for (int call = 0; call < calls_in_a_round; ++call) {
    const Stopwatch stopwatch;
    bound.call(arrays, false);
    times.push_back(stopwatch.milliseconds());
  }
  return summarize(times).median;
}

}  // namespace

BoundProblem::BoundProblem(Runners& runners, const Integers& dimensions, const Arrays& fixed)
    : on_device_(bound_and_tested(runners.device, dimensions, fixed)) {
  for (const auto& [name, array] : on_device_->properties().empty() ? Arrays() : fixed) {
    kept_[name] = flat_copy_of(array);
  }
  if (runners.device.open.design.calling_thread && runners.device.open.is_built_in) {
    try {
      try_calling_thread(runners, fixed);
    } catch (const Unsupported&) {
      on_calling_thread_.reset();  // The driver's threads still serve the problem.
    }
  }
}

void BoundProblem::try_calling_thread(Runners& runners, const Arrays& fixed) {
  const Runner& device = runners.device;
  const OperandChecks& checks = on_device_->checks();
  std::size_t bytes = 0;
  for (const auto& [name, count] : checks.counts()) {
    bytes += count * size_of(device.open.operand(name).type.value_or(ElementType::f64));
  }
  const std::optional<Session> session =
      bytes > most_bytes_for_calling_thread ? std::nullopt : device.session.on_calling_thread();
  if (!session) {
    return;
  }
  const Arrays arrays = stand_ins_for(device.open, checks);
  if (call_ms(*on_device_, arrays) > 2 * longest_on_calling_thread_ms) {
    return;
  }
  if (!runners.calling_thread) {
    runners.calling_thread = std::make_unique<Runner>(*session, device.open);
  }
  auto alone = bound_and_tested(*runners.calling_thread, checks.dimensions(), fixed);
  int wins = 0;
  for (int round = 0; round < rounds_to_choose; ++round) {
    wins += call_ms(*alone, arrays) < call_ms(*on_device_, arrays) ? 1 : 0;
  }
  if (2 * wins > rounds_to_choose) {
    on_calling_thread_ = std::move(alone);
  }
}

bool BoundProblem::is_broken_by(const std::string& name, const Array& values) const {
  on_device_->checks().check_is_like_fixed(name, values);
  Arrays changed = kept_;
  changed[name] = values;
  return name == "Ax" &&
         !std::ranges::all_of(on_device_->properties(), [&](const std::string& each) {
           return has_property(each, on_device_->checks().dimensions(), changed);
         });
}

std::unique_ptr<BoundProblem> BoundProblem::with(Runners& runners, const std::string& name,
                                                 const Array& values) const {
  Arrays changed = kept_;
  changed[name] = values;
  return std::make_unique<BoundProblem>(runners, on_device_->checks().dimensions(), changed);
}

void BoundProblem::update(const std::string& name, const Array& values) {
  const Array kept = kept_.empty() ? Array() : flat_copy_of(values);
  on_device_->update(name, values);
  if (on_calling_thread_) {
    on_calling_thread_->update(name, values);
  }
  if (!kept_.empty()) {
    kept_[name] = kept;
  }
}

void BoundProblem::read(const std::string& name, const Array& room) const {
  if (kept_.empty()) {
    on_device_->read(name, room);
    return;
  }
  on_device_->checks().check_is_like_fixed(name, room);
  kept_.at(name).bytes().copy(const_cast<char*>(room.bytes().data()), room.bytes().size());
}

}  // namespace clsweep
