# SPDX-License-Identifier: BSD-3-Clause
"""Readers of MAT-files and edge lists, which the host starts as the program clsweep-import."""
