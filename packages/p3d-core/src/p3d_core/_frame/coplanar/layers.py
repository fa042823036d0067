"""From conflicts to the fewest layers, and parts split by layer."""

from collections.abc import Iterator, Sequence

import numpy as np

from p3d_core._frame.batch import instances_of
from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.bodies import Bodies
from p3d_core._frame.coplanar.conflicts import conflicts_in
from p3d_core._geometry.arrays import Array, sealed
from p3d_core._geometry.mesh import Mesh

MAX_LAYER = 100
"""A rasterizer draws this layer about a pixel too near, and each costs a draw call."""


def layers_by_rank(scene: Sequence[Bodies], count: int) -> Array | None:
    """The lowest layer that each of `count` ranks can have, or None if that is 0 for all."""
    conflicts = conflicts_in(scene)
    if conflicts is None:
        return None
    earlier, later, gaps = conflicts
    layers = np.zeros(count, np.intp)
    # Longest paths, by Bellman-Ford. Every edge points to a later rank, so there is no cycle.
    while True:
        wanted = np.minimum(layers[earlier] + gaps, MAX_LAYER)
        low = wanted > layers[later]
        if not low.any():
            return layers
        np.maximum.at(layers, later[low], wanted[low])


def by_layer(layers: Array) -> Iterator[tuple[int, Array]]:
    """Each layer that is used, with its rows."""
    for layer in np.flatnonzero(np.bincount(layers)).tolist():
        yield layer, np.flatnonzero(layers == layer)


def split(part: Part, layers: Array) -> Iterator[Part]:
    """`layers` has one for each instance; or for each triangle, if the part is merged polygons."""
    for layer, rows in by_layer(layers):
        if len(rows) == len(layers):
            yield part._replace(layer=layer)
        elif len(part.instances.colors) > 1:
            instances = instances_of(part.instances.matrices[rows], part.instances.colors[rows])
            yield part._replace(instances=instances, layer=layer)
        else:
            yield part._replace(mesh=_submesh(part.mesh, rows), layer=layer)


def _submesh(mesh: Mesh, rows: Array) -> Mesh:
    used, faces = np.unique(mesh.faces[rows], return_inverse=True)
    return Mesh(
        sealed(mesh.positions[used], np.float32),
        sealed(faces.reshape(-1, 3), np.uint32),
        polygons=None if mesh.polygons is None else sealed(mesh.polygons[rows], np.uint32),
        _skipped=mesh._skipped,
        **{name: sealed(values[used], np.float32) for name, values in mesh.attributes.items()},
    )
