# SPDX-License-Identifier: BSD-3-Clause
"""A sparse matrix as a SciPy operator, on the design that suits it."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator

from clsweep.calling.arrays import Array
from clsweep.calling.choices import Choices, Sweeps, designs_for_blocks
from clsweep.calling.defaults import allow_calling_thread
from clsweep.calling.handle import Turns
from clsweep.calling.pattern import Pattern, with_data
from clsweep.calling.product import Product, first_sound
from clsweep.spec.targets import FPGA_TARGETS
from clsweep.support import host
from clsweep.support.errors import RefusalError

_PRECISIONS = {np.dtype(np.float32): "f32", np.dtype(np.float64): "f64"}
_MOST_BLOCK_LAYOUTS = 4
_NARROWEST_BLOCK = 4  # Fewer vectors are multiplied one by one, on a layout that moves less.


class _Form(NamedTuple):
    """One of the real matrices that an operator lays out."""

    dtype: np.dtype[Any]
    transposed: bool = False
    part: str = "real"  # A complex matrix also has the part "imag".
    width: int | None = None  # The number of vectors in a block.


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
        """Takes a matrix with no new entry, or values like the latest matrix's `data`."""
        is_matrix = scipy.sparse.issparse(data)
        with self._turns.take():
            source = data if is_matrix else self._source
            stored = with_data(source)
            pattern = self._pattern.following(stored)
            if pattern is not self._pattern and not is_matrix and data is not stored.data:
                raise RefusalError(
                    "found that the matrix has been sorted or pruned since, so these values may be "
                    "in either order; pass the matrix with its new values"
                )
            data = stored.data if is_matrix else np.asarray(data)
            values = pattern.values(data)
            dtype = np.result_type(self.dtype, data.dtype)
            self._lay_out(dtype, pattern, values)
            self._source, self._pattern, self._values, self.dtype = source, pattern, values, dtype

    def __getstate__(self) -> dict[str, Any]:
        of_this_process = ("_products", "_direct", "_turns", "_device")
        return {name: each for name, each in vars(self).items() if name not in of_this_process}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._device = host.choose_device(self._device_choice, None)
        self._start()

    def __matmul__(self, other: Any) -> Any:
        """A vector that needs no conversion skips SciPy's checks, which slow a small product."""
        if type(other) is np.ndarray and other.shape == self.shape[1:] and other.flags.carray:
            with self._turns.take():
                if self._direct and other.dtype == self.dtype:
                    return self._direct.times(other)
        return super().__matmul__(other)

    def _start(self) -> None:
        allow_calling_thread()
        self._turns = Turns()
        self._products: dict[_Form, Product] = {}
        self._lay_out(self.dtype, self._pattern, self._values)

    def _lay_out(self, dtype: np.dtype[Any], pattern: Pattern, values: Array) -> None:
        """Makes the layout in the matrix's own precision. Other layouts wait until needed."""
        own = np.dtype(np.float32 if dtype in (np.float32, np.complex64) else np.float64)
        product = self._product(_Form(own), values)
        self._direct = product if own == dtype and not pattern.lacks_entries else None
        self.design, self.device = (product.handle.description[n] for n in ("design", "device"))

    def _matvec(self, x: Array) -> Array:
        return self._times(x.reshape(-1), adjoint=False)

    def _rmatvec(self, x: Array) -> Array:
        return self._times(x.reshape(-1), adjoint=True)

    def _matmat(self, block: Array) -> Array:
        return self._times(np.asarray(block), adjoint=False)

    def _rmatmat(self, block: Array) -> Array:
        return self._times(np.asarray(block), adjoint=True)

    def _transpose(self) -> LinearOperator:
        # SciPy's own transpose conjugates, and so copies, x and y.
        return super()._transpose() if self.dtype.kind == "c" else self.adjoint()

    def _times(self, x: Array, adjoint: bool) -> Array:
        if x.dtype.kind not in "buifc":
            raise RefusalError(f"found {x.dtype} in x, expected numbers")
        with self._turns.take():
            dtype = np.result_type(self.dtype, np.float32 if x.dtype == np.float16 else x.dtype)
            real = np.finfo(dtype).dtype if dtype.kind == "c" else dtype
            # No design computes in integers or in long doubles.
            if real in _PRECISIONS and x.size > 0:
                form = _Form(real, adjoint)
                y = self._complex_times(form, x) if dtype.kind == "c" else self._real_times(form, x)
                # A lost entry is a zero on the device, which makes a NaN of an infinity in x.
                if not (self._pattern.lacks_entries and np.isnan(y).any()):
                    return y
            matrix = self._pattern.own_matrix(self._values.astype(dtype))
            return (matrix.conj().T if adjoint else matrix) @ x

    def _complex_times(self, form: _Form, x: Array) -> Array:
        """Multiplies each part of the matrix by each part of x."""
        y = self._real_times(form, x.real).astype(np.result_type(form.dtype, np.complex64))
        if x.dtype.kind == "c":
            y.imag = self._real_times(form, x.imag)
        if self.dtype.kind == "c":
            imaginary = form._replace(part="imag")
            plus, minus = (np.subtract, np.add) if form.transposed else (np.add, np.subtract)
            plus(y.imag, self._real_times(imaginary, x.real), out=y.imag)
            if x.dtype.kind == "c":
                minus(y.real, self._real_times(imaginary, x.imag), out=y.real)
        return y

    def _real_times(self, form: _Form, x: Array) -> Array:
        width = x.shape[1] if x.ndim == 2 else None
        if width and not (width >= _NARROWEST_BLOCK and self._takes_blocks_of(width)):
            return np.stack([self._real_times(form, column) for column in x.T], axis=1)
        if x.dtype != form.dtype or not x.flags.carray:
            x = np.require(x, form.dtype, ["C_CONTIGUOUS", "ALIGNED"])
        return self._product(form._replace(width=width), self._values).times(x)

    def _takes_blocks_of(self, width: int) -> bool:
        return self._device.target not in FPGA_TARGETS and max(self.shape) * width < 2**31

    def _product(self, form: _Form, values: Array) -> Product:
        product = self._products.get(form)
        if product and product.made_from is values:
            return product
        pattern = product.pattern if product else self._pattern
        if form.transposed and not product:
            pattern = Pattern(pattern.matrix(values).T)
        part = getattr(values, form.part)
        part = np.ascontiguousarray(pattern.values(part) if form.transposed else part, form.dtype)
        if product:
            product.handle.update("Ax", part)
        else:
            product = self._products[form] = self._new_product(form, pattern, part)
        product.made_from = values
        return product

    def _new_product(self, form: _Form, pattern: Pattern, values: Array) -> Product:
        blocks = [each for each in self._products if each.width]
        if form.width and len(blocks) >= _MOST_BLOCK_LAYOUTS:
            del self._products[blocks[0]]
        precision, device = _PRECISIONS[form.dtype], self._device
        with tempfile.TemporaryDirectory() as scratch:
            if form.width:
                designs = designs_for_blocks(precision, device, form.width, Path(scratch))
            else:
                designs = self._choices.designs(precision, device, Path(scratch))
            return first_sound(designs, device, pattern, values, form.width)


def aslinearoperator(
    A: Any,  # noqa: N803 (SciPy's own function calls it so.)
    results: Sweeps | None = None,
    device: str | int | None = None,
) -> SparseOperator:
    """`results` is a design's folder, or sweeps for `pick`. Without it, a default design runs."""
    return SparseOperator(A, results, device)
