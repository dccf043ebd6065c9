// SPDX-License-Identifier: BSD-3-Clause
#include "bench/probes.hpp"

#include <ctime>
#include <fstream>

#include "bench/arithmetic_probe.hpp"
#include "bench/memory_probe.hpp"
#include "bench/probe_launch.hpp"

namespace clsweep {
namespace {

constexpr int most_passes = 4;
constexpr double agreement = 1.1;
/// On a quiet machine, at least this share of a CPU's cores works for the probes or is idle.
constexpr double least_share_of_cores = 0.8;

/// Counts the processor time that no other process has used.
double own_and_idle_seconds() {
  double uptime = 0;
  double idle = 0;
  std::ifstream("/proc/uptime") >> uptime >> idle;
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC + idle;
}

class Probes {
 public:
  explicit Probes(const Session& session)
      : session_(session),
        memory_(session),
        empty_(kernel_with(session.build_own("kernel void nothing(int unused) {}"), "nothing", 0)) {
    for (const ElementType precision : {ElementType::f32, ElementType::f64}) {
      if (precision == ElementType::f32 || session.info().has_f64) {
        ordinary_.try_emplace(std::string(name_of(precision)), session, precision, false);
        if (session.info().has_matrix_units()) {
          matrix_.try_emplace(std::string(name_of(precision)), session, precision, true);
        }
      }
    }
  }

  MeasuredCeilings pass() {
    MeasuredCeilings found;
    const Stopwatch wall;
    const double start = own_and_idle_seconds();
    for (auto& [precision, probe] : ordinary_) {
      found.peak_gflops[precision] = probe.gflops();
    }
    found.peak_gbps = memory_.memory_gbps();
    found.copy_gbps = memory_.copy_gbps();
    found.scattered_per_ns = memory_.reads_per_ns(near_table_bytes);
    found.far_per_ns = memory_.reads_per_ns(far_table_bytes);
    const double cores = (own_and_idle_seconds() - start) / wall.seconds();
    const DeviceInfo& device = session_.info();
    found.busy = device.type == "cpu" &&
                 cores < least_share_of_cores * static_cast<double>(device.compute_units);
    for (auto& [precision, probe] : matrix_) {
      found.matrix_gflops[precision] = probe.gflops();
    }
    found.levels = memory_.levels();
    found.launch_ms = fastest_ms(0.005, [&] { return launch_ms(session_, empty_, 1); });
    return found;
  }

 private:
  const Session& session_;
  MemoryProbe memory_;
  cl::Kernel empty_;
  std::map<std::string, ArithmeticProbe> ordinary_;
  std::map<std::string, ArithmeticProbe> matrix_;
};

}  // namespace

MeasuredCeilings measure_ceilings(const Session& session) {
  Probes probes(session);
  MeasuredCeilings best = probes.pass();
  for (int pass = 1; pass < most_passes && !session.info().is_simulator(); ++pass) {
    const MeasuredCeilings next = probes.pass();
    const bool confirmed =
        !next.busy && !next.exceeds(best, agreement) && !best.exceeds(next, agreement);
    best.take_best_of(next);
    best.unsteady = !confirmed;
    if (confirmed || best.busy) {
      break;
    }
  }
  return best;
}

}  // namespace clsweep
