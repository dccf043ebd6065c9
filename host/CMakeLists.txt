# SPDX-License-Identifier: BSD-3-Clause
add_subdirectory(support)
add_subdirectory(arrays)
add_subdirectory(sparse)
