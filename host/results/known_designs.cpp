// SPDX-License-Identifier: BSD-3-Clause
#include "results/known_designs.hpp"

namespace clsweep {

KnownDesigns::KnownDesigns(fs::path sweep, const std::vector<Design>& about_to_run)
    : folder_(std::move(sweep /= "designs")) {
  for (const Design& design : about_to_run) {
    if (!design.library) {  // A library keeps its rows when another version runs.
      learn(design);
    }
  }
  std::error_code no_designs;
  for (const fs::path& design : fs::directory_iterator(folder_, no_designs)) {
    if (fs::exists(design / "build/intel-fpga") || fs::exists(design / "build/amd-fpga")) {
      known(design.filename());
    }
  }
}

void KnownDesigns::learn(const Design& design) {
  Known& entry = designs_[design.name];
  entry.files_hash = design.files_hash;
  entry.folder = design.folder;
  entry.is_outdated = design.is_outdated;
  if (design.is_for_fpga()) {
    entry.for_fpga = design;
  }
  const Synthesis synthesis(design);
  if (const std::optional<Manifest> stage = synthesis.furthest()) {
    entry.area = synthesis.area();
    entry.failed_synthesis = stage->status != Status::built;
    entry.synthesis_row = cells_of(id_of(design), stage->outcome(), stage->build_ms, entry.area);
  }
}

KnownDesigns::Known& KnownDesigns::known(const std::string& name) {
  if (!designs_.contains(name) && fs::exists(folder_ / name / "design.json")) {
    try {
      learn(load_design(folder_ / name));
    } catch (const Refusal&) {
      designs_[name].files_hash = "";  // No record matches a design that cannot be read.
    }
  }
  return designs_[name];
}

bool KnownDesigns::is_unchanged_since(const Record& record) {
  const Known& design = known(record.id.design);
  return !design.files_hash ||
         (record.code.own_files_hash() == design.files_hash &&
          !(record.code.headers && have_changed(*record.code.headers, design.folder)));
}

bool KnownDesigns::synthesis_supports(const Record& record) {
  const Known& design = known(record.id.design);
  return !design.for_fpga || Synthesis(*design.for_fpga).supports(record);
}

void KnownDesigns::drop_synthesis_row_for(const Record& record) {
  if (Known& design = known(record.id.design); !design.failed_synthesis || record.build.synthesis) {
    design.synthesis_row = nullptr;
  }
}

Area KnownDesigns::area_of(const Record& record) const {
  const Known& design = designs_.at(record.id.design);
  if (record.build.binary_hash || record.build.synthesis) {
    return record.area;
  }
  if (design.failed_synthesis) {
    return {};
  }
  return design.area != Area() ? design.area : record.area;
}

std::vector<Json> KnownDesigns::synthesis_rows() const {
  std::vector<Json> rows;
  for (const auto& [name, design] : designs_) {
    if (!design.synthesis_row.is_null() && !design.is_outdated) {
      rows.push_back(design.synthesis_row);
    }
  }
  return rows;
}

}  // namespace clsweep
