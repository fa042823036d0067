"""Instances as the per-instance attributes of surface.vert."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Batch, Instances

MATRIX_ATTRIBUTES = ("row_x", "row_y", "row_z")

# Instances that lie farther apart than this need more digits than float32 has.
_WIDEST_UNSPREAD = 2048
_IDENTITY = np.eye(3, 4).tobytes()


class PackedInstances(NamedTuple):
    rows: NDArray[np.float32]
    """(N, 4, 4): the three rows of each matrix, then the tint."""
    mirrored: int
    """How many mirror. They come last, and need a draw of their own, since their faces wind the other way."""
    origin: NDArray[np.float64]
    """What the translations are measured from."""
    rest: NDArray[np.float32] | None
    """(N, 3): for widely spread instances, what float32 loses of each translation. They need the flag `SPREAD`."""


def pack_instances(instances: Instances) -> PackedInstances:
    matrices = instances.matrices
    a, b, c, x, d, e, f, y, g, h, i, z = matrices.reshape(-1, 12).T
    rows = np.empty((len(matrices), 4, 4), np.float32)
    rows[:, :3], rows[:, 3] = matrices, instances.colors
    shifts, origin, rest = np.array([x - x[0], y - y[0], z - z[0]]), np.zeros(3), None
    if np.abs(shifts).max() <= _WIDEST_UNSPREAD:
        origin[:], rows[:, :3, 3] = matrices[0, :, 3], shifts.T
    else:
        rest = (matrices[..., 3] - rows[:, :3, 3]).astype(np.float32)
    mirrors = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g) < 0
    mirrored = int(np.count_nonzero(mirrors))
    if 0 < mirrored < len(rows):
        order = np.argsort(mirrors, kind="stable")
        rows, rest = rows[order], None if rest is None else rest[order]
    return PackedInstances(rows, mirrored, origin, rest)


def single_matrix(batch: Batch) -> NDArray[np.float64]:
    """The model matrix of a batch with one instance, which is drawn without instancing."""
    return batch.transform if batch.instances.matrices.tobytes() == _IDENTITY else batch.matrices()[0]
