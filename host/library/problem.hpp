// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>
#include <set>

#include "runtime/bound_design.hpp"

namespace clsweep {

/// A design that is built for one session.
struct Runner {
  Runner(Session on, const fs::path& folder) : session(std::move(on)), open(session, folder) {}
  Runner(Session on, const OpenDesign& like) : session(std::move(on)), open(session, like) {}

  Session session;
  OpenDesign open;
  Zeroing zeroing{session};
  /// The design has passed its test with each of these sets of properties.
  std::set<Properties> tested;
};

/// A handle's design on its device, and on the calling thread once a problem is small enough.
struct Runners {
  Runner device;
  std::unique_ptr<Runner> calling_thread{};
};

/// A caller's sizes and fixed operands, laid out in the way that runs fastest.
class BoundProblem {
 public:
  /// Tests a sparse product before it is trusted, and times a small problem in both ways.
  BoundProblem(Runners& runners, const Integers& dimensions, const Arrays& fixed);

  /// Whether `values` lack a property that the layout relies on.
  bool is_broken_by(const std::string& name, const Array& values) const;

  /// Lays the problem out anew with other values of one operand.
  std::unique_ptr<BoundProblem> with(Runners& runners, const std::string& name,
                                     const Array& values) const;

  /// The values must not break the layout.
  void update(const std::string& name, const Array& values);

  void read(const std::string& name, const Array& room) const;

  /// Buffers belong to the device, while the host's arrays can go wherever a call returns sooner.
  BoundDesign& for_buffers() const { return *on_device_; }
  BoundDesign& for_arrays() const { return on_calling_thread_ ? *on_calling_thread_ : *on_device_; }

 private:
  void try_calling_thread(Runners& runners, const Arrays& fixed);

  std::unique_ptr<BoundDesign> on_device_;
  std::unique_ptr<BoundDesign> on_calling_thread_;
  /// A layout that relies on a property drops values, so the fixed operands are kept beside it.
  Arrays kept_;
};

}  // namespace clsweep
