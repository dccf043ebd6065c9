// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/device_use.hpp"

#include <utility>

#include "results/light.hpp"
#include "sweep/device_lock.hpp"

namespace clsweep {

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
  ceilings =
      settings_.profile ? settings_.profile->ceilings(name_of(precision)) : measured_.of(precision);
  if (ceilings && store_ != nullptr) {
    store_->set(info(), precision, *ceilings);
  }
}

Light DeviceUse::light_for(const Record& record, ElementType precision) {
  const auto judged = [&] {
    const auto found = ceilings_.find(precision);
    return found != ceilings_.end() && found->second ? judge(record, *found->second) : Light();
  };
  if (beats_its_ceilings(judged()) && measured_.measure_again()) {
    for (const auto& [known, ceilings] : std::exchange(ceilings_, {})) {
      find_ceilings(known);
    }
  }
  return judged();
}

}  // namespace clsweep
