"""Shapes indexed for ray casts. The index of a mesh or a cached shape is kept for as long as that exists."""

import weakref
from collections.abc import Iterator, Sequence

import numpy as np

from p3d_core._frame.view_dependent import Found, Search, Tag, Target, ViewDependent, kind_of
from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._geometry.mesh import Mesh
from p3d_core._geometry.ray_index import RayIndex, boxes_of, intersect
from p3d_core._geometry.triangulate import triangulate
from p3d_core._scene.nodes import Cached, Copies, Group, LoosePolygon, Node, Shape, Surface

# A cached shape that is deeper is opened like a plain group, which takes no recursion.
_DEEPEST_SHARED = 32
_FIRST_BATCH = 8
_TIE = 1 + 1e-6
"""Faces whose distances differ by less than this factor lie in one plane, where the later one shows."""


class _Triangles:
    """Those of a mesh; or with `tags`, of loose polygons. `faces` says which each belongs to."""

    def __init__(self, corners: Array, faces: Array | None, tags: Sequence[Tag] | None = None) -> None:
        self._corners, self._faces, self._tags, self._index = (
            corners,
            faces,
            tags,
            RayIndex(boxes_of(corners)),
        )
        self.box = self._index.box

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        which, triangles, _ = self._index.met(rays, search.within)
        if not len(which):
            return None
        distances, normals = intersect(rays[which], self._corners[triangles])
        k = np.lexsort((triangles, which, distances))[0]
        if not distances[k] < search.within:
            return None
        if self._tags is not None:
            k = np.where(distances <= distances[k] * _TIE, triangles, -1).argmax()
        face = int(triangles[k] if self._faces is None else self._faces[triangles[k]])
        found = Found(float(distances[k]), normals[k], int(which[k]), face)
        return found if self._tags is None else found._replace(tag=self._tags[face])


class Table:
    """Targets, each in its places. With no `tags` they are numbered: the copies of `instances`.

    If there are loose polygons, they are the last row, and `rows_before` has the number of rows listed before each.
    """

    def __init__(
        self,
        targets: Sequence[Target],
        kinds: Array,
        matrices: Doubles,
        tags: Sequence[Tag] | None,
        rows_before: Sequence[int] = (),
    ) -> None:
        self._targets, self._kinds, self._matrices, self._tags = targets, kinds, matrices, tags
        self._rows_before, self._loose = rows_before, len(kinds) - 1 if rows_before else None
        own = np.reshape([target.box for target in targets], (-1, 2, 3))[kinds]
        centres = np.einsum("nij,nj->ni", matrices[..., :3], own[:, 0]) + matrices[..., 3]
        halves = np.einsum("nij,nj->ni", np.abs(matrices[..., :3]), own[:, 1])
        self._index = RayIndex(np.stack([centres, halves], axis=1))
        self.box = self._index.box

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        which, rows, entries = self._index.met(rays, search.within)
        order = np.lexsort((-rows, entries))
        best, rank = None, -1.0
        # After the first hit, only later rows are searched, for a face in the same plane.
        while hit := self._first(rays, search, which[order], rows[order], entries[order]):
            found, row = hit
            if best is None:
                search = search._replace(within=min(search.within, found.distance * _TIE))
            own = self._rows_before[found.face] - 0.5 if row == self._loose else row
            if own > rank:
                best, rank = self._named(found, row), own
            order = order[(rows[order] > rank) & (rows[order] != row)]
        return best

    def _first(
        self, rays: Doubles, search: Search, which: Array, rows: Array, entries: Array
    ) -> tuple[Found, int] | None:
        """The nearest hit and its row, among pairs of a ray and a row that are sorted by their entries."""
        best, start, count = None, 0, _FIRST_BATCH
        # The nearest few mostly hold a hit, which rules out the rest.
        while start < len(entries) and entries[start] < search.within:
            batch = np.arange(start, min(start + count, len(entries)))
            start, count, kinds = start + count, 4 * count, self._kinds[rows[batch]]
            for kind in dict.fromkeys(kinds.tolist()):
                own = batch[(kinds == kind) & (entries[batch] < search.within)]
                if not len(own):
                    continue
                inner = affine.compose_arrays(rays[which[own]], self._matrices[rows[own]])
                if (found := self._targets[kind].nearest(inner, search)) is not None:
                    best = found._replace(ray=int(which[own[found.ray]])), int(rows[own[found.ray]])
                    search = search._replace(within=found.distance)
        return best

    def _named(self, found: Found, row: int) -> Found:
        if row == self._loose:
            return found._replace(face=0)
        if self._tags is not None:
            return found._replace(tag=found.tag or self._tags[row])
        return found if found.instance is not None else found._replace(instance=row)


_meshes: weakref.WeakKeyDictionary[Mesh, _Triangles] = weakref.WeakKeyDictionary()


def table_of(shapes: Sequence[Shape]) -> Table:
    numbers: dict[object, int] = {}
    targets: list[Target] = []
    placed: list[tuple[int, Affine, Tag]] = []
    polygons: list[tuple[LoosePolygon, Affine, Tag]] = []
    rows_before: list[int] = []
    for node, m, tag in _leaves(shapes):
        if isinstance(node, LoosePolygon):
            polygons.append((node, m, tag))
            rows_before.append(len(placed))
            continue
        key = (node.mesh, kind_of(node)) if isinstance(node, Surface) else node
        if key not in numbers:
            numbers[key] = len(targets)
            targets.append(_target(node))
        placed.append((numbers[key], m, tag))
    if polygons:
        placed.append((len(targets), IDENTITY, ()))
        targets.append(_merged(polygons))
    kinds, matrices, tags = zip(*placed, strict=True) if placed else ((), (), ())
    return Table(targets, np.array(kinds, np.intp), affine.stack(matrices), tags, rows_before)


def _leaves(shapes: Sequence[Shape]) -> Iterator[tuple[Node, Affine, Tag]]:
    """Meshes, polygons, instances and cached shapes."""
    path: list[tuple[Affine, Tag, Iterator[Shape]]] = [(IDENTITY, (), iter(shapes))]
    while path:
        outer, outer_tag, children = path[-1]
        for child in children:
            node = child._node
            if not node.triangles:
                continue
            m, tag = affine.compose(outer, matrix_of(child._m)), child._appearance[3] or outer_tag
            shared = isinstance(node, Copies) or (isinstance(node, Cached) and node.depth <= _DEEPEST_SHARED)
            if isinstance(node, Group) and not shared:
                path.append((m, tag, iter(node.children)))
                break
            yield node, m, tag
        else:
            path.pop()


def _target(node: Node) -> Target:
    if isinstance(node, Surface):
        mesh = node.mesh
        if mesh not in _meshes:
            _meshes[mesh] = _Triangles(mesh.positions.take(mesh.faces, axis=0), mesh.polygons)
        return node.ray_target(_meshes[mesh]) if isinstance(node, ViewDependent) else _meshes[mesh]
    assert isinstance(node, Cached)
    if Table not in node.prepared:
        table = table_of(node.children)
        if isinstance(node, Copies):
            table = Table([table], np.zeros(len(node.matrices), np.intp), node.matrices, None)
        node.prepared[Table] = table
    target: Target = node.prepared[Table]
    return target


def _merged(polygons: Sequence[tuple[LoosePolygon, Affine, Tag]]) -> _Triangles:
    nodes, transforms, tags = zip(*polygons, strict=True)
    counts, widths = np.array([(node.triangles + 2, node.layout.width) for node in nodes]).T
    steps = widths.repeat(counts)
    points = np.frombuffer(b"".join([node.data for node in nodes]))[
        (steps.cumsum() - steps)[:, None] + [0, 1, 2]
    ]
    faces, numbers = triangulate(points, np.arange(len(points)), counts)
    matrices = affine.stack(transforms).repeat(counts, axis=0)
    points = sum(matrices[..., k] * points[:, k, None] for k in range(3)) + matrices[..., 3]
    return _Triangles(points[faces], numbers, tags)
