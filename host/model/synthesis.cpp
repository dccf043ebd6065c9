// SPDX-License-Identifier: BSD-3-Clause
#include "model/synthesis.hpp"

#include <array>

#include "support/hash.hpp"

namespace clsweep {
namespace {

constexpr std::array furthest_first{"hardware", "estimate", "emulate"};

}  // namespace

Synthesis::Synthesis(const Design& design)
    : design_(design), folder_(design.folder / "build" / design.target) {}

std::optional<Manifest> Synthesis::manifest(std::string_view stage) const {
  if (!has_run(stage)) {
    return std::nullopt;
  }
  const fs::path file = folder_ / fmt::format("{}.json", stage);
  try {
    const Json stored = parse_document(read_file(file));
    Manifest found = stored;
    found.status = field<Status>(stored, "status");  // A manifest without a status is damaged.
    found.stored = stored;
    return found;
  } catch (const std::exception& damage) {
    note("{} is damaged: {}", file.string(), damage.what());
    return std::nullopt;
  }
}

std::optional<Manifest> Synthesis::current(std::string_view stage) const {
  std::optional<Manifest> found = manifest(stage);
  return found && found->design_hash == design_.hash ? found : std::nullopt;
}

bool Synthesis::has_run(std::string_view stage) const {
  return design_.is_for_fpga() && fs::exists(folder_ / fmt::format("{}.json", stage));
}

std::optional<Manifest> Synthesis::furthest() const {
  for (const char* stage : furthest_first) {
    if (std::optional<Manifest> found = current(stage)) {
      return found;
    }
  }
  return std::nullopt;
}

Area Synthesis::area() const {
  const Area fitted = current("hardware").value_or(Manifest()).area;
  return fitted != Area() ? fitted : current("estimate").value_or(Manifest()).area;
}

fs::path Synthesis::binary(std::string_view stage) const {
  const std::string remedy = fmt::format("`clsweep compile DIR --stage {}` builds it", stage);
  const std::optional<Manifest> found = manifest(stage);
  if (!found) {
    refuse("found no binary, and the device has no compiler; {}", remedy);
  }
  if (found->design_hash != design_.hash) {
    refuse("the binary was built from another source, since kernel.cl or design.json changed; {}",
           remedy);
  }
  if (found->status != Status::built) {
    refuse("{}", found->outcome().message.value_or("the vendor's compiler failed"));
  }
  fs::path file = folder_ / found->binary;
  if (hash_of(MappedFile(file).bytes()) != found->binary_hash) {
    refuse("{} is not the binary that was built from this source; {}", file.string(), remedy);
  }
  return file;
}

std::string Synthesis::identity(std::string_view stage) const {
  return current(stage).value_or(Manifest()).binary_hash;
}

std::string Synthesis::state() const {
  Json stages = Json::array();
  for (const char* stage : furthest_first) {
    stages.push_back(current(stage).value_or(Manifest()).stored);
  }
  return hash_of(to_text(stages));
}

bool Synthesis::supports(const Record& record) const {
  if (record.build.binary_hash) {
    const std::string latest = identity(record.bench.emulated ? "emulate" : "hardware");
    return latest.empty() || record.build.binary_hash == latest;
  }
  return !record.build.synthesis || record.build.synthesis == state();
}

}  // namespace clsweep
