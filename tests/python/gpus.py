# SPDX-License-Identifier: BSD-3-Clause
"""Environments in which PoCL's device stands in for a GPU."""

import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import gpu_code

ROOT = Path(__file__).parents[2]
# A datasheet spares a sweep the probes of the device's ceilings.
NO_PROBES = "--profile-json=" + json.dumps(
    {
        "schema": 1,
        "name": "any",
        "memory": dict.fromkeys(["clock_ghz", "pump_rate", "bus_bits"], 1),
        "compute": dict.fromkeys(["units", "cores_per_unit", "clock_ghz"], 1)
        | {"flops_per_cycle": {"f32": 1, "f64": 1}},
    }
)


@dataclass(frozen=True)
class Gpus:
    """tests/doubles/gpu_driver.cpp lists the cards, and the settings that each takes."""

    driver: Path
    log: Path

    def __call__(self, card, **settings):
        """PoCL still compiles and runs the kernels."""
        named = {f"CLSWEEP_DOUBLE_{name.upper()}": str(each) for name, each in settings.items()}
        return named | {
            "LD_PRELOAD": str(self.driver),
            "CLSWEEP_DOUBLE_GPU": card,
            "CLSWEEP_DRIVER_LOG": str(self.log),
        }

    def interpreted(self, card="nvidia", wave=None, clang=14, **settings):
        """The kernels run as PTX. `wave` gives them other vendors' operations, on so many lanes."""
        command = [*gpu_code.TO_PTX, "-include", ROOT / "tests/doubles/ptx/builtins.cl"]
        command += ["-mllvm", "-inline-threshold=100000", *([f"-DWAVE={wave}"] if wave else [])]
        command += [f"-DCLANG_MAJOR={clang}"]
        compiler = shlex.join(map(str, command))
        environment = self(card, **{"capability": 90, "compiler": compiler} | settings)
        preloaded = f"{ROOT / 'build/libptx_driver.so'}{os.pathsep}{self.driver}"
        return environment | {"LD_PRELOAD": preloaded}

    def logged(self, *kinds):
        lines = map(str.split, self.log.read_text().splitlines())
        return [words[1] for words in lines if words[0] in kinds]


def has_nvidia_gpu():
    command = ["clsweep-host", "devices", "--device=NVIDIA"]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0
