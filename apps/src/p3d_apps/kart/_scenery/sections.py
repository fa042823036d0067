"""Scenery cut up along a grid, for frustum culling."""

import numpy as np

import p3d
from p3d_apps._mesh_builder import shape
from p3d_apps._paint import Array, normals

_SECTION = 70


def sections(*models: Array) -> list[p3d.Shape3d]:
    """A mesh for each square of the map, so that a view draws only those before it. The outer ones are endless."""
    model = np.concatenate(models)
    # Faces that the sun misses would otherwise be all alike.
    model[:, 3] *= 0.94 + normals(model[:, :3]) @ [[0.06], [0.08], [0.09]]
    middles = model[:, :3, ::2].mean(axis=1)
    squares = ((middles - np.median(middles, axis=0)) // _SECTION).clip(-3, 2) @ (1, 6)
    return [shape(model[squares == square]) for square in np.unique(squares)]
