"""The types of array that geometry is kept in, and the keys that name their contents."""

import functools
import hashlib
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Bytes: TypeAlias = NDArray[np.uint8]
Floats: TypeAlias = NDArray[np.float32]
Doubles: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.uint32]
Flags: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]

Scalar = TypeVar("Scalar", bound=np.generic)

# numpy works out the name of a dtype anew each time, in Python.
_name_of = functools.cache(str)


def sealed(array: Array, dtype: type[Scalar]) -> NDArray[Scalar]:
    """A contiguous, read-only array. It takes over `array` if it can, so pass only your own."""
    if array.dtype == dtype:
        result = np.ascontiguousarray(array)
    else:
        with np.errstate(over="ignore"):
            result = np.ascontiguousarray(array, dtype)
    result.setflags(write=False)
    return result


def content_key(*arrays: Array | None) -> str:
    """A name that is the same for equal contiguous arrays, in every process."""
    digest = hashlib.sha1(usedforsecurity=False)
    for array in arrays:
        digest.update(b"-" if array is None else f"{_name_of(array.dtype)}{array.shape}".encode())
        if array is not None and array.size:
            digest.update(array.data)
    return digest.hexdigest()


def unit_rows(vectors: Array) -> Array:
    """Vectors along the last axis, made one long. Zero stays zero."""
    with np.errstate(all="ignore"):
        lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
        result: Array = vectors / np.where(lengths > 0, lengths, 1)
    return result


def cross_rows(a: Array, b: Array) -> Array:
    """`np.cross` along the last axis, without its large cost for each call."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    return np.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], axis=-1)


def extent(points: Array) -> Doubles:
    """The (2, 3) lowest and highest coordinates of (N, 3) points, N > 0."""
    # Numpy reduces a long axis many times faster when it is the contiguous one.
    columns = np.ascontiguousarray(points.T)
    return np.array([columns.min(axis=1), columns.max(axis=1)], np.float64)


def pair_keys(first: Array, second: Array) -> Array:
    """One number for each pair of indices, which sorts by the first. In a browser, indices have only 32 bits."""
    keys: Array = first.astype(np.int64) << 32 | second
    return keys
