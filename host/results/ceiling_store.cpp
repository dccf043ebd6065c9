// SPDX-License-Identifier: BSD-3-Clause
#include "results/ceiling_store.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "results/record_store.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

constexpr std::array device_keys{"machine", "device", "driver", "precision"};

Json device_of(const Json& record) {
  Json device;
  for (const char* key : device_keys) {
    device[key] = field_or(record, key, Json());
  }
  return device;
}

std::string fingerprint_of(const Json& record) {
  return field_or<std::string>(record, "fingerprint", "");
}

}  // namespace

CeilingStore::CeilingStore(fs::path folder) : folder_(std::move(folder)) {
  for (const fs::path& file : StoredFiles(folder_).ceilings) {
    if (const std::optional<Json> entry = read_with_checksum(file)) {
      entries_[to_text(device_of(*entry))][fingerprint_of(*entry)] = *entry;
    }
  }
}

void CeilingStore::set(const DeviceInfo& device, ElementType precision, const Ceilings& ceilings) {
  store({{"machine", machine_name()},
         {"device", device.name},
         {"driver", device.driver},
         {"precision", cell_of(precision)},
         {"fingerprint", device.fingerprint()},
         {"peak_gflops", ceilings.peak_gflops},
         {"peak_gbps", ceilings.peak_gbps},
         {"profile", ceilings.profile},
         {"matrix_gflops", ceilings.matrix_gflops},
         {"levels", ceilings.levels},
         {"launch_ms", ceilings.launch_ms},
         {"copy_gbps", ceilings.copy_gbps},
         {"set_at", timestamp()}});
}

void CeilingStore::store(const Json& entry) {
  const std::string device = to_text(device_of(entry));
  write_with_checksum(folder_ / (hash_of(device + fingerprint_of(entry)) + ".json"), entry);
  entries_[device][fingerprint_of(entry)] = entry;
}

std::optional<Ceilings> CeilingStore::find(const Json& record) const {
  const auto device = entries_.find(to_text(device_of(record)));
  if (device == entries_.end()) {
    return std::nullopt;
  }
  // A record without a fingerprint is an earlier release's, and takes the device's latest.
  const auto& entries = device->second;
  const auto found = record.contains("fingerprint")
                         ? entries.find(fingerprint_of(record))
                         : std::ranges::max_element(
                               entries, {}, [](const auto& each) { return each.second["set_at"]; });
  if (found == entries.end()) {
    return std::nullopt;
  }
  const Json& entry = found->second;
  return Ceilings{field<double>(entry, "peak_gflops"),
                  field<double>(entry, "peak_gbps"),
                  field<std::string>(entry, "profile"),
                  field<double>(entry, "matrix_gflops"),
                  field_or(entry, "levels", std::vector<Level>()),
                  field_or(entry, "launch_ms", 0.0),
                  field_or(entry, "copy_gbps", 0.0)};
}

void CeilingStore::merge(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    const std::optional<Json> entry = read_with_checksum(file);
    // The cache has a folder of the same name, whose files belong to no sweep.
    if (entry && entry->contains("set_at")) {
      const Json& own = entries_[to_text(device_of(*entry))][fingerprint_of(*entry)];
      if (own.is_null() || own["set_at"] < (*entry)["set_at"]) {
        store(*entry);
      }
    }
  }
}

}  // namespace clsweep
