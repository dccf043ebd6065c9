// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "runtime/layouts/csr_pattern.hpp"
#include "runtime/layouts/layout.hpp"

namespace clsweep {

Json features_of(const CsrPattern& matrix);

/// Computes the features of docs/pick.md from a matrix's row lengths and a sample of its rows. The
/// result is empty unless Ap and Aj are a valid CSR matrix with entries.
Json features_of(const Integers& dimensions, const Arrays& operands);

}  // namespace clsweep
