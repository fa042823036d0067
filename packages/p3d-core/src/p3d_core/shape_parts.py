"""Taking shapes apart, and placing many at once. The physics package uses it, and programs do not."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from p3d_core._frame.view_dependent import ViewDependent
from p3d_core._geometry.affine import IDENTITY, compose, compose_arrays
from p3d_core._geometry.arrays import Array, Doubles, sealed
from p3d_core._geometry.lazy_transform import matrices_of, matrix_of
from p3d_core._scene.appearance import PLAIN, WHITE, fractions
from p3d_core._scene.nodes import Copies, Geometry, LoosePolygon, Surface
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene.walk import walk

# Fewer alike than this are quicker one by one.
_FEWEST_INSTANCES = 24


class Part(NamedTuple):
    """A leaf's triangles in its own space, and the (N, 3, 4) transforms of its copies."""

    kind: str
    """`polygon`, or the function that made it, such as `sphere` or `mesh`. Every cube is a `box`."""
    positions: Array
    faces: Array
    matrices: Doubles


def surface_parts(shape: Shape3d) -> Iterator[Part]:
    """The leaves that have a surface of their own. Lights, speakers and what faces the camera have none."""
    for leaf in walk([shape]):
        node = leaf.node
        if isinstance(node, Geometry) and not isinstance(node, ViewDependent):
            kind = "polygon" if isinstance(node, LoosePolygon) else node.name.replace("textured_cube", "box")
            yield Part(kind, node.vertices().positions, node.faces(), leaf.matrices())


def geometry_key(shape: Shape3d) -> Hashable:
    """Shapes with equal keys have the same surface, whatever their colours."""
    node = shape._node
    return node.mesh if type(node) is Surface else node, shape._m


class _Alike(NamedTuple):
    shape: Shape3d
    rows: Array
    matrices: Doubles
    colors: Array | None


class Crowd:
    """Shapes that get a new transform each in every frame. Those that differ only in size and colour are instanced."""

    def __init__(self, shapes: Sequence[Shape3d]) -> None:
        kinds: dict[Any, list[int]] = defaultdict(list)
        for row, shape in enumerate(shapes):
            node, look = shape._node, shape._appearance
            if node.has_settings or look[3]:
                kinds[row].append(row)
            elif type(node) is Surface:
                kinds[node.mesh, node.texture, look[1], look[2]].append(row)
            else:
                kinds[node, look].append(row)
        many = [rows for rows in kinds.values() if len(rows) >= _FEWEST_INSTANCES]
        self._alike = [_alike([shapes[row] for row in rows], rows) for rows in many]
        self._rows = sorted(row for rows in kinds.values() if len(rows) < _FEWEST_INSTANCES for row in rows)
        self._singles = [
            (s._node, matrix_of(s._m), s._appearance) for s in map(shapes.__getitem__, self._rows)
        ]

    def placed(self, matrices: Doubles) -> list[Shape3d]:
        """All the shapes, each under its own one of (N, 3, 4) transforms."""
        shapes = []
        for shape, rows, own, colors in self._alike:
            placed = sealed(compose_arrays(matrices.take(rows, axis=0), own), np.float64)
            shapes.append(assemble(Copies((shape,), placed, colors, None), IDENTITY, PLAIN))
        outer = matrices[self._rows].reshape(-1, 12).tolist()
        for (node, m, look), row in zip(self._singles, outer, strict=True):
            shapes.append(assemble(node, compose(tuple(row), m), look))
        return shapes


def _alike(shapes: list[Shape3d], rows: list[int]) -> _Alike:
    node, look, colors = shapes[0]._node, shapes[0]._appearance, None
    paints = [shape._appearance[0] for shape in shapes]
    if len(set(paints)) > 1:
        look, colors = (WHITE, *look[1:]), sealed(fractions(b"".join(paints)).reshape(-1, 3), np.float32)
    matrices = matrices_of([shape._m for shape in shapes])
    return _Alike(assemble(node, IDENTITY, look), np.array(rows), matrices, colors)
