// SPDX-License-Identifier: BSD-3-Clause
#include "results/set_ups.hpp"

#include <algorithm>
#include <array>

#include "model/identity.hpp"

namespace clsweep {
namespace {

constexpr std::array set_up_facts{"compute_units", "driver", "platform", "environment",
                                  "platform_version"};

std::string model_in(const Json& record) {
  return field_or<std::string>(record, "device", "");
}

std::string slot_of(const Json& record) {
  return fmt::format("{} {}", field_or(record, "device_index", 0),
                     field_or<std::string>(record, "machine", ""));
}

}  // namespace

bool DeviceSetUps::SetUp::admits(const Json& record) const {
  const auto agrees = [&](const char* name) {
    return !record.contains(name) || !facts.contains(name) || record[name] == facts[name];
  };
  if (!std::ranges::all_of(set_up_facts, agrees) || facts.contains("gate") != lacks_gate(record)) {
    return false;
  }
  if (record.contains("compute_units") && facts.contains("compute_units")) {
    return true;
  }
  const auto known = fingerprints.find(slot_of(record));
  return known == fingerprints.end() || !record.contains("fingerprint") ||
         known->second == record["fingerprint"];
}

void DeviceSetUps::add(const Json& record) {
  std::vector<SetUp>& known = by_device_[model_in(record)];
  const std::size_t number = number_of(record);
  if (number == known.size()) {
    known.push_back({lacks_gate(record) ? Json{{"gate", "none"}} : Json::object(), {}});
    vary_ |= number > 0;
  }
  SetUp& set_up = known[number];
  for (const char* name : set_up_facts) {
    if (record.contains(name)) {
      set_up.facts[name] = record[name];
    }
  }
  if (record.contains("fingerprint")) {
    set_up.fingerprints.try_emplace(slot_of(record), record["fingerprint"]);
  }
}

std::size_t DeviceSetUps::number_of(const Json& record) const {
  const auto known = by_device_.find(model_in(record));
  if (known == by_device_.end()) {
    return 0;
  }
  const auto admits = [&](const SetUp& set_up) { return set_up.admits(record); };
  return std::ranges::find_if(known->second, admits) - known->second.begin();
}

std::string DeviceSetUps::label_of(const Json& record) const {
  const auto found = by_device_.find(model_in(record));
  if (found == by_device_.end() || found->second.size() < 2) {
    return "";
  }
  const std::vector<SetUp>& all = found->second;
  const std::size_t number = number_of(record);
  const Json& own = all.at(number).facts;
  // The first fact that differs from each other set-up is enough.
  std::vector<const Json*> alike;
  std::ranges::transform(all, std::back_inserter(alike), [](auto& each) { return &each.facts; });
  std::vector<const char*> names{"gate"};
  names.insert(names.end(), set_up_facts.begin(), set_up_facts.end());
  std::string label;
  for (const char* name : names) {
    const Json value = field_or(own, name, Json());
    const auto differs = [&](const Json* other) { return field_or(*other, name, Json()) != value; };
    if (std::erase_if(alike, differs) > 0 && !value.is_null()) {
      label += fmt::format(" {}={}", name,
                           value.is_string() ? value.get<std::string>() : to_text(value));
    }
  }
  if (alike.size() > 1 || label.empty()) {
    label += fmt::format(" set-up {}", number + 1);
  }
  return label.substr(1);
}

}  // namespace clsweep
