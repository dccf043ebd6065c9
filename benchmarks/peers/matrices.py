# SPDX-License-Identifier: BSD-3-Clause
"""The sparse matrices of the comparisons, made by csr_gen as .npz files."""

from pathlib import Path

import product

GENERATED = {
    "stencil27": "--kind stencil3d -n 100 --points 27",
    "stencil5": "--kind stencil2d -n 2000 --points 5",
    "uniform": "--kind uniform -n 1048576 --per-row 16",
    "rmat": "--kind rmat --scale 20",
}
# From the SuiteSparse Matrix Collection.
REAL = ("bcsstk33", "ca-CondMat", "luxembourg_osm", "OPF_3754", "epb1", "rajat01", "lp1")
REPEATED_ENTRIES = "16e6"


def make_matrix(name: str, collection: Path, repeated: bool, folder: Path) -> Path:
    """A real matrix is repeated along the diagonal, with random values, or else taken as it is."""
    file = folder / f"{name}.npz"
    flags: list[str | Path] = [*GENERATED.get(name, "").split()]
    if not flags:
        source = next(iter(sorted(collection.glob(f"{name}.*"))), collection / f"{name}.mtx.gz")
        size = ["--nnz", REPEATED_ENTRIES, "--random-values"] if repeated else ["--copies", "1"]
        flags = ["--kind", "repeat", "--input", source, *size]
    product.run("csr_gen", *flags, "--seed", "1", "--out", file)
    return file
