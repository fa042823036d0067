"""Transforms as glTF animates them: a translation, a quaternion (x, y, z, w) and a scale, ten numbers in all."""

import numpy as np

from p3d_core._geometry.arrays import Array, Doubles, unit_rows

TRANSLATION, ROTATION, SCALE, WIDTH = slice(0, 3), slice(3, 7), slice(7, 10), 10


def _products_to_matrix() -> Doubles:
    """(16, 9): how a rotation matrix, less the identity, is made of the products of a quaternion's parts."""
    table = np.zeros((4, 4, 3, 3))
    for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        table[j, j, i, i] = table[k, k, i, i] = table[k, 3, i, j] = -2
        table[i, j, i, j] = table[i, j, j, i] = table[k, 3, j, i] = 2
    return table.reshape(16, 9)


_ROTATIONS = _products_to_matrix()


def composed(values: Array) -> Doubles:
    """(..., 10) to (..., 3, 4)."""
    shape, turns = values.shape[:-1], unit_rows(values[..., ROTATION].astype(np.float64))
    linear = np.einsum("...i,...j->...ij", turns, turns).reshape(*shape, 16) @ _ROTATIONS
    linear[..., ::4] += 1
    result = np.empty((*shape, 3, 4))
    result[..., :3] = linear.reshape(*shape, 3, 3) * values[..., None, SCALE]
    result[..., 3] = values[..., TRANSLATION]
    return result


def decomposed(matrix: Doubles) -> Doubles:
    """The ten numbers of a (3, 4) matrix that has no shear."""
    scales = np.linalg.norm(matrix[:, :3], axis=0) * (-1 if np.linalg.det(matrix[:, :3]) < 0 else 1, 1, 1)
    # The nearest rotation is the quaternion that maximises this quadratic form.
    form = (_ROTATIONS @ (matrix[:, :3] / np.where(scales, scales, 1)).ravel()).reshape(4, 4)
    return np.concatenate([matrix[:, 3], np.linalg.eigh(form + form.T)[1][:, -1], scales])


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
