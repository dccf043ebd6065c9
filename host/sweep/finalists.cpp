// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/finalists.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "support/error.hpp"

namespace clsweep {

std::vector<const Json*> records_for_final(std::vector<const Json*> records, const Contest& contest,
                                           const std::vector<Design>& designs,
                                           const DeviceInfo& device) {
  for (const Json*& record : records) {
    const auto own = std::ranges::find_if(contest, [&](const Json* other) {
      return (*other)["design"] == (*record)["design"] && origin_of(*other).empty() &&
             (*other)["device_index"] == device.index;
    });
    record = own != contest.end() ? *own : record;
  }
  std::erase_if(records, [&](const Json* record) {
    const auto name = field<std::string>(*record, "design");
    const bool has_gone = is_library(*record) &&
                          std::ranges::count(designs, name, &Design::name) == 0 &&
                          !fs::exists(field<std::string>((*record)["library"], "file"));
    if (has_gone) {
      note("{} is not in the final, since its file has gone", name);
    }
    return has_gone;
  });
  return records;
}

std::optional<Design> finalist_for(const Json& record, const std::vector<Design>& designs,
                                   ElementType precision, const fs::path& out,
                                   const std::string& input) {
  const auto name = field<std::string>(record, "design");
  const auto own = std::ranges::find(designs, name, &Design::name);
  if (is_library(record)) {
    return own != designs.end()
               ? *own
               : design_of(record["library"], designs.front().operation, precision);
  }
  fs::path folder = out / "designs" / name;
  if (!fs::exists(folder)) {
    folder = designs.front().folder.parent_path() / name;  // A suite's devices share designs.
  }
  if (own == designs.end() && !fs::exists(folder / "design.json")) {
    note("{}: there is no final, since the design {} is not here", input, name);
    return std::nullopt;
  }
  Design design = own != designs.end() ? *own : load_design(folder);
  if (record["design_hash"] != design.hash) {
    note("{}: there is no final, since the design {} has changed", input, name);
    return std::nullopt;
  }
  return design;
}

}  // namespace clsweep
