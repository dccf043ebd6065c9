// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string_view>

#include "model/design.hpp"
#include "model/json.hpp"

namespace clsweep {

/// What an FPGA vendor's compiler made of a design, as `clsweep compile --stage` left it in
/// build/TARGET/STAGE.json. Empty for any other target.
class Synthesis {
 public:
  explicit Synthesis(const Design& design);

  /// A row's fields from the furthest stage that has run on the design as it is now: the status
  /// `built` or why not, and the area. Nothing if none has.
  std::optional<Json> outcome() const;

  /// The area's columns alone.
  Json area() const;

  /// Whether the stage has run, on whatever source.
  bool has_run(std::string_view stage) const;

  /// The stage's binary. Refuses one that is missing, damaged, or built from another source.
  fs::path binary(std::string_view stage) const;

  /// Changes whenever the stage gives another binary.
  std::string identity(std::string_view stage) const;

  /// Changes whenever any stage ends otherwise than before.
  std::string state() const;

  /// Whether a record that depended on the vendor's compiler still holds.
  bool supports(const Json& record) const;

 private:
  std::optional<Json> manifest(std::string_view stage) const;
  std::optional<Json> current(std::string_view stage) const;

  const Design& design_;
  fs::path folder_;
};

}  // namespace clsweep
