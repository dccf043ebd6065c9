# SPDX-License-Identifier: BSD-3-Clause
"""Sweeps, searches and suites: here, on a cluster, or from a bundle."""
