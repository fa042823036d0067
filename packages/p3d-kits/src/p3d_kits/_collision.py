"""What characters and cameras bump into."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

import p3d
from p3d_core.checks import instance
from p3d_kits._values import Point, levels, limit, vector


class Contact(Protocol):
    """What a `p3d.Hit` and a `VoxelHit` share."""

    @property
    def distance(self) -> float: ...

    @property
    def normal(self) -> p3d.Vec3: ...


class Obstacles(Protocol):
    """All that a camera needs of a world. `p3d_physics.Physics` has it too."""

    def cast(self, ray: p3d.Ray, within: float = math.inf) -> Contact | None:
        """The first thing along a ray, with its `distance` and `normal`."""


class World(Protocol):
    """`BoxWorld` and `Voxels` are worlds, and so is anything of yours with these two methods."""

    def boxes_in(self, low: Point, high: Point) -> Iterable[tuple[Point, Point]]:
        """The lowest and highest corner of each solid box that touches this one. More do no harm."""

    def cast(self, ray: p3d.Ray, within: float = math.inf) -> Contact | None:
        """The first thing along a ray, with its `distance` and `normal`."""


def check_world(function: str, world: object) -> None:
    if not (hasattr(world, "boxes_in") and hasattr(world, "cast")):
        raise TypeError(
            f"{function}: world must be a BoxWorld or Voxels, got a {type(world).__name__}. "
            "To walk on any shape, use the Walker of p3d_physics"
        )


def checked_reach(function: str, ray: object, within: float) -> float:
    """Check the arguments of a `cast`, and return `within`."""
    instance(function, "ray", ray, p3d.Ray, "a p3d.Ray(origin, direction)")
    return limit(function, "within", within)


@dataclass(frozen=True)
class Box:
    """A box between two corners, along the axes. With no `color` it is an unseen wall.

    >>> crate = Box((0, 0, 0), (1, 1, 1), p3d.brown, tag="crate")
    """

    low: Point
    high: Point
    color: Any = p3d.gray
    tag: Any = None

    def __post_init__(self) -> None:
        corners = vector("Box", "low", self.low), vector("Box", "high", self.high)
        object.__setattr__(self, "low", p3d.Vec3(*map(min, *corners)))
        object.__setattr__(self, "high", p3d.Vec3(*map(max, *corners)))
        if self.color is not None:
            levels("Box", self.color)


class BoxWorld:
    """Boxes that draw themselves, stop characters and answer rays. It never changes: make another.

    To move a box, make another world in each step. The box then carries and pushes characters.

    >>> world = BoxWorld([Box((-9, -1, -9), (9, 0, 9), p3d.green, tag="lawn")])
    >>> world.cast(p3d.Ray((0, 5, 0), (0, -1, 0))).tag
    'lawn'
    >>> picture = p3d.render(world.shape(), size=(64, 48))
    """

    def __init__(self, boxes: Iterable[Box]) -> None:
        self._boxes = tuple(boxes)
        for box in self._boxes:
            if not isinstance(box, Box):
                raise TypeError(f"BoxWorld: boxes must be of Box(low, high, color), got {box!r}")
        self._low, self._high = np.reshape([(box.low, box.high) for box in self._boxes], (-1, 2, 3)).swapaxes(
            0, 1
        )
        self._shape = p3d.cached3d(
            p3d.box(box.color, *(high - low)).move(*(low + high) / 2).tag(box.tag)
            for box, low, high in zip(self._boxes, self._low, self._high, strict=True)
            if box.color is not None
        )

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def shape(self) -> p3d.Shape3d:
        """All boxes that have a colour, cached."""
        return self._shape

    def boxes_in(self, low: Point, high: Point) -> list[tuple[Point, Point]]:
        """The lowest and highest corner of each box that touches this one."""
        low, high = vector("BoxWorld.boxes_in", "low", low), vector("BoxWorld.boxes_in", "high", high)
        touching = np.flatnonzero(((self._low <= high) & (self._high >= low)).all(axis=1))
        return [(self._boxes[k].low, self._boxes[k].high) for k in touching.tolist()]

    def cast(self, ray: p3d.Ray, within: float = math.inf) -> p3d.Hit | None:
        """The first box that a ray enters. The hit has its `tag`, and its number as `instance`."""
        within = checked_reach("BoxWorld.cast", ray, within)
        origin, direction = ray
        with np.errstate(all="ignore"):
            ends = (np.array([self._low, self._high]) - origin) / direction
        # The slab test. A ray that runs along a side gives NaN, and that axis is then ignored.
        enters = np.nan_to_num(ends.min(axis=0), nan=-np.inf)
        leaves = np.nan_to_num(ends.max(axis=0), nan=np.inf)
        first = enters.max(axis=1)
        met = np.flatnonzero((first >= 0) & (first <= leaves.min(axis=1)) & (first <= min(within, 1e300)))
        if not len(met):
            return None
        k = int(met[first[met].argmin()])
        axis, distance = int(enters[k].argmax()), float(first[k]) + 0.0
        normal = p3d.Vec3(*(-math.copysign(1, way) if n == axis else 0.0 for n, way in enumerate(direction)))
        return p3d.Hit(origin + direction * distance, normal, distance, self._boxes[k].tag, k)
