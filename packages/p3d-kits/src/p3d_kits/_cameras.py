"""Cameras for games. `lens` stands for the keywords of `p3d.camera`, such as `fov` and `far`.

A yaw of 0 looks along −Z, and turns left as it grows, as `rotate(0, yaw, 0)` does. Pitch is up.
"""

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import p3d
from p3d_kits._values import Point, number, vector
from p3d_kits._worlds import World, check_world

_UP = p3d.Vec3(0.0, 1.0, 0.0)


def heading(yaw: float, pitch: float = 0) -> p3d.Vec3:
    """The direction of a yaw and a pitch, in degrees.

    >>> round(heading(90).x)
    -1
    """
    turn, rise = math.radians(yaw), math.radians(pitch)
    return p3d.Vec3(-math.sin(turn) * math.cos(rise), math.sin(rise), -math.cos(turn) * math.cos(rise))


def first_person_camera(eye: Point, yaw: float, pitch: float = 0, **lens: Any) -> p3d.Camera:
    """Through someone's eyes. It stays steady when looking straight up or down.

    >>> camera = first_person_camera((0, 1.6, 5), yaw=20, pitch=-10, fov=75)
    """
    eye = vector("first_person_camera", "eye", eye)
    return p3d.camera(eye, eye + heading(yaw, pitch), up=heading(yaw, pitch + 90), **lens)


def cockpit_camera(
    position: Point, forward: Point, up: Point = _UP, seat: Point = (0, 0, 0), **lens: Any
) -> p3d.Camera:
    """Fixed in a vehicle, and rolling with it. `seat` is in the vehicle's own space, where −Z is forward.

    >>> camera = cockpit_camera((0, 50, 0), forward=(1, 0, 0), up=(0, 1, 0.3), seat=(0, 0.5, 0.2))
    """
    ahead = vector("cockpit_camera", "forward", forward).normalized()
    if not any(ahead):
        raise ValueError("cockpit_camera: forward must be a direction, got (0, 0, 0)")
    right = ahead.cross(vector("cockpit_camera", "up", up)).normalized()
    x, y, z = vector("cockpit_camera", "seat", seat)
    eye = vector("cockpit_camera", "position", position) + right * x + right.cross(ahead) * y - ahead * z
    return p3d.camera(eye, eye + ahead, up=up, **lens)


def orbit_camera(target: Point, yaw: float, elevation: float, distance: float, **lens: Any) -> p3d.Camera:
    """Looking at `target` from a distance, and from `elevation` degrees above it.

    >>> def view(time):
    ...     return orbit_camera((0, 0, 0), p3d.spin(8, time), 30, 5), p3d.cube(p3d.red, 1)
    >>> app = p3d.animation3d(view)
    """
    target = vector("orbit_camera", "target", target)
    return p3d.camera(
        target - heading(yaw, -elevation) * distance, target, up=heading(yaw, 90 - elevation), **lens
    )


def top_down_camera(target: Point, height: float, yaw: float = 0, **lens: Any) -> p3d.Camera:
    """From straight above, with the direction `yaw` at the top of the screen.

    >>> minimap = top_down_camera((0, 0, 0), 50, ortho=40)
    """
    return orbit_camera(vector("top_down_camera", "target", target), yaw, 90, height, **lens)


def _trailing(place: p3d.Vec3, was: p3d.Vec3, goal: p3d.Vec3, dt: float, lag: float) -> p3d.Vec3:
    """Exact for a goal that moved evenly from `was`, so the length of a step does not show."""
    if not lag:
        return goal
    kept = math.exp(-dt / lag)
    return goal + (place - was) * kept - (goal - was) * (-math.expm1(-dt / lag) * lag / dt if dt else 1)


@dataclass(frozen=True)
class Follow:
    """A camera that glides after a point, `lag` seconds behind, and never turns. Keep it in the model.

    >>> follow = Follow(offset=(0, 8, 8))
    >>> follow = follow.after((3, 0, 0), 1 / 60)
    >>> follow.camera(fov=45).eye
    Vec3(x=3.0, y=8.0, z=8.0)
    """

    offset: Point = (0, 6, 8)
    lag: float = 0.3
    _goal: p3d.Vec3 | None = field(default=None, repr=False, kw_only=True)
    _target: p3d.Vec3 = field(default=p3d.Vec3(0.0, 0.0, 0.0), repr=False, kw_only=True)

    def __post_init__(self) -> None:
        number("Follow", "lag", self.lag, 0)

    def after(self, position: Point, dt: float) -> Self:
        """`dt` seconds later, when the point is at `position`. The first call jumps there."""
        goal, dt = vector("Follow.after", "position", position), number("Follow.after", "dt", dt, 0)
        target = goal if self._goal is None else _trailing(self._target, self._goal, goal, dt, self.lag)
        return replace(self, _goal=goal, _target=target)

    def camera(self, **lens: Any) -> p3d.Camera:
        """Where it is now."""
        return p3d.camera(self._target + vector("Follow", "offset", self.offset), self._target, **lens)


@dataclass(frozen=True)
class Chase:
    """A camera behind a vehicle, which swings round after it in `lag` seconds. Keep it in the model.

    It stands `distance` behind and `height` above, looks at a point `aim` above the vehicle, and stays `margin`
    clear of the walls of a world.

    >>> chase = Chase(distance=6, height=2)
    >>> chase = chase.after((0, 0, 0), forward=(0, 0, -1), dt=1 / 60)
    >>> chase.camera(fov=70).eye
    Vec3(x=0.0, y=2.0, z=6.0)
    """

    distance: float = 6
    height: float = 2.5
    _: KW_ONLY
    aim: float = 1
    lag: float = 0.2
    margin: float = 0.3
    _position: p3d.Vec3 = field(default=p3d.Vec3(0.0, 0.0, 0.0), repr=False)
    _goal: p3d.Vec3 | None = field(default=None, repr=False)
    _angles: p3d.Vec3 = field(default=p3d.Vec3(0.0, 0.0, 0.0), repr=False)
    """Yaw, pitch and height, each of which lags."""

    def __post_init__(self) -> None:
        for name in ("distance", "height", "aim", "lag", "margin"):
            number("Chase", name, getattr(self, name), 0 if name in ("lag", "margin") else -math.inf)

    def after(self, position: Point, forward: Point, dt: float) -> Self:
        """`dt` seconds later, when the vehicle is there and faces that way. The first call jumps there."""
        position, (x, y, z) = (
            vector("Chase.after", "position", position),
            vector("Chase.after", "forward", forward),
        )
        dt = number("Chase.after", "dt", dt, 0)
        last = 0 if self._goal is None else self._goal.x
        # The short way round; and with no heading, as it was.
        yaw = last + math.remainder(math.degrees(math.atan2(-x, -z)) - last, 360) if x or z else last
        goal = p3d.Vec3(yaw, math.degrees(math.atan2(y, math.hypot(x, z))), position.y)
        angles = goal if self._goal is None else _trailing(self._angles, self._goal, goal, dt, self.lag)
        return replace(self, _position=position, _goal=goal, _angles=angles)

    def camera(self, world: World | None = None, **lens: Any) -> p3d.Camera:
        """Where it is now: nearer than usual, if a wall of `world` would be in the way."""
        (x, _, z), (yaw, pitch, level) = self._position, self._angles
        target = self._position + _UP * self.aim
        eye = p3d.Vec3(x, level + self.height, z) - heading(yaw, pitch) * self.distance
        if world is not None:
            check_world("Chase.camera", world)
            eye = _clear_of(world, target, eye, self.margin)
        return p3d.camera(eye, target, **lens)


def _clear_of(world: World, target: p3d.Vec3, eye: p3d.Vec3, margin: float) -> p3d.Vec3:
    """The farthest point on the way to `eye` that the target can see, and that has no wall within the margin."""
    way, reach = (eye - target).normalized(), (eye - target).length()
    if hit := world.cast(p3d.Ray(target, way), reach):
        reach = hit.distance
    around = [
        [pick(a, b) + side * margin for a, b in zip(target, eye, strict=True)]
        for pick, side in ((min, -1), (max, 1))
    ]
    for low, high in world.boxes_in(*around):
        gap = max(max(a - at, at - b) for at, a, b in zip(target, low, high, strict=True))
        # A wall that is nearer than the margin to the target itself leaves only that much room to share.
        clear, enters, leaves = margin if gap > margin else max(gap / 2, 0), -math.inf, math.inf
        for start, step, a, b in zip(target, way, low, high, strict=True):
            first, last = sorted((end - start) / (step or 1e-300) for end in (a - clear, b + clear))
            enters, leaves = max(enters, first), min(leaves, last)
        if 0 < enters < min(leaves, reach):
            reach = enters
    return target + way * max(reach - 1e-3, reach / 2, 1e-3)
