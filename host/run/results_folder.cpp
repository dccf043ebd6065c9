// SPDX-License-Identifier: BSD-3-Clause
#include "run/results_folder.hpp"

#include <algorithm>
#include <utility>

namespace clsweep {
namespace {

FileLock lock_folder(const fs::path& folder) {
  fs::create_directories(folder / "records");
  return {folder / ".lock", LockMode::exclusive, "another sweep into " + folder.string()};
}

/// What a row of results.csv is about.
std::string subject_of(const Json& record) {
  return to_text(Json::array({record["design"], record["input"], record["device"],
                              record["device_index"], record["cache"]}));
}

}  // namespace

ResultsFolder::ResultsFolder(fs::path folder, const std::vector<Design>& designs)
    : folder_(std::move(folder)), lock_(lock_folder(folder_)) {
  for (const Design& design : designs) {
    design_hashes_[design.name] = design.hash;
  }
  load_records();
  write_csv();
}

void ResultsFolder::load_records() {
  const std::vector<fs::path> files(fs::directory_iterator(folder_ / "records"), {});
  std::vector<Json> records;
  for (const fs::path& file : files) {
    if (file.extension() != ".json") {
      continue;
    }
    if (std::optional<Json> record = read_sealed(file)) {
      records.push_back(std::move(*record));
    } else {
      fs::rename(file, fs::path(file) += ".damaged");
    }
  }
  std::sort(records.begin(), records.end(), [](const Json& first, const Json& second) {
    return first["measured_at"] < second["measured_at"];
  });
  for (Json& record : records) {
    // Attempts, unlike clocks, never run backwards.
    Json& latest = latest_by_key_[field<std::string>(record, "key")];
    if (field_or(latest, "attempt", 0) < field<int>(record, "attempt")) {
      latest = std::move(record);
      if (design_is_unchanged(latest)) {
        show(latest);
      }
    }
  }
}

/// A design that has been deleted, or that lives elsewhere, keeps its rows.
bool ResultsFolder::design_is_unchanged(const Json& record) {
  const auto name = field<std::string>(record, "design");
  const auto [known, is_new] = design_hashes_.try_emplace(name);
  if (is_new) {
    try {
      known->second = load_design(folder_ / "designs" / name).hash;
    } catch (const Refusal&) {
      // No record has the hash of a design that was edited until it cannot be read.
      const bool broken = fs::exists(folder_ / "designs" / name / "design.json");
      known->second = broken ? std::optional<std::string>("") : std::nullopt;
    }
  }
  return !known->second || *known->second == record["design_hash"];
}

std::optional<Json> ResultsFolder::find(const std::string& key) const {
  const auto found = latest_by_key_.find(key);
  return found != latest_by_key_.end() ? std::optional(found->second) : std::nullopt;
}

void ResultsFolder::add(Json record) {
  const auto key = field<std::string>(record, "key");
  const int attempt = field_or(find(key).value_or(Json()), "attempt", 0) + 1;
  record["attempt"] = attempt;
  write_sealed(folder_ / "records" / fmt::format("{}.{}.json", key, attempt), record);
  show(record);
  latest_by_key_[key] = std::move(record);
  write_csv();
}

void ResultsFolder::show(const Json& record) {
  // Rows of an earlier matrix under the same name would pass for rows of this one.
  const std::string input = to_text(Json::array({record["input"], record["precision"]}));
  const auto hash = field<std::string>(record, "case_hash");
  if (std::exchange(case_hashes_[input], hash) != hash) {
    for (Row& row : rows_) {
      if (row.input == input) {
        row = {};
      }
    }
  }
  const auto [number, is_new] = row_numbers_.try_emplace(subject_of(record), rows_.size());
  if (is_new) {
    rows_.emplace_back();
  }
  rows_[number->second] = {input, record, ""};
  columns_.add_those_of(record);
}

void ResultsFolder::write_csv() {
  std::string text = columns_.header();
  const bool columns_changed = std::exchange(header_, text) != text;
  for (Row& row : rows_) {
    if (!row.record.is_null() && (columns_changed || row.line.empty())) {
      row.line = columns_.row(row.record);
    }
    text += row.line;
  }
  write_file(folder_ / "results.csv", text);
}

}  // namespace clsweep
