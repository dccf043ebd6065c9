// SPDX-License-Identifier: BSD-3-Clause
#include "model/record.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>

#include <algorithm>
#include <chrono>

#include "model/columns.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

/// Growing a JSON object copies all its values, so a record reserves room for a whole row.
constexpr std::size_t most_keys = 160;

}  // namespace

DesignId id_of(const Design& design) {
  return {design.name, design.operation, design.variant, cell_of(design.precision), design.knobs};
}

std::string Record::origin() const {
  if (!history.merged) {
    return "";
  }
  std::string name = bench.machine.value_or("").substr(0, 100);
  std::ranges::replace_if(
      name, [](char letter) { return !is_name_character(letter) && letter != '-'; }, '_');
  return name.empty() ? "unknown" : name;
}

Json fields_of(const Record& record, const Light& light, const Area& area) {
  Json json = Json::object();
  json.get_ref<Json::object_t&>().reserve(most_keys);
  const auto add = [&](const auto&... parts) { (to_json(json, parts), ...); };
  add(record.id, record.problem, record.bench, record.outcome);
  if (record.times) {
    add(*record.times);
  }
  add(record.build, area, record.usage, light, record.code, record.history);
  return json;
}

void to_json(Json& json, const Record& record) {
  json = fields_of(record, record.light, record.area);
}

void from_json(const Json& json, Record& record) {
  const auto take = [&](auto&... parts) { (from_json(json, parts), ...); };
  take(record.id, record.problem, record.bench, record.outcome, record.build, record.area,
       record.usage, record.light, record.code, record.history);
  if (find_field(json, "time_ms") != nullptr) {
    take(record.times.emplace());
  }
  // Nothing looks into a stored launch or its features, whose trees would be most of the cost.
  pack(record.usage.launch);
  pack(record.problem.features);
}

std::string machine_name() {
  utsname system{};
  return ::uname(&system) == 0 ? system.nodename : "";
}

/// The workers inherit the variable.
void set_clock(std::chrono::microseconds now) {
  const auto own = std::chrono::system_clock::now().time_since_epoch();
  const auto lag = now - std::chrono::duration_cast<std::chrono::microseconds>(own);
  ::setenv("CLSWEEP_CLOCK_LAG_US", std::to_string(lag.count()).c_str(), 1);
}

std::string timestamp() {
  using std::chrono::system_clock;
  const char* lag = std::getenv("CLSWEEP_CLOCK_LAG_US");
  const system_clock::time_point time =
      system_clock::now() +
      std::chrono::microseconds(lag != nullptr ? std::strtoll(lag, nullptr, 10) : 0);
  const auto micros =
      std::chrono::duration_cast<std::chrono::microseconds>(time.time_since_epoch());
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(system_clock::to_time_t(time)),
                     micros.count() % 1'000'000);
}

}  // namespace clsweep
