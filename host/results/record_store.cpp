// SPDX-License-Identifier: BSD-3-Clause
#include "results/record_store.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

std::string use_of(const Json& record) {
  return measurement_of(record) + last_use_of(record);
}

std::vector<SharedRecord> by_last_use(const std::vector<SharedRecord>& records) {
  std::multimap<std::string, SharedRecord> ordered;
  for (const SharedRecord& record : records) {
    ordered.emplace(last_use_of(*record), record);
  }
  std::vector<SharedRecord> sorted;
  std::ranges::transform(ordered, std::back_inserter(sorted),
                         [](const auto& entry) { return entry.second; });
  return sorted;
}

/// A bundle measures a copy of a case. The files that it was made from still lead to it.
Json with_recipe_of(const Json& earlier, Json record) {
  if (earlier.contains("recipe") && record.contains("recipe") &&
      record["recipe"]["kind"] == "case" && earlier["recipe"]["kind"] != "case") {
    record["other_recipes"].push_back(earlier["recipe"]);
  }
  return record;
}

}  // namespace

StoredFiles::StoredFiles(fs::path root) : folder(std::move(root)) {
  if (!fs::is_directory(folder)) {
    return;
  }
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    const fs::path& file = entry->path();
    if (entry->is_directory() && fs::exists(file / "design.json")) {
      entry.disable_recursion_pending();
    } else if (file.extension() != ".json" || !is_hash(file.filename().string().substr(0, 32))) {
      continue;
    } else if (file.stem().has_extension()) {
      records.push_back(file);
    } else if (file.parent_path().filename() == "finals") {
      finals.push_back(file);
    } else if (file.parent_path().filename() == "ceilings") {
      ceilings.push_back(file);
    }
  }
}

void StoredFiles::require_records() const {
  if (records.empty()) {
    refuse("{}: found {}, expected the folder of a sweep or of a bundle that has run",
           folder.string(), fs::is_directory(folder) ? "no records" : "no such folder");
  }
}

RecordStore::RecordStore(fs::path folder, Access access) : folder_(std::move(folder)) {
  for (const fs::path& file : StoredFiles(folder_).records) {
    if (std::optional<Json> record = read_with_checksum(file)) {
      remember(std::move(*record));
    } else if (access == Access::write) {
      fs::rename(file, fs::path(file) += ".damaged");
    }
  }
}

SharedRecord RecordStore::remember(Json record) {
  uses_.insert(use_of(record));
  // The attempt's number decides and not its time, since a clock can be set back.
  SharedRecord& latest = latest_[field<std::string>(record, "key")][origin_of(record)];
  if (latest == nullptr || field<int>(*latest, "attempt") < field<int>(record, "attempt")) {
    latest = std::make_shared<const Json>(std::move(record));
  }
  return latest;
}

std::vector<SharedRecord> RecordStore::latest() const {
  std::vector<SharedRecord> records;
  for (const auto& [key, by_origin] : latest_) {
    for (const auto& [origin, record] : by_origin) {
      records.push_back(record);
    }
  }
  return by_last_use(records);
}

SharedRecord RecordStore::find(const std::string& key) const {
  const auto found = latest_.find(key);
  return found != latest_.end() ? found->second.begin()->second : nullptr;
}

SharedRecord RecordStore::add(Json record) {
  const auto key = field<std::string>(record, "key");
  if (!is_hash(key)) {  // It becomes a file's name.
    refuse("found a record with the key '{}', expected a hash", key);
  }
  const std::string origin = origin_of(record);
  const bool is_known = latest_.contains(key) && latest_[key].contains(origin);
  const int attempt = is_known ? field<int>(*latest_[key][origin], "attempt") + 1 : 1;
  record["attempt"] = attempt;
  write_with_checksum(folder_ / origin / fmt::format("{}.{}.json", key, attempt), record);
  return remember(std::move(record));
}

std::size_t RecordStore::merge(const StoredFiles& source, const VersionNamer& name_for) {
  std::vector<SharedRecord> found;
  for (const fs::path& file : source.records) {
    if (std::optional<Json> record = read_with_checksum(file);
        record && !uses_.contains(use_of(*record))) {
      // What this machine measured into another folder, as a shard does, counts as this folder's.
      (*record)["merged"] = field_or<std::string>(*record, "machine", "") != machine_name();
      // Without a recipe, only its folder tells its input from another one of the same name.
      if (!record->contains("recipe") && !record->contains("study")) {
        (*record)["study"] = hash_of(fs::canonical(source.folder).string());
      }
      found.push_back(std::make_shared<const Json>(std::move(*record)));
    }
  }
  found = by_last_use(found);
  // The source shows no rows of a design's earlier versions, so those get no name of their own.
  std::map<std::string, std::string> latest_hashes;
  for (const SharedRecord& record : found) {
    latest_hashes[(*record)["design"]] = (*record)["design_hash"];
  }
  std::size_t added = 0;
  for (SharedRecord record : found) {
    if (const auto name = field<std::string>(*record, "design");
        !is_library(*record) && latest_hashes[name] == (*record)["design_hash"]) {
      Json named = *record;
      named["design"] = name_for(*record);
      record = std::make_shared<const Json>(std::move(named));
    }
    const auto known = latest_.find(field<std::string>(*record, "key"));
    const std::string origin = origin_of(*record);
    const bool is_outdated = known != latest_.end() && known->second.contains(origin) &&
                             last_use_of(*known->second.at(origin)) >= last_use_of(*record);
    if (!is_outdated && !uses_.contains(use_of(*record))) {
      add(known != latest_.end() && known->second.contains(origin)
              ? with_recipe_of(*known->second.at(origin), *record)
              : *record);
      ++added;
    }
  }
  return added;
}

}  // namespace clsweep
