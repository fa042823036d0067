"""Cameras that lag behind what they follow, alike at any frame rate."""

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import p3d
from p3d_core.checks import finite, positive, within
from p3d_kits._camera_collision import MARGIN, kept_clear
from p3d_kits._cameras import heading, orbit_camera
from p3d_kits._collision import Obstacles
from p3d_kits._values import Point, vector

# An `Orbit` turns between these elevations, and takes about this many seconds to back away from a wall.
_LOWEST, _HIGHEST, _BACKING = -10, 80, 0.4


def _smoothed(place: p3d.Vec3, old_goal: p3d.Vec3, goal: p3d.Vec3, dt: float, lag: float) -> p3d.Vec3:
    """Exponential smoothing, exact for a goal that moves evenly, so the frame rate does not matter."""
    if not lag:
        return goal
    kept = math.exp(-dt / lag)
    return (
        goal
        + (place - old_goal) * kept
        - (goal - old_goal) * (-math.expm1(-dt / lag) * lag / dt if dt else 1)
    )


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
        object.__setattr__(self, "offset", vector("Follow", "offset", self.offset))
        within("Follow", "lag", self.lag, 0)

    def after(self, position: Point, dt: float) -> Self:
        """`dt` seconds later, when the point is at `position`. The first call jumps there."""
        goal, dt = vector("Follow.after", "position", position), within("Follow.after", "dt", dt, 0)
        target = goal if self._goal is None else _smoothed(self._target, self._goal, goal, dt, self.lag)
        return replace(self, _goal=goal, _target=target)

    def camera(self, world: Obstacles | None = None, **lens: Any) -> p3d.Camera:
        """Where it is now: nearer than usual, if a wall of `world` would be in the way.

        `lens` stands for the keywords of `p3d.camera`.
        """
        camera = p3d.camera(self._target + self.offset, self._target, **lens)
        # The target cuts corners as it lags, so the view is kept to the point itself.
        return kept_clear("Follow.camera", camera, world, self._goal or self._target)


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
    margin: float = MARGIN
    _position: p3d.Vec3 = field(default=p3d.Vec3(0.0, 0.0, 0.0), repr=False)
    _goal: p3d.Vec3 | None = field(default=None, repr=False)
    _angles: p3d.Vec3 = field(default=p3d.Vec3(0.0, 0.0, 0.0), repr=False)
    """Yaw, pitch and height, each of which lags."""

    def __post_init__(self) -> None:
        for name in ("distance", "height", "aim", "lag", "margin"):
            within("Chase", name, getattr(self, name), 0 if name in ("lag", "margin") else -math.inf)

    def after(self, position: Point, forward: Point, dt: float) -> Self:
        """`dt` seconds later, when the vehicle is there and faces that way. The first call jumps there."""
        position = vector("Chase.after", "position", position)
        x, y, z = vector("Chase.after", "forward", forward)
        dt = within("Chase.after", "dt", dt, 0)
        last = 0 if self._goal is None else self._goal.x
        # Turn the short way round. Facing straight up or down, keep the last yaw.
        yaw = last + math.remainder(math.degrees(math.atan2(-x, -z)) - last, 360) if x or z else last
        goal = p3d.Vec3(yaw, math.degrees(math.atan2(y, math.hypot(x, z))), position.y)
        angles = goal if self._goal is None else _smoothed(self._angles, self._goal, goal, dt, self.lag)
        return replace(self, _position=position, _goal=goal, _angles=angles)

    def camera(self, world: Obstacles | None = None, **lens: Any) -> p3d.Camera:
        """Where it is now: nearer than usual, if a wall of `world` would be in the way."""
        (x, _, z), (yaw, pitch, level) = self._position, self._angles
        target = self._position + p3d.Vec3(0, self.aim, 0)
        eye = p3d.Vec3(x, level + self.height, z) - heading(yaw, pitch) * self.distance
        return kept_clear("Chase.camera", p3d.camera(eye, target, **lens), world, target, self.margin)


@dataclass(frozen=True)
class Orbit:
    """A third-person camera, which glides after a point and which the player turns. Keep it in the model.

    It is `lag` seconds behind, and `vertical_lag` in height, so that a jump does not jolt it.

    >>> orbit = Orbit(elevation=0, distance=5).turned(90).after((0, 1, 0), 1 / 60)
    >>> [round(each) for each in orbit.camera(fov=55).eye]
    [5, 1, 0]
    """

    yaw: float = 0
    elevation: float = 20
    distance: float = 8
    _: KW_ONLY
    lag: float = 0.1
    vertical_lag: float = 0.3
    _goal: p3d.Vec3 | None = field(default=None, repr=False)
    _target: p3d.Vec3 = field(default=p3d.Vec3(0.0, 0.0, 0.0), repr=False)
    _share: float = field(default=1.0, repr=False)
    """How much of its distance the walls leave it."""

    def __post_init__(self) -> None:
        finite("Orbit", "yaw", self.yaw)
        finite("Orbit", "elevation", self.elevation)
        positive("Orbit", "distance", self.distance)
        within("Orbit", "lag", self.lag, 0)
        within("Orbit", "vertical_lag", self.vertical_lag, 0)

    def turned(self, yaw: float, elevation: float = 0) -> Self:
        """Looking `yaw` degrees more to the left, from `elevation` degrees higher: at least −10, and at most 80."""
        yaw, elevation = finite("Orbit.turned", "yaw", yaw), finite("Orbit.turned", "elevation", elevation)
        return replace(
            self, yaw=self.yaw + yaw, elevation=min(max(self.elevation + elevation, _LOWEST), _HIGHEST)
        )

    def after(self, position: Point, dt: float, world: Obstacles | None = None) -> Self:
        """`dt` seconds later, when the point is at `position`. The first call jumps there.

        It comes nearer at once if a wall of `world` is in the way, and backs away gently. So turn it first.
        """
        goal, dt = vector("Orbit.after", "position", position), within("Orbit.after", "dt", dt, 0)
        target = goal
        if self._goal is not None:
            height = _smoothed(self._target, self._goal, goal, dt, self.vertical_lag).y
            target = _smoothed(self._target, self._goal, goal, dt, self.lag)._replace(y=height)
        free = orbit_camera(target, self.yaw, self.elevation, self.distance)
        room = kept_clear("Orbit.after", free, world, goal).eye.distance(goal) / (
            free.eye.distance(goal) or 1
        )
        share = room + min(self._share - room, 0) * math.exp(-dt / _BACKING)
        return replace(self, _goal=goal, _target=target, _share=share)

    def camera(self, **lens: Any) -> p3d.Camera:
        """Where it is now. `lens` stands for the keywords of `p3d.camera`."""
        target = (self._goal or self._target).lerp(self._target, self._share)
        return orbit_camera(target, self.yaw, self.elevation, self.distance * self._share, **lens)
