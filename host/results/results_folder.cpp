// SPDX-License-Identifier: BSD-3-Clause
#include "results/results_folder.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "results/upgrade.hpp"
#include "support/outputs.hpp"
#include "support/parallel.hpp"

namespace clsweep {
namespace {

constexpr const char* table_kind = "results";
constexpr double negligible_s = 0.005;
constexpr double work_per_csv = 20;  // A sweep works this many times as long as it writes its CSV.

std::optional<FileLock> lock_folder(const fs::path& folder, Access access) {
  if (access == Access::read) {
    return std::nullopt;
  }
  require_results_folder(folder);
  fs::create_directories(folder / "records");
  return FileLock(folder / ".lock", LockMode::exclusive, "another sweep into " + folder.string());
}

/// Whether clsweep made `source` for a shard, a job, a device elsewhere or a suite's part of the
/// sweep in `folder`.
bool is_part_of(const fs::path& source, const fs::path& folder) {
  const std::string top = *fs::proximate(source, folder).begin();
  return top == "." || top == "shards" || top == "cluster" || top == "via" || top == "parts";
}

bool files_exist(const Recipe& recipe) {
  std::error_code gone;
  return (recipe.kind == "generated" || fs::exists(recipe.file, gone)) &&
         std::ranges::all_of(recipe.operands,
                             [&](const auto& file) { return fs::exists(file.second, gone); });
}

}  // namespace

bool holds_a_sweep(const fs::path& folder) {
  return fs::exists(folder / "records") || fs::exists(folder / "designs");
}

void require_results_folder(const fs::path& folder) {
  if (!holds_a_sweep(folder)) {
    require_replaceable(folder / "results.csv", table_kind);
  }
}

ResultsFolder::ResultsFolder(fs::path folder, Access access, const std::vector<Design>& designs)
    : folder_(std::move(folder)),
      lock_(lock_folder(folder_, access)),
      records_(folder_ / "records", access),
      ceilings_(folder_ / "ceilings"),
      designs_(folder_, designs) {
  for (const Json& row : designs_.synthesis_rows()) {
    columns_.add_knobs(row["knobs"]);
  }
  show_latest();
}

void ResultsFolder::show_latest() {
  rows_ = {};
  std::map<std::string, bool> has_rows;
  for (const SharedRecord& record : records_.latest()) {
    const bool is_current = designs_.is_current(*record);
    has_rows[record->id.design] |= is_current;
    if (is_current && designs_.synthesis_supports(*record)) {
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
  designs_.drop_synthesis_row_for(*record);
  columns_.add_knobs(record->id.knobs);
  columns_.add_sizes(record->problem.dimensions);
  return rows_.add(record);
}

SharedRecord ResultsFolder::add(Record record) {
  if (record.origin().empty()) {
    // The other paths that lead to the same problem are kept as long as their files exist.
    record.problem.other_recipes = rows_.recipes_of(record);
    const auto own = sources_of(record, record.problem.recipe);
    std::erase_if(record.problem.other_recipes, [&](const Recipe& other) {
      return sources_of(record, other) == own || !files_exist(other);
    });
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

/// The rows depend on the records alone. So a record is stored again if a later record had replaced
/// it, if a new recipe has led to it, or if its set-up gets a new label.
SharedRecord ResultsFolder::reuse(const SharedRecord& record, const Record& asked) {
  const bool is_own = record->origin().empty();
  const auto sources = sources_of(*record, asked.problem.recipe);
  const bool is_known =
      !is_own || std::ranges::any_of(rows_.recipes_of(*record), [&](const Recipe& recipe) {
        return sources_of(*record, recipe) == sources;
      });
  const std::optional<std::string>& label = asked.bench.label;
  if (rows_.shows(*record) && is_known && record->id.design == asked.id.design &&
      (!label || label == rows_.set_ups().label_of(record->bench))) {
    return record;
  }
  Record again = *record;
  again.bench.label = label;
  again.id.design = asked.id.design;  // A merge may have renamed the design as another version.
  if (is_own) {
    again.problem.recipe_added_later = again.problem.recipe_added_later || !again.problem.recipe;
    again.problem.recipe = asked.problem.recipe;
    again.bench.fingerprint = asked.bench.fingerprint;
  }
  again.history.reused_at = timestamp();
  return add(std::move(again));
}

void ResultsFolder::merge(const std::vector<StoredFiles>& sources) {
  const auto left_out = [&] {
    return std::ranges::count_if(records_.latest(),
                                 [&](const SharedRecord& record) { return !rows_.shows(*record); });
  };
  const auto left_out_before = left_out();
  std::map<std::string, std::string> versions;  // The hash of each design that has rows here.
  for (const Record* record : rows_.records()) {
    versions[record->id.design] = record->code.design_hash;
  }
  for (const StoredFiles& source : sources) {
    // A part ran this folder's own designs, so its records are never renamed.
    const bool is_a_part = is_part_of(source.folder, folder_);
    KnownDesigns theirs(source.folder, {});
    const auto name_for = [&](const Record& record) {
      const std::string& name = record.id.design;
      const std::string& hash = record.code.design_hash;
      const bool is_another = designs_.has(record)
                                  ? !designs_.is_unchanged_since(record)
                                  : versions.try_emplace(name, hash).first->second != hash;
      return is_another && !is_a_part && theirs.is_unchanged_since(record)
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

std::optional<Final> ResultsFolder::final_of(const Contest& contest) const {
  const std::optional<Json> stored = read_with_checksum(final_file(contest), Final::schema);
  return stored ? std::optional(upgrade_final(*stored)) : std::nullopt;
}

void ResultsFolder::add_final(const Contest& contest, const Final& final) const {
  write_with_checksum(final_file(contest), final, Final::schema);
}

Evidence ResultsFolder::evidence() const {
  return {[this](const Contest& contest) { return final_of(contest); },
          [this](const Record& record) { return ceilings_.find(record); }};
}

std::vector<Row> ResultsFolder::rows_of(const std::vector<const Record*>& records) const {
  std::vector<Row> rows = view(rows_, records, evidence());
  for (Row& row : rows) {
    if (undecided_.contains(row.context.problem.value_or(""))) {
      row.standing.rank.reset();
      row.standing.tied.reset();
    }
    row.area = designs_.area_of(*row.record);
  }
  return rows;
}

std::vector<std::string> ResultsFolder::all_rows(
    const std::function<std::string(Json cells)>& format) const {
  constexpr std::size_t rows_per_task = 1024;
  const std::vector<Row> rows = rows_of(rows_.records());
  std::vector<std::string> texts(rows.size());
  parallel_each(rows.size(), rows_per_task,
                [&](std::size_t at) { texts[at] = format(cells_of(rows[at])); });
  std::ranges::transform(designs_.synthesis_rows(), std::back_inserter(texts), format);
  return texts;
}

void ResultsFolder::write_csv() {
  const Stopwatch cost;
  const std::vector<std::string> names = columns();
  const auto lines = all_rows([&](const Json& cells) { return csv_line(names, cells); });
  write_file(folder_ / "results.csv", fmt::format("{}{}", csv_header(names), fmt::join(lines, "")),
             table_kind);
  csv_cost_s_ = cost.seconds();
  since_csv_ = {};
}

void ResultsFolder::refresh_csv() {
  if (csv_cost_s_ < negligible_s || since_csv_.seconds() > work_per_csv * csv_cost_s_) {
    write_csv();
  }
}

}  // namespace clsweep
