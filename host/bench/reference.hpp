// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <memory>

#include "bench/contestant.hpp"

namespace clsweep {

/// Runs the reference design once on a case's value set, and returns it with its outputs.
using ApplyReference = std::function<std::unique_ptr<Contestant>(const Case&, ValueKind)>;

/// Takes the expectations of a case's unanswered outputs from its reference design, and returns
/// warnings. Refuses an output by which no design could be told from another.
std::vector<std::string> answer_by_reference(Case& test_case, const ApplyReference& run);

}  // namespace clsweep
