// SPDX-License-Identifier: BSD-3-Clause
#include "results/results_folder.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "model/status.hpp"
#include "model/synthesis.hpp"
#include "results/ranks.hpp"
#include "support/outputs.hpp"

namespace clsweep {
namespace {

constexpr const char* table_kind = "results";
constexpr double negligible_s = 0.005;
constexpr double work_per_csv = 20;  // Times what writing the file costs.

std::optional<FileLock> lock_folder(const fs::path& folder, Access access) {
  if (access == Access::read) {
    return std::nullopt;
  }
  require_results_folder(folder);
  fs::create_directories(folder / "records");
  return FileLock(folder / ".lock", LockMode::exclusive, "another sweep into " + folder.string());
}

/// Whether clsweep made `source` for a shard, a job or a suite's part of the sweep in `folder`.
bool is_part_of(const fs::path& source, const fs::path& folder) {
  const std::string top = *fs::proximate(source, folder).begin();
  return top == "." || top == "shards" || top == "cluster" || top == "parts";
}

/// Whether a folder's design was edited after the record was made.
bool is_withdrawn_in(const fs::path& source, const Json& record) {
  const fs::path design = source / "designs" / field<std::string>(record, "design");
  try {
    return fs::exists(design) && load_design(design).files_hash != files_hash_of(record);
  } catch (const Refusal&) {
    return true;
  }
}

bool files_exist(const Json& recipe) {
  auto files = field<std::map<std::string, std::string>>(recipe, "operands");
  if (recipe["kind"] != "generated") {
    files[""] = recipe["file"];
  }
  std::error_code gone;
  return std::ranges::all_of(files,
                             [&](const auto& file) { return fs::exists(file.second, gone); });
}

}  // namespace

void require_results_folder(const fs::path& folder) {
  if (!fs::exists(folder / "records") && !fs::exists(folder / "designs")) {
    require_replaceable(folder / "results.csv", table_kind);
  }
}

bool ResultsFolder::KnownDesign::ran_as(const Json& record) const {
  return !files_hash || (files_hash_of(record) == files_hash &&
                         !have_changed(field_or(record, "headers", HeaderHashes()), folder));
}

ResultsFolder::ResultsFolder(fs::path folder, Access access, const std::vector<Design>& designs)
    : folder_(std::move(folder)),
      lock_(lock_folder(folder_, access)),
      records_(folder_ / "records", access),
      ceilings_(folder_ / "ceilings") {
  for (const Design& design : designs) {
    if (!design.library) {  // Another version of a library leaves the rows of this one standing.
      learn(design);
    }
  }
  std::error_code no_designs;
  for (const fs::path& design : fs::directory_iterator(folder_ / "designs", no_designs)) {
    if (fs::exists(design / "build/intel-fpga") || fs::exists(design / "build/amd-fpga")) {
      known(design.filename());
    }
  }
  show_latest();
}

void ResultsFolder::learn(const Design& design) {
  const Synthesis synthesis(design);
  KnownDesign& entry =
      designs_[design.name] = {design.files_hash,
                               design.folder,
                               design.is_outdated,
                               design.is_for_fpga() ? std::optional(design) : std::nullopt,
                               synthesis.area(),
                               false,
                               {}};
  if (const std::optional<Json> outcome = synthesis.outcome()) {
    entry.failed_synthesis = status_of(*outcome) != Status::built;
    entry.synthesis_row = design_fields(design);
    entry.synthesis_row.update(*outcome);
    columns_.add_those_of(entry.synthesis_row);
  }
}

ResultsFolder::KnownDesign& ResultsFolder::known(const std::string& name) {
  if (!designs_.contains(name)) {
    try {
      learn(load_design(folder_ / "designs" / name));
    } catch (const Refusal&) {
      // No record has the hash of a design that was edited until it cannot be read.
      const bool broken = fs::exists(folder_ / "designs" / name / "design.json");
      designs_[name].files_hash = broken ? std::optional<std::string>("") : std::nullopt;
    }
  }
  return designs_[name];
}

/// A design that has been deleted, or that lives elsewhere, keeps its rows.
void ResultsFolder::show_latest() {
  rows_ = {};
  std::map<std::string, bool> has_rows;
  for (const SharedRecord& record : records_.latest()) {
    const KnownDesign& design = known(field<std::string>(*record, "design"));
    const bool supported = !design.for_fpga || Synthesis(*design.for_fpga).supports(*record);
    const bool unchanged = !design.is_outdated && design.ran_as(*record);
    has_rows[field<std::string>(*record, "design")] |= unchanged;
    if (unchanged && supported) {
      show(record);
    }
  }
  std::erase_if(has_rows, [](const auto& design) { return design.second; });
  if (!has_rows.empty()) {
    note("the rows of {}{} are left out: the design has changed since it ran",
         has_rows.begin()->first,
         has_rows.size() > 1 ? fmt::format(" and {} more", has_rows.size() - 1) : "");
  }
}

std::size_t ResultsFolder::show(const SharedRecord& record) {
  KnownDesign& design = known(field<std::string>(*record, "design"));
  if (!design.failed_synthesis || record->contains("synthesis")) {
    design.synthesis_row = nullptr;
  }
  columns_.add_those_of(*record);
  const std::size_t withdrawn = rows_.add(record);
  if (rows_.set_ups().vary()) {
    columns_.add_device_setup();
  }
  return withdrawn;
}

/// Keeps the other paths that lead to the same problem, as long as their files exist.
void ResultsFolder::add_other_recipes(Json& record) const {
  std::vector<Json> others = rows_.recipes_of(record);
  std::erase_if(others, [&](const Json& other) {
    return sources_of(record, other) == sources_of(record, record["recipe"]) || !files_exist(other);
  });
  record.erase("other_recipes");
  if (!others.empty()) {
    record["other_recipes"] = others;
  }
}

SharedRecord ResultsFolder::add(Json record) {
  if (origin_of(record).empty()) {
    add_other_recipes(record);
  }
  SharedRecord stored = records_.add(std::move(record));
  if (const std::size_t withdrawn = show(stored); withdrawn > 0) {
    note(
        "the files of {} have changed: the rows of their earlier content ({}) are replaced, and "
        "stay in records/",
        rows_.label_of(*stored), withdrawn);
  }
  undecided_.insert(rows_.problem_id_of(*stored));
  refresh_csv();
  return stored;
}

/// What is shown depends on the records alone. So a record is stored again if a later one had
/// replaced it, or if a new recipe has led to it.
SharedRecord ResultsFolder::reuse(const SharedRecord& record, const Json& provenance) {
  const bool is_own = origin_of(*record).empty();
  const auto asked = sources_of(*record, provenance["recipe"]);
  const bool is_known =
      !is_own || std::ranges::any_of(rows_.recipes_of(*record), [&](const Json& recipe) {
        return sources_of(*record, recipe) == asked;
      });
  if (rows_.shows(*record) && is_known && (*record)["design"] == provenance["design"]) {
    return record;
  }
  Json again = *record;
  again["design"] = provenance["design"];  // A merge may have named it as another version.
  if (is_own) {
    again["recipe_added_later"] = field_or(again, "recipe_added_later", !again.contains("recipe"));
    again.update(provenance);
  }
  again["reused_at"] = timestamp();
  return add(std::move(again));
}

void ResultsFolder::merge(const std::vector<StoredFiles>& sources) {
  const auto left_out = [&] {
    return std::ranges::count_if(records_.latest(),
                                 [&](const SharedRecord& record) { return !rows_.shows(*record); });
  };
  const auto left_out_before = left_out();
  std::map<std::string, std::string> versions;  // The hash of each design that has rows here.
  for (const Json* record : rows_.records()) {
    versions[(*record)["design"]] = (*record)["design_hash"];
  }
  for (const StoredFiles& source : sources) {
    // A part has this folder's designs, as they were at the time.
    const bool is_a_part = is_part_of(source.folder, folder_);
    const auto name_for = [&](const Json& record) {
      const auto name = field<std::string>(record, "design");
      const auto hash = field<std::string>(record, "design_hash");
      const KnownDesign& own = known(name);
      const bool is_another = own.files_hash
                                  ? !own.ran_as(record)
                                  : versions.try_emplace(name, hash).first->second != hash;
      return is_another && !is_a_part && !is_withdrawn_in(source.folder, record)
                 ? name_of_version(name, hash)
                 : name;
    };
    note("{}: {} new records", source.folder.string(), records_.merge(source, name_for));
    for (const fs::path& final : source.finals) {
      if (const fs::path copy = folder_ / "finals" / final.filename(); !fs::exists(copy)) {
        write_file(copy, read_file(final));
      }
    }
    ceilings_.merge(source.ceilings);
  }
  show_latest();
  if (const auto count = left_out() - left_out_before; count > 0) {
    note(
        "{} records have no row, and stay in records/: a later sweep found other content in their "
        "files or ran them again, or their design was edited afterwards",
        count);
  }
}

fs::path ResultsFolder::final_file(const Contest& contest) const {
  return folder_ / "finals" / (final_id_of(contest) + ".json");
}

void ResultsFolder::add_final(const Contest& contest, Json final) const {
  write_with_checksum(final_file(contest), std::move(final));
}

Evidence ResultsFolder::evidence() const {
  return {[this](const Contest& contest) { return final_of(contest); },
          [this](const Json& record) { return ceilings_.find(record); }};
}

/// A design that ran from source gets the area as it is now, unless its synthesis failed.
void ResultsFolder::update_area(Json& row) const {
  const KnownDesign& design = designs_.at(field<std::string>(row, "design"));
  const bool from_synthesis = row.contains("binary_hash") || row.contains("synthesis");
  if (!from_synthesis && (design.failed_synthesis || !design.area.empty())) {
    for (const char* column : area_columns) {
      row.erase(column);
    }
    row.update(design.failed_synthesis ? Json::object() : design.area);
  }
}

Json ResultsFolder::unranked_row(const Json& record) const {
  return clsweep::unranked_row(rows_, record, evidence());
}

void ResultsFolder::each_row(const std::vector<const Json*>& records,
                             const std::function<void(Json)>& take) const {
  view(rows_, records, evidence(), [&](Json row) {
    if (undecided_.contains(field<std::string>(row, "problem"))) {
      row.erase("rank");
      row.erase("tied");
    }
    update_area(row);
    take(std::move(row));
  });
}

void ResultsFolder::each_row(const std::function<void(Json)>& take) const {
  each_row(rows_.records(), take);
  for (const auto& [name, design] : designs_) {
    if (!design.synthesis_row.is_null() && !design.is_outdated) {
      take(design.synthesis_row);
    }
  }
}

void ResultsFolder::write_csv() {
  const Stopwatch cost;
  std::string text = columns_.header();
  each_row([&](const Json& row) { text += columns_.row(row); });
  write_file(folder_ / "results.csv", text, table_kind);
  csv_cost_s_ = cost.seconds();
  since_csv_ = {};
}

void ResultsFolder::refresh_csv() {
  if (csv_cost_s_ < negligible_s || since_csv_.seconds() > work_per_csv * csv_cost_s_) {
    write_csv();
  }
}

}  // namespace clsweep
