// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "operations/traffic.hpp"
#include "sweep/builds.hpp"

namespace clsweep {

/// Makes the part of a record that is known before anything runs, with its key.
Record planned_record(const Design& design, const Build& build, const Case& test_case,
                      const std::string& input, const Recipe& recipe, const DeviceInfo& device,
                      const Settings& settings);

/// Whether a stored record can be reused in place of a planned record with the same key.
bool can_stand_for(const Record& stored, const Record& planned, const Settings& settings);

/// Adds a trial's samples, with their summary and their rates. The worker counts whole buffers, so
/// the bytes that no design needs to read are subtracted.
void add_trial(Record& record, const Trial& trial, const Case& test_case, const Traffic& traffic);

/// Replaces a record's times by a failure that a later run of the design had.
Record withdrawn(Record record, const Outcome& outcome);

}  // namespace clsweep
