// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include "arrays/array.hpp"
#include "arrays/source.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// Reads a MAT-file of version 7.3, which is an HDF5 file behind MATLAB's header. The HDF5 library
/// crashes or hangs on some damaged files, so it runs in a child process.
Csr read_matlab_hdf5(Source& source, ElementType precision, std::string_view wanted);

}  // namespace clsweep
