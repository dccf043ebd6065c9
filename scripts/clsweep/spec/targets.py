# SPDX-License-Identifier: BSD-3-Clause
"""What a design can be made for: precisions, targets, languages and a GPU's abilities."""

REAL_BYTES = {"f32": 4, "f64": 8}
NO_PRECISION = "none"
FPGA_TARGETS = ("intel-fpga", "amd-fpga")
REQUIREMENTS = ("warps", "matrix_units")
FORMS = ("ptx", "amdgcn", "sub_group")
OPENCL_SOURCE, HLS_SOURCE = "kernel.cl", "kernel.cpp"
TARGETS = ("cpu", "gpu", *FPGA_TARGETS)
