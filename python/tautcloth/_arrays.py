"""Turns what users pass into the exact arrays that the native module takes."""

import os
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Entries: TypeAlias = tuple[NDArray[np.uintp], NDArray[np.uintp], Floats]
AnyPath: TypeAlias = str | os.PathLike[str]

# SciPy is slow to import and has no types of its own, so its arrays are only named.
Sparse: TypeAlias = Any


def floats(value: ArrayLike, name: str, shape: tuple[int, ...] | None = None) -> Floats:
    """Real numbers, broadcast to any shape that is given."""
    try:
        array = np.asarray(value).astype(np.float64, casting="same_kind", copy=False)
        return np.require(
            array if shape is None else np.broadcast_to(array, shape), None, ["A", "C"]
        )
    except (TypeError, ValueError) as error:
        wanted = "real numbers" if shape is None else f"real numbers of the shape {shape}"
        raise InputError(f"{name} must be {wanted}: {error}") from None


def vector(value: ArrayLike, name: str) -> list[float]:
    """Three coordinates, from two or three."""
    array = floats(value, name)
    if array.shape not in [(2,), (3,)]:
        raise InputError(f"{name} has the shape {array.shape}, but must be one vector")
    return [*array.tolist(), 0.0][:3]


def integers(value: ArrayLike, name: str) -> Integers:
    array = np.asarray(value)
    if array.size and array.dtype.kind not in "iu":
        raise InputError(f"{name} must be whole numbers, and not {array.dtype}")
    return array.astype(np.int64)


def sparse(order: int, entries: Entries) -> Sparse:
    from scipy.sparse import csr_array

    rows, columns, values = entries
    return csr_array((values, (rows.astype(np.int64), columns.astype(np.int64))), (order, order))
