// SPDX-License-Identifier: BSD-3-Clause
#include "results/view.hpp"

#include <unordered_map>

#include "results/light.hpp"

namespace clsweep {

Row unranked_row(const Rows& rows, const Record& record, const Evidence& evidence) {
  Row row(record, rows.label_of(record));
  row.context.problem = rows.problem_id_of(record);
  row.context.device_setup = rows.set_ups().difference_of(record.bench);
  row.label = rows.set_ups().label_of(record.bench);
  if (const std::optional<Ceilings> ceilings = evidence.ceilings_of(record)) {
    row.light = judge(record, *ceilings);
  }
  return row;
}

std::vector<Row> view(const Rows& rows, const std::vector<const Record*>& records,
                      const Evidence& evidence) {
  std::unordered_map<const Record*, Standing> standings;
  std::vector<Row> viewed;
  viewed.reserve(records.size());
  for (const Record* record : records) {
    if (!standings.contains(record) && record->is_ranked()) {
      const Contest contest = rows.contest_of(*record);
      std::vector<Standing> found = standings_in(contest, evidence.final_of(contest));
      for (std::size_t index = 0; index < contest.size(); ++index) {
        standings[contest[index]] = std::move(found[index]);
      }
    }
    Row& row = viewed.emplace_back(unranked_row(rows, *record, evidence));
    row.standing = standings[record];
    if (row.standing.rank == 1) {
      row.context.caches = evidence.ceilings_of(*record).value_or(Ceilings()).caches();
    }
  }
  return viewed;
}

}  // namespace clsweep
