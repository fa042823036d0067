"""What a level is made of. A part's place is the middle of its top, or where it stands. Levels lead along −Z."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import p3d
from p3d import Vec3
from p3d_apps.platformer._themes import Theme

Point: TypeAlias = tuple[float, float, float]
Size: TypeAlias = tuple[float, float]
"""Along X and Z."""

CRATE, DECK = 1.3, 0.36
"""The side of a crate, and the thickness of ramps, platforms and planks."""


def eased(share: float) -> float:
    """Smoothstep: from 0 to 1, with a gentle start and end."""
    share = min(max(share, 0), 1)
    return share * share * (3 - 2 * share)


def yaw_of(way: Vec3) -> float:
    return math.degrees(math.atan2(-way.x, -way.z))


class Island(NamedTuple):
    at: Point
    size: Size
    cliff: float = 2.0
    """How far down its sides are sheer."""
    wooded: tuple[int, ...] = (-1, 1)
    """The sides, left and right, on which a tree would hide nothing."""

    @property
    def trees(self) -> list[Point]:
        """In the far corners of a wide island."""
        (x, y, z), (width, depth) = self.at, self.size
        return [(x + side * (width / 2 - 0.8), y, z - depth / 2 + 0.8) for side in self.wooded if width >= 8]


class Ramp(NamedTuple):
    start: Point
    end: Point
    width: float = 4

    @property
    def size(self) -> Size:
        return self.width, math.dist(self.start, self.end)

    def laid(self, deck: p3d.Shape3d) -> p3d.Shape3d:
        return deck.point_at(Vec3(*self.end) - self.start).move(Vec3(*self.start).lerp(self.end, 0.5))


class Platform(NamedTuple):
    """It goes there and back in `period` seconds, waits at each end, and turns `spin` degrees a second."""

    start: Point
    end: Point
    period: float = 6
    size: Size = (3.4, 3.4)
    spin: float = 0

    def at(self, clock: float) -> Vec3:
        return Vec3(*self.start).lerp(self.end, eased(p3d.zigzag(1.15, -0.15, self.period, clock)))


class Crate(NamedTuple):
    """It comes back to its place when it falls further than `drop`, since it is of no use down there."""

    at: Point
    drop: float = 0


class Bridge(NamedTuple):
    """It is up while something stands on each of its plates."""

    at: Point
    size: Size
    plates: tuple[Point, ...]


class Seesaw(NamedTuple):
    """It tips about the middle of its longer side, by up to `limit` degrees."""

    at: Point
    size: Size
    limit: float
    mass: float

    @property
    def axis(self) -> Point:
        return (1, 0, 0) if self.size[1] > self.size[0] else (0, 0, 1)


class Beetle(NamedTuple):
    """It marches there and back."""

    start: Point
    end: Point
    speed: float = 2.2

    def at(self, clock: float) -> Vec3:
        period = 2 * math.dist(self.start, self.end) / self.speed
        return Vec3(*self.start).lerp(self.end, p3d.wave(1, 0, period, clock))


class Hint(NamedTuple):
    """Shown near a place. `{move}`, `{jump}` and `{look}` stand for the player's controls."""

    at: Point
    text: str
    reach: float = 4.5


@dataclass(frozen=True, eq=False)
class Level:
    name: str
    theme: Theme
    par: float
    """The seconds to beat for a star."""
    start: Point
    gate: Point
    islands: tuple[Island, ...]
    cogs: tuple[Point, ...]
    flags: tuple[Point, ...]
    hints: tuple[Hint, ...]
    beetles: tuple[Beetle, ...]
    ramps: tuple[Ramp, ...] = ()
    springs: tuple[Point, ...] = ()
    platforms: tuple[Platform, ...] = ()
    crates: tuple[Crate, ...] = ()
    bridges: tuple[Bridge, ...] = ()
    seesaws: tuple[Seesaw, ...] = ()
