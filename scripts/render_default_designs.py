# SPDX-License-Identifier: BSD-3-Clause
"""Renders default-designs/, which the C library opens where there is no Python.

Run it after a change to the templates of spmv. A test fails until you do.
"""

import json
import sys
from pathlib import Path

from clsweep.designs.render import Renderer
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import points_of
from clsweep.spec.operation import load_operation
from clsweep.spec.targets import REAL_BYTES
from clsweep.support.resources import built_in_operations


def render(out: Path) -> None:
    spmv = load_operation(str(built_in_operations()["spmv"]))
    renderer = Renderer(spmv)
    for target in ("cpu", "gpu"):
        for precision in REAL_BYTES:
            # One design must serve every GPU, so it needs no warps.
            request = SpaceRequest("single", target, precisions=(precision,), gpu_kind="warpless")
            (point,) = points_of(spmv, request)
            folder = out / f"spmv-{target}-{precision}"
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "kernel.cl").write_text(renderer.kernel(point))
            description = json.loads(renderer.description(point))
            lines = (
                f"  {json.dumps(key)}: {json.dumps(each)}" for key, each in description.items()
            )
            (folder / "design.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    render(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "default-designs")
