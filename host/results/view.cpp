// SPDX-License-Identifier: BSD-3-Clause
#include "results/view.hpp"

#include "model/identity.hpp"
#include "results/light.hpp"
#include "results/ranks.hpp"

namespace clsweep {

Json unranked_row(const Rows& rows, const Json& record, const Evidence& evidence) {
  Json row = record;
  row.update({{"input", rows.label_of(record)},
              {"input_name", plain_name_of(record)},
              {"problem", rows.problem_id_of(record)},
              {"kind", is_library(record) ? "library" : "design"}});
  if (const std::string set_up = rows.set_ups().label_of(record); !set_up.empty()) {
    row["device_setup"] = set_up;
  }
  // Only a vendor's binary runs on an FPGA.
  if (is_ranked(record) && field_or<std::string>(record, "target", "").ends_with("fpga") &&
      !record.contains("binary_hash")) {
    row["off_target"] = true;
  }
  if (const std::optional<Ceilings> ceilings = evidence.ceilings_of(record)) {
    judge(row, *ceilings);
  }
  return row;
}

void view(const Rows& rows, const std::vector<const Json*>& records, const Evidence& evidence,
          const std::function<void(Json)>& take) {
  std::map<const Json*, Json> ranks;
  for (const Json* record : records) {
    if (!ranks.contains(record) && is_ranked(*record)) {
      const Contest contest = rows.contest_of(*record);
      std::vector<Json> found = ranks_of(contest, evidence.final_of(contest));
      for (std::size_t index = 0; index < contest.size(); ++index) {
        ranks[contest[index]] = std::move(found[index]);
      }
    }
    Json row = unranked_row(rows, *record, evidence);
    if (const auto rank = ranks.extract(record)) {
      row.update(rank.mapped());
    }
    // For the roofline. Once for each contest is enough.
    if (field_or(row, "rank", 0) == 1) {
      row["caches"] = evidence.ceilings_of(*record).value_or(Ceilings()).caches();
    }
    take(std::move(row));
  }
}

}  // namespace clsweep
