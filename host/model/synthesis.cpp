// SPDX-License-Identifier: BSD-3-Clause
#include "model/synthesis.hpp"

#include "model/status.hpp"
#include "support/hash.hpp"

namespace clsweep {

Synthesis::Synthesis(const Design& design)
    : design_(design), folder_(design.folder / "build" / design.target) {}

std::optional<Json> Synthesis::manifest(std::string_view stage) const {
  if (!has_run(stage)) {
    return std::nullopt;
  }
  try {
    return parse_document(read_file(folder_ / fmt::format("{}.json", stage)));
  } catch (const Refusal& damage) {
    note("{}/{}.json is damaged: {}", folder_.string(), stage, damage.what());
    return std::nullopt;
  }
}

std::optional<Json> Synthesis::current(std::string_view stage) const {
  std::optional<Json> found = manifest(stage);
  return found && (*found)["design_hash"] == design_.hash ? found : std::nullopt;
}

bool Synthesis::has_run(std::string_view stage) const {
  return design_.is_for_fpga() && fs::exists(folder_ / fmt::format("{}.json", stage));
}

std::optional<Json> Synthesis::outcome() const {
  for (const char* stage : {"hardware", "estimate", "emulate"}) {
    if (const std::optional<Json> found = current(stage)) {
      Json fields = area();
      fields["status"] = field<std::string>(*found, "status");
      fields["build_ms"] = field_or(*found, "build_ms", 0.0);
      if (const auto message = field_or<std::string>(*found, "message", ""); !message.empty()) {
        fields["message"] = message;
      }
      return fields;
    }
  }
  return std::nullopt;
}

Json Synthesis::area() const {
  for (const char* stage : {"hardware", "estimate"}) {
    Json found = field_or(current(stage).value_or(Json()), "area", Json::object());
    if (found.is_object() && !found.empty()) {
      return found;
    }
  }
  return Json::object();
}

fs::path Synthesis::binary(std::string_view stage) const {
  const std::string remedy = fmt::format("`clsweep compile DIR --stage {}` builds it", stage);
  const std::optional<Json> found = manifest(stage);
  if (!found) {
    refuse("found no binary, and the device has no compiler; {}", remedy);
  }
  if (!current(stage)) {
    refuse("the binary was built from another source, since kernel.cl or design.json changed; {}",
           remedy);
  }
  if (status_of(*found) != Status::built) {
    refuse("{}", field_or<std::string>(*found, "message", "the vendor's compiler failed"));
  }
  fs::path file = folder_ / field<std::string>(*found, "binary");
  if (hash_of(MappedFile(file).bytes()) != field<std::string>(*found, "binary_hash")) {
    refuse("{} is not the binary that was built from this source; {}", file.string(), remedy);
  }
  return file;
}

std::string Synthesis::identity(std::string_view stage) const {
  return field_or<std::string>(current(stage).value_or(Json()), "binary_hash", "");
}

std::string Synthesis::state() const {
  Json stages = Json::array();
  for (const char* stage : {"hardware", "estimate", "emulate"}) {
    stages.push_back(current(stage).value_or(Json()));
  }
  return hash_of(to_text(stages));
}

bool Synthesis::supports(const Json& record) const {
  if (record.contains("binary_hash")) {
    const std::string now = identity(field_or(record, "emulated", false) ? "emulate" : "hardware");
    return now.empty() || record["binary_hash"] == now;
  }
  return !record.contains("synthesis") || record["synthesis"] == state();
}

}  // namespace clsweep
