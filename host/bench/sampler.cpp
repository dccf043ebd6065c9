// SPDX-License-Identifier: BSD-3-Clause
#include "bench/sampler.hpp"

#include <algorithm>

#include "support/hash.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

/// Checks take about 5% of the time, but at least a tenth of the samples are checked.
constexpr double checking_share = 0.05;
constexpr double least_chance_of_check = 0.1;

/// A longer application needs no warm-up run, since refilling the caches is a small part of it.
constexpr double longest_warmed_ms = 20;

const char* occasion_of(ValueKind kind) {
  if (kind == ValueKind::real) {
    return "";
  }
  return kind == ValueKind::exact ? "on exact integers, " : "on integers with zeros and signs, ";
}

}  // namespace

void Sampler::verify(ValueKind kind) {
  contestant_.load(kind);
  contestant_.restore();
  options_.on_device(true);
  const double time_ms = contestant_.apply(false).value_or(0);
  verifying_ms_ = verifying_ms_ > 0 ? std::min(verifying_ms_, time_ms) : time_ms;
  options_.on_device(false);
  check_outputs(kind, occasion_of(kind));
}

Sample Sampler::take(bool gated) {
  if (std::exchange(caches_are_disturbed_, false) && options_.flusher == nullptr &&
      verifying_ms_ < longest_warmed_ms) {
    apply(gated);
  }
  const Stopwatch cost;
  const Sample sample = apply(gated);
  const double affordable = check_ms_ > 0 ? checking_share * cost.milliseconds() / check_ms_ : 1;
  if (std::bernoulli_distribution(std::clamp(affordable, least_chance_of_check, 1.0))(random_)) {
    const Stopwatch check;
    check_sample("in a timed run, ");
    check_ms_ = check.milliseconds() + (caches_are_disturbed_ ? sample.device_ms : 0);
  }
  return sample;
}

Sample Sampler::apply(bool gated) {
  while (true) {
    options_.on_device(true);
    contestant_.restore();
    if (options_.flusher != nullptr) {
      options_.flusher->flush();
    }
    const Stopwatch wall;
    if (const std::optional<double> device_ms = contestant_.apply(gated)) {
      if (contestant_.has_host_clock()) {
        return {*device_ms, device_ms};
      }
      return {*device_ms, gated ? std::nullopt : std::optional(wall.milliseconds())};
    }
  }
}

void Sampler::check_all(std::string_view occasion) {
  options_.on_device(false);
  check_sample(occasion);
  if (const std::optional<std::string> damage = contestant_.damage()) {
    throw WrongResult(*damage, 0, &contestant_);
  }
  caches_are_disturbed_ = true;
}

/// Skips the comparison if the outputs have the bits that were verified before. Hashing reads only
/// the outputs, whereas the expected values would push the contestant's data out of the caches.
void Sampler::check_sample(std::string_view occasion) {
  if (outputs_hash() != verified_hash_) {
    check_outputs(ValueKind::real, occasion);
  }
}

void Sampler::check_outputs(ValueKind kind, std::string_view occasion) {
  caches_are_disturbed_ = true;
  for (const auto& [name, expectation] : contestant_.test_case().values(kind).outputs) {
    const Comparison found = compare(name, contestant_.read(name), expectation);
    if (found.fault) {
      // Damage is the likelier cause, and says more.
      throw WrongResult(contestant_.damage().value_or(std::string(occasion) + *found.fault),
                        found.error_ratio, &contestant_);
    }
    if (kind == ValueKind::real) {
      worst_.error_ratio = std::max(worst_.error_ratio, found.error_ratio);
      worst_.max_error = std::max(worst_.max_error, found.max_error);
    }
  }
  if (kind == ValueKind::real) {
    verified_hash_ = outputs_hash();
  }
}

std::string Sampler::outputs_hash() const {
  std::string hashes;
  for (const auto& [name, expectation] : contestant_.test_case().real.outputs) {
    hashes += hash_of(contestant_.read(name).bytes());
  }
  return hashes;
}

}  // namespace clsweep
