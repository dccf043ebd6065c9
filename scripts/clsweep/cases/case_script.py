# SPDX-License-Identifier: BSD-3-Clause
"""What the script of a user's operation is given, and what it returns.

NumPy is imported where it is used, so that commands which need no script do not wait for it.
"""

import contextlib
import math
import tempfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from clsweep.spec.options import Problem
from clsweep.support import host
from clsweep.support.errors import RefusalError, unknown

Array = Any  # An Array is a NumPy array, or anything that NumPy converts to an array.

MAX_ELEMENTS = 2**31 - 1
_MIXED_SHARES = (2 / 16, 7 / 16, 7 / 16)
_DIGITS = {"half": 11, "float": 24, "double": 53}


def dtype_of(kind: str) -> str:
    """Returns NumPy's name for one of the host's types."""
    return f"{kind[0]}{int(kind[1:]) // 8}"


@dataclass(frozen=True)
class Case:
    # The outputs follow one application, in float64. Masked elements are not compared.
    outputs: Mapping[str, Array]
    # Each output of reals allows this error, given for each element or once for all.
    bounds: Mapping[str, Array] = field(default_factory=dict)
    flops: float | None = None
    # If this is above 0, the script also runs on integers from 1 to this, and must be exact.
    exact_up_to: int = 0
    # These operands join the operands from `Given`.
    operands: Mapping[str, Array] = field(default_factory=dict)
    bytes: float | None = None  # The default counts each operand and each output once.
    items: float | None = None  # The work in the operation's own `unit`.
    unit: str = "items"
    # These sizes follow from the data, so --size cannot set them.
    sizes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Near:
    """An output that may differ a little from what some kernel computed."""

    values: Array
    tolerance: float | None
    is_unanswered: bool = False  # Whether the reference design has yet to replace the values.

    def __post_init__(self) -> None:
        if self.tolerance is not None and not 0 <= self.tolerance < math.inf:
            raise ValueError(f"found the tolerance {self.tolerance}, expected 0 or more")


class Given:
    """The command's sizes, operands and seed. What a script asks for becomes part of the case."""

    def __init__(
        self,
        problem: Problem,
        precision: str,
        file: Path | None = None,
        integers_up_to: int = 0,
        mixed: bool = False,
        real_type_of: Callable[[str], str] | None = None,
    ) -> None:
        self.precision = precision
        self.sizes: dict[str, int] = {}
        self.operands: dict[str, Array] = {}
        self.asked_for_input = False
        self._problem, self._file, self._integers_up_to = problem, file, integers_up_to
        self._mixed = mixed
        self._real = "double" if precision == "f64" else "float"
        self._real_type_of = real_type_of or (lambda _: precision)

    @property
    def largest_exact_integer(self) -> int:
        return 1 << _DIGITS[self._real]

    def rounding(self, count: float, of: str | None = None) -> float:
        """The relative error that `count` roundings in a row can leave, the script's included.

        `of` names the rounded type: half, float or double. The default is the precision's type.
        """
        if of not in (None, *_DIGITS):
            raise unknown("type", str(of), _DIGITS)
        roundoff = 2.0 ** -_DIGITS[of or self._real] + 2.0**-53
        return math.expm1(count * math.log1p(roundoff))

    def size(self, name: str, default: int) -> int:
        """Returns a dimension from `--size`. Steps can use the dimension by name."""
        # A script runs once for each combination of sizes, so no size here is an axis.
        extent = self.sizes[name] = int(cast(int, self._problem.size.get(name, default)))
        if not 0 <= extent <= MAX_ELEMENTS:
            raise RefusalError(f"--size: found {name} = {extent}, expected 0 to {MAX_ELEMENTS:,}")
        return extent

    def input(self) -> Path | None:
        """Returns the file from `--input`. The script runs once for each file."""
        self.asked_for_input = True
        return self._file

    def matrix(self) -> Any:
        """Returns the matrix of `--input`, or else spmv's generated matrix, as a `csr_array`.

        The matrix becomes the operands Ap, Aj and Ax, and the sizes rows, cols and nnz.
        """
        import numpy as np
        import scipy.sparse

        file = self.input()
        flags = {"rows": "m", "cols": "k", "nnz": "nnz"}
        sizes = {name: size for name, size in self._problem.size.items() if name in flags}
        if file and sizes:
            raise RefusalError(f"--size: found {min(sizes)}, which the matrix of --input decides")
        generated = [f"--size={flags[name]}={size}" for name, size in sizes.items()]
        source = [f"--input={file}", *self._problem.edge_flags()] if file else generated
        precision = "f32" if self._real_type_of("Ax") == "f32" else "f64"
        first, *others = host.sound_structures("spmv", precision, source)
        if others:
            raise RefusalError(f"{file}: found {1 + len(others)} matrices, expected one")
        if parts := self._problem.operands.keys() & ("Ap", "Aj", "Ax"):
            raise RefusalError(f"--operand: found {min(parts)}, which is part of the matrix")
        self.sizes |= {name: first["dimensions"][name] for name in flags}
        starts, columns, values = (
            np.load(Path(first["folder"], "real", f"{name}.npy")) for name in ("Ap", "Aj", "Ax")
        )
        self.operands |= {"Ap": starts, "Aj": columns}
        values = self._integers("Ax", values.shape) if self._integers_up_to else values
        arrays = (self._rounded("Ax", values), columns.copy(), starts.copy())
        return scipy.sparse.csr_array(arrays, shape=(self.sizes["rows"], self.sizes["cols"]))

    def values(self, name: str, *shape: int) -> Array:
        """Reads `--operand` or draws from [-1, 1), and returns the device's values in float64."""
        _check_count(name, shape)
        if self._integers_up_to:
            return self._rounded(name, self._integers(name, shape))
        if name in self._problem.operands:
            return self._rounded(name, self._read(name, shape, "buif"))
        return self._rounded(name, self._random(name).uniform(-1, 1, shape))

    def structs(self, name: str, dtype: Any, *shape: int) -> Array:
        """Draws the real fields of a structured array from [-1, 1), and sets the others to 1."""
        import numpy as np

        from clsweep.cases.structs import fields_in

        _check_count(name, shape)
        if name in self._problem.operands:
            structs = self._read(name, shape, "V").astype(dtype)
        else:
            structs = np.zeros(shape, dtype)
            for at, each in enumerate(fields_in(structs)):
                drawn = f"{name} {at}"
                if each.dtype.kind != "f":
                    each[...] = 1
                elif self._integers_up_to:
                    each[...] = self._integers(drawn, each.shape)
                else:
                    each[...] = self._random(drawn).uniform(-1, 1, each.shape)
        self.operands[name] = structs
        return structs.copy()

    def reference(self, *shape: int, tolerance: float | None = None, dtype: Any = None) -> Near:
        """Stands in `outputs` for the result of the design that op.toml names as `reference`."""
        import numpy as np

        _check_count("an output", shape)
        return Near(np.zeros(shape, dtype), tolerance, is_unanswered=True)

    def near(self, values: Array, tolerance: float | None = None) -> Near:
        """Stands in `outputs` for values that a kernel computed, which have roundings too."""
        return Near(values, tolerance)

    def indices(self, name: str, *shape: int, below: int) -> Array:
        """Reads `--operand` or draws uniformly. The device gets the type that op.toml declares."""
        _check_count(name, shape)
        if name in self._problem.operands:
            indices = self._read(name, shape, "ui")
            within = (indices >= 0) & (indices < below)
            self._require(name, indices, within, f"an index from 0 and below {below}")
        else:
            indices = self._random(name).integers(0, below, shape)
        self.operands[name] = indices.astype("int32" if below <= 2**31 else "int64")
        return indices.astype("int64")

    def _integers(self, name: str, shape: tuple[int, ...]) -> Array:
        values = self._random(name).integers(1, self._integers_up_to, shape, endpoint=True)
        if self._mixed:
            values *= self._random(f"{name} mixed").choice([0, 1, -1], shape, p=_MIXED_SHARES)
        return values

    def _rounded(self, name: str, values: Array) -> Array:
        import numpy as np

        kind = self._real_type_of(name)
        with np.errstate(over="ignore"):
            self.operands[name] = np.asarray(values, dtype_of(kind))
        finite = np.isfinite(self.operands[name])
        self._require(name, values, finite, f"a finite value that {kind} can hold")
        return self.operands[name].astype(np.float64)

    def _random(self, name: str) -> Any:
        """Each operand has its own stream, so that giving one operand changes no other."""
        import numpy as np

        seed = 1 if self._problem.seed is None else self._problem.seed
        if seed < 0:
            raise RefusalError(f"--seed: found {seed}, expected 0 or more")
        return np.random.default_rng([seed, zlib.crc32(name.encode())])

    def _read(self, name: str, shape: tuple[int, ...], kinds: str) -> Array:
        import numpy as np

        try:
            array = _array_in(Path(self._problem.operands[name]))
        except (OSError, ValueError, EOFError, RefusalError) as error:
            problem = f"expected a .npy file of numbers, or Matrix Market: {error}"
            raise self._refusal(name, problem) from error
        if kinds == "ui" and array.dtype.kind == "f" and (array % 1 == 0).all():
            array = array.clip(-1, 2**62).astype(np.int64)  # Text files come as reals.
        if array.dtype.kind not in kinds:
            wanted = {"ui": "integers", "V": "structs"}.get(kinds, "real numbers")
            raise self._refusal(name, f"found the type {array.dtype}, expected {wanted}")
        if [n for n in array.shape if n != 1] != [n for n in shape if n != 1]:
            problem = f"found the shape {array.shape}, expected {shape}; see --size"
            raise self._refusal(name, problem)
        return np.array(array).reshape(shape)

    def _require(self, name: str, array: Array, sound: Array, expected: str) -> None:
        import numpy as np

        if not sound.all():
            at = np.unravel_index(sound.argmin(), sound.shape)
            position = ", ".join(map(str, at))
            raise self._refusal(name, f"found {array[at]} at [{position}], expected {expected}")

    def _refusal(self, name: str, message: str) -> RefusalError:
        file = self._problem.operands.get(name, self._file or "the script")
        return RefusalError(f"operand {name} in {file}: {message}")


def _array_in(file: Path) -> Array:
    """A .npy file keeps its own type. The host reads any other file."""
    import numpy as np

    with contextlib.suppress(ValueError):
        return np.lib.format.open_memmap(file, mode="r")
    with tempfile.TemporaryDirectory() as folder:
        host.convert(file, converted := Path(folder, "operand.npy"))
        return np.load(converted)


def _check_count(name: str, shape: tuple[int, ...]) -> None:
    if any(isinstance(extent, tuple | list) for extent in shape):
        raise TypeError(f"found the shape {shape[0]} of {name}, expected its extents one by one")
    if math.prod(shape) > MAX_ELEMENTS:
        raise RefusalError(f"{name} has {math.prod(shape):,} elements, beyond 32-bit indices")
