# SPDX-License-Identifier: BSD-3-Clause
"""A sparse matrix as a SciPy operator, on the design that suits it."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator

from clsweep.analysis.pick import History, Task
from clsweep.analysis.results import Results
from clsweep.calling.arrays import Array, Csr, Outputs, converted
from clsweep.calling.handle import Handle
from clsweep.designs.generate import Generator
from clsweep.designs.request import SpaceRequest
from clsweep.designs.space import points_of
from clsweep.spec.operation import FPGA_TARGETS, load_operation
from clsweep.spec.options import StrPath
from clsweep.support import host
from clsweep.support.errors import RefusalError
from clsweep.support.library import check, library, parsed

Sweeps = StrPath | Results | Sequence[StrPath | Results]


class SparseOperator(LinearOperator):  # type: ignore[misc]
    """`design` names the design in use, and `device` the device."""

    def __init__(self, matrix: Any, results: Sweeps | None, device: str | int | None) -> None:
        self._csr = Csr(matrix)
        is_single = matrix.dtype in (np.float16, np.float32)
        super().__init__(np.dtype(np.float32 if is_single else np.float64), matrix.shape)
        self._results, self._device = results, host.choose_device(device, None)
        self._transposed: SparseOperator | None = None
        self._is_transposed_current = False
        with tempfile.TemporaryDirectory() as folder:
            design = self._design_for("f32" if is_single else "f64", Path(folder))
            # A Kernel would work out the same arguments at every product, for 0.1 ms.
            self._handle = Handle(design, self._device.index, None)
        values = converted("data", self._csr.values, self.dtype)
        self._handle.bind(self._csr.sizes, {**self._csr.structure, "Ax": values})
        self._handle.set_overwrite(True)
        self._csr.detach()
        described = self._handle.description
        self._outputs = Outputs(described["alignment"])
        self.design, self.device = described["design"], described["device"]

    def update_values(self, data: Array) -> None:
        """Takes the given matrix's new `data`, or a matrix of the same structure."""
        values = converted("data", self._csr.arranged(data), self.dtype)
        with self._handle.turn():
            self._handle.update("Ax", values)
            self._is_transposed_current = False

    def _matvec(self, x: Array) -> Array:
        if x.dtype.kind == "c":
            return self._matvec(x.real) + 1j * self._matvec(x.imag)
        with self._handle.turn():
            y = self._outputs.empty(self.shape[:1], self.dtype)
            self._handle.call({"x": converted("x", x, self.dtype), "y": y})
        return y

    def _rmatvec(self, x: Array) -> Array:
        """Few solvers need the transpose, so it is laid out when one first does."""
        with self._handle.turn():
            if self._transposed is None or not self._is_transposed_current:
                values = np.empty(self._csr.sizes["nnz"], self.dtype)
                self._handle.read("Ax", values)
                if self._transposed is None:
                    arrays = (values, self._csr.structure["Aj"], self._csr.structure["Ap"])
                    matrix = scipy.sparse.csc_array(arrays, shape=self.shape[::-1])
                    self._transposed = SparseOperator(matrix, self._results, self._device.index)
                else:
                    self._transposed.update_values(values)
                self._is_transposed_current = True
            return self._transposed._matvec(x)

    def _design_for(self, precision: str, scratch: Path) -> Path:
        if self._results is not None:
            task = Task(self._csr.sizes, _features_of(self._csr))
            sweeps = self._results
            sweeps = [sweeps] if isinstance(sweeps, str | os.PathLike | Results) else sweeps
            return History(sweeps, "spmv", precision, self._device).pick(task).likeliest[0].folder
        if self._device.target in FPGA_TARGETS:
            raise RefusalError("found no results, expected a sweep whose designs are synthesized")
        spmv = load_operation("spmv")
        device = self._device
        request = SpaceRequest(
            "single", device.target, (), (precision,), device=device, gpu_kind=device.gpu_kind
        )
        (design,) = Generator(spmv).write([points_of(spmv, request)[0]], scratch, overwrite=False)
        return design


def aslinearoperator(
    A: Any,  # noqa: N803 (SciPy's own function calls it so.)
    results: Sweeps | None = None,
    device: str | int | None = None,
) -> SparseOperator:
    """With `results`, on the design that `pick` finds in those sweeps, and else on a default."""
    return SparseOperator(A, results, device)


def _features_of(matrix: Csr) -> dict[str, float]:
    ffi, functions = library()
    starts, columns = (ffi.from_buffer("int32_t[]", matrix.structure[n]) for n in ("Ap", "Aj"))
    text = ffi.new("const char**")
    check(functions.clsweep_features(*matrix.shape, starts, columns, text))
    return parsed(text[0])
