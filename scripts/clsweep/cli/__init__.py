# SPDX-License-Identifier: BSD-3-Clause
"""The command `clsweep`: its flags, and what it prints."""

from clsweep.cli.program import main

__all__ = ["main"]
