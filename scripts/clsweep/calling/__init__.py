# SPDX-License-Identifier: BSD-3-Clause
"""Calling a design from Python, through libclsweep."""
