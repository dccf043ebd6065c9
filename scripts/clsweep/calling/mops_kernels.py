# SPDX-License-Identifier: BSD-3-Clause
"""The Mops operations and their derivatives on default designs, by the operands' short names."""

import functools
import operator
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from clsweep.calling.arrays import Array
from clsweep.calling.defaults import built_in, points_for, written
from clsweep.calling.interface import Interface
from clsweep.calling.kernel import Kernel
from clsweep.spec.targets import FPGA_TARGETS
from clsweep.support import host
from clsweep.support.errors import RefusalError
from clsweep.support.files import read_json

Operands = dict[str, Any]

# No variant here has an index table in its source, so new indices need no new build.
_VARIANTS = {
    "hpe": {"cpu": "fixed", "gpu": "sliced"},
    "hpe_vjp": {"cpu": "sorted", "gpu": "transposed"},
    "sap": {"cpu": "interleaved", "gpu": "staged"},
    "sap_vjp": {"cpu": "interleaved", "gpu": "staged"},
    "opsa": {"cpu": "fixed", "gpu": "tiled"},
    "opsa_vjp": {"cpu": "slices", "gpu": "teams"},
    "opsaw": {"cpu": "fixed", "gpu": "tiled"},
    "opsaw_vjp": {"cpu": "slices", "gpu": "teams"},
    "sasaw": {"cpu": "factored", "gpu": "tiled"},
    "sasaw_vjp": {"cpu": "sorted", "gpu": "teams"},
}
_SIZES = ("NO", "MO")
_MOST_KERNELS = 64


class MopsKernels:
    """Builds each design when it is first needed."""

    def __init__(self, device: str | int | None) -> None:
        self._device = host.choose_device(device, None)
        if self._device.target in FPGA_TARGETS:
            raise RefusalError(f"found {self._device.name}, and an FPGA has no default designs")
        self._kernel_for = functools.lru_cache(_MOST_KERNELS)(self._built)

    def apply(self, operation: str, operands: Operands) -> Any:
        """The precision is f32 if all reals are float32, and else f64."""
        interface = _interface_of(operation)
        given = {name: _size(each) for name, each in operands.items() if name in _SIZES}
        arrays = {name: np.asarray(operands[name]) for name in operands if name not in _SIZES}
        reals = [each.dtype for name, each in arrays.items() if interface.holds_values(name)]
        precision = "f32" if all(dtype == np.float32 for dtype in reals) else "f64"
        sizes = interface.sizes_of(arrays, given)
        rule = built_in(operation)[0].variants[_VARIANTS[operation][self._device.target]].specialize
        # The degree of a polynomial decides whether there is a design at all.
        names = ("K",) if operation.startswith("hpe") else rule.dimensions if rule else ()
        shape = tuple((name, sizes[name]) for name in names)
        return self._kernel_for(operation, precision, shape)(**given | arrays)

    def gradients(self, operation: str, operands: Operands, gradient: Array) -> Operands:
        """Returns the gradient of each operand that has one, by that operand's name."""
        arrays = {name: each for name, each in operands.items() if name not in _SIZES}
        found = self.apply(f"{operation}_vjp", arrays | {"G": gradient})
        named = found if isinstance(found, dict) else {"dA": found}
        return {name.removeprefix("d"): each for name, each in named.items()}

    def second_gradients(
        self, operation: str, operands: Operands, gradient: Array, directions: Operands
    ) -> Operands:
        """Differentiates the gradients along the directions, of which some may be None.

        The output is linear in each operand, so each term is the operation or its gradient with one
        operand replaced by its direction. The result for `gradient` has the name G.
        """
        shapes = {"G": gradient} | {name: operands[name] for name in directions}
        sums = {
            name: np.zeros(np.shape(each), np.result_type(np.asarray(each), np.float32))
            for name, each in shapes.items()
        }
        for name, direction in directions.items():
            if direction is None:
                continue
            if np.shape(direction) != sums[name].shape:
                found = f"found the shape {np.shape(direction)} in the direction of {name}"
                raise RefusalError(f"{found}, expected {sums[name].shape}")
            terms = self._terms(operation, operands, gradient, name, direction)
            sums |= {other: sums[other] + term for other, term in terms.items()}
        return sums

    def _terms(
        self, operation: str, operands: Operands, gradient: Array, name: str, direction: Array
    ) -> Operands:
        if operation != "hpe":
            along = operands | {name: direction}
            others = self.gradients(operation, along, gradient)
            del others[name]
            return {"G": self.apply(operation, along)} | others
        # A polynomial is linear in each of a term's factors. So its copy k takes factor k from the
        # direction, which stands to the right of A.
        values, factors = np.asarray(operands["A"]), np.asarray(operands["P"])
        variables = _interface_of("hpe").sizes_of({"A": values, "P": factors}, {})["N"]
        self.apply("hpe", operands | {"A": values[:0]})  # It refuses bad indices before they shift.
        shifts = variables * np.eye(factors.shape[1], dtype=np.int64)
        along = {
            "A": np.hstack([values, direction]),
            "C": np.tile(operands["C"], len(shifts)),
            "P": np.concatenate([factors + shift for shift in shifts]),
        }
        left = self.gradients("hpe", along, gradient)["A"][:, :variables]
        return {"G": self.apply("hpe", along), "A": left}

    def _built(self, operation: str, precision: str, shape: tuple[tuple[str, int], ...]) -> Kernel:
        variant = _VARIANTS[operation][self._device.target]
        points = points_for(
            operation, precision, self._device, "quick", [variant], sizes=dict(shape)
        )
        if not points:
            sizes = "".join(f", {name} = {size}" for name, size in shape)
            raise RefusalError(f"found no design of {operation} for {self._device.name}{sizes}")
        with tempfile.TemporaryDirectory() as scratch:
            # A space's last design has the widest vectors and the largest tiles.
            return Kernel(written(operation, points[-1], Path(scratch)), device=self._device.index)


def _size(given: Any) -> int:
    try:
        return operator.index(given)
    except TypeError:
        raise RefusalError(f"found the size {given!r}, expected a whole number") from None


def extent_of(gradient: Array, axis: int) -> int:
    """Gives the output's size along an axis. A gradient without that axis is refused later."""
    return int((*np.shape(gradient), 0, 0)[axis])


@functools.cache
def _interface_of(operation: str) -> Interface:
    return Interface({"operands": read_json(built_in(operation)[0].folder / "operands.json")})
