// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>

#include "model/design.hpp"
#include "runtime/session.hpp"
#include "runtime/simulation.hpp"

namespace clsweep {

/// A design's source, built once for each set of options that its launches have.
class Programs {
 public:
  Programs() = default;

  /// `first` has the first launch's options. Refuses a source that does not build with another
  /// launch's options, and throws Unsupported on a device that builds nothing.
  Programs(const Session& session, const Design& design, cl::Program first);

  explicit Programs(Simulation simulation) : simulation_(std::move(simulation)) {}

  /// A design in C simulation has this in place of any program.
  const std::optional<Simulation>& simulation() const { return simulation_; }

  const cl::Program& first() const { return first_; }
  const cl::Program& of(const Launch& launch) const;

 private:
  cl::Program first_;
  std::map<std::string, cl::Program> others_;
  std::optional<Simulation> simulation_;
};

}  // namespace clsweep
