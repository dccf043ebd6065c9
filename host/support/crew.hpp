// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace clsweep {

/// Threads that help a caller with jobs of a few microseconds. Waking a thread takes longer than
/// that, so they spin for a moment after each job, and the caller never waits for one that sleeps.
class Crew {
 public:
  static constexpr std::size_t most_parts = 4;

  /// A process has one crew at a time, since spinning threads must not outnumber the cores.
  static std::shared_ptr<Crew> shared(std::size_t cores);

  explicit Crew(std::size_t cores);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  /// The number of threads that can work on a job, with the caller.
  std::size_t size() const { return helpers_.size() + 1; }

  /// Calls part(0) ... part(count - 1), at most size() of them, and rethrows a part's exception.
  void run(std::size_t count, const std::function<void(std::size_t)>& part);

 private:
  enum class State { done, offered, taken };

  /// A part always goes to the same helper, whose caches may still hold its data.
  struct alignas(128) Slot {
    std::atomic<State> state = State::done;
    std::exception_ptr failure;
  };

  void help(std::size_t index);
  void take(std::size_t index);

  std::mutex one_job_;
  const std::function<void(std::size_t)>* part_ = nullptr;
  std::array<Slot, most_parts> slots_;
  std::atomic<unsigned> jobs_ = 0;
  std::atomic<bool> is_ending_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace clsweep
