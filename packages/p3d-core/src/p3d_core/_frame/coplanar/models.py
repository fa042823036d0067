"""Models: geometry in its own space, which any number of bodies may share.

Most frames need only a model's box, so everything else is worked out when it is first asked for.
"""

import math
import struct
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from p3d_core._frame.coplanar.facets import NO_FACETS, Facets, facets_of, rounding_of
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.cached import cached_property
from p3d_core._geometry.mesh import Mesh, face_normals

Answer = TypeVar("Answer")

HEAVY = 2000
"""Models with more triangles are not searched if that can be helped."""
_SIDE_BITS = 1 << np.arange(6, dtype=np.uint8)


class Model:
    """The geometry that bodies share."""

    box: list[float]
    """The centre and the half size."""
    triangles: int
    is_group = False
    top: int = 0
    """The highest depth layer among its own faces."""

    def __init__(self) -> None:
        self.token = object()
        """Stands for the model in a cache key, without keeping it alive."""
        self._latest: dict[str, tuple[object, Any]] = {}
        """For each kind of search that began with this model, the last question and its answer."""

    def inward(self, two_sided: bool) -> list[bool]:
        """For each side of the box (−X, −Y, −Z, +X, +Y, +Z): whether a face lies in it and shows from inside.

        Something that touches a side from outside can share a visible face with the model only if so.
        """
        raise NotImplementedError

    def remembered(self, search: str, question: object, answer: Callable[[], Answer]) -> Answer:
        """`answer()`, unless the question is the same as last time: programs rebuild much that did not change."""
        latest = self._latest.get(search)
        if latest is None or latest[0] != question:
            latest = self._latest[search] = question, answer()
        result: Answer = latest[1]
        return result

    @cached_property
    def traits(self) -> bytes:
        """`top`, `triangles`, `is_group` and the binary exponent of its size, as int64, to be joined in a table."""
        return struct.pack("4q", self.top, self.triangles, self.is_group, math.frexp(max(self.box[3:]))[1])

    @cached_property
    def look(self) -> float:
        """The look that all its facets share, or NaN if they differ."""
        raise NotImplementedError

    @cached_property
    def facets(self) -> Facets:
        raise NotImplementedError

    @cached_property
    def starts(self) -> Array:
        """The first triangle of each facet."""
        starts: Array = self.facets.counts.cumsum() - self.facets.counts
        return starts

    @cached_property
    def frames(self) -> Doubles:
        """(3, 4, F): a corner and two edges of the first triangle of each facet, in homogeneous columns."""
        corners = self.facets.corners[self.starts].transpose(1, 2, 0)
        frames = np.zeros((3, 4, corners.shape[2]))
        frames[:, :3], frames[0, 3] = corners, 1
        frames[1:, :3] -= corners[0]
        return frames

    @cached_property
    def error_weights(self) -> Doubles:
        """(4, 2): per column of a matrix, how much it magnifies the facets' rounding errors, and what it adds."""
        reach = [abs(centre) + half for centre, half in zip(self.box[:3], self.box[3:], strict=True)]
        return np.array([*[(each / (max(reach) or 1), 0) for each in reach], (0, 1e-15)])


class MeshModel(Model):
    def __init__(self, mesh: Mesh) -> None:
        super().__init__()
        # A shallow copy: holding the mesh itself would keep its entry in the weak `_models` alive for ever.
        self._mesh, self.box, self.triangles = replace(mesh), mesh._box, len(mesh.faces)
        vars(self._mesh)["_box"] = self.box

    @cached_property
    def look(self) -> float:
        return 0 if self._mesh.colors is None else math.nan

    def inward(self, two_sided: bool) -> list[bool]:
        return self._sides[two_sided]

    @cached_property
    def _sides(self) -> tuple[list[bool], list[bool]]:
        """`inward` for one-sided faces, and for two-sided ones."""
        mesh, (centre, half) = self._mesh, np.reshape(self.box, (2, 3, 1))
        columns, reach = np.ascontiguousarray(mesh.positions.T) - centre, half - rounding_of(mesh)
        # Each vertex gets a bit for each side that it lies in. A triangle lies in the sides that its corners share.
        in_side = np.vstack([columns <= -reach, columns >= reach])
        at = (in_side * _SIDE_BITS[:, None]).sum(axis=0, dtype=np.uint8)
        a, b, c = at.take(mesh.faces.T)
        sides = a & b & c
        flush = np.flatnonzero(sides)
        normals = face_normals(mesh.positions, mesh.faces[flush])
        within = sides[flush, None] & _SIDE_BITS > 0
        facing_in = np.hstack([normals > 0, normals < 0]) & within
        return facing_in.any(axis=0).tolist(), within.any(axis=0).tolist()

    @cached_property
    def facets(self) -> Facets:
        return facets_of(self._mesh, self.look)


class DeformedModel(Model):
    """A pose lasts one frame, so its faces are never searched. It goes above what comes before it and meets its box."""

    def __init__(self, mesh: Mesh) -> None:
        super().__init__()
        self.box, self.triangles, self.look, self.facets = mesh._box, HEAVY + 1, math.nan, NO_FACETS

    def inward(self, two_sided: bool) -> list[bool]:
        return [False] * 6


_models: WeakKeyDictionary[Mesh, Model] = WeakKeyDictionary()


def model_of(mesh: Mesh) -> Model:
    return _models.get(mesh) or _models.setdefault(
        mesh, (DeformedModel if mesh.deformation else MeshModel)(mesh)
    )
