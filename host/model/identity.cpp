// SPDX-License-Identifier: BSD-3-Clause
#include "model/identity.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>

#include "support/text.hpp"

namespace clsweep {
namespace {

constexpr std::string_view size_prefix = "size_";

std::string fields_of(const Json& object, std::initializer_list<const char*> names) {
  Json values = Json::array();
  for (const char* name : names) {
    values.push_back(field_or(object, name, Json()));
  }
  return to_text(values);
}

}  // namespace

std::string measurement_of(const Json& record) {
  return field<std::string>(record, "key") + field<std::string>(record, "measured_at");
}

std::string last_use_of(const Json& record) {
  return field_or(record, "reused_at", field<std::string>(record, "measured_at"));
}

std::string origin_of(const Json& record) {
  if (!field_or(record, "merged", false)) {
    return "";
  }
  std::string name = field_or<std::string>(record, "machine", "").substr(0, 100);
  std::ranges::replace_if(
      name, [](char letter) { return !is_name_character(letter) && letter != '-'; }, '_');
  return name.empty() ? "unknown" : name;
}

std::string plain_name_of(const Json& record) {
  return fs::path(field<std::string>(record, "input")).filename();
}

std::string family_of(const Json& record) {
  return fields_of(record, {"operation"}) + to_text(plain_name_of(record));
}

std::string content_of(const Json& record) {
  return family_of(record) + fields_of(record, {"precision", "case_hash"});
}

std::map<std::string, std::string> sources_of(const Json& record, const Json& recipe) {
  const std::string origin = origin_of(record) + ':';
  const auto hash = field<std::string>(record, "case_hash");
  if (recipe.is_null()) {
    return {{origin + fields_of(record, {"operation", "input", "precision", "study"}), hash}};
  }
  std::map<std::string, std::string> sources{
      {origin + family_of(record) + fields_of(record, {"precision"}) +
           fields_of(recipe, {"file", "operands", "sizes", "seed"}),
       hash}};
  for (const auto& [file, content] :
       field_or(recipe, "hashes", std::map<std::string, std::string>())) {
    sources[origin + file] = content;
  }
  return sources;
}

std::string bench_of(const Json& record) {
  return fields_of(record, {"device", "device_index", "cache", "emulated"}) + origin_of(record);
}

bool lacks_gate(const Json& record) {
  // Records have counted their launches since there has been a gate, and their compute units since
  // that gate has held on ROCm.
  const bool is_rocm = field_or<std::string>(record, "platform", "").starts_with("AMD Accelerated");
  return record.contains("time_ms") && !record.contains(is_rocm ? "compute_units" : "launches") &&
         !is_library(record) && field_or<std::string>(record, "device_type", "") == "gpu" &&
         !record.contains("emulated");
}

Json dimensions_of(const Json& record) {
  std::map<std::string, Json> dimensions;
  for (const auto& [key, value] : record.items()) {
    if (key.starts_with(size_prefix)) {
      dimensions[key.substr(size_prefix.size())] = value;
    } else if (column_of(key) == key) {
      dimensions[key] = value;
    }
  }
  return dimensions;
}

std::string column_of(std::string_view dimension) {
  const bool plain = dimension == "rows" || dimension == "cols" || dimension == "nnz";
  return std::string(plain ? "" : size_prefix).append(dimension);
}

std::string_view cell_of(ElementType precision) {
  return precision == ElementType::none ? "" : name_of(precision);
}

std::string machine_name() {
  utsname system{};
  return ::uname(&system) == 0 ? system.nodename : "";
}

std::string timestamp() {
  using std::chrono::system_clock;
  const system_clock::time_point time = system_clock::now();
  const auto micros =
      std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch());
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(system_clock::to_time_t(time)),
                     micros.count() % 1'000'000);
}

}  // namespace clsweep
