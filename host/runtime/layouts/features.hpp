// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {

Json features_of(const CsrPattern& matrix);

/// What decides which design suits a sparse matrix, from its row lengths and a sample of its rows.
/// docs/pick.md explains each. Empty unless Ap and Aj are a sound CSR matrix with entries.
Json features_of(const Integers& dimensions, const Arrays& operands);

}  // namespace clsweep
