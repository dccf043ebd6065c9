// SPDX-License-Identifier: BSD-3-Clause
#include "results/record_store.hpp"

#include <algorithm>
#include <memory>

#include "results/upgrade.hpp"
#include "support/hash.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

std::string use_of(const Record& record) {
  return record.measurement() + record.last_use();
}

void sort_by_last_use(std::vector<SharedRecord>& records) {
  std::ranges::stable_sort(records, {}, [](const SharedRecord& each) -> const std::string& {
    return each->history.reused_at ? *each->history.reused_at : each->history.measured_at;
  });
}

/// The record of a damaged file is null.
std::vector<SharedRecord> read_records(const std::vector<fs::path>& files) {
  constexpr std::size_t files_per_task = 256;
  std::vector<SharedRecord> records(files.size());
  parallel_each(files.size(), files_per_task, [&](std::size_t at) {
    if (std::optional<Json> stored = read_with_checksum(files[at], Record::schema)) {
      records[at] = std::make_shared<const Record>(upgrade(std::move(*stored)));
    }
  });
  return records;
}

}  // namespace

fs::path file_of(const Record& record) {
  return fs::path(record.origin()) /
         fmt::format("{}.{}.json", record.history.key, record.history.attempt.value_or(0));
}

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
  const std::vector<fs::path> files = StoredFiles(folder_).records;
  const std::vector<SharedRecord> records = read_records(files);
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (records[at]) {
      remember(records[at]);
    } else if (access == Access::write) {
      fs::rename(files[at], fs::path(files[at]) += ".damaged");
    }
  }
}

SharedRecord RecordStore::remember(SharedRecord record) {
  uses_.insert(use_of(*record));
  // The attempt's number decides and not its time, since a clock can be set back.
  SharedRecord& latest = latest_[{record->history.key, record->origin()}];
  if (latest == nullptr || latest->history.attempt < record->history.attempt) {
    latest = std::move(record);
  }
  return latest;
}

std::vector<SharedRecord> RecordStore::latest() const {
  std::vector<SharedRecord> records;
  for (const auto& [place, record] : latest_) {
    records.push_back(record);
  }
  sort_by_last_use(records);
  return records;
}

SharedRecord RecordStore::find(const std::string& key) const {
  const auto found = latest_.lower_bound({key, ""});
  return found != latest_.end() && found->first.first == key ? found->second : nullptr;
}

/// Finds the latest attempt with the record's key and origin, or gives null.
SharedRecord RecordStore::latest_like(const Record& record) const {
  const auto found = latest_.find({record.history.key, record.origin()});
  return found != latest_.end() ? found->second : nullptr;
}

SharedRecord RecordStore::add(Record record) {
  const std::string key = record.history.key;
  if (!is_hash(key)) {  // The key becomes a file's name.
    refuse("found a record with the key '{}', expected a hash", key);
  }
  const SharedRecord earlier = latest_like(record);
  const int attempt = earlier ? earlier->history.attempt.value_or(0) + 1 : 1;
  record.history.attempt = attempt;
  write_with_checksum(folder_ / file_of(record), record, Record::schema);
  return remember(std::make_shared<const Record>(std::move(record)));
}

std::size_t RecordStore::merge(const StoredFiles& source, const VersionNamer& name_for) {
  std::vector<SharedRecord> found = read_records(source.records);
  std::erase_if(found,
                [&](const SharedRecord& each) { return !each || uses_.contains(use_of(*each)); });
  sort_by_last_use(found);
  // Only a design's latest version is renamed, since the source shows no rows of earlier versions.
  std::map<std::string, std::string> latest_hashes;
  for (const SharedRecord& record : found) {
    latest_hashes[record->id.design] = record->code.design_hash;
  }

  std::size_t added = 0;
  for (const SharedRecord& theirs : found) {
    Record record = *theirs;
    Problem& problem = record.problem;
    // A record that this machine made elsewhere, as in a shard, counts as this folder's own.
    record.history.merged = record.bench.machine != machine_name();
    // Without a recipe, only the source folder tells two inputs of one name apart.
    if (!problem.recipe && !problem.study) {
      problem.study = hash_of(fs::canonical(source.folder).string());
    }
    if (!record.is_library() && latest_hashes[record.id.design] == record.code.design_hash) {
      record.id.design = name_for(record);
    }
    const SharedRecord earlier = latest_like(record);
    if (uses_.contains(use_of(record)) || (earlier && earlier->last_use() >= record.last_use())) {
      continue;
    }
    // A bundle measures a copy of a case, and the case's original files still lead to the record.
    if (earlier && earlier->problem.recipe && earlier->problem.recipe->kind != "case" &&
        problem.recipe && problem.recipe->kind == "case") {
      problem.other_recipes.push_back(*earlier->problem.recipe);
    }
    add(std::move(record));
    ++added;
  }
  return added;
}

}  // namespace clsweep
