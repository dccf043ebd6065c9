// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <random>

#include "bench/compare.hpp"
#include "bench/contestant.hpp"
#include "bench/memory_probe.hpp"

namespace clsweep {

struct SamplerOptions {
  const CacheFlusher* flusher = nullptr;  ///< With a flusher, each sample starts with cold caches.
  /// Is called before and after the device works, since only that time counts against the limit.
  std::function<void(bool running)> on_device;
  bool gated = false;  ///< Whether a sample is enqueued whole before it starts.
};

struct Sample {
  double device_ms = 0;
  std::optional<double> wall_ms;  ///< A sample behind a gate has no wall time.
};

/// A contestant's output is beyond its bounds, or it has damaged a buffer.
class WrongResult : public std::runtime_error {
 public:
  WrongResult(const std::string& message, double ratio, const Contestant* who)
      : std::runtime_error(message), error_ratio(ratio), contestant(who) {}

  double error_ratio;
  const Contestant* contestant;
};

/// Applies a contestant, each time from the same state. Throws WrongResult on any fault.
class Sampler {
 public:
  Sampler(Contestant& contestant, const SamplerOptions& options)
      : contestant_(contestant), options_(options) {}

  /// Loads a value set, applies the contestant once, and checks its outputs.
  void verify(ValueKind kind);

  /// Times one application on the real values, which must be the set that was verified last. Checks
  /// the outputs of randomly chosen samples.
  Sample take() { return take(options_.gated); }
  Sample take(bool gated);

  /// Checks the last application's outputs, all inputs and the guard zones.
  void check_all(std::string_view occasion);

  /// Returns the largest errors on the real values so far.
  const Comparison& worst() const { return worst_; }

  Contestant& contestant() const { return contestant_; }

 private:
  Sample apply(bool gated);
  void check_outputs(ValueKind kind, std::string_view occasion);

  void check_sample(std::string_view occasion);
  std::string outputs_hash() const;

  Contestant& contestant_;
  const SamplerOptions& options_;
  Comparison worst_;
  std::string verified_hash_;
  double verifying_ms_ = 0;  ///< The fastest application that was verified.
  double check_ms_ = 0;      ///< The time that the last check of a sample took.
  bool caches_are_disturbed_ = true;
  std::mt19937 random_{std::random_device{}()};
};

}  // namespace clsweep
