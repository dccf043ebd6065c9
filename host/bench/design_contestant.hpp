// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "bench/contestant.hpp"
#include "bench/device_copies.hpp"
#include "bench/gate.hpp"
#include "bench/guarded_buffer.hpp"
#include "bench/laid_out_case.hpp"
#include "runtime/launcher.hpp"

namespace clsweep {

/// An OpenCL design on one case, in buffers with poison and guard zones.
class DesignContestant : public Contestant {
 public:
  /// The state that a GPU's worker keeps from one design to the next.
  struct Shared {
    explicit Shared(const Session& session) : gate(session), copies(session) {}

    Gate gate;
    DeviceCopies copies;
  };

  /// Throws as Launcher does, and Unsupported if the buffers do not fit. `shared` may be null.
  DesignContestant(const Session& session, Design design, Programs programs, const Case& test_case,
                   LaidOutCase laid_out, Shared* shared);

  std::optional<double> apply(bool gated) override;
  std::optional<std::string> fault_of_overwriting() override;
  Usage usage() const override;

 private:
  Arrays contents_of(ValueKind kind) const override;
  void prepare() override;
  std::string holder_of(const std::string& output) const override {
    return launcher_->holder_of(output);
  }
  std::set<std::string> possible_holders_of(const std::string& output) const override;
  void bind(ValueKind kind);
  DeviceArrays allocate_buffers(const Scope& names);

  const Session& session_;
  Design design_;
  Programs programs_;
  Shared* shared_;
  LaidOutCase laid_out_;
  Bindings bindings_;
  std::unique_ptr<Launcher> launcher_;
  std::optional<double> least_gap_ms_;  ///< The least idle time from the gate to a sample.
};

}  // namespace clsweep
