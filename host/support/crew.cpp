// SPDX-License-Identifier: BSD-3-Clause
#include "support/crew.hpp"

#include <algorithm>
#include <utility>

#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

/// A helper spins for as long as a solver may work on its vectors between two small products.
constexpr double spinning_ms = 1;

}  // namespace

std::shared_ptr<Crew> Crew::shared(std::size_t cores) {
  static std::mutex mutex;
  static std::weak_ptr<Crew> current;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<Crew> crew = current.lock();
  if (!crew) {
    current = crew = std::make_shared<Crew>(cores);
  }
  return crew;
}

Crew::Crew(std::size_t cores) {
  for (std::size_t index = 1; index < std::min(cores, most_parts); ++index) {
    helpers_.emplace_back(&Crew::help, this, index);
  }
}

Crew::~Crew() {
  is_ending_ = true;
  ++jobs_;
  jobs_.notify_all();
}

void Crew::run(std::size_t count, const std::function<void(std::size_t)>& part) {
  const std::unique_lock lock(one_job_, std::try_to_lock);
  if (!lock) {  // The helpers serve another caller.
    for (std::size_t index = 0; index < count; ++index) {
      part(index);
    }
    return;
  }
  part_ = &part;
  for (std::size_t index = 0; index < count; ++index) {
    slots_.at(index).state = State::offered;
  }
  ++jobs_;
  jobs_.notify_all();
  for (std::size_t index = 0; index < count; ++index) {
    take(index);
  }
  std::exception_ptr failure;
  for (Slot& slot : slots_) {
    while (slot.state != State::done) {
      std::this_thread::yield();
    }
    failure = slot.failure ? std::exchange(slot.failure, nullptr) : failure;
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

void Crew::help(std::size_t index) {
  for (unsigned seen = jobs_; !is_ending_; seen = jobs_) {
    take(index);
    for (const Stopwatch idle; jobs_ == seen && idle.milliseconds() < spinning_ms;) {
      std::this_thread::yield();
    }
    jobs_.wait(seen);
  }
}

void Crew::take(std::size_t index) {
  Slot& slot = slots_.at(index);
  if (State expected = State::offered;
      !slot.state.compare_exchange_strong(expected, State::taken)) {
    return;
  }
  try {
    (*part_)(index);
  } catch (...) {
    slot.failure = std::current_exception();
  }
  slot.state = State::done;
}

}  // namespace clsweep
