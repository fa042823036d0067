"""Joints. Each is described in the world's own coordinates, as its bodies stand when they are joined."""

import math
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass

import p3d
from p3d_core import checks
from p3d_physics import _poses
from p3d_physics._arguments import LARGEST, Described, Point, bounded, check_tag
from p3d_physics._engine import ORIGIN, POSITION, TURN, JointSpec, Numbers, Pose

Slots = tuple[int, int]
Poses = tuple[Pose, Pose]
"""Of the second body, then the first, since the engine measures its own second against its first."""


@dataclass(frozen=True)
class Joint(Described):
    """A `Hinge`, `Ball`, `Spring`, `Rope` or `Weld`. It is for annotations, and not to inherit from."""

    first: Hashable
    """The tag of a body."""
    second: Hashable = None
    """The tag of another, or `None` for the world."""
    _: KW_ONLY
    tag: Hashable = None
    """Its own, by which the world finds it."""

    def __post_init__(self) -> None:
        function = type(self).__name__
        if type(self) is Joint:
            raise TypeError("Joint: choose a kind: Hinge, Ball, Spring, Rope or Weld")
        for name in ("first", "second", "tag"):
            check_tag(function, getattr(self, name), name)
        if self.first is None or self.first == self.second:
            raise ValueError(
                f"{function}: first must be a body's tag, and second another's, or None for the world: "
                f"got {self.first!r} and {self.second!r}"
            )
        for name in ("at", "to", "axis"):
            if (point := getattr(self, name, None)) is not None:
                self._set(**{name: bounded(function, name, point)})

    def _spec(self, slots: Slots, poses: Poses) -> JointSpec:
        raise NotImplementedError


@dataclass(frozen=True)
class Weld(Joint):
    """Holds the body tagged `first` to `second`, or to the world, as they stand.

    >>> glue = Weld("sign", "post", tag="glue")
    """

    def _spec(self, slots: Slots, poses: Poses) -> JointSpec:
        return JointSpec("weld", slots, _frames(poses, None))


@dataclass(frozen=True)
class Ball(Joint):
    """Lets `first` swing and twist freely about the point `at` of `second`, or of the world.

    With no `at`, that is the position of `first`.

    >>> pivot = Ball("lamp", at=(0, 3, 0))
    """

    at: Point | None = None

    def _spec(self, slots: Slots, poses: Poses) -> JointSpec:
        return JointSpec("ball", slots, _frames(poses, self.at))


@dataclass(frozen=True)
class Hinge(Joint):
    """Lets `first` turn against `second`, or the world, about an `axis` through `at`, or through its own position.

    The angle starts at 0, and grows counter-clockwise, seen from where the axis points. `limits` are the lowest
    and the highest, in degrees. A `motor` turns it at that many degrees a second, with at most `torque`.

    >>> door = Hinge("door", at=(1, 0, 0), limits=(-90, 90))
    >>> axle = Hinge("wheel", "cart", axis=(0, 0, 1), motor=360, torque=20, tag="axle")
    """

    at: Point | None = None
    axis: Point = (0, 1, 0)
    _: KW_ONLY
    limits: tuple[float, float] | None = None
    motor: float | None = None
    torque: float = math.inf

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(bounded("Hinge", "axis", self.axis)):
            raise ValueError("Hinge: axis must point somewhere, got (0, 0, 0)")
        if self.limits is not None:
            try:
                low, high = checks.coordinates("Hinge", "limits", self.limits, "ab")
            except (TypeError, ValueError):
                low = high = math.nan
            if not -180 <= low <= high <= 180:
                raise ValueError(
                    "Hinge: limits must be (lowest, highest), in degrees from -180 to 180, "
                    f"got {checks.describe(self.limits)}"
                )
            self._set(limits=(low, high))
        if self.motor is not None:
            checks.within("Hinge", "motor", self.motor, -LARGEST, LARGEST)
        if self.torque != math.inf:
            checks.within("Hinge", "torque", self.torque, 0)

    def _spec(self, slots: Slots, poses: Poses) -> JointSpec:
        turn = _poses.from_x_axis(p3d.Vec3(*self.axis).normalized())
        limits = tuple(map(math.radians, self.limits or ()))
        return JointSpec("hinge", slots, _frames(poses, self.at, turn), limits)


@dataclass(frozen=True)
class _Tether(Joint):
    at: Point | None = None
    to: Point | None = None
    _: KW_ONLY
    length: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        function = type(self).__name__
        if self.second is None and self.to is None:
            raise ValueError(
                f"{function}: give it a second body, or a point of the world to hang from, as to="
            )
        if self.length is not None:
            self._set(length=checks.within(function, "length", self.length, 0, LARGEST))

    def _ends(self, poses: Poses) -> tuple[Poses, float]:
        ends = self.to or poses[0][POSITION], self.at or poses[1][POSITION]
        frames = _frames(poses, ends[0])[0], _frames(poses, ends[1])[1]
        return frames, math.dist(*ends) if self.length is None else self.length


@dataclass(frozen=True)
class Rope(_Tether):
    """Keeps the point `at` of `first` within `length` of the point `to` of `second`, or of the world.

    The points default to the bodies' positions, and the length to the distance between them. It is not drawn.

    >>> string = Rope("bob", to=(0, 5, 0))
    """

    def _spec(self, slots: Slots, poses: Poses) -> JointSpec:
        frames, length = self._ends(poses)
        return JointSpec("rope", slots, frames, (length,)) if length else JointSpec("ball", slots, frames)


@dataclass(frozen=True)
class Spring(_Tether):
    """Like a `Rope`, but it pulls and pushes towards its `length`.

    `stiffness` is in newtons for each metre of stretch, and `damping` in newtons for each metre a second.

    >>> coil = Spring("weight", to=(0, 5, 0), stiffness=40)
    """

    _: KW_ONLY
    stiffness: float = 50
    damping: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("stiffness", "damping"):
            self._set(**{name: checks.within("Spring", name, getattr(self, name), 0, LARGEST)})

    def _spec(self, slots: Slots, poses: Poses) -> JointSpec:
        frames, length = self._ends(poses)
        return JointSpec("spring", slots, frames, (length, self.stiffness, self.damping))


def hinge_angle(spec: JointSpec, poses: Poses) -> float:
    """In degrees, from −180 to 180."""
    base, arm = (
        _poses.product(pose[TURN], frame[TURN]) for pose, frame in zip(poses, spec.frames, strict=True)
    )
    x, _, _, w = _poses.product(_poses.inverse(base), arm)
    return math.remainder(2 * math.degrees(math.atan2(x, w)), 360)


def _frames(poses: Poses, at: Point | None, turn: Numbers = ORIGIN[TURN]) -> Poses:
    """One frame of the world, in each body's own space."""
    point = at or poses[1][POSITION]
    base, arm = ((*_poses.product(_poses.inverse(p[TURN]), turn), *_poses.to_local(p, point)) for p in poses)
    return base, arm
