# SPDX-License-Identifier: BSD-3-Clause
"""Errors, files, tables and the host, which know nothing of the rest."""
