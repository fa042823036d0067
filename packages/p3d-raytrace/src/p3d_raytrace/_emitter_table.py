"""The table from which a few plain glowing triangles are sampled 16 rays at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# A rarer triangle would get too few of float32's random numbers to be covered evenly.
MOST_TABULATED, _RAREST = 32, 1e-3

Array = NDArray[Any]


def emitter_table(
    corners: Array, reaches: Array, normals: Array, instances: Array, glows: Array, shares: Array
) -> Array | None:
    """That field of a `layout.View`, if these triangles suit it. Each argument has a row for each.

    `normals` are in their meshes' own space, `reaches` as in `Build.planes`, and `shares` are the probabilities.
    """
    if not shares.min() >= _RAREST:
        return None
    normals = np.einsum("nj,nji->ni", normals, instances["normal_matrix"].reshape(-1, 3, 4)[:, :, :3])
    errors, edges = np.abs(normals).sum(axis=1) * reaches, corners[:, 1:] - corners[:, :1]
    vectors = corners[:, 0], edges[:, 0], edges[:, 1], normals, instances["tint"][:, :3]
    numbers = shares.cumsum() - shares, 1 / shares, errors, instances["density"], glows
    return np.dstack([np.stack(vectors, axis=1), np.stack(numbers, axis=1)]).astype(np.float32, order="C")
