// SPDX-License-Identifier: BSD-3-Clause
#include "results/set_ups.hpp"

#include <algorithm>
#include <array>
#include <tuple>

namespace clsweep {
namespace {

std::string slot_of(const Bench& bench) {
  return fmt::format("{} {}", bench.device_index.value_or(0), bench.machine.value_or(""));
}

/// Lists the facts of a set-up, the most telling first. A fact that does not apply is empty.
std::array<std::string, 6> facts_of(const Bench& bench) {
  return {bench.lacks_gate ? "gate=none" : "",
          bench.compute_units ? fmt::format("compute_units={}", *bench.compute_units) : "",
          "driver=" + bench.driver,
          "platform=" + bench.platform,
          "environment=" + bench.environment,
          "platform_version=" + bench.platform_version};
}

}  // namespace

bool DeviceSetUps::SetUp::admits(const Bench& other) const {
  const auto stated = [](const Bench& each) {
    return std::tie(each.driver, each.platform, each.environment, each.platform_version);
  };
  if (stated(bench) != stated(other) || bench.lacks_gate != other.lacks_gate) {
    return false;
  }
  if (bench.compute_units && other.compute_units) {
    return bench.compute_units == other.compute_units;
  }
  const auto known = fingerprints.find(slot_of(other));
  return known == fingerprints.end() || !other.fingerprint || known->second == other.fingerprint;
}

std::size_t DeviceSetUps::add(const Bench& bench) {
  const std::size_t number = number_of(bench);
  std::vector<SetUp>& known = by_device_[bench.device];
  if (number == known.size()) {
    known.push_back({bench, {}});
    vary_ |= number > 0;
  }
  if (bench.compute_units) {
    known[number].bench.compute_units = bench.compute_units;
  }
  if (bench.label) {
    known[number].bench.label = bench.label;
  }
  if (bench.fingerprint) {
    known[number].fingerprints.try_emplace(slot_of(bench), *bench.fingerprint);
  }
  return number;
}

std::size_t DeviceSetUps::number_of(const Bench& bench) const {
  const auto known = by_device_.find(bench.device);
  if (known == by_device_.end()) {
    return 0;
  }
  const auto admits = [&](const SetUp& set_up) { return set_up.admits(bench); };
  return std::ranges::find_if(known->second, admits) - known->second.begin();
}

std::optional<std::string> DeviceSetUps::label_of(const Bench& bench) const {
  return by_device_.at(bench.device).at(number_of(bench)).bench.label;
}

std::optional<std::string> DeviceSetUps::difference_of(const Bench& bench) const {
  if (by_device_.at(bench.device).size() < 2) {
    return std::nullopt;
  }
  // The first fact that differs from each other set-up is enough.
  std::vector<SetUp> alike = by_device_.at(bench.device);
  const std::size_t number = number_of(bench);
  const auto own = facts_of(alike.at(number).bench);
  std::string words;
  for (std::size_t fact = 0; fact < own.size(); ++fact) {
    const auto differs = [&](const SetUp& other) {
      return facts_of(other.bench)[fact] != own[fact];
    };
    if (std::erase_if(alike, differs) > 0 && !own[fact].empty()) {
      words += ' ' + own[fact];
    }
  }
  if (alike.size() > 1 || words.empty()) {
    words += fmt::format(" set-up {}", number + 1);
  }
  return words.substr(1);
}

}  // namespace clsweep
