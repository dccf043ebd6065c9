# SPDX-License-Identifier: BSD-3-Clause
"""Errors, files, tables and calls of the host. This folder imports no other."""
