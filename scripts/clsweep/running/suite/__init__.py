# SPDX-License-Identifier: BSD-3-Clause
"""Several sweeps, on any number of devices, into one results.csv."""
