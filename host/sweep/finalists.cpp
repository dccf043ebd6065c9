// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/finalists.hpp"

#include <algorithm>

#include "sweep/libraries.hpp"

namespace clsweep {

Contest records_for_final(Contest finalists, const Contest& contest,
                          const std::vector<Design>& designs, Worker& worker) {
  for (const Record*& record : finalists) {
    const auto own = std::ranges::find_if(contest, [&](const Record* other) {
      return other->id.design == record->id.design && other->origin().empty() &&
             other->bench.device_index == worker.device().index;
    });
    record = own != contest.end() ? *own : record;
  }
  std::erase_if(finalists, [&](const Record* record) {
    const auto own = std::ranges::find(designs, record->id.design, &Design::name);
    const std::optional<LibrarySetUp>& library =
        own != designs.end() ? own->library : record->code.library;
    if (library && !fs::exists(library->file)) {
      note("{} is not in the final, since its file has gone", record->id.design);
      return true;
    }
    return library && !runs_beside_designs(*library, worker);
  });
  return finalists;
}

Design finalist_for(const Record& record, const std::vector<Design>& designs, ElementType precision,
                    const fs::path& out) {
  const std::string& name = record.id.design;
  const auto own = std::ranges::find(designs, name, &Design::name);
  if (const std::optional<LibrarySetUp>& library = record.code.library) {
    return own != designs.end() ? *own : design_of(*library, record.id.operation, precision);
  }
  fs::path folder = out / "designs" / name;
  if (!fs::exists(folder)) {
    folder = designs.front().folder.parent_path() / name;  // A suite's devices share designs.
  }
  if (own == designs.end() && !fs::exists(folder / "design.json")) {
    refuse("the design {} is not here", name);
  }
  Design design = own != designs.end() ? *own : load_design(folder);
  if (record.code.own_files_hash() != design.files_hash) {
    refuse("the design {} has changed", name);
  }
  return design;
}

}  // namespace clsweep
