# SPDX-License-Identifier: BSD-3-Clause
"""B = alpha A^T."""

from clsweep import Case, Given


def make_case(given: Given) -> Case:
    width, height = given.size("width", 2048), given.size("height", 1024)
    expected = given.values("alpha") * given.values("A", height, width).T
    return Case(
        outputs={"B": expected},
        bounds={"B": given.rounding(1) * abs(expected)},
        items=expected.size,
        unit="elements",
    )
