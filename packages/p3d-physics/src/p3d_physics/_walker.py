"""A character, as it is described."""

from collections.abc import Hashable
from dataclasses import KW_ONLY, dataclass, field

import p3d
from p3d_core import checks
from p3d_physics._arguments import Point, bounded, check_tag
from p3d_physics._body import Body
from p3d_physics._engine import ORIGIN, TURN, BodySpec, Collider, Convex, Numbers, Pose
from p3d_physics._poses import inverse, to_local, turned


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Walker(Body):
    """A character: an upright capsule that `world.steered` moves. `position` is its feet, where `shape` is drawn.

    It climbs slopes of up to `max_slope` degrees and steps of up to `step`, rides what it stands on, and pushes
    with a force of about its own weight.

    >>> from p3d_physics import Physics
    >>> world = Physics([Body(p3d.plane(p3d.green, 20, 20), fixed=True), Walker((0, 0, 0), tag="hero")])
    >>> hero = world.steered("hero", (3, 0, 0)).after(1)["hero"]
    >>> round(hero.position.x, 2), hero.on_ground
    (3.0, True)
    """

    _: KW_ONLY
    height: float
    radius: float
    max_slope: float
    step: float
    mass: float
    # `dataclasses.replace` passes on every other field.
    rotation: Point = field(default=(0, 0, 0), init=False)
    velocity: Point = field(default=(0, 0, 0), init=False)
    spin: Point = field(default=(0, 0, 0), init=False)
    fixed: bool = field(default=False, init=False)
    friction: float = field(default=0.0, init=False)
    bounce: float = field(default=0, init=False)
    drag: float = field(default=0, init=False)
    sensor: bool = field(default=False, init=False)

    def __init__(
        self,
        position: Point,
        *,
        tag: Hashable,
        height: float = 1.8,
        radius: float = 0.3,
        max_slope: float = 45,
        step: float = 0.4,
        mass: float = 70,
        shape: p3d.Shape3d | None = None,
    ) -> None:
        if check_tag("Walker", tag) is None:
            raise ValueError('Walker: it needs a tag to be steered by, such as tag="hero"')
        radius = checks.within("Walker", "radius", radius, 0.01, 1000)
        if checks.within("Walker", "height", height, 0, 10_000) < 2 * radius:
            raise ValueError(f"Walker: height must be at least twice the radius ({radius:g}), got {height:g}")
        if shape is None or isinstance(shape, list | tuple):
            shape = p3d.group3d(shape or [])
        self._set(
            shape=checks.instance("Walker", "shape", shape, p3d.Shape3d, "a 3D shape or None"),
            position=bounded("Walker", "position", position),
            tag=tag,
            height=float(height),
            radius=radius,
            max_slope=checks.within("Walker", "max_slope", max_slope, 0, 89),
            step=checks.within("Walker", "step", step, 0, height),
            mass=checks.within("Walker", "mass", mass, 1e-6, 1e9),
        )
        capsule = Convex("capsule", self._capsule(-self._skin), (*ORIGIN[TURN], 0.0, self.height / 2, 0.0))
        self._set(_collider=Collider((capsule,), None, self.height, 2 * radius))

    def __repr__(self) -> str:
        return f"Walker({tuple(self.position)}, tag={self.tag!r})"

    @property
    def _skin(self) -> float:
        """Its collider is this much thinner than it is, so that a sweep never starts in what it rests on."""
        return self.radius / 30

    def _capsule(self, margin: float) -> tuple[float, float]:
        return self.height / 2 - self.radius, self.radius + margin

    def _holds(self, offset: p3d.Vec3) -> bool:
        """Whether a point, measured from its feet, is in the cylinder around it."""
        across = offset._replace(y=0.0).length()
        return across <= self.radius and -self._skin <= offset.y <= self.height

    def _on_capsule(self, pose: Pose, point: Numbers, normal: Numbers) -> Numbers:
        """A point and a normal of the world, as the `place` of a `Touch`."""
        x, y, z = to_local(pose, point)
        return x, y - self.height / 2, z, *turned(inverse(pose[TURN]), normal)

    def _spec(self, can_sleep: bool) -> BodySpec:
        return super()._spec(can_sleep=False)._replace(upright=True)
