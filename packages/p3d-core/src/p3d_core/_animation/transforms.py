"""Transforms as glTF animates them: a translation, a quaternion (x, y, z, w) and a scale, ten numbers in all."""

import numpy as np

from p3d_core._geometry.arrays import Array, Doubles

TRANSLATION, ROTATION, SCALE, WIDTH = slice(0, 3), slice(3, 7), slice(7, 10), 10


def composed(values: Array) -> Doubles:
    """(..., 10) to (..., 3, 4)."""
    # With each number in a row of its own, every step runs over contiguous memory.
    rows = np.array(values.reshape(-1, WIDTH).T, np.float64, order="C")
    turns = rows[ROTATION] / np.maximum(
        np.sqrt(np.einsum("in,in->n", rows[ROTATION], rows[ROTATION])), 1e-150
    )
    (xx, xy, xz, xw), (_, yy, yz, yw), (_, _, zz, zw) = 2 * turns[:3, None] * turns
    result = np.empty((3, 4, rows.shape[1]))
    result[:, :3] = [
        [1 - yy - zz, xy - zw, xz + yw],
        [xy + zw, 1 - xx - zz, yz - xw],
        [xz - yw, yz + xw, 1 - xx - yy],
    ]
    result[:, :3] *= rows[SCALE]
    result[:, 3] = rows[TRANSLATION]
    return result.transpose(2, 0, 1).reshape(*values.shape[:-1], 3, 4)


def decomposed(matrix: Doubles) -> Doubles:
    """The ten numbers of a (3, 4) matrix that has no shear."""
    scales = np.linalg.norm(matrix[:, :3], axis=0) * (-1 if np.linalg.det(matrix[:, :3]) < 0 else 1, 1, 1)
    turn = matrix[:, :3] / np.where(scales, scales, 1)
    # Bar-Itzhack's method: the nearest rotation's quaternion is the first eigenvector of this matrix.
    form = np.full((4, 4), np.trace(turn))
    form[:3, :3] = turn + turn.T - np.trace(turn) * np.eye(3)
    form[3, :3] = form[:3, 3] = (turn - turn.T)[[2, 0, 1], [1, 2, 0]]
    return np.concatenate([matrix[:, 3], np.linalg.eigh(form)[1][:, -1], scales])


def slerp(start: Doubles, end: Doubles, shares: Doubles) -> Doubles:
    """Between (..., 4) unit quaternions, at an even pace and the short way round."""
    cosines = np.einsum("...i,...i->...", start, end)
    angles = np.maximum(np.arccos(np.minimum(np.abs(cosines), 1)), 1e-6)
    sines = np.sin(angles)
    first, second = (
        np.sin((1 - shares) * angles) / sines,
        np.sin(shares * angles) / np.copysign(sines, cosines),
    )
    result: Doubles = start * first[..., None] + end * second[..., None]
    return result
