# SPDX-License-Identifier: BSD-3-Clause
"""Where the files that ship with clsweep are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def _shipped(in_checkout: str) -> Path:
    """A wheel has the folder inside the package."""
    in_wheel = _PACKAGE / Path(in_checkout).name
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / in_checkout


KERNELS = _shipped("kernels")
STARTER = _PACKAGE / "starter"
SUITES = _shipped("benchmarks/suites")
PROFILES = _shipped("benchmarks/devices")
