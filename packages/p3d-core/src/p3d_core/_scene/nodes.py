"""What a 3D shape can hold. A shape is a body, a transform and a look; bodies are shared and never change."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from p3d_core._errors import MAX_INSTANCE_NESTING, MAX_LEAVES, MAX_NESTING, MAX_TRIANGLES, LimitExceeded
from p3d_core._geometry.arrays import Doubles, Flags, Floats
from p3d_core._geometry.mesh import Mesh
from p3d_core._surface.texture import Texture

if TYPE_CHECKING:
    from p3d_core._scene.shape3d import Shape3d

# Groups deeper than this are pickled as a flat table, since pickle recurses.
_PICKLE_DEPTH = 16


class Body:
    """Every body knows its size, so that a scene past the limits is refused before any work."""

    __slots__ = ()
    leaves: int = 1
    triangles: int = 0
    depth: int = 0
    """How many groups lie between this and its deepest leaf."""
    copy_depth: int = 0
    """The same for `instances`."""
    has_settings: bool = False


class Setting(Body):
    """A leaf that is no geometry, but part of how its view looks: a light, fog, background or HUD shape."""

    __slots__ = ()
    has_settings = True
    is_light = False
    on_screen = False
    """Whether it stays where it is when a group around it moves."""


class Surface(Body):
    """A mesh. The name says what the user asked for, such as `cube`. A billboard is turned to each camera."""

    __slots__ = ("billboard", "mesh", "name", "texture", "triangles")

    def __init__(
        self, name: str, mesh: Mesh, texture: Texture | None = None, billboard: bool = False
    ) -> None:
        self.billboard = billboard
        self.name, self.mesh, self.texture, self.triangles = name, mesh, texture, len(mesh.faces)


@dataclass(frozen=True, slots=True)
class Layout:
    """What follows the three coordinates of each corner of a polygon: a normal, a (u, v), or nothing."""

    normals: bool = False
    texture: Texture | None = None

    @property
    def width(self) -> int:
        return 6 if self.normals else 3 if self.texture is None else 5


class Polygon(Body):
    """Corners as packed doubles. They become triangles when the frame merges all its polygons at once."""

    __slots__ = ("data", "layout", "triangles")

    def __init__(self, data: bytes, layout: Layout, triangles: int) -> None:
        self.data, self.layout, self.triangles = data, layout, triangles


class Group(Body):
    """Shapes that are moved and changed as one."""

    __slots__ = ("children", "copy_depth", "depth", "has_settings", "leaves", "triangles")

    def __init__(self, children: tuple[Shape3d, ...]) -> None:
        leaves = triangles = depth = copy_depth = 0
        has_settings = False
        for child in children:
            body = child._body
            leaves += body.leaves
            triangles += body.triangles
            has_settings = has_settings or body.has_settings
            if body.depth:
                depth, copy_depth = max(depth, body.depth), max(copy_depth, body.copy_depth)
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
        return _from_table, (_to_table(self),)


class Cached(Group):
    """A group whose batches are worked out once, and kept in `prepared`."""

    __slots__ = ("prepared",)

    def __init__(self, children: tuple[Shape3d, ...]) -> None:
        super().__init__(children)
        self.prepared: dict[Any, Any] = {}


class Copies(Cached):
    """Its children, once for each of (N, 3, 4) transforms. Colours are (N, 3) or (N, 4), from 0 to 1.

    A copy that is `missing` has a matrix of NaN. It stays in the table, so that the others keep their numbers.
    """

    __slots__ = ("colors", "matrices", "missing")

    def __init__(
        self, children: tuple[Shape3d, ...], matrices: Doubles, colors: Floats | None, missing: Flags | None
    ) -> None:
        super().__init__(children if len(matrices) and (missing is None or not missing.all()) else ())
        self.matrices, self.colors, self.missing = matrices, colors, missing
        self.leaves, self.triangles = self.leaves * len(matrices) or 1, self.triangles * len(matrices)
        self.copy_depth += 1
        if self.copy_depth > MAX_INSTANCE_NESTING:
            raise LimitExceeded(
                f"instances are nested more than {MAX_INSTANCE_NESTING} deep, which is the limit"
            )

    def arguments(self) -> tuple[Any, ...]:
        return self.matrices, self.colors, self.missing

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
    """A row for each deep group, children first. A deep child's body is replaced by the number of its row."""
    deep, waiting = {id(root): root}, [root]
    while waiting:
        for child in waiting.pop().children:
            body = child._body
            if isinstance(body, Group) and body.depth > _PICKLE_DEPTH and id(body) not in deep:
                deep[id(body)] = body
                waiting.append(body)
    groups = sorted(deep.values(), key=lambda group: group.depth)
    rows = {id(group): row for row, group in enumerate(groups)}
    return [
        (
            type(group),
            [(rows.get(id(child._body), child._body), child._m, child._look) for child in group.children],
            group.arguments(),
        )
        for group in groups
    ]


def _from_table(table: list[Any]) -> Group:
    from p3d_core._scene.shape3d import assemble

    groups: list[Group] = []
    for kind, children, arguments in table:
        shapes = [
            assemble(groups[body] if type(body) is int else body, m, look) for body, m, look in children
        ]
        groups.append(kind(tuple(shapes), *arguments))
    return groups[-1]
