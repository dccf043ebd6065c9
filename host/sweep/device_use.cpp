// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/device_use.hpp"

#include <cmath>
#include <utility>

#include "cases/cache_folder.hpp"
#include "results/light.hpp"
#include "sweep/device_lock.hpp"

namespace clsweep {
namespace {

/// Unsteady ceilings are kept this long, so that a busy machine does not probe all the time.
constexpr std::chrono::minutes doubt_lasts{1};
constexpr int most_repeats = 3;
/// Raise this version when the probes change, so that cached ceilings are measured again.
constexpr int probe_version = 3;

}  // namespace

DeviceUse::DeviceUse(Worker& worker, const Settings& settings, CeilingStore* store)
    : worker_(worker),
      settings_(settings),
      store_(store),
      cache_file_(cache_folder() / "ceilings" / (info().fingerprint() + ".json")) {}

void DeviceUse::lock() {
  if (!lock_) {
    lock_ = lock_for_timing(info());
  }
}

void DeviceUse::find_ceilings(ElementType precision) {
  if (ceilings_.contains(precision) || info().emulated) {
    return;
  }
  lock();
  std::optional<Ceilings>& ceilings = ceilings_[precision];
  ceilings = settings_.profile ? settings_.profile->ceilings(name_of(precision))
                               : measured_ceilings(precision);
  if (ceilings && store_ != nullptr) {
    store_->set(info(), precision, *ceilings);
  }
}

Light DeviceUse::light_for(const Record& record, ElementType precision) {
  const auto judged = [&] {
    const auto found = ceilings_.find(precision);
    return found != ceilings_.end() && found->second ? judge(record, *found->second) : Light();
  };
  if (beats_its_ceilings(judged()) && measured_ && repeats_++ < most_repeats) {
    note("a design has beaten its limit, so the ceilings of {} are measured again", info().name);
    probe();
    for (const auto& [known, ceilings] : std::exchange(ceilings_, {})) {
      find_ceilings(known);
    }
  }
  return judged();
}

std::optional<Ceilings> DeviceUse::measured_ceilings(ElementType precision) {
  lock();
  // On an FPGA a probe would be a design of its own, with hours of synthesis.
  if (!std::exchange(has_looked_, true) && !info().is_fpga()) {
    if (const std::optional<Json> stored = read_with_checksum(cache_file_);
        stored && field_or(*stored, "probe_version", 0) == probe_version) {
      measured_ = stored->get<MeasuredCeilings>();
    }
    if (!measured_ ||
        (measured_->unsteady &&
         fs::file_time_type::clock::now() - fs::last_write_time(cache_file_) > doubt_lasts)) {
      note("measuring the ceilings of {}", info().name);
      probe();
    }
    if (measured_ && measured_->busy) {
      note(
          "other work kept {} busy while its ceilings were measured, so no limits are shown; "
          "run the command again when the machine is quiet",
          info().name);
    }
  }
  const Ceilings found =
      measured_ && !measured_->busy ? measured_->of(name_of(precision)) : Ceilings();
  return found.peak_gflops > 0 ? std::optional(found) : std::nullopt;
}

void DeviceUse::probe() {
  auto [outcome, at_fault, found] = worker_.ask(request::Probe());
  if (!outcome.is_ok() || !std::isfinite(found.peak_gbps + found.peak_gflops["f32"])) {
    note("the ceilings could not be measured: {}",
         outcome.message.value_or("the device's clock does not run"));
    return;
  }
  if (measured_) {
    found.take_best_of(*measured_);
    found.unsteady = found.unsteady && measured_->unsteady;
  }
  measured_ = found;
  Json stored = found;
  stored.update({{"device", info().name}, {"probe_version", probe_version}});
  write_with_checksum(cache_file_, stored);
}

}  // namespace clsweep
