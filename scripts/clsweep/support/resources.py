# SPDX-License-Identifier: BSD-3-Clause
"""Where the files that ship with clsweep, and with the packages beside it, are."""

import site
import sys
from pathlib import Path

from clsweep.support.errors import RefusalError

_PACKAGE = Path(__file__).resolve().parents[1]


def _shipped(in_checkout: str) -> Path:
    """A wheel has the folder inside the package."""
    in_wheel = _PACKAGE / Path(in_checkout).name
    return in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1] / in_checkout


KERNELS = _shipped("kernels")
STARTER = _PACKAGE / "starter"
SUITES = _shipped("benchmarks/suites")
PROFILES = _shipped("benchmarks/devices")


def built_in_operations() -> dict[str, Path]:
    return {file.parent.name: file.parent for file in sorted(KERNELS.glob("*/op.toml"))}


def installed(folder: str, name: str) -> Path:
    """A wheel has a library or a header in the package, and a checkout in its environment."""
    for file in (_PACKAGE / name, Path(sys.prefix, folder, name)):
        if file.exists():
            return file
    raise RefusalError(f"found no {name}; scripts/setup.sh builds it")


def library_folders() -> list[Path]:
    """Lists the folders where the wheels of MKL, SciPy, NVIDIA and Mops put their libraries."""
    packages = map(Path, [*site.getsitepackages(), site.getusersitepackages()])
    patterns = ("scipy.libs", "nvidia/cu*/lib", "mops/lib")
    found = (folder for root in packages for each in patterns for folder in sorted(root.glob(each)))
    return [Path(sys.prefix, "lib"), Path(site.getuserbase(), "lib"), *found]
