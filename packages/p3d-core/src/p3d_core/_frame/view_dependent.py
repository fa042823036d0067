"""What a kind of shape provides if its triangles depend on the camera, as a billboard's do."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

from p3d_core._frame.batch import Batch
from p3d_core._geometry.area import Screen
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import Camera
from p3d_core._scene.nodes import Surface

Tag = tuple[object, ...]
"""Empty, or the user's value."""

BatchForView: TypeAlias = Callable[[Camera, Screen], Batch | None]


class Lens(NamedTuple):
    """How the screen lies around a ray, for what is sized in pixels."""

    rows: Doubles
    """(3, 4): from ray space to (x × w, y × w, distance ahead), with x and y in logical pixels from the ray."""
    ortho: bool
    """Then w is 1, and otherwise the distance."""
    half_height: float


class Search(NamedTuple):
    within: float
    """Only nearer hits count."""
    facing: Doubles
    """(3, 2): the directions that billboards spread along, in ray space."""
    lens: Lens


class Found(NamedTuple):
    distance: float
    normal: Doubles
    """In ray space, where the ray runs along +Z. It has any length."""
    ray: int
    """The index of the ray that hit."""
    face: int
    tag: Tag = ()
    instance: int | None = None
    point: Doubles | None = None
    """In ray space, if it lies beside the ray."""


class Target(Protocol):
    @property
    def box(self) -> Doubles: ...

    def nearest(self, rays: Doubles, search: Search) -> Found | None:
        """The rays (K, 3, 4) are one ray of the world, in the space of each copy."""


class ViewDependent(Surface):
    """Its `mesh` stands in for it in `bounds`, `triangles` and `polygons`. It ends up as plain triangles, or
    as marks that the core can turn into those, so every backend draws it."""

    __slots__ = ()

    def kind(self) -> object:
        """A hashable value. Leaves with equal kinds, meshes and textures share one batch."""
        return type(self)

    def prepare(self, batch: Batch) -> BatchForView:
        """Turn the batch of its instances into a function that each view calls. A cached shape keeps the result."""
        raise NotImplementedError

    def ray_target(self, triangles: Target) -> Target:
        """What a ray meets, given the target for its mesh."""
        return triangles


def kind_of(surface: Surface) -> object:
    return surface.kind() if isinstance(surface, ViewDependent) else None
