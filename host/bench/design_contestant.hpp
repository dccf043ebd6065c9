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
  /// What a GPU's worker keeps from one design to the next.
  struct Shared {
    explicit Shared(const Session& session) : gate(session), copies(session) {}

    Gate gate;
    DeviceCopies copies;
  };

  /// Throws as Launcher does, and Unsupported if the buffers do not fit. `shared` may be null.
  DesignContestant(const Session& session, const Design& design, const cl::Program& program,
                   const Case& problem, const LaidOutCase& laid_out, Shared* shared);

  void load(ValueKind kind) override;
  void restore() override;
  std::optional<double> apply(bool gated) override;
  Array read(const std::string& output) const override { return buffers_.at(output).read(); }
  std::optional<std::string> overrun_buffer() const override;

  /// Its buffers and steps, with every size worked out.
  Json description() const { return {{"buffers", buffer_sizes_}, {"steps", launcher_->steps()}}; }

  /// Of all its buffers.
  std::uint64_t bytes() const { return bytes_; }

 private:
  void allocate_buffers(const Design& design, const Layout& layout, const Integers& names);
  bool has_room_for_copies() const;

  const Session& session_;
  const Case& problem_;
  Shared* shared_;
  std::map<ValueKind, Arrays> contents_;  ///< Operands and the layout's arrays.
  std::optional<ValueKind> loaded_;
  std::map<std::string, GuardedBuffer> buffers_;
  Json buffer_sizes_;
  std::uint64_t bytes_ = 0;
  std::unique_ptr<Launcher> launcher_;
};

}  // namespace clsweep
