// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/finalists.hpp"

#include <algorithm>

#include "model/identity.hpp"
#include "support/error.hpp"
#include "sweep/libraries.hpp"

namespace clsweep {

std::vector<const Json*> records_for_final(std::vector<const Json*> records, const Contest& contest,
                                           const std::vector<Design>& designs,
                                           const DeviceInfo& device, Worker& worker) {
  for (const Json*& record : records) {
    const auto own = std::ranges::find_if(contest, [&](const Json* other) {
      return (*other)["design"] == (*record)["design"] && origin_of(*other).empty() &&
             (*other)["device_index"] == device.index;
    });
    record = own != contest.end() ? *own : record;
  }
  std::erase_if(records, [&](const Json* record) {
    if (!is_library(*record)) {
      return false;
    }
    const auto name = field<std::string>(*record, "design");
    const auto own = std::ranges::find(designs, name, &Design::name);
    const auto library =
        own != designs.end() ? *own->library : field<LibrarySetUp>(*record, "library");
    if (!fs::exists(library.file)) {
      note("{} is not in the final, since its file has gone", name);
      return true;
    }
    return !runs_beside_designs(library, device, worker);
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
  if (files_hash_of(record) != design.files_hash) {
    note("{}: there is no final, since the design {} has changed", input, name);
    return std::nullopt;
  }
  return design;
}

}  // namespace clsweep
