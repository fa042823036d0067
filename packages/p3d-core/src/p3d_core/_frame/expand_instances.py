"""Instanced batches written out as one mesh in world space, for work that goes face by face."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from p3d_core._errors import MAX_UNROLLED_TRIANGLES, LimitExceeded
from p3d_core._frame.batch import ONCE, Batch
from p3d_core._frame.memo import Memo
from p3d_core._geometry import affine
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.mesh import make_mesh
from p3d_core._scene.meshes import recentred
from p3d_core._surface.srgb import to_linear, to_srgb


def alike(batches: Sequence[Batch], what: str) -> list[tuple[Batch, ...]]:
    """Sets of batches that can become one. `what` says why, for the message when they are too many."""
    count = sum([batch.triangle_count for batch in batches])
    if count > MAX_UNROLLED_TRIANGLES:
        raise LimitExceeded(
            f"the view has {count:,} {what} triangles; the limit is {MAX_UNROLLED_TRIANGLES:,}"
        )
    sets: dict[Any, list[Batch]] = defaultdict(list)
    for batch in batches:
        sets[look_key(batch)].append(batch)
    return [tuple(each) for each in sets.values()]


def look_key(batch: Batch) -> tuple[Any, ...]:
    """Equal for batches that can be drawn in one call."""
    maps = tuple([(slot, each.key, each.smooth, each.repeat) for slot, each in batch.maps.items()])
    attributes = batch.mesh.normals is None, batch.mesh.uvs2 is None
    return maps, batch.material, batch.blend, attributes, batch.billboard, batch.depth_layer


def expand(batches: Sequence[Batch]) -> Batch:
    """One batch with one white instance, whose transform is at most a move. All faces wind outwards."""
    columns: dict[str, list[Array]] = defaultdict(list)
    first_vertex = first_polygon = 0
    for batch in batches:
        mesh, matrices = batch.mesh, batch.matrices()
        copies, vertices, triangles = len(matrices), len(mesh.positions), len(mesh.faces)
        copy = np.arange(copies)[:, None]
        faces = np.where(affine.mirrored(matrices)[:, None, None], mesh.faces[:, [0, 2, 1]], mesh.faces)
        polygons = np.arange(triangles) if mesh.polygons is None else mesh.polygons
        tints = np.ones((vertices, 4), np.float32) if mesh.colors is None else mesh.colors
        columns["positions"].append(affine.transform_points(matrices, mesh.positions).reshape(-1, 3))
        columns["faces"].append((faces + (first_vertex + vertices * copy[:, None])).reshape(-1, 3))
        columns["polygons"].append((polygons + (first_polygon + (int(polygons[-1]) + 1) * copy)).ravel())
        colors = batch.instances.colors[:, None] * tints
        if batch.material.metallic is not None and mesh.colors is not None:
            colors[..., :3] = to_srgb(
                to_linear(batch.instances.colors[:, None, :3]) * to_linear(tints[:, :3])
            )
        columns["colors"].append(colors.reshape(-1, 4))
        if mesh.normals is not None:
            columns["normals"].append(affine.transform_normals(matrices, mesh.normals).reshape(-1, 3))
        if mesh.uvs is not None and batch.maps:
            columns["uvs"].append(np.tile(mesh.uvs, (copies, 1)))
        if mesh.uvs2 is not None and batch.maps:
            columns["uvs2"].append(np.tile(mesh.uvs2, (copies, 1)))
        first_vertex += copies * vertices
        first_polygon += copies * (int(polygons[-1]) + 1)
    arrays = {name: np.concatenate(pieces) for name, pieces in columns.items()}
    arrays["positions"], shift = recentred(arrays["positions"])
    return replace(batches[0], mesh=make_mesh(**arrays), instances=ONCE, transform=affine.stack([shift])[0])


class Expanded:
    """Expands sets of batches, and remembers the results for a frame."""

    def __init__(self) -> None:
        self._local: Memo[tuple[Any, ...], Batch] = Memo()
        self._moved: Memo[tuple[Batch, ...], Batch] = Memo()
        self._world: Memo[tuple[Batch, ...], Batch] = Memo()

    def single(self, batches: tuple[Batch, ...]) -> Batch:
        """One batch with one instance. A set that moves as a whole keeps its mesh, so it is uploaded once."""
        first = batches[0]
        if len(batches) == len(first.instances.colors) == 1:
            return first
        if any(batch.transform.tobytes() != first.transform.tobytes() for batch in batches):
            return self.in_world(batches)
        unmoved = tuple(
            [
                (batch.mesh, batch.instances, not batch.maps, batch.material.metallic is None)
                for batch in batches
            ]
        )
        local = self._local.get(
            unmoved, lambda _: expand([replace(each, transform=affine.IDENTITY_MATRIX) for each in batches])
        )
        return self._moved.get(
            batches,
            lambda _: replace(
                first,
                mesh=local.mesh,
                instances=ONCE,
                transform=affine.compose_arrays(first.transform, local.transform),
            ),
        )

    def in_world(self, batches: tuple[Batch, ...]) -> Batch:
        return self._world.get(batches, expand)

    def end_frame(self) -> None:
        for memo in (self._local, self._moved, self._world):
            memo.end_frame()
