# SPDX-License-Identifier: BSD-3-Clause
"""A sparse matrix as a SciPy operator, on the design that suits it."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator

from clsweep.calling.arrays import Array, Outputs
from clsweep.calling.choices import Choices, Sweeps
from clsweep.calling.handle import Handle, Turns
from clsweep.calling.pattern import Pattern, with_data
from clsweep.support import host
from clsweep.support.errors import RefusalError

_PRECISIONS = {np.dtype(np.float32): "f32", np.dtype(np.float64): "f64"}


class _Product:
    """Holds a matrix on the device in one precision. A Kernel would add 0.1 ms to each call."""

    def __init__(self, handle: Handle, pattern: Pattern, values: Array) -> None:
        handle.bind(pattern.sizes, {**pattern.structure, "Ax": values})
        handle.set_overwrite(True)
        self.handle, self.pattern = handle, pattern
        self.made_from: Array = None  # The device has a copy of these values of the operator.
        self._outputs = Outputs(handle.description["alignment"])

    def times(self, x: Array) -> Array:
        y = self._outputs.empty(self.pattern.shape[:1], x.dtype)
        self.handle.call({"x": x, "y": y})
        return y


class SparseOperator(LinearOperator):  # type: ignore[misc]
    """`design` names the design in use, and `device` the device."""

    def __init__(self, matrix: Any, results: Sweeps | None, device: str | int | None) -> None:
        stored = with_data(matrix)
        super().__init__(stored.dtype, stored.shape)
        self.dtype: np.dtype[Any]
        # Many of SciPy's functions sort a matrix in place, so each update looks at it again.
        self._source = matrix
        self._pattern = Pattern(stored)
        self._values = self._pattern.values(stored.data)
        self._device_choice, self._device = device, host.choose_device(device, None)
        self._choices = Choices(self._pattern, results, self._device)
        self._start()

    def update_values(self, data: Any) -> None:
        """Takes a matrix of the same structure, or values like the latest matrix's `data`."""
        is_matrix = scipy.sparse.issparse(data)
        with self._turns.take():
            source = data if is_matrix else self._source
            stored = with_data(source)
            pattern = self._pattern.following(stored)
            if pattern is not self._pattern and not is_matrix and data is not stored.data:
                raise RefusalError(
                    "found that the matrix has been sorted since, so these values may be in either "
                    "order; pass the matrix with its new values"
                )
            data = stored.data if is_matrix else np.asarray(data)
            values = pattern.values(data)
            dtype = np.result_type(self.dtype, data.dtype)
            self._lay_out(dtype, values)
            self._source, self._pattern, self._values, self.dtype = source, pattern, values, dtype

    def __getstate__(self) -> dict[str, Any]:
        of_this_process = ("_products", "_turns", "_device")
        return {name: each for name, each in vars(self).items() if name not in of_this_process}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._device = host.choose_device(self._device_choice, None)
        self._start()

    def _start(self) -> None:
        self._turns = Turns()
        self._products: dict[tuple[np.dtype[Any], bool], _Product] = {}
        self._lay_out(self.dtype, self._values)

    def _lay_out(self, dtype: np.dtype[Any], values: Array) -> None:
        """Makes the layout in the matrix's own precision. Other layouts wait until needed."""
        own = np.dtype(np.float32 if dtype == np.float32 else np.float64)
        described = self._product(own, False, values).handle.description
        self.design, self.device = described["design"], described["device"]

    def _matvec(self, x: Array) -> Array:
        return self._times(x, transposed=False)

    def _rmatvec(self, x: Array) -> Array:
        return self._times(x, transposed=True)

    def _transpose(self) -> LinearOperator:
        return self.adjoint()  # The matrix is real, and SciPy's own transpose would copy x and y.

    def _times(self, x: Array, transposed: bool) -> Array:
        if x.dtype.kind not in "buifc":
            raise RefusalError(f"found {x.dtype} in x, expected numbers")
        dtype = np.result_type(self.dtype, np.float32 if x.dtype == np.float16 else x.dtype)
        if dtype.kind == "c":
            x = x.astype(dtype, copy=False)
            y = self._times(x.real, transposed).astype(dtype)
            y.imag = self._times(x.imag, transposed)
            return y
        with self._turns.take():
            if dtype not in _PRECISIONS:  # No design computes in integers or in long doubles.
                matrix = self._pattern.matrix(self._values.astype(dtype))
                return (matrix.T if transposed else matrix) @ x
            if x.dtype != dtype or not x.flags.carray:
                x = np.require(x, dtype, ["C_CONTIGUOUS", "ALIGNED"])
            return self._product(dtype, transposed, self._values).times(x)

    def _product(self, dtype: np.dtype[Any], transposed: bool, values: Array) -> _Product:
        product = self._products.get((dtype, transposed))
        if product and product.made_from is values:
            return product
        pattern = product.pattern if product else self._pattern
        if transposed and not product:
            pattern = Pattern(pattern.matrix(values).T)
        ordered = (pattern.values(values) if transposed else values).astype(dtype, copy=False)
        if product:
            product.handle.update("Ax", ordered)
        else:
            product = self._products[dtype, transposed] = self._first_sound(pattern, ordered)
        product.made_from = values
        return product

    def _first_sound(self, pattern: Pattern, values: Array) -> _Product:
        """Takes the first design that passes the test which the library makes when it binds."""
        precision = _PRECISIONS[values.dtype]
        failures: list[Exception] = []
        with tempfile.TemporaryDirectory() as scratch:
            for design in self._choices.designs(precision, self._device, Path(scratch)):
                try:
                    product = _Product(Handle(design, self._device.index, None), pattern, values)
                except (RefusalError, RuntimeError) as error:
                    failures.append(error)
                    continue
                if failures:
                    warnings.warn(f"{failures[0]}; {design.name} runs instead", stacklevel=2)
                return product
        raise failures[0] if failures else RefusalError(f"found no design in {precision}")


def aslinearoperator(
    A: Any,  # noqa: N803 (SciPy's own function calls it so.)
    results: Sweeps | None = None,
    device: str | int | None = None,
) -> SparseOperator:
    """Runs on the design that `pick` finds in the sweeps of `results`, or else on a default."""
    return SparseOperator(A, results, device)
