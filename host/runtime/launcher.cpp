// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/launcher.hpp"

#include <algorithm>

#include "runtime/banks.hpp"
#include "runtime/buffers.hpp"
#include "runtime/simulated_task.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

/// A driver holds every command until it has run, so the host stays no further ahead than this.
constexpr std::size_t most_pending_steps = 1 << 14;
constexpr std::size_t most_bound_launches = 1 << 16;  // Further launches are bound at each use.

}  // namespace

Scope names_for(const Design& design, const Integers& dimensions, const DeviceInfo& device) {
  Scope names = design.names(dimensions);
  names.emplace("compute_units", static_cast<std::int64_t>(device.compute_units));
  names.emplace(overwrite_flag, 0);
  return names;
}

Launcher::Launcher(const Session& session, Design design, Programs programs, Bindings bindings)
    : session_(session),
      design_(std::move(design)),
      programs_(std::move(programs)),
      bindings_(std::move(bindings)),
      queues_(session.concurrent_queues(parts_of(design_, session))) {
  bindings_.names = bindings_.all_names();
  description_ = describe(design_.steps);
  place_in_banks(session_, design_, programs_.first(), bindings_.arrays);
}

Json Launcher::describe(const std::vector<Step>& steps) {
  Json described = Json::array();
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<Launch>(&step)) {
      if (!programs_.simulation()) {
        std::ranges::copy(bound(*launch).description(), std::back_inserter(described));
      }
    } else if (const auto* fill = std::get_if<ZeroFill>(&step)) {
      array_named("fill", fill->buffer);
      described.push_back({{"fill", fill->buffer}});
    } else {
      described.push_back(describe(std::get<Repeat>(step)));
    }
  }
  return described;
}

Json Launcher::describe(const Repeat& repeat) {
  const Scope names = current_bindings().names;
  if (names.contains(repeat.counter)) {
    refuse("found the counter {}, expected a name that no knob, size or outer repeat has",
           repeat.counter);
  }
  const std::int64_t rounds = evaluate_within(repeat.rounds, names, 0);
  Json described = {{"repeat", rounds}, {"counter", repeat.counter}};
  if (!repeat.flag.empty()) {
    if (const std::size_t bytes = array_named("flag", repeat.flag).bytes; bytes < 1 || bytes > 8) {
      refuse("flag: found {} bytes in {}, expected one word", bytes, repeat.flag);
    }
    described["flag"] = repeat.flag;
  }
  if (const std::vector<std::string>& pair = repeat.swapped; !pair.empty()) {
    const std::size_t first = array_named("swap", pair[0]).bytes;
    if (const std::size_t second = array_named("swap", pair[1]).bytes; first != second) {
      refuse("swap: found {} bytes in {} and {} in {}, expected as many in both", first, pair[0],
             second, pair[1]);
    }
    if (design_.images.contains(pair[0]) != design_.images.contains(pair[1])) {
      refuse("swap: found one image among {} and {}, expected none or two", pair[0], pair[1]);
    }
    described["swap"] = pair;
  }
  counters_[repeat.counter] = 0;
  described["steps"] = rounds > 0 ? describe(repeat.steps) : Json::array();
  counters_.erase(repeat.counter);
  return described;
}

bool Launcher::reads_flags() const {
  return std::ranges::any_of(all_of_kind<Repeat>(design_.steps),
                             [](const Repeat* repeat) { return !repeat->flag.empty(); });
}

const std::string& Launcher::holder_of(const std::string& name) const {
  const auto found = holders_.find(name);
  return found != holders_.end() ? found->second : name;
}

const DeviceArray& Launcher::array_named(std::string_view key, const std::string& name) const {
  if (!bindings_.arrays.contains(name)) {
    refuse("{}: found '{}', expected one of {}", key, name, list_keys(bindings_.arrays));
  }
  if (key != "swap" && design_.images.contains(name)) {
    refuse("{}: found the image {}, expected a buffer", key, name);
  }
  return bindings_.arrays.at(holder_of(name));
}

Bindings Launcher::current_bindings() const {
  Bindings current = bindings_;
  current.names.insert(counters_.begin(), counters_.end());
  for (const auto& [name, holder] : holders_) {
    current.arrays.at(name) = bindings_.arrays.at(holder);
  }
  return current;
}

BoundLaunch& Launcher::bound(const Launch& launch) {
  Integers counters = counters_;
  std::erase_if(counters, [&](const auto& counter) { return !launch.mentions(counter.first); });
  const std::tuple key(&launch, std::move(counters), holders_);
  if (const auto known = launches_.find(key); known != launches_.end()) {
    return known->second;
  }
  if (launches_.size() >= most_bound_launches) {
    launches_.erase(std::prev(launches_.end()));
  }
  return launches_
      .try_emplace(key, session_, design_, programs_.of(launch), launch, current_bindings())
      .first->second;
}

std::vector<cl::Event> Launcher::submit(const std::vector<cl::Event>& after) {
  counters_.clear();
  holders_.clear();
  first_.clear();
  last_ = after;
  submitted_ = 0;
  enqueue(design_.steps);
  flush();
  std::vector<cl::Event> events = first_;
  if (submitted_ > 1) {
    events.insert(events.end(), last_.begin(), last_.end());
  }
  return events;
}

void Launcher::submit_in_order(std::vector<cl::Event> after) {
  const cl::CommandQueue& queue = session_.queue();
  // On the calling thread, each command has ended when the next is enqueued.
  const bool may_overtake = queues_.size() > 1 && session_.crew() == nullptr;
  if (may_overtake) {
    queue.enqueueMarkerWithWaitList(nullptr, &after.emplace_back());
    queue.flush();
  }
  submit(after);
  if (may_overtake) {
    queue.enqueueBarrierWithWaitList(&last_);
  }
}

void Launcher::replace(const DeviceArrays& arrays) {
  for (const auto& [name, array] : arrays) {
    bindings_.arrays.at(name) = array;
  }
  for (auto& [key, bound] : launches_) {
    const auto& [launch, counters, holders] = key;
    for (cl_uint position = 0; position < launch->arguments.size(); ++position) {
      const Argument& argument = launch->arguments[position];
      const auto swapped = holders.find(argument.text);
      const auto array = arrays.find(swapped != holders.end() ? swapped->second : argument.text);
      if (argument.kind == Argument::Kind::buffer_or_int && array != arrays.end()) {
        bound.set_buffer(position, array->first, array->second);
      }
    }
  }
}

void Launcher::enqueue(const std::vector<Step>& steps) {
  for (const Step& step : steps) {
    std::visit([this](const auto& kind) { enqueue(kind); }, step);
  }
}

void Launcher::enqueue(const Launch& launch) {
  const std::optional<Simulation>& simulation = programs_.simulation();
  advance(simulation ? simulate_task(*simulation, design_, launch, current_bindings(),
                                     session_.queue(), awaited())
                     : bound(launch).enqueue(queues_, awaited()));
}

void Launcher::enqueue(const ZeroFill& fill) {
  if (const DeviceArray& array = array_named("fill", fill.buffer); array.bytes > 0) {
    advance({enqueue_fill(queues_[0], array.buffer, zero_pattern(session_.info(), array.bytes), 0,
                          array.bytes, awaited())});
  }
}

void Launcher::enqueue(const Repeat& repeat) {
  const std::int64_t rounds = evaluate_within(repeat.rounds, current_bindings().names, 0);
  const bool has_flag = !repeat.flag.empty();
  bool goes_on = true;
  for (std::int64_t round = 0; round < rounds && goes_on; ++round) {
    counters_[repeat.counter] = round;
    if (has_flag) {
      enqueue(ZeroFill{repeat.flag});
    }
    enqueue(repeat.steps);
    goes_on = !has_flag || is_raised(repeat.flag);
    if (const std::vector<std::string>& pair = repeat.swapped; !pair.empty()) {
      holders_.insert({{pair[0], pair[0]}, {pair[1], pair[1]}});
      std::swap(holders_.at(pair[0]), holders_.at(pair[1]));
    }
  }
  counters_.erase(repeat.counter);
  if (has_flag && goes_on && rounds > 0) {
    throw Unfinished(
        fmt::format("the flag {} was still raised after the {} rounds that repeat allows",
                    repeat.flag, rounds));
  }
}

bool Launcher::is_raised(const std::string& flag) {
  const DeviceArray& array = array_named("flag", flag);
  std::uint64_t word = 0;
  cl::Event event;
  flush();
  queues_[0].enqueueReadBuffer(array.buffer, CL_TRUE, 0, array.bytes, &word, &awaited(), &event);
  advance({event});
  return word != 0;
}

const std::vector<cl::Event>& Launcher::awaited() const {
  static const std::vector<cl::Event> none;
  // The session's queue keeps the order of the steps itself.
  return queues_.size() > 1 || submitted_ == 0 ? last_ : none;
}

void Launcher::advance(std::vector<cl::Event> events) {
  if (events.empty()) {
    return;
  }
  last_ = std::move(events);
  if (submitted_++ == 0) {
    first_ = last_;
  } else if (submitted_ % most_pending_steps == 0) {
    flush();
    cl::WaitForEvents(last_);
  }
}

void Launcher::flush() const {
  for (const cl::CommandQueue& queue : queues_) {
    queue.flush();
  }
}

}  // namespace clsweep
