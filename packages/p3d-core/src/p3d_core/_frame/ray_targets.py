"""Shapes as a ray searches them. What is worked out for a mesh or a cached shape is kept while that lives."""

import weakref
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from p3d_core._geometry import affine
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._geometry.mesh import Mesh
from p3d_core._geometry.ray_index import Sieve, boxes_of, pierce
from p3d_core._geometry.triangulate import triangulate
from p3d_core._scene.nodes import Body, Cached, Copies, Group, Polygon, Surface
from p3d_core._scene.shape3d import Shape3d

Tag = tuple[object, ...]
"""Empty, or the user's value."""

# A cached shape that is deeper is opened like a plain group, which takes no recursion.
_DEEPEST_SHARED = 32
_FIRST_BATCH = 8


class Search(NamedTuple):
    within: float
    """Only nearer hits count."""
    facing: Doubles
    """(3, 2): the directions that billboards spread along, in the ray's terms."""


class Found(NamedTuple):
    distance: float
    normal: Doubles
    """In the ray's terms, of any length."""
    ray: int
    """Which of those that were given."""
    face: int
    tag: Tag = ()
    instance: int | None = None


class Target(Protocol):
    @property
    def box(self) -> Doubles: ...

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        """The rays (K, 3, 4) are one ray of the world, in the space of each copy."""


class _Triangles:
    """Those of a mesh; or with `tags`, of loose polygons. `faces` says which each belongs to."""

    def __init__(self, corners: Array, faces: Array | None, tags: Sequence[Tag] | None = None) -> None:
        self._corners, self._faces, self._tags, self._sieve = corners, faces, tags, Sieve(boxes_of(corners))
        self.box = self._sieve.box

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        which, triangles, _ = self._sieve.met(rays, search.within)
        if not len(which):
            return None
        distances, normals = pierce(rays[which], self._corners[triangles])
        k = np.lexsort((triangles, which, distances))[0]
        if not distances[k] < search.within:
            return None
        face = int(triangles[k] if self._faces is None else self._faces[triangles[k]])
        found = Found(float(distances[k]), normals[k], int(which[k]), face)
        return found if self._tags is None else found._replace(face=0, tag=self._tags[face])


class _Billboard:
    # It turns, and a stretch along one axis may show along any other, so no box is sure to hold it.
    box = np.array([[0.0] * 3, [1e30] * 3])

    def __init__(self, sheet: _Triangles) -> None:
        self._sheet = sheet

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        turned = rays.copy()
        turned[..., :2] = search.facing * np.linalg.norm(rays[..., :2], axis=1, keepdims=True)
        return self._sheet.nearest(turned, search)


class Table:
    """Targets, each in its places. With no `tags` they are numbered: the copies of `instances`."""

    def __init__(
        self, targets: Sequence[Target], kinds: Array, matrices: Doubles, tags: Sequence[Tag] | None
    ) -> None:
        self._targets, self._kinds, self._matrices, self._tags = targets, kinds, matrices, tags
        own = np.reshape([target.box for target in targets], (-1, 2, 3))[kinds]
        centres = np.einsum("nij,nj->ni", matrices[..., :3], own[:, 0]) + matrices[..., 3]
        halves = np.einsum("nij,nj->ni", np.abs(matrices[..., :3]), own[:, 1])
        self._sieve = Sieve(np.stack([centres, halves], axis=1))
        self.box = self._sieve.box

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        which, rows, entries = self._sieve.met(rays, search.within)
        order, best, count = np.argsort(entries, kind="stable"), None, _FIRST_BATCH
        # The nearest few mostly hold a hit, which rules out the rest.
        while len(order := order[entries[order] < search.within]):
            batch, order, count = order[:count], order[count:], 4 * count
            kinds = self._kinds[rows[batch]]
            for kind in dict.fromkeys(kinds.tolist()):
                own = batch[(kinds == kind) & (entries[batch] < search.within)]
                if not len(own):
                    continue
                inner = affine.compose_arrays(rays[which[own]], self._matrices[rows[own]])
                if (found := self._targets[kind].nearest(inner, search)) is not None:
                    best = self._named(found, int(rows[own[found.ray]]))._replace(
                        ray=int(which[own[found.ray]])
                    )
                    search = search._replace(within=found.distance)
        return best

    def _named(self, found: Found, row: int) -> Found:
        if self._tags is not None:
            return found._replace(tag=found.tag or self._tags[row])
        return found if found.instance is not None else found._replace(instance=row)


_meshes: weakref.WeakKeyDictionary[Mesh, _Triangles] = weakref.WeakKeyDictionary()


def table_of(shapes: Sequence[Shape3d]) -> Table:
    numbers: dict[object, int] = {}
    targets: list[Target] = []
    placed: list[tuple[int, Affine, Tag]] = []
    polygons: list[tuple[Polygon, Affine, Tag]] = []
    for body, m, tag in _leaves(shapes):
        if isinstance(body, Polygon):
            polygons.append((body, m, tag))
            continue
        key = (body.mesh, body.billboard) if isinstance(body, Surface) else body
        if key not in numbers:
            numbers[key] = len(targets)
            targets.append(_target(body))
        placed.append((numbers[key], m, tag))
    if polygons:
        placed.append((len(targets), IDENTITY, ()))
        targets.append(_merged(polygons))
    kinds, matrices, tags = zip(*placed, strict=True) if placed else ((), (), ())
    return Table(targets, np.array(kinds, np.intp), affine.stack(matrices), tags)


def _leaves(shapes: Sequence[Shape3d]) -> Iterator[tuple[Body, Affine, Tag]]:
    """Meshes, polygons, instances and cached shapes."""
    path: list[tuple[Affine, Tag, Iterator[Shape3d]]] = [(IDENTITY, (), iter(shapes))]
    while path:
        outer, outer_tag, children = path[-1]
        for child in children:
            body = child._body
            if not body.triangles:
                continue
            m, tag = affine.compose(outer, matrix_of(child._m)), child._look[3] or outer_tag
            shared = isinstance(body, Copies) or (isinstance(body, Cached) and body.depth <= _DEEPEST_SHARED)
            if isinstance(body, Group) and not shared:
                path.append((m, tag, iter(body.children)))
                break
            yield body, m, tag
        else:
            path.pop()


def _target(body: Body) -> Target:
    if isinstance(body, Surface):
        mesh = body.mesh
        if mesh not in _meshes:
            _meshes[mesh] = _Triangles(mesh.positions.take(mesh.faces, axis=0), mesh.polygons)
        return _Billboard(_meshes[mesh]) if body.billboard else _meshes[mesh]
    assert isinstance(body, Cached)
    if Table not in body.prepared:
        table = table_of(body.children)
        if isinstance(body, Copies):
            table = Table([table], np.zeros(len(body.matrices), np.intp), body.matrices, None)
        body.prepared[Table] = table
    target: Target = body.prepared[Table]
    return target


def _merged(polygons: Sequence[tuple[Polygon, Affine, Tag]]) -> _Triangles:
    bodies, transforms, tags = zip(*polygons, strict=True)
    counts, widths = np.array([(body.triangles + 2, body.layout.width) for body in bodies]).T
    steps = widths.repeat(counts)
    points = np.frombuffer(b"".join([body.data for body in bodies]))[
        (steps.cumsum() - steps)[:, None] + [0, 1, 2]
    ]
    faces, numbers = triangulate(points, np.arange(len(points)), counts)
    matrices = affine.stack(transforms).repeat(counts, axis=0)
    points = sum(matrices[..., k] * points[:, k, None] for k in range(3)) + matrices[..., 3]
    return _Triangles(points[faces], numbers, tags)
