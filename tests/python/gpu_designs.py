# SPDX-License-Identifier: BSD-3-Clause
"""Odd designs of the variants that are built on warps and tiles, and problems for them."""

import numpy as np
import scipy.sparse

import odd_designs
from gpus import NO_PROBES
from test_mops import SIZES as MOPS_SIZES
from test_variants import awkward_matrices

STAGED = [
    "staged f32 B=128 C=3 U=3 V=4 TILE_ROWS=3 CHUNK=20",
    "staged f64 B=160 U=1 V=1 TILE_ROWS=2 CHUNK=96",
]
FMA = "B=64 C=3 U=8 V=2 TILE_ROWS=4 TILE_COLS=2 WARPS_ACROSS=2"
MATRIX = "B=64 U=2 V=2 TILE_ROWS=2 TILE_COLS=4 WARPS_ACROSS=1"
# Small tiles, so that small problems cross every boundary.
DESIGNS = {
    "spmv": [
        "flagged f32 B=96 C=3 U=3 V=2 STREAMING=1",
        "flagged f64 B=32 U=1 V=1 STREAMING=0",
        "sliced f32 B=64 C=3 U=3 V=1 SIGMA=1 LONGEST=9 STREAMING=1",
        "sliced f32 B=64 C=3 U=3 V=1 SIGMA=64 LONGEST=9 STREAMING=1",
        "sliced f64 B=96 U=1 V=4 SIGMA=256 LONGEST=40 STREAMING=0",
    ],
    "spmm": ["teams f32 B=64 C=3 U=2 V=4 TEAM=4", "teams f64 B=32 U=1 V=1 TEAM=32"],
    "gemm": [
        f"slabs f32 {FMA} V=4 TILE_COLS=4 WARPS_ACROSS=1",
        f"slabs f64 {FMA} V=1",
        f"slabs f64 {FMA} V=2",
        f"matrix f64 {MATRIX} MMA_DEPTH=4",
        f"matrix f64 {MATRIX} MMA_DEPTH=8",
        f"tf32 f32 {MATRIX} V=4 MMA_DEPTH=8",
    ],
    "strassen": [
        f"batched f32 {FMA} LEVELS=1",
        f"batched f32 {FMA} LEVELS=2",
        f"matrix f64 {MATRIX} LEVELS=1 MMA_DEPTH=4",
        f"matrix f64 {MATRIX} LEVELS=2 MMA_DEPTH=8",
    ],
    "hpe": [
        "panels f32 B=32 C=3 U=3 V=4 TEAM=2 BLOCK=3 GROUPS=4",
        "panels f64 B=64 U=1 V=1 TEAM=8 BLOCK=64 GROUPS=1",
    ],
    "sap": ["spans f32 B=64 C=3 U=2 V=4 SPAN=4", "spans f64 B=96 U=1 V=1 SPAN=3"],
    "opsa": STAGED,
    "opsaw": STAGED,
    "sasaw": STAGED,
}
DENSE_SIZES = [
    "m=1,n=1,k=1",
    "m=37,n=19,k=67",
    "m=2,n=36,k=68",
    "m=301,n=131,k=211",
    "m=128,n=256,k=192",
]
SIZES = MOPS_SIZES | {"gemm": DENSE_SIZES, "strassen": DENSE_SIZES, "spmm": ["n=37", "n=1", "n=64"]}


def save_matrices(folder):
    random = np.random.default_rng(6)
    fills = np.array([0, 0.9, 0.001, 0.3, 0.02, 0.55, 0, 0.26])
    patterns = awkward_matrices() | {"hubs": random.random((8, 4000)) < fills[:, None]}
    for name, pattern in patterns.items():
        values = scipy.sparse.csr_matrix(pattern * random.uniform(-1, 1, pattern.shape))
        scipy.sparse.save_npz(folder / f"{name}.npz", values)
    return folder


def generate(out, operation, size=None, variants=None):
    designs = [each for each in DESIGNS[operation] if not variants or each.split()[0] in variants]
    problem = odd_designs.sized(size) if size else None
    return odd_designs.generate(out, operation, designs, problem, "gpu")


def verify(out, operation, matrices, *flags, sizes=None, variants=None, **options):
    """Runs the designs at the first so many sizes, and returns their records."""
    inputs = ["--input", matrices] if operation in ("spmv", "spmm") else []
    records = []
    for size in SIZES.get(operation, [None])[:sizes]:
        designs = generate(out, operation, size if operation in MOPS_SIZES else None, variants)
        problem = [*inputs, *(["--size", size] if size else [])]
        records += odd_designs.assert_sound(designs, *problem, NO_PROBES, *flags, **options)
    return records


def forms_in(records):
    return {record["form"] for record in records if "form" in record}
