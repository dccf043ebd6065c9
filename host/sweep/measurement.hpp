// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "model/case.hpp"
#include "model/design.hpp"
#include "operations/operation.hpp"
#include "sweep/settings.hpp"

namespace clsweep {

/// One design on one case on one device. Its record is a flat JSON object whose keys include the
/// CSV's columns; docs/results.md lists them.
struct Measurement {
  const Design& design;
  const Case& problem;
  const std::string& input;
  const Json& recipe;
  const DeviceInfo& device;
  const Settings& settings;
  const std::string& synthesis;  ///< See Build.

  /// The hash of all that decides the outcome.
  std::string key() const { return key_with(input, nullptr); }

  /// Earlier releases counted the profile among that, and the input's name as the command had it.
  std::string earlier_key(const std::string& typed_name) const;

  /// What was asked for, and on which device.
  Json provenance() const {
    return {{"design", design.name}, {"recipe", recipe}, {"fingerprint", device.fingerprint()}};
  }

  /// Whether a record with this key was also made in today's form and by today's timing.
  bool repeats(const Json& record) const;

  /// `outcome` holds the fields from the build and from the worker.
  Json record(const Json& outcome) const;

 private:
  std::string key_with(const std::string& name, const Json& profile) const;
};

/// Takes what no design need read off the bytes that the worker counted for whole buffers.
void leave_out(const Avoidable& avoidable, Json& outcome);

/// A record made anew for an `outcome` that is a failure, which a later run of the design had.
Json without_times(Json record, const Json& outcome);

}  // namespace clsweep
