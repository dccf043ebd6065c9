// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/record.hpp"

namespace clsweep {

/// How a stage of a vendor's compiler ended, as `clsweep compile --stage` stored it.
struct Manifest {
  Status status = Status::built;
  std::string message;
  std::string design_hash;
  double build_ms = 0;
  Area area;
  std::string binary;
  std::string binary_hash;
  CLSWEEP_FIELDS(status, message, design_hash, build_ms, area, binary, binary_hash)

  Json stored{};

  Outcome outcome() const {
    return {status, message.empty() ? std::nullopt : std::optional(message)};
  }
};

/// What an FPGA vendor's compiler made of a design, in build/TARGET/STAGE.json. A design for any
/// other target has no stages.
class Synthesis {
 public:
  explicit Synthesis(const Design& design);

  /// The manifest of the furthest stage that has run on the design's current source.
  std::optional<Manifest> furthest() const;

  /// The area after fitting, or else the estimated area, or else an empty Area.
  Area area() const;

  /// Whether the stage has run, on whatever source.
  bool has_run(std::string_view stage) const;

  /// Finds the stage's binary. Refuses a binary that is missing, damaged, or from another source.
  fs::path binary(std::string_view stage) const;

  /// The hash of the stage's binary, or an empty text if the current source has no binary.
  std::string identity(std::string_view stage) const;

  /// A hash that changes whenever the outcome of any stage changes.
  std::string state() const;

  /// Whether a record that depended on the vendor's compiler still holds.
  bool supports(const Record& record) const;

 private:
  std::optional<Manifest> manifest(std::string_view stage) const;
  std::optional<Manifest> current(std::string_view stage) const;

  const Design& design_;
  fs::path folder_;
};

}  // namespace clsweep
