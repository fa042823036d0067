"""A walking, jumping box that never passes through the world."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import p3d
from p3d_kits._cameras import first_person_camera, heading
from p3d_kits._values import Point, number, vector
from p3d_kits._worlds import World, check_world

# Boxes that overlap by less than this only touch.
_SKIN = 1e-7
# The share of the way to the wished speed that is made up in a second is 1 − e^−this.
_GRIP, _AIR_GRIP, _WATER_GRIP = 16, 5, 5
_MOST_PARTS = 64
_NEVER_NEGATIVE = ("speed", "sprint_speed", "jump_height", "step_height", "gravity")

_Boxes = Sequence[tuple[Point, Point]]


@dataclass(frozen=True)
class Character:
    """A player in a `BoxWorld` or in `Voxels`. `position` is between the feet. Each method returns a new one.

    >>> from p3d_kits import Box, BoxWorld
    >>> world = BoxWorld([Box((-9, -1, -9), (9, 0, 9), p3d.green)])
    >>> def view(computer, player):
    ...     return player.camera(), [world.shape(), p3d.hud(crosshair())]
    >>> def update(computer, player):
    ...     return player.steered(computer, world)
    >>> app = p3d.game3d(view, update, Character((0, 3, 0)), capture_mouse=lambda player: True)
    >>> p3d.simulate(app, 60).position.y
    0.0
    """

    position: p3d.Vec3
    yaw: float = 0
    pitch: float = 0
    _: KW_ONLY
    velocity: p3d.Vec3 = p3d.Vec3(0.0, 0.0, 0.0)  # noqa: RUF009 (it is immutable)
    on_ground: bool = False
    flying: bool = False
    width: float = 0.6
    height: float = 1.8
    eye_height: float = 1.62
    speed: float = 4.5
    sprint_speed: float = 7
    jump_height: float = 1.25
    step_height: float = 0.55
    """It walks up what is no higher than this."""
    gravity: float = 28
    """How hard it is pulled down, in units a second squared."""

    def __post_init__(self) -> None:
        for name in ("position", "velocity"):
            object.__setattr__(self, name, vector("Character", name, getattr(self, name)))
        for name in ("yaw", "pitch", "width", "height", "eye_height", *_NEVER_NEGATIVE):
            number("Character", name, getattr(self, name), 0 if name in _NEVER_NEGATIVE else -math.inf)
        if not (self.width > 0 and self.height > 0):
            raise ValueError(
                f"Character: width and height must be above 0, got {self.width} and {self.height}"
            )

    @property
    def eye(self) -> p3d.Vec3:
        """Where it sees from."""
        return self.position + p3d.Vec3(0, self.eye_height, 0)

    def camera(self, **lens: Any) -> p3d.Camera:
        """What it sees. `lens` stands for the keywords of `p3d.camera`."""
        return first_person_camera(self.eye, self.yaw, self.pitch, **{"fov": 70, "near": 0.05, **lens})

    def ray(self) -> p3d.Ray:
        """Through its crosshair."""
        return p3d.Ray(self.eye, heading(self.yaw, self.pitch))

    def overlaps(self, low: Point, high: Point) -> bool:
        """Whether its body is partly inside a box, such as a block that is about to be placed."""
        return all(self._overlap(self.position, (low, high), axis) for axis in range(3))

    def turned(self, right: float, up: float) -> Self:
        """By degrees. It looks no farther than straight up or down."""
        return replace(self, yaw=(self.yaw - right) % 360, pitch=min(max(self.pitch + up, -90), 90))

    def steered(
        self, computer: p3d.Computer, world: World, *, swimming: bool = False, sensitivity: float = 0.12
    ) -> Self:
        """One step by the usual controls: the mouse, WASD or the arrows, Space to jump, Shift to sprint.

        In flight Space rises and C sinks. The first gamepad does the same with its sticks, A, the left trigger
        and B. `sensitivity` is in degrees for each pixel.
        """
        keys, mouse, pad = computer.keyboard, computer.mouse, computer.gamepads[0]
        (x, y), (across, up), turn = pad.left_stick, pad.right_stick, 160 * computer.dt
        return self.turned(mouse.dx * sensitivity + across * turn, mouse.dy * sensitivity + up * turn).moved(
            world,
            computer.dt,
            right=keys.x + x,
            forward=keys.y + y,
            jump=keys.space or "space" in keys.pressed or "a" in pad.buttons,
            sink="c" in keys.keys or "b" in pad.buttons,
            sprint=keys.shift or pad.left_trigger > 0.5,
            swimming=swimming,
        )

    def moved(
        self,
        world: World,
        dt: float,
        *,
        right: float = 0,
        forward: float = 0,
        jump: bool = False,
        sink: bool = False,
        sprint: bool = False,
        swimming: bool = False,
    ) -> Self:
        """`dt` seconds later. `right` and `forward` run from −1 to 1. In flight and in water, `jump` rises."""
        check_world("Character.moved", world)
        right, forward = (
            number("Character.moved", "right", right),
            number("Character.moved", "forward", forward),
        )
        if not number("Character.moved", "dt", dt, 0):
            return self
        speed = self.sprint_speed if sprint else self.speed
        speed *= 2.5 if self.flying else 0.6 if swimming else 1
        wish = (heading(self.yaw) * forward + heading(self.yaw - 90) * right) * (
            speed / max(math.hypot(right, forward), 1)
        )
        grip = _WATER_GRIP if swimming else _GRIP if self.on_ground else _AIR_GRIP
        (vx, dx), (vz, dz) = (
            _eased(self.velocity.x, wish.x, grip, dt),
            _eased(self.velocity.z, wish.z, grip, dt),
        )
        launch = math.sqrt(2 * self.gravity * self.jump_height)
        if self.flying:
            vy, dy = _eased(self.velocity.y, (jump - sink) * speed * 0.7, _GRIP, dt)
        elif swimming:
            vy, dy = _eased(self.velocity.y, 3.5 if jump else -3.5 if sink else -1, grip, dt)
        else:
            vy = launch if jump and self.on_ground else self.velocity.y
            vy, dy = vy - self.gravity * dt, (vy - self.gravity * dt / 2) * dt
        place, stopped = self._swept(world, [dx, dy, dz])
        velocity = [0.0 if stop else each for stop, each in zip(stopped, (vx, vy, vz), strict=True)]
        if swimming and jump and (stopped[0] or stopped[2]):
            # A leap, to get onto the bank.
            velocity[1] = launch
        return replace(
            self, position=p3d.Vec3(*place), velocity=p3d.Vec3(*velocity), on_ground=stopped[1] and dy < 0
        )

    def _swept(self, world: World, way: list[float]) -> tuple[list[float], list[bool]]:
        """Where it ends, and along which axes it was stopped. Each axis is swept, so nothing is too thin."""
        place, stopped = list(self.position), [False] * 3
        # In short parts, so that one axis after another is close to the straight line.
        parts = min(math.ceil(math.hypot(way[0], way[2]) / (self.width / 2)) or 1, _MOST_PARTS)
        for _ in range(parts):
            step = [0 if stop else each / parts for stop, each in zip(stopped, way, strict=True)]
            low = [at + self._extent(k)[0] + min(step[k], 0) for k, at in enumerate(place)]
            high = [
                at + self._extent(k)[1] + max(step[k], 0) + self.step_height * (k == 1)
                for k, at in enumerate(place)
            ]
            boxes = list(world.boxes_in(low, high))
            stopped[1] |= self._slide(place, boxes, 1, step[1])
            for axis in (0, 2) if abs(step[0]) >= abs(step[2]) else (2, 0):
                stopped[axis] |= self._walk(place, boxes, axis, step[axis], stopped[1] and way[1] < 0)
        return place, stopped

    def _walk(self, place: list[float], boxes: _Boxes, axis: int, distance: float, standing: bool) -> bool:
        raised = list(place)
        blocked = self._slide(place, boxes, axis, distance)
        if blocked and standing:
            self._slide(raised, boxes, 1, self.step_height)
            still_blocked = self._slide(raised, boxes, axis, distance)
            self._slide(raised, boxes, 1, place[1] - raised[1])
            if (raised[axis] - place[axis]) * math.copysign(1, distance) > _SKIN:
                place[:], blocked = raised, still_blocked
        return blocked

    def _slide(self, place: list[float], boxes: _Boxes, axis: int, distance: float) -> bool:
        """Move along one axis, and tell whether a box was in the way. One that it is already in lets it out."""
        if not distance:
            return False
        onward, start = bool(distance > 0), place[axis]
        sign, edge, end, blocked = 1 if onward else -1, self._extent(axis)[onward], start + distance, False
        for box in boxes:
            stop = box[not onward][axis] - edge
            reached = (stop - start) * sign >= -_SKIN and (end - stop) * sign >= 0
            if (
                reached
                and self._overlap(place, box, (axis + 1) % 3)
                and self._overlap(place, box, (axis + 2) % 3)
            ):
                end, blocked = stop, True
        place[axis] = end
        return blocked

    def _extent(self, axis: int) -> tuple[float, float]:
        return (0, self.height) if axis == 1 else (-self.width / 2, self.width / 2)

    def _overlap(self, place: Point, box: tuple[Point, Point], axis: int) -> bool:
        before, after = self._extent(axis)
        return place[axis] + after > box[0][axis] + _SKIN and place[axis] + before < box[1][axis] - _SKIN


def _eased(speed: float, wish: float, grip: float, dt: float) -> tuple[float, float]:
    """The new speed, and the way covered, exactly."""
    kept = math.exp(-grip * dt)
    return wish + (speed - wish) * kept, wish * dt + (speed - wish) * (1 - kept) / grip


def crosshair(color: Any = p3d.white, size: float = 18) -> p3d.Shape2d:
    """A cross for the middle of the HUD, with a dark rim so that it shows on anything.

    >>> aim = p3d.hud(crosshair())
    """

    def cross(paint: Any, long: float, short: float) -> p3d.Shape2d:
        arm = [(long, -short), (long, short), (short, short)]
        return p3d.polygon(
            paint,
            [(x * c - y * s, x * s + y * c) for c, s in ((1, 0), (0, 1), (-1, 0), (0, -1)) for x, y in arm],
        )

    return p3d.group([cross(p3d.black, size / 2 + 1, 2).fade(0.45), cross(color, size / 2, 1)])
