// SPDX-License-Identifier: BSD-3-Clause
#include "baselines/library.hpp"

#include <ctime>
#include <thread>

#include "bench/host_buffer.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {

void LibraryContestant::allocate_buffers() {
  const auto add = [&](const std::string& name, ElementType type, std::size_t count) {
    add_buffer(name, allocate(name, type, count), count * size_of(type));
  };
  const Arrays contents = contents_of(ValueKind::real);
  for (const auto& [name, array] : contents) {
    add(name, array.type(), array.size());
  }
  for (const auto& [name, output] : test_case().real.outputs) {
    if (!contents.contains(name)) {
      add(name, test_case().precision, output.values.size());
    }
  }
  noted_usage().host_clock = has_host_clock();
}

void LibraryContestant::prepare() {
  const SharedLibrary::Visit visit(library());
  release();
  const Stopwatch stopwatch;
  call_ = set_up();
  if (!held_.empty()) {
    noted_usage().layout_ms = stopwatch.milliseconds();
  }
}

void LibraryContestant::release() {
  while (!held_.empty()) {
    held_.pop_back();
  }
}

void LibraryContestant::rest() {
  // A running thread's processor time is updated once per tick, so each wait exceeds a tick.
  constexpr std::chrono::milliseconds look{5};
  constexpr double longest_wait_s = 0.5;
  const Stopwatch waited;
  for (bool busy = use_.device.type == "cpu"; busy && waited.seconds() < longest_wait_s;) {
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(look);
    busy = std::clock() - before > CLOCKS_PER_SEC / 2000;
  }
}

std::optional<double> HostLibraryContestant::apply(bool /*gated*/) {
  const SharedLibrary::Visit visit(library());
  const Stopwatch stopwatch;
  call();
  return stopwatch.milliseconds();
}

std::unique_ptr<Buffer> HostLibraryContestant::allocate(const std::string& /*name*/,
                                                        ElementType type, std::size_t count) {
  return std::make_unique<HostBuffer>(type, count);
}

}  // namespace clsweep
