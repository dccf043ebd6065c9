// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>
#include <string>

#include "model/case.hpp"

namespace clsweep {

enum class ValueKind { real, exact };

/// Something that computes a case's outputs. Verification, timing and finals know nothing else of
/// it.
class Contestant {
 public:
  Contestant() = default;
  Contestant(const Contestant&) = delete;
  Contestant& operator=(const Contestant&) = delete;
  virtual ~Contestant() = default;

  /// Takes that set's operands, and spoils everything else that it could read.
  virtual void load(ValueKind kind) = 0;

  /// Puts back the outputs that are also operands, which an application has changed.
  virtual void restore() = 0;

  /// Computes the outputs once and returns the time on the device. With `gated`, the device starts
  /// only when all of the work is enqueued. If that failed there is no time, and it is tried again.
  virtual std::optional<double> apply(bool gated) = 0;

  virtual Array read(const std::string& output) const = 0;

  /// The name of a buffer that was written beyond its end, if any.
  virtual std::optional<std::string> overrun_buffer() const = 0;
};

}  // namespace clsweep
