"""Collide and slide: how an upright capsule crosses slopes and steps, found by sweeping it through the world."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from p3d import Vec3

UP, ZERO = Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 0.0)
_MOST_PLANES = 4


class Bump(NamedTuple):
    """Where a sweep or a ray first meets a body."""

    distance: float
    point: Vec3
    normal: Vec3
    body: int


class Ground(NamedTuple):
    """What a walker stands on."""

    body: int
    point: Vec3
    grade: float
    """Rise over run of the face."""
    outward: Vec3 | None = None
    """If it stands on an edge, the level direction in which the face ends."""


Query = Callable[[Vec3, Vec3, float], Bump | None]
"""From a point, along a unit direction, up to a distance."""


def level(vector: Vec3) -> Vec3:
    return Vec3(vector.x, 0.0, vector.z)


@dataclass
class Gait:
    """The moves of one walker during one step. Places are those of its feet."""

    sweep: Query
    ray: Query
    height: float
    radius: float
    step: float
    max_slope: float
    bumps: list[Bump] = field(default_factory=list)
    """What stood in its way."""

    def __post_init__(self) -> None:
        # A slope of exactly `max_slope` can be climbed, though its normal is rounded.
        angle = math.radians(min(self.max_slope + 0.2, 89))
        self._least_up, self._grade = math.cos(angle), math.tan(angle)
        self._slack = self.radius / 100

    def slide(self, start: Vec3, motion: Vec3, *, upright: bool = False) -> tuple[Vec3, list[Bump]]:
        """As far as it gets, sliding along what it meets. If `upright`, what is too steep acts as a sheer wall."""
        place, rest, touches, planes = start, motion, list[Bump](), list[Vec3]()
        while len(planes) < _MOST_PLANES and (length := rest.length()) > 1e-6 and rest.dot(motion) > 0:
            if not (touch := self._sweep(place, rest / length, length)):
                return place + rest, touches
            touches.append(touch)
            sheer = upright and touch.normal.y < self._least_up
            planes.append(level(touch.normal).normalized() if sheer else touch.normal)
            place += rest * (touch.distance / length)
            rest = _along(rest * (1 - touch.distance / length), planes)
        return place, touches

    def drop(self, start: Vec3, depth: float, slip: float = math.inf) -> tuple[Vec3, Ground | None]:
        """Down by at most `depth`, onto ground. It slips off what is too steep, while it is within `slip`."""
        place, rest, planes = start, UP * -depth, list[Vec3]()
        while len(planes) < _MOST_PLANES and (length := rest.length()) > 1e-6:
            if not (touch := self._sweep(place, rest / length, length)):
                return place + rest, None
            place += rest * (touch.distance / length)
            if ground := self._ground(touch):
                return place, ground
            planes.append(touch.normal)
            downhill = _along(-UP, planes)
            opposed = any(plane.dot(touch.normal) < 0.9 for plane in planes)
            if opposed and downhill.length() ** 2 < 0.9 * (1 - self._least_up**2):
                # It is wedged between steep faces, and they bear it.
                return place, Ground(touch.body, place, self._grade)
            left = (depth if touch.normal.y < 0.3 else min(depth, slip)) - (start.y - place.y)
            rest = downhill * (max(left, 0) / max(-downhill.y, 0.1))
        return place, None

    def walk(self, start: Vec3, ground: Ground, motion: Vec3) -> tuple[Vec3, Ground | None, Vec3]:
        """Along the ground by a level `motion`. Returns the place, its ground, and what is left if that has ended."""
        count = min(math.ceil(2 * motion.length() / self.radius), 64) or 1
        place = start
        for done in range(1, count + 1):
            place, found = self._stride(place, ground, motion / count)
            if not found:
                return place, None, motion * (1 - done / count)
            ground = found
        return place, ground, ZERO

    def fly(self, start: Vec3, motion: Vec3) -> tuple[Vec3, Ground | None, bool]:
        """Through the air. Returns the place, the ground if it has landed, and whether it bumped its head."""
        place, walls = self.slide(start, level(motion), upright=True)
        self.bumps += walls
        if motion.y <= 0:
            return *self.drop(place, -motion.y), False
        place, roofs = self.slide(place, UP * motion.y)
        self.bumps += roofs
        return place, None, any(roof.normal.y < -0.7 for roof in roofs)

    def settle(self, start: Vec3, rise: float) -> tuple[Vec3, Ground | None]:
        """Where a walker that was just put here stands: lifted out, if its legs are in the ground."""
        floor = self.ray(start + UP * (self.height / 2), -UP, self.height / 2 + self.radius)
        if floor and floor.normal.y >= self._least_up:
            start = start._replace(y=max(start.y, floor.point.y + self.radius * (1 / floor.normal.y - 1)))
        place, ground = self.drop(start, 3 * self._slack)
        return (place, ground) if ground and rise <= 0 else (start, None)

    def _stride(self, start: Vec3, ground: Ground, motion: Vec3) -> tuple[Vec3, Ground | None]:
        """Up, across and down: first just high enough for a slope, and if that is blocked, for a step."""
        length = motion.length()
        rise = length * min(self._grade, 6) + 3 * self._slack
        best: tuple[float, Vec3, Ground | None] = (-math.inf, start, ground)
        # Half a step may fit under a lintel where a whole one does not.
        for lift in (rise, rise + self.step, rise + self.step / 2):
            raised = self.slide(start, UP * lift)[0]
            lifted = raised.y - start.y
            above, walls = self.slide(raised, motion, upright=True)
            place, found = self.drop(above, lifted + rise + max(self.step, self.radius), lifted + rise)
            if found and not self._in_reach(ground, found):
                found = None
            if found and found.outward and self._is_brink(found):
                # Its round base would roll off, so it keeps to the height of the edge.
                place = place._replace(y=max(place.y, min(start.y, found.point.y)))
            if not found:
                if place.y > start.y + self._slack:
                    continue
                place = above._replace(y=start.y) if not self._sweep(above, -UP, lifted) else place
            progress = (place - start).dot(motion)
            self.bumps += walls
            if progress > best[0] + length * length / 20:
                best = progress, place, found
            if progress >= 0.95 * length * length:
                break
        _, place, found = best
        # Standing still, it does not tremble with the sweep's rounding.
        return start if not length and place.distance(start) < self._slack / 2 else place, found

    def _sweep(self, start: Vec3, way: Vec3, length: float) -> Bump | None:
        """A sweep in float32 is rough against very large faces. A ray is not, so one backs it up."""
        touch = self.sweep(start, way, length)
        ball = UP * (self.height - self.radius if way.y > 0 else self.radius)
        ahead = self.ray(start + ball, way, (touch.distance + self._slack if touch else length) + self.radius)
        return ahead._replace(distance=min(max(ahead.distance - self.radius, 0), length)) if ahead else touch

    def _ground(self, touch: Bump) -> Ground | None:
        """At an edge the touch's normal is the capsule's own, so a ray finds that of the face on top."""
        normal, outward = touch.normal, level(touch.normal).normalized()
        if normal.y < 0.02:
            return None
        inset = self.radius / 10
        reach = inset * (self._grade + 1)
        face = self.ray(touch.point - outward * inset + UP * reach, -UP, 2 * reach)
        alike = face.normal.dot(normal) if face else 0
        if face and face.normal.y >= self._least_up:
            return Ground(touch.body, touch.point, _grade(face.normal), outward if alike < 0.998 else None)
        # It may be on a ridge or a rail. But a normal that is much like a steep face's is only that, rounded.
        if alike < 0.9 and normal.y >= self._least_up:
            return Ground(touch.body, touch.point, _grade(normal))
        return None

    def _in_reach(self, old: Ground, new: Ground) -> bool:
        way = new.point - old.point
        return abs(way.y) <= self.step + level(way).length() * max(old.grade, new.grade) + 2 * self._slack

    def _is_brink(self, ground: Ground) -> bool:
        """Whether there is no ground within a step beyond an edge."""
        beyond = ground.point + (ground.outward or ZERO) * (self.radius / 6) + UP * (self.radius / 3)
        below = self.ray(beyond, -UP, self.step + self.radius / 2)
        return not below or below.normal.y < self._least_up


def _grade(normal: Vec3) -> float:
    return math.hypot(normal.x, normal.z) / normal.y


def _along(motion: Vec3, planes: list[Vec3]) -> Vec3:
    """What is left of a motion along the last of some planes, or along its crease with another.

    It veers off a little, so that rounding does not bring it up against the same plane again.
    """
    *others, last = planes
    rest = motion - last * min(motion.dot(last), 0)
    away = last
    for other in others:
        if other.dot(last) < 0.99 and rest.dot(other) < 0:
            crease = other.cross(last).normalized()
            rest, away = crease * motion.dot(crease), (other + last).normalized()
            if any(rest.dot(third) < -1e-3 * rest.length() for third in others):
                return ZERO
            break
    return rest + away * (rest.length() * 0.004 * len(planes))
