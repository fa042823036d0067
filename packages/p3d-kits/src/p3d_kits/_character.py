"""A walking, jumping box that never passes through the world."""

import math
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, NamedTuple, Self

import p3d
from p3d_core.checks import finite, instance, positive, within
from p3d_kits._cameras import first_person_camera, heading
from p3d_kits._collision import World, check_world
from p3d_kits._depenetration import boxes_around, way_out
from p3d_kits._moving_boxes import boxes_near, carry, moves, shove
from p3d_kits._sweep import Body, Corners
from p3d_kits._values import Point, vector

# Rates of exponential decay, per second, of the gap between the actual speed and the wanted one.
_GRIP, _AIR_GRIP, _WATER_GRIP = 16, 5, 5
_NEVER_NEGATIVE = ("speed", "sprint_speed", "jump_height", "step_height")
_STILL = p3d.Vec3(0.0, 0.0, 0.0)


class _LastStep(NamedTuple):
    """How the last step left a character. What differs from this has been changed by the program."""

    position: p3d.Vec3 | None = None
    velocity: p3d.Vec3 = _STILL
    boxes: tuple[Corners, ...] = ()
    momentum: p3d.Vec3 = _STILL
    """The level velocity that a platform gave it, which lasts until it lands."""


@dataclass(frozen=True)
class Character:
    """A player in a `BoxWorld` or in `Voxels`. `position` is between the feet. Each method returns a new one.

    >>> from p3d_kits import Box, BoxWorld, crosshair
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
    velocity: p3d.Vec3 = _STILL
    on_ground: bool = False
    squeezed: bool = False
    """Whether it is caught in a box with no way out nearby, as under a lift that has come down on it."""
    flying: bool = False
    width: float = 0.6
    height: float = 1.8
    eye_height: float = 1.62
    speed: float = 4.5
    sprint_speed: float = 7
    jump_height: float = 1.25
    step_height: float = 0.55
    """It walks up and down what is no higher than this."""
    gravity: float = -28
    """Acceleration along Y, as for `Particles`: 0 or less."""
    _last: _LastStep = field(default=_LastStep(), repr=False, compare=False)

    def __post_init__(self) -> None:
        for name in ("position", "velocity"):
            object.__setattr__(self, name, vector("Character", name, getattr(self, name)))
        for name in ("yaw", "pitch", "eye_height", *_NEVER_NEGATIVE):
            within("Character", name, getattr(self, name), 0 if name in _NEVER_NEGATIVE else -math.inf)
        positive("Character", "width", self.width)
        positive("Character", "height", self.height)
        if finite("Character", "gravity", self.gravity) > 0:
            raise ValueError(f"Character: gravity must be 0 or less, got {self.gravity}")

    @property
    def _body(self) -> Body:
        return Body(self.width, self.height, self.step_height)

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
        box = vector("Character.overlaps", "low", low), vector("Character.overlaps", "high", high)
        return self._body.overlaps(self.position, box)

    def turned(self, right: float, up: float) -> Self:
        """By degrees. It looks no farther than straight up or down."""
        right, up = finite("Character.turned", "right", right), finite("Character.turned", "up", up)
        return replace(self, yaw=(self.yaw - right) % 360, pitch=min(max(self.pitch + up, -90), 90))

    def steered(
        self, computer: p3d.Computer, world: World, *, swimming: bool = False, sensitivity: float = 0.12
    ) -> Self:
        """One step by the usual controls: the mouse, WASD or the arrows, Space to jump, Shift to sprint.

        In flight Space rises and C sinks. The first gamepad does the same with its sticks, A, the left trigger
        and B. `sensitivity` is in degrees for each pixel.
        """
        instance("Character.steered", "computer", computer, p3d.Computer, "a p3d.Computer")
        check_world("Character.steered", world)
        sensitivity = finite("Character.steered", "sensitivity", sensitivity)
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
        right = finite("Character.moved", "right", right)
        forward = finite("Character.moved", "forward", forward)
        if not within("Character.moved", "dt", dt, 0):
            return self
        speed = self.sprint_speed if sprint else self.speed
        speed *= 2.5 if self.flying else 0.6 if swimming else 1
        wish = (heading(self.yaw) * forward + heading(self.yaw - 90) * right) * (
            speed / max(math.hypot(right, forward), 1)
        )
        start, ride, feet_caught, squeezed = self._displaced(world, dt)
        ground, afloat = ride._replace(y=0.0) / dt, self.flying or swimming
        given, momentum = self.velocity, _STILL if afloat else self._momentum()
        if self.on_ground and given.y <= 0 and any(momentum):
            # It has landed, and on the ground its velocity is relative to what it stands on.
            given, momentum = given - ground, _STILL
        grip = _WATER_GRIP if swimming else _GRIP if self.on_ground else _AIR_GRIP
        vx, dx = _eased(given.x, wish.x + momentum.x, grip, dt)
        vz, dz = _eased(given.z, wish.z + momentum.z, grip, dt)
        launch = math.sqrt(-2 * self.gravity * self.jump_height)
        if self.flying:
            vy, dy = _eased(given.y, (jump - sink) * speed * 0.7, _GRIP, dt)
        elif swimming:
            vy, dy = _eased(given.y, 3.5 if jump else -3.5 if sink else -1, grip, dt)
        else:
            vy = launch + max(ride.y / dt, 0) if jump and self.on_ground else given.y
            vy, dy = vy + self.gravity * dt, (vy + self.gravity * dt / 2) * dt
        held = feet_caught and dy < 0
        place, stopped = self._body.swept(world, start, [dx, 0 if held else dy, dz])
        stopped[1] |= held
        on_ground, free = stopped[1] and dy < 0, [float(not stop) for stop in stopped]
        leaving = _STILL if on_ground else ground
        # Adding 0 turns −0 into 0.
        position, velocity = p3d.Vec3(*place), (leaving + p3d.Vec3(vx, vy, vz)) * free + _STILL
        if swimming and jump and (stopped[0] or stopped[2]):
            # A leap, to get onto the bank.
            velocity = velocity._replace(y=launch)
        near = boxes_near(world, self._body, position, dt)
        last = _LastStep(position, velocity, near, (momentum + leaving) * free)
        return replace(
            self, position=position, velocity=velocity, on_ground=on_ground, squeezed=squeezed, _last=last
        )

    def _momentum(self) -> p3d.Vec3:
        """That of the platform that it left, unless the program has since moved it or set its level velocity."""
        last = self._last
        untouched = last.position == self.position and last.velocity[::2] == self.velocity[::2]
        return last.momentum if untouched else _STILL

    def _displaced(self, world: World, dt: float) -> tuple[p3d.Vec3, p3d.Vec3, bool, bool]:
        """Carried and pushed by the boxes that moved, and out of those that it is in.

        Returns the place, how far its ground moved, whether its legs are still in a box, and whether any of it is.
        """
        body, place, ride, pressed = self._body, self.position, _STILL, False
        # If the program has moved it, then the boxes that it knew say nothing of this place.
        if self._last.position == place:
            before, pressed = self._last.boxes, self.squeezed
            moved = moves(before, boxes_near(world, body, place, dt), dt)
            if moved and self.on_ground:
                ride = carry(body, place, before, moved)
                place = p3d.Vec3(*body.swept(world, place, list(ride))[0])
            for move in moved:
                if way := shove(body, self.position, place, move):
                    place, pressed = body.shoved(world, place, way, move.after), True
        if not (boxes := boxes_around(world, body, place)):
            return place, ride, False, False
        legs_caught = any(low[1] < place.y + self.height / 2 for low, _ in boxes)
        if free := way_out(world, body, place, far=legs_caught and not pressed):
            return free, ride, False, False
        return place, ride, legs_caught, True


def _eased(speed: float, wish: float, grip: float, dt: float) -> tuple[float, float]:
    """The new speed and the distance covered, integrated exactly."""
    kept = math.exp(-grip * dt)
    return wish + (speed - wish) * kept, wish * dt + (speed - wish) * (1 - kept) / grip
