# SPDX-License-Identifier: BSD-3-Clause
"""The functions of Mops' Python package on NumPy arrays, under their names and signatures.

A function NAME_vjp gives the gradients of a loss from `grad_output`, its gradient with respect to
the output. NAME_vjp_vjp differentiates those once more. A result that is not asked for is None.
"""

# ruff: noqa: N803 (The arguments keep the names that Mops gives them.)

from typing import Any

from clsweep.calling.mops_kernels import MopsKernels, Operands, extent_of

Array = Any
Arrays = tuple[Array | None, ...]

# The arrays of each operation, in the order in which its functions take them.
_ARRAYS = {
    "hpe": ("A", "C", "P"),
    "sap": ("A", "B", "C", "PA", "PB", "PO"),
    "opsa": ("A", "B", "PO"),
    "opsaw": ("A", "B", "W", "PW", "PO"),
    "sasaw": ("A", "B", "C", "W", "PA", "PW1", "PW2", "PO1", "PO2"),
}
_chosen: list[MopsKernels] = []


def use_device(device: str | int | None) -> None:
    """Chooses the device of later calls as --device does. The default is a GPU, if there is one."""
    _chosen[:] = [MopsKernels(device)]


class _Call:
    """An operation on its operands. `wanted` says by their short names which results to give."""

    def __init__(self, operation: str, *arrays: Array, **sizes: int) -> None:
        if not _chosen:
            use_device(None)
        self._kernels, self._operation = _chosen[0], operation
        self._operands = dict(zip(_ARRAYS[operation], arrays, strict=True)) | sizes

    def output(self) -> Array:
        return self._kernels.apply(self._operation, self._operands)

    def vjp(self, gradient: Array, **wanted: bool) -> Arrays:
        return _asked(self._kernels.gradients(self._operation, self._operands, gradient), wanted)

    def vjp_vjp(self, gradient: Array, directions: Operands, **wanted: bool) -> Arrays:
        operation, operands = self._operation, self._operands
        found = self._kernels.second_gradients(operation, operands, gradient, directions)
        return _asked(found, wanted)


def _asked(found: Operands, wanted: dict[str, bool]) -> Arrays:
    return tuple(found[name] if is_wanted else None for name, is_wanted in wanted.items())


def homogeneous_polynomial_evaluation(A: Array, C: Array, indices_A: Array) -> Array:
    """O[i] is the sum over j of C[j] times the product over k of A[i, indices_A[j, k]]."""
    return _Call("hpe", A, C, indices_A).output()


def homogeneous_polynomial_evaluation_vjp(
    grad_output: Array, A: Array, C: Array, indices_A: Array, compute_grad_A: bool = True
) -> Array:
    """Returns the gradient of A."""
    return _Call("hpe", A, C, indices_A).vjp(grad_output, A=compute_grad_A)[0]


def homogeneous_polynomial_evaluation_vjp_vjp(
    grad_grad_A: Array,
    grad_output: Array,
    A: Array,
    C: Array,
    indices_A: Array,
    compute_grad_grad_output: bool = True,
    compute_grad_A_2: bool = True,
) -> Arrays:
    """Returns the gradients of `grad_output` and A."""
    call = _Call("hpe", A, C, indices_A)
    directions = {"A": grad_grad_A}
    return call.vjp_vjp(grad_output, directions, G=compute_grad_grad_output, A=compute_grad_A_2)


def sparse_accumulation_of_products(
    A: Array,
    B: Array,
    C: Array,
    indices_A: Array,
    indices_B: Array,
    indices_output: Array,
    output_size: int,
) -> Array:
    """O[i, indices_output[k]] += C[k] A[i, indices_A[k]] B[i, indices_B[k]]."""
    return _Call("sap", A, B, C, indices_A, indices_B, indices_output, NO=output_size).output()


def sparse_accumulation_of_products_vjp(
    grad_output: Array,
    A: Array,
    B: Array,
    C: Array,
    indices_A: Array,
    indices_B: Array,
    indices_output: Array,
    compute_grad_A: bool = True,
    compute_grad_B: bool = True,
) -> Arrays:
    """Returns the gradients of A and B."""
    call = _Call("sap", A, B, C, indices_A, indices_B, indices_output)
    return call.vjp(grad_output, A=compute_grad_A, B=compute_grad_B)


def sparse_accumulation_of_products_vjp_vjp(
    grad_grad_A: Array,
    grad_grad_B: Array,
    grad_output: Array,
    A: Array,
    B: Array,
    C: Array,
    indices_A: Array,
    indices_B: Array,
    indices_output: Array,
    compute_grad_grad_output: bool = True,
    compute_grad_A_2: bool = True,
    compute_grad_B_2: bool = True,
) -> Arrays:
    """Returns the gradients of `grad_output`, A and B."""
    indices = (indices_A, indices_B, indices_output)
    call = _Call("sap", A, B, C, *indices, NO=extent_of(grad_output, 1))
    directions = {"A": grad_grad_A, "B": grad_grad_B}
    return call.vjp_vjp(
        grad_output, directions, G=compute_grad_grad_output, A=compute_grad_A_2, B=compute_grad_B_2
    )


def outer_product_scatter_add(A: Array, B: Array, indices_output: Array, output_size: int) -> Array:
    """O[indices_output[j], k, l] += A[j, k] B[j, l]."""
    return _Call("opsa", A, B, indices_output, NO=output_size).output()


def outer_product_scatter_add_vjp(
    grad_output: Array,
    A: Array,
    B: Array,
    indices_output: Array,
    compute_grad_A: bool = True,
    compute_grad_B: bool = True,
) -> Arrays:
    """Returns the gradients of A and B."""
    call = _Call("opsa", A, B, indices_output)
    return call.vjp(grad_output, A=compute_grad_A, B=compute_grad_B)


def outer_product_scatter_add_vjp_vjp(
    grad_grad_A: Array,
    grad_grad_B: Array,
    grad_output: Array,
    A: Array,
    B: Array,
    indices_output: Array,
    compute_grad_grad_output: bool = True,
    compute_grad_A_2: bool = True,
    compute_grad_B_2: bool = True,
) -> Arrays:
    """Returns the gradients of `grad_output`, A and B."""
    call = _Call("opsa", A, B, indices_output, NO=extent_of(grad_output, 0))
    directions = {"A": grad_grad_A, "B": grad_grad_B}
    return call.vjp_vjp(
        grad_output, directions, G=compute_grad_grad_output, A=compute_grad_A_2, B=compute_grad_B_2
    )


def outer_product_scatter_add_with_weights(
    A: Array, B: Array, W: Array, indices_w: Array, indices_output: Array
) -> Array:
    """O[indices_output[j], k, l] += A[j, k] B[j, l] W[indices_w[j], l]. O has the rows of W."""
    return _Call("opsaw", A, B, W, indices_w, indices_output, NO=len(W)).output()


def outer_product_scatter_add_with_weights_vjp(
    grad_output: Array,
    A: Array,
    B: Array,
    W: Array,
    indices_w: Array,
    indices_output: Array,
    compute_grad_A: bool = True,
    compute_grad_B: bool = True,
    compute_grad_W: bool = True,
) -> Arrays:
    """Returns the gradients of A, B and W."""
    call = _Call("opsaw", A, B, W, indices_w, indices_output)
    return call.vjp(grad_output, A=compute_grad_A, B=compute_grad_B, W=compute_grad_W)


def outer_product_scatter_add_with_weights_vjp_vjp(
    grad_grad_A: Array,
    grad_grad_B: Array,
    grad_grad_W: Array,
    grad_output: Array,
    A: Array,
    B: Array,
    W: Array,
    indices_W: Array,
    indices_output: Array,
    compute_grad_grad_output: bool = True,
    compute_grad_A_2: bool = True,
    compute_grad_B_2: bool = True,
    compute_grad_W_2: bool = True,
) -> Arrays:
    """Returns the gradients of `grad_output`, A, B and W."""
    call = _Call("opsaw", A, B, W, indices_W, indices_output, NO=len(W))
    directions = {"A": grad_grad_A, "B": grad_grad_B, "W": grad_grad_W}
    return call.vjp_vjp(
        grad_output,
        directions,
        G=compute_grad_grad_output,
        A=compute_grad_A_2,
        B=compute_grad_B_2,
        W=compute_grad_W_2,
    )


def sparse_accumulation_scatter_add_with_weights(
    A: Array,
    B: Array,
    C: Array,
    W: Array,
    indices_A: Array,
    indices_W_1: Array,
    indices_W_2: Array,
    indices_output_1: Array,
    indices_output_2: Array,
    output_size: int,
) -> Array:
    """The operation `sasaw`. O has the rows of W, and `output_size` in its second axis."""
    indices = (indices_A, indices_W_1, indices_W_2, indices_output_1, indices_output_2)
    return _Call("sasaw", A, B, C, W, *indices, NO=len(W), MO=output_size).output()


def sparse_accumulation_scatter_add_with_weights_vjp(
    grad_output: Array,
    A: Array,
    B: Array,
    C: Array,
    W: Array,
    indices_A: Array,
    indices_W_1: Array,
    indices_W_2: Array,
    indices_output_1: Array,
    indices_output_2: Array,
    compute_grad_A: bool = True,
    compute_grad_B: bool = True,
    compute_grad_C: bool = True,
    compute_grad_W: bool = True,
) -> Arrays:
    """Returns the gradients of A, B and W. As in Mops, C gets none."""
    indices = (indices_A, indices_W_1, indices_W_2, indices_output_1, indices_output_2)
    call = _Call("sasaw", A, B, C, W, *indices)
    return call.vjp(grad_output, A=compute_grad_A, B=compute_grad_B, W=compute_grad_W)


def sparse_accumulation_scatter_add_with_weights_vjp_vjp(
    grad_grad_A: Array,
    grad_grad_B: Array,
    grad_grad_W: Array,
    grad_output: Array,
    A: Array,
    B: Array,
    C: Array,
    W: Array,
    indices_A: Array,
    indices_W_1: Array,
    indices_W_2: Array,
    indices_output_1: Array,
    indices_output_2: Array,
    compute_grad_grad_output: bool = True,
    compute_grad_A_2: bool = True,
    compute_grad_B_2: bool = True,
    compute_grad_W_2: bool = True,
) -> Arrays:
    """Returns the gradients of `grad_output`, A, B and W."""
    indices = (indices_A, indices_W_1, indices_W_2, indices_output_1, indices_output_2)
    call = _Call("sasaw", A, B, C, W, *indices, NO=len(W), MO=extent_of(grad_output, 1))
    directions = {"A": grad_grad_A, "B": grad_grad_B, "W": grad_grad_W}
    return call.vjp_vjp(
        grad_output,
        directions,
        G=compute_grad_grad_output,
        A=compute_grad_A_2,
        B=compute_grad_B_2,
        W=compute_grad_W_2,
    )
