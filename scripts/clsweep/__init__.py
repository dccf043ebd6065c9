# SPDX-License-Identifier: BSD-3-Clause
"""OpenCL benchmark suite and design-space explorer."""
