// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/ceilings.hpp"

#include <cmath>

#include "cases/cache_folder.hpp"

namespace clsweep {
namespace {

/// Unsteady ceilings are kept this long, so that a busy machine does not probe all the time.
constexpr std::chrono::minutes doubt_lasts{1};
constexpr int most_repeats = 3;
/// Raise this version when the probes change, so that cached ceilings are measured again.
constexpr int probe_version = 3;

}  // namespace

CachedCeilings::CachedCeilings(Worker& worker)
    : device_(worker.device()),
      worker_(worker),
      file_(cache_folder() / "ceilings" / (device_.fingerprint() + ".json")) {}

std::optional<Ceilings> CachedCeilings::of(ElementType precision) {
  // On an FPGA a probe would be a design of its own, with hours of synthesis.
  if (!std::exchange(has_looked_, true) && !device_.is_fpga()) {
    if (const std::optional<Json> stored = read_with_checksum(file_);
        stored && field_or(*stored, "probe_version", 0) == probe_version) {
      known_ = stored->get<MeasuredCeilings>();
    }
    if (!known_ || (known_->unsteady &&
                    fs::file_time_type::clock::now() - fs::last_write_time(file_) > doubt_lasts)) {
      note("measuring the ceilings of {}", device_.name);
      measure();
    }
    if (known_ && known_->busy) {
      note(
          "other work kept {} busy while its ceilings were measured, so no limits are shown; "
          "run the command again when the machine is quiet",
          device_.name);
    }
  }
  const Ceilings found = known_ && !known_->busy ? known_->of(name_of(precision)) : Ceilings();
  return found.peak_gflops > 0 ? std::optional(found) : std::nullopt;
}

bool CachedCeilings::measure_again() {
  if (!known_ || repeats_++ >= most_repeats) {
    return false;
  }
  note("a design has beaten its limit, so the ceilings of {} are measured again", device_.name);
  measure();
  return true;
}

void CachedCeilings::measure() {
  auto [outcome, at_fault, found] = worker_.ask(request::Probe());
  if (!outcome.is_ok() || !std::isfinite(found.peak_gbps + found.peak_gflops["f32"])) {
    note("the ceilings could not be measured: {}",
         outcome.message.value_or("the device's clock does not run"));
    return;
  }
  if (known_) {
    found.take_best_of(*known_);
    found.unsteady = found.unsteady && known_->unsteady;
  }
  known_ = found;
  Json stored = found;
  stored.update({{"device", device_.name}, {"probe_version", probe_version}});
  write_with_checksum(file_, stored);
}

}  // namespace clsweep
