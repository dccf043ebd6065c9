// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "arrays/stored_array.hpp"
#include "sparse/csr.hpp"

namespace clsweep {

/// The arrays of a .npz, by their member's name: "indptr.npy".
using NpzMembers = std::map<std::string, StoredArray, std::less<>>;

/// Whether sparse_from_npz() may use a member of this name.
bool is_sparse_member(std::string_view name);

/// Builds the CSR, CSC or COO matrix that scipy.sparse.save_npz wrote to `file`.
Csr sparse_from_npz(std::string_view file, NpzMembers members, ElementType precision);

/// Builds a matrix that stores every element of a two-dimensional array.
Csr dense_from_npy(const StoredArray& array, ElementType precision);

}  // namespace clsweep
