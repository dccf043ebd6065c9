// SPDX-License-Identifier: BSD-3-Clause
#include "results/ceiling_store.hpp"

#include <algorithm>

#include "model/columns.hpp"
#include "results/record_store.hpp"
#include "support/hash.hpp"

namespace clsweep {

CeilingStore::CeilingStore(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::path& file : StoredFiles(folder_).ceilings) {
    if (const std::optional<Stored> entry = read(file)) {
      place_of(*entry) = *entry;
    }
  }
}

std::optional<CeilingStore::Stored> CeilingStore::read(const fs::path& file) {
  const std::optional<Json> fields = read_with_checksum(file);
  // The cache has a folder of the same name, whose files belong to no sweep.
  if (!fields || !fields->contains("set_at")) {
    return std::nullopt;
  }
  Stored entry = *fields;
  entry.ceilings = *fields;
  return entry;
}

CeilingStore::Stored& CeilingStore::place_of(const Stored& entry) {
  return entries_[{entry.machine, entry.device, entry.driver, entry.precision}][entry.fingerprint];
}

void CeilingStore::set(const DeviceInfo& device, ElementType precision, const Ceilings& ceilings) {
  store({machine_name(), device.name, device.driver, cell_of(precision), device.fingerprint(),
         timestamp(), ceilings});
}

void CeilingStore::store(const Stored& entry) {
  const Json device = {{"machine", entry.machine},
                       {"device", entry.device},
                       {"driver", entry.driver},
                       {"precision", entry.precision}};
  Json fields = entry;
  to_json(fields, entry.ceilings);
  write_with_checksum(folder_ / (hash_of(to_text(device) + entry.fingerprint) + ".json"), fields);
  place_of(entry) = entry;
}

std::optional<Ceilings> CeilingStore::find(const Record& record) const {
  const Bench& bench = record.bench;
  const auto device =
      entries_.find({bench.machine.value_or(""), bench.device, bench.driver, record.id.precision});
  if (device == entries_.end()) {
    return std::nullopt;
  }
  // A record whose set-up is unknown takes the device's latest ceilings.
  const auto& entries = device->second;
  const auto found = bench.fingerprint
                         ? entries.find(*bench.fingerprint)
                         : std::ranges::max_element(
                               entries, {}, [](const auto& each) { return each.second.set_at; });
  return found != entries.end() ? std::optional(found->second.ceilings) : std::nullopt;
}

void CeilingStore::merge(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    if (const auto entry = read(file); entry && place_of(*entry).set_at < entry->set_at) {
      store(*entry);
    }
  }
}

}  // namespace clsweep
