"""The six sides of a block, as tables with a row for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Its normal, and the ways right and up as seen from outside.
NORMALS, _RIGHTS, _UPS = np.array(
    [
        [(1, 0, 0), (0, 0, -1), (0, 1, 0)],
        [(-1, 0, 0), (0, 0, 1), (0, 1, 0)],
        [(0, 1, 0), (1, 0, 0), (0, 0, -1)],
        [(0, -1, 0), (1, 0, 0), (0, 0, 1)],
        [(0, 0, 1), (1, 0, 0), (0, 1, 0)],
        [(0, 0, -1), (-1, 0, 0), (0, 1, 0)],
    ]
).swapaxes(0, 1)
TOP = 2
PICTURES = np.array([0, 0, 1, 2, 0, 0])
# The corners of a face, counter-clockwise from its bottom left.
_ACROSS, _ALONG = np.array([(-1, 1, 1, -1), (-1, -1, 1, 1)])
SIDEWAYS, UPWARDS = _ACROSS[:, None] * _RIGHTS[:, None], _ALONG[:, None] * _UPS[:, None]
CORNERS = ((1 + NORMALS[:, None] + SIDEWAYS + UPWARDS) / 2).astype(np.float32)
UVS = np.column_stack([1 + _ACROSS, 1 - _ALONG]) / 2


def steps_of(grid: Array) -> Array:
    """How far the next cell along each axis is, in the flattened grid."""
    return np.array([grid.shape[1] * grid.shape[2], grid.shape[2], 1])
