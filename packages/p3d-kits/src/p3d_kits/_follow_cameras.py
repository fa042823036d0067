"""Cameras that lag behind what they follow, alike at any frame rate."""

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import p3d
from p3d_core.checks import within
from p3d_kits._cameras import heading
from p3d_kits._collision import World, check_world
from p3d_kits._values import Point, vector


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

    def camera(self, **lens: Any) -> p3d.Camera:
        """Where it is now. `lens` stands for the keywords of `p3d.camera`."""
        return p3d.camera(self._target + self.offset, self._target, **lens)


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

    def camera(self, world: World | None = None, **lens: Any) -> p3d.Camera:
        """Where it is now: nearer than usual, if a wall of `world` would be in the way."""
        (x, _, z), (yaw, pitch, level) = self._position, self._angles
        target = self._position + p3d.Vec3(0, self.aim, 0)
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
