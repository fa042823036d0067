"""The scene graph. A shape is a node, a transform and an appearance; nodes are shared and never change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from p3d_core._errors import MAX_INSTANCE_NESTING, MAX_LEAVES, MAX_NESTING, MAX_TRIANGLES, LimitExceeded
from p3d_core._geometry.aligned import Aligned
from p3d_core._geometry.arrays import Array, Doubles, Flags, Floats
from p3d_core._geometry.lazy_transform import LazyTransform
from p3d_core._geometry.mesh import Mesh, polygon_loops
from p3d_core._geometry.triangulate import triangulate
from p3d_core._scene.appearance import Appearance
from p3d_core._surface.texture import Texture

# Groups deeper than this are pickled as a flat table, since pickle recurses.
_PICKLE_DEPTH = 16


class Shape:
    """The data of a `Shape3d`, without its methods."""

    __slots__ = ("_appearance", "_m", "_node")
    _node: Node
    _m: LazyTransform
    """Only a solid's is ever less than a whole `Affine`."""
    _appearance: Appearance


class Node:
    """Every node knows its size, so that a scene past the limits is refused before any work."""

    __slots__ = ()
    name: str
    """What the user asked for, such as `cube`."""
    leaves: int = 1
    triangles: int = 0
    depth: int = 0
    """How many groups lie between this and its deepest leaf."""
    copy_depth: int = 0
    """The same for `instances`."""
    has_settings: bool = False


class Setting(Node):
    """A leaf that is no geometry, but part of how its view looks: a light, fog, background or HUD shape."""

    __slots__ = ()
    has_settings = True
    takes_tint = False
    on_screen = False
    """Whether it stays where it is when a group around it moves."""


class Vertices(NamedTuple):
    positions: Array
    normals: Array | None
    uvs: Array | None
    colors: Array | None
    texture: Texture | None


class Geometry(Node):
    """A leaf that is drawn. Its bounds, triangles and polygons come from these methods, in its own space."""

    __slots__ = ()

    def vertices(self) -> Vertices:
        raise NotImplementedError

    def faces(self) -> Array:
        """(F, 3) indices of `vertices`."""
        raise NotImplementedError

    def loops(self) -> list[list[int]]:
        """The vertices around each polygon."""
        raise NotImplementedError

    def points(self) -> Array:
        """(N, 3), which its bounds must hold."""
        return self.vertices().positions


class Surface(Geometry):
    """A mesh. Those with equal meshes and textures are drawn as instances of one batch."""

    __slots__ = ("has_settings", "leaves", "mesh", "name", "texture", "triangles")

    def __init__(self, name: str, mesh: Mesh, texture: Texture | None = None) -> None:
        self.name, self.mesh, self.texture, self.triangles = name, mesh, texture, len(mesh.faces)
        # Every frame reads these for every shape, and slots are quicker than attributes of the class.
        self.leaves, self.has_settings = 1, False

    def vertices(self) -> Vertices:
        mesh = self.mesh
        uvs = None if self.texture is None and self.name != "mesh" else mesh.uvs
        return Vertices(mesh.positions, mesh.normals, uvs, mesh.colors, self.texture)

    def faces(self) -> Array:
        return self.mesh.faces

    def loops(self) -> list[list[int]]:
        return polygon_loops(self.mesh)

    def points(self) -> Array:
        return self.mesh._points


@dataclass(frozen=True, slots=True)
class Layout:
    """What follows the three coordinates of each corner of a polygon: a normal, a (u, v), or nothing."""

    normals: bool = False
    texture: Texture | None = None

    @property
    def width(self) -> int:
        return 6 if self.normals else 3 if self.texture is None else 5


class LoosePolygon(Geometry):
    """Corners as packed doubles. They become triangles when the frame merges all its polygons at once."""

    __slots__ = ("data", "layout", "triangles")

    def __init__(self, data: bytes, layout: Layout, triangles: int) -> None:
        self.data, self.layout, self.triangles = data, layout, triangles

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"polygon3d of {self.triangles + 2} points"

    def vertices(self) -> Vertices:
        rows, texture = np.frombuffer(self.data).reshape(-1, self.layout.width), self.layout.texture
        normals, uvs = rows[:, 3:] if self.layout.normals else None, rows[:, 3:] if texture else None
        return Vertices(rows[:, :3], normals, uvs, None, texture)

    def faces(self) -> Array:
        return triangulate(self.points(), np.array(self.loops()[0]), np.array([self.triangles + 2]))[0]

    def loops(self) -> list[list[int]]:
        return [list(range(self.triangles + 2))]


class Group(Node):
    """Shapes that are moved and changed as one."""

    __slots__ = ("children", "copy_depth", "depth", "has_settings", "leaves", "triangles")

    def __init__(self, children: tuple[Shape, ...]) -> None:
        leaves = triangles = depth = copy_depth = 0
        has_settings = False
        for child in children:
            node = child._node
            leaves += node.leaves
            triangles += node.triangles
            has_settings = has_settings or node.has_settings
            if node.depth:
                depth, copy_depth = max(depth, node.depth), max(copy_depth, node.copy_depth)
        if depth >= MAX_NESTING:
            raise LimitExceeded(
                f"groups are nested more than {MAX_NESTING:,} deep, which is the limit: "
                "collect shapes in a list, and group it once"
            )
        # An empty group counts as a leaf, since walking it takes as long.
        self.children, self.leaves, self.triangles = children, leaves or 1, triangles
        self.depth, self.copy_depth, self.has_settings = depth + 1, copy_depth, has_settings

    def arguments(self) -> tuple[Any, ...]:
        """What the constructor takes after the children."""
        return ()

    def __reduce__(self) -> tuple[Any, ...]:
        if self.depth <= _PICKLE_DEPTH:
            return type(self), (self.children, *self.arguments())
        return _from_table, (type(self.children[0]), _to_table(self))


class Cached(Group):
    """A group whose batches are worked out once, and kept in `prepared`."""

    __slots__ = ("prepared",)

    def __init__(self, children: tuple[Shape, ...]) -> None:
        super().__init__(children)
        self.prepared: dict[Any, Any] = {}


class Copies(Cached):
    """Its children, once for each of N transforms. Colours are (N, 3) or (N, 4), from 0 to 1.

    A copy that is `missing` has a matrix of NaN. It stays in the table, so that the others keep their numbers.
    """

    __slots__ = ("_matrices", "colors", "count", "missing", "transforms")

    def __init__(
        self,
        children: tuple[Shape, ...],
        transforms: Doubles | Aligned,
        colors: Floats | None,
        missing: Flags | None,
    ) -> None:
        count = transforms.places.shape[1] if isinstance(transforms, Aligned) else len(transforms)
        super().__init__(children if count and (missing is None or not missing.all()) else ())
        self.transforms, self.count, self.colors, self.missing = transforms, count, colors, missing
        self._matrices = transforms
        self.leaves, self.triangles = self.leaves * count or 1, self.triangles * count
        self.copy_depth += 1
        if self.copy_depth > MAX_INSTANCE_NESTING:
            raise LimitExceeded(
                f"instances are nested more than {MAX_INSTANCE_NESTING} deep, which is the limit"
            )

    @property
    def matrices(self) -> Doubles:
        if isinstance(self._matrices, Aligned):
            self._matrices = self._matrices.matrices()
        return self._matrices

    def arguments(self) -> tuple[Any, ...]:
        return self.transforms, self.colors, self.missing

    def present(self) -> tuple[Doubles, Floats | None]:
        """The matrices and colours of the copies that are not missing."""
        if self.missing is None:
            return self.matrices, self.colors
        return self.matrices[~self.missing], None if self.colors is None else self.colors[~self.missing]


def check_size(leaves: int, triangles: int) -> None:
    for count, limit, what in ((leaves, MAX_LEAVES, "leaves"), (triangles, MAX_TRIANGLES, "triangles")):
        if count > limit:
            size = f"{count:,}" if count < 10**18 else "countless"
            raise LimitExceeded(f"the scene has {size} {what}; the limit is {limit:,}")


def _to_table(root: Group) -> list[Any]:
    """A row for each deep group, children first. A deep child's node is replaced by the number of its row."""
    deep, waiting = {id(root): root}, [root]
    while waiting:
        for child in waiting.pop().children:
            node = child._node
            if isinstance(node, Group) and node.depth > _PICKLE_DEPTH and id(node) not in deep:
                deep[id(node)] = node
                waiting.append(node)
    groups = sorted(deep.values(), key=lambda group: group.depth)
    rows = {id(group): row for row, group in enumerate(groups)}
    return [
        (
            type(group),
            [
                (rows.get(id(child._node), child._node), child._m, child._appearance)
                for child in group.children
            ],
            group.arguments(),
        )
        for group in groups
    ]


def _from_table(shape_class: type[Shape], table: list[Any]) -> Group:
    groups: list[Group] = []
    for kind, children, arguments in table:
        shapes = tuple([shape_class() for _ in children])
        for shape, (node, m, look) in zip(shapes, children, strict=True):
            shape._node, shape._m, shape._appearance = groups[node] if type(node) is int else node, m, look
        groups.append(kind(shapes, *arguments))
    return groups[-1]


def check_scenes(scenes: Sequence[Sequence[Shape]], counts_triangles: bool) -> None:
    """Refuse a frame whose views together are past the limits, from the counts that their nodes keep."""
    leaves = sum([shape._node.leaves for shapes in scenes for shape in shapes])
    triangles = (
        sum([shape._node.triangles for shapes in scenes for shape in shapes]) if counts_triangles else 0
    )
    check_size(leaves, triangles)
