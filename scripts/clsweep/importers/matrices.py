# SPDX-License-Identifier: BSD-3-Clause
"""What the importers share."""

import numpy as np
from scipy.sparse import coo_array

MAX_INDEX = 2**31 - 1
INDEX_LIMIT = f"at most {MAX_INDEX} (the limit of 32-bit indices)"


def joined(first: coo_array, second: coo_array) -> coo_array:
    """The entries of both matrices. SciPy's sum would drop the stored zeros."""
    values = np.concatenate([first.data, second.data])
    return coo_array((values, tuple(np.hstack([first.coords, second.coords]))), first.shape)


def first_names(names: list[str]) -> str:
    return ", ".join(repr(name[:48]) for name in names[:8]) + " and more" * (len(names) > 8)
