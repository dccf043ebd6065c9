# SPDX-License-Identifier: BSD-3-Clause
"""The host knows no structs. It gets their words, and the type that starts at each word."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from clsweep.cases.case_script import Array

Dtype = np.dtype[Any]


def is_structured(array: Array) -> bool:
    return np.asarray(array).dtype.names is not None


def fields_in(structs: Array) -> Iterator[Array]:
    """Yields a view of each field that holds numbers, however deep it lies."""
    for name in structs.dtype.names:
        yield from fields_in(structs[name]) if is_structured(structs[name]) else [structs[name]]


def words_of(structs: Array) -> Array:
    """Gives a flat view of a row-major array, and else a flat copy."""
    whole = np.dtype((np.void, structs.dtype.itemsize))  # A copy by fields would lose the padding.
    return np.ascontiguousarray(structs.view(whole)).reshape(-1).view(_word_of(structs.dtype))


def layout_of(dtype: Dtype) -> str:
    """Spells out a type, so that equal texts mean the same fields in the same places."""
    if dtype.fields:
        fields = (f"{n} at {at}: {layout_of(each)}" for n, each, at in _fields_of(dtype))
        return f"{{{', '.join(fields)}}} in {dtype.itemsize} bytes"
    return f"{math.prod(dtype.shape)} x {layout_of(dtype.base)}" if dtype.shape else str(dtype)


def is_vector_of(lane: Dtype, dtype: Dtype) -> bool:
    """Whether a struct holds only such lanes, as PyOpenCL's float4 does."""
    try:
        numbers = [number for _, number in _numbers_in(dtype)]
    except TypeError:  # A field holds something other than numbers.
        return False
    return set(numbers) == {lane} and len(numbers) * lane.itemsize == dtype.itemsize


def field_types(dtype: Dtype) -> list[Dtype | None]:
    """Lists the number that starts at each word, or None for padding and the rest of a double."""
    word = _word_of(dtype)
    types: list[Dtype | None] = [None] * (dtype.itemsize // word.itemsize)
    for offset, number in _numbers_in(dtype):
        at, words = offset // word.itemsize, number.itemsize // word.itemsize
        if number.kind == "f" or (number.kind == "i" and words == 1):
            types[at] = number
        else:
            types[at : at + words] = [word] * words  # A double could not hold every long.
    return types


def expected_words(structs: Array, bound: Array) -> tuple[Array, Array]:
    """Gives a masked row of values and a row of bounds for each struct. Only reals have bounds."""
    words = words_of(np.asarray(structs)).reshape(-1, len(types := field_types(structs.dtype)))
    values, bounds = np.ma.masked_array(np.zeros(words.shape), mask=True), np.zeros(words.shape)
    reals = [at for at, each in enumerate(types) if each is not None and each.kind == "f"]
    with np.errstate(invalid="ignore"):
        for at, number in ((at, each) for at, each in enumerate(types) if each is not None):
            span = words[:, at : at + number.itemsize // words.itemsize]
            values[:, at] = np.ascontiguousarray(span).view(number)[:, 0]
    if is_structured(bound):
        named = np.zeros(structs.shape, structs.dtype)
        for name in bound.dtype.names:
            named[name] = bound[name]
        bounds[:, reals] = expected_words(named, 0)[0][:, reals]
    else:
        bounds[:, reals] = np.reshape(bound, (-1, 1))
    return values, bounds


def _fields_of(dtype: Any) -> list[tuple[str, Dtype, int]]:
    """NumPy's own `fields` lists a field twice if it has a title."""
    return [(name, *dtype.fields[name][:2]) for name in dtype.names]


def _numbers_in(dtype: Dtype, start: int = 0) -> Iterator[tuple[int, Dtype]]:
    if dtype.fields:
        for _, field, offset in _fields_of(dtype):
            yield from _numbers_in(field, start + offset)
    elif dtype.subdtype:
        for at in range(math.prod(dtype.shape)):
            yield from _numbers_in(dtype.base, start + at * dtype.base.itemsize)
    elif dtype.kind in "buif" and dtype.isnative:
        yield start, dtype
    else:
        raise TypeError(f"found {dtype} in a struct, expected real numbers or integers")


def _word_of(dtype: Dtype) -> Dtype:
    parts = (part for offset, number in _numbers_in(dtype) for part in (offset, number.itemsize))
    return np.dtype(f"u{math.gcd(4, dtype.itemsize, *parts)}")
