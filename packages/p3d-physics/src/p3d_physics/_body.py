"""A body as it is described, and as it is found in a world."""

import math
from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

import p3d
from p3d_core import checks
from p3d_physics import _poses
from p3d_physics._adapter import probe_of
from p3d_physics._arguments import Described, Point, bounded, check_tag
from p3d_physics._colliders import collider_of
from p3d_physics._engine import POSITION, SPIN, TURN, VELOCITY, Array, BodySpec, Collider, Numbers

_LIGHTEST, _HEAVIEST = 1e-9, 1e15


@dataclass(frozen=True, eq=False)
class Body(Described):
    """A shape that collides as it looks. A `fixed` one holds others up, and only `placed` moves it.

    Solids collide exactly, a group as its parts, a moving mesh as its convex hull, and a fixed mesh as its
    triangles. With no `mass`, each cubic metre weighs 1. `spin` is in degrees a second about each axis, and
    `drag` slows both motions. A `sensor` only notices what touches it: it stops nothing, and does not fall.
    A world finds a body by its `tag`.

    >>> ball = Body(p3d.sphere(p3d.orange, 0.3), (0, 4, 0), tag="ball", bounce=0.8)
    """

    shape: p3d.Shape3d
    position: Point = (0, 0, 0)
    _: KW_ONLY
    rotation: Point = (0, 0, 0)
    velocity: Point = (0, 0, 0)
    spin: Point = (0, 0, 0)
    tag: Hashable = None
    fixed: bool = False
    mass: float | None = None
    friction: float = 0.5
    bounce: float = 0
    drag: float = 0
    sensor: bool = False
    _collider: Collider = field(init=False, repr=False)
    _scene_hint = "put it in a Physics, and draw world.shape()"

    def __post_init__(self) -> None:
        shape: Any = self.shape
        if isinstance(shape, list | tuple):
            shape = p3d.group3d(shape)
        checks.instance("Body", "shape", shape, p3d.Shape3d, "a 3D shape, such as p3d.cube(p3d.red, 1)")
        vectors = ("position", "rotation", "velocity", "spin")
        self._set(
            shape=shape,
            **{name: bounded("Body", name, getattr(self, name)) for name in vectors},
            tag=check_tag("Body", self.tag),
            fixed=checks.flag("Body", "fixed", self.fixed),
            friction=checks.within("Body", "friction", self.friction, 0, 1000),
            bounce=checks.fraction("Body", "bounce", self.bounce),
            drag=checks.within("Body", "drag", self.drag, 0, 1000),
            sensor=checks.flag("Body", "sensor", self.sensor),
        )
        if self.mass is not None:
            mass = checks.positive("Body", "mass", self.mass)
            self._set(mass=checks.within("Body", "mass", mass, _LIGHTEST, _HEAVIEST))
        if self.fixed and any((*self.velocity, *self.spin)):
            raise ValueError(
                "Body: a fixed body has no velocity or spin: move it with world.placed(tag, position)"
            )
        self._set(_collider=collider_of("Body", shape, hulls=self.sensor or not self.fixed))

    def _spec(self, can_sleep: bool) -> BodySpec:
        turn, spin = _poses.from_degrees(self.rotation), map(math.radians, self.spin)
        return BodySpec(
            self._collider,
            "fixed" if self.fixed else "dynamic",
            (*turn, *self.position, *self.velocity, *spin),
            None if self.fixed else self.mass,
            self.friction,
            self.bounce,
            self.drag,
            self.sensor,
            can_sleep and not self.sensor,
        )


@dataclass(frozen=True, slots=True)
class BodyState:
    """A body at one moment, as `world[tag]` gives it. Two are equal if it stands and moves alike in both."""

    _body: Body
    _motion: Numbers = field(hash=False)
    _on_ground: bool = False
    _squeezed: bool = False

    @property
    def position(self) -> p3d.Vec3:
        """Where the origin of its shape is."""
        return p3d.Vec3(*self._motion[POSITION])

    @property
    def rotation(self) -> p3d.Vec3:
        """Degrees about X, then Y, then Z, as `rotate` takes them."""
        return _poses.to_degrees(self.matrix)

    @property
    def velocity(self) -> p3d.Vec3:
        """Of its centre of mass, in metres a second."""
        return p3d.Vec3(*self._motion[VELOCITY])

    @property
    def spin(self) -> p3d.Vec3:
        """The axis that it turns about, counter-clockwise, with its degrees a second as the length."""
        return p3d.Vec3(*map(math.degrees, self._motion[SPIN]))

    @property
    def matrix(self) -> Array:
        """4×4, from its own space to the world: `hat.transform(world["head"].matrix)` moves with it."""
        return np.vstack([_poses.matrices(np.array([self._motion]))[0], (0, 0, 0, 1)])

    @property
    def mass(self) -> float:
        """In kilograms. A fixed body's is infinite."""
        body = self._body
        return math.inf if body.fixed else body.mass or probe_of(body._collider).inertia()[0]

    @property
    def on_ground(self) -> bool:
        """Whether it is a `Walker` that stands on something. For other bodies, ask `world.touching`."""
        return self._on_ground

    @property
    def squeezed(self) -> bool:
        """Whether it is a `Walker` that a fixed body has closed on, since it could not give way."""
        return self._squeezed

    def __repr__(self) -> str:
        x, y, z = self.position
        return f"<BodyState: {self._body.tag!r} at ({x:g}, {y:g}, {z:g})>"


def centre_of_mass(body: Body, motion: Numbers) -> p3d.Vec3:
    """In the world. A fixed body turns about its origin."""
    return _poses.to_world(
        motion, (0, 0, 0) if body.fixed else probe_of(body._collider).inertia()[2][POSITION]
    )


def after_impulse(
    body: Body, motion: Numbers, impulse: p3d.Vec3, at: p3d.Vec3 | None
) -> tuple[Numbers, Numbers]:
    """The velocity, and the spin in radians a second."""
    volume, moments, axes = probe_of(body._collider).inertia()
    mass, spin = body.mass or volume, p3d.Vec3(*motion[SPIN])
    if at is not None:
        turn = _poses.product(motion[TURN], axes[TURN])
        twist = _poses.turned(_poses.inverse(turn), (at - centre_of_mass(body, motion)).cross(impulse))
        spin += _poses.turned(turn, twist / [max(moment, 1e-30) * mass / volume for moment in moments])
    return impulse / mass + motion[VELOCITY], spin
