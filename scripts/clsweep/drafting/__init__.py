# SPDX-License-Identifier: BSD-3-Clause
"""Writes an operation for a kernel, from its source, from a T1 file or from a running program."""
