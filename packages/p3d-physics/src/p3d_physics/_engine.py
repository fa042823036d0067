"""What the package needs of an engine. Every call takes and gives plain numbers and arrays.

Units are metres, kilograms, seconds and radians. The caller numbers the bodies, with *slots*, and the joints.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

import p3d

Array: TypeAlias = NDArray[Any]
Numbers: TypeAlias = Sequence[float]
Pose: TypeAlias = Sequence[float]
"""A unit quaternion (x, y, z, w), then a position."""
Snapshot: TypeAlias = tuple[bytes, ...]
"""An engine's state in pieces. Every second piece is a mesh, and is the same object in each snapshot that has it."""

# The columns of a body's motion. The velocity is that of its centre of mass.
POSE, TURN, POSITION, VELOCITY, SPIN = slice(0, 7), slice(0, 4), slice(4, 7), slice(7, 10), slice(10, 13)
COLUMNS = 13
ORIGIN: Pose = (0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)
GROUND = -1
"""The slot of a fixed body at the origin, with no collider, that every engine has for joints to hold on to."""
NOT_FINITE = "a body's motion is no longer finite: is a force or a spring far too strong?"


def failure(reason: object) -> p3d.P3dError:
    """What an engine raises, whatever went wrong in it."""
    return p3d.P3dError(f"the physics engine failed: {reason}")


class Convex(NamedTuple):
    kind: Literal["ball", "cuboid", "cylinder", "cone", "capsule", "hull"]
    size: Any
    """A ball's (radius,), a cuboid's half extents, a hull's float32 (N, 3) points, or else (half height, radius)."""
    pose: Pose = ORIGIN


@dataclass(frozen=True, eq=False)
class Collider:
    """What a body collides as. Equal bodies share one, so that an engine may keep what it builds from it."""

    solids: tuple[Convex, ...]
    mesh: tuple[Array, Array] | None
    """float32 (V, 3) vertices and uint32 (F, 3) faces, which collide on both sides."""
    reach: float
    """The radius of a ball about the body's origin that holds it all."""
    thickness: float
    """The least width of any of the solids."""
    core: Numbers | None = None
    """A point inside the largest solid, unless all are balls and cuboids."""


class BodySpec(NamedTuple):
    collider: Collider
    kind: Literal["fixed", "kinematic", "dynamic"]
    motion: Numbers
    mass: float | None
    """With `None`, the density is 1."""
    friction: float
    """Two that touch use the geometric mean."""
    bounce: float
    """Two that touch use the larger."""
    drag: float
    sensor: bool
    """It stops nothing, has no weight, and notices every body but for a fixed one if it is fixed itself."""
    can_sleep: bool
    upright: bool = False
    """It has no weight, and nothing turns it."""


class JointSpec(NamedTuple):
    kind: Literal["hinge", "ball", "weld", "rope", "spring"]
    slots: tuple[int, int]
    frames: tuple[Pose, Pose]
    """In each body's own space. A hinge's angle is that of the second frame about the X axis of the first."""
    numbers: Numbers = ()
    """A hinge's limits if it has any, a rope's (length,), or a spring's (length, stiffness, damping)."""


class Touch(NamedTuple):
    """Two colliders that began or ceased to touch. A body's solids are number 2 × slot, and its mesh the next."""

    first: int
    second: int
    began: bool
    solid: int = 0
    """Which of the first body's solids, unless it was its mesh."""
    place: Numbers | None = None
    """The point, then the outward normal, in the space of that solid or mesh. A sensor's touch has none."""


class Found(NamedTuple):
    """What a ray or a sweep met first."""

    slot: int
    distance: float
    point: Numbers
    normal: Numbers
    """Out of the body that was met. It is zero for a ray that starts in a solid."""


class Stepped(NamedTuple):
    slots: Array
    """The bodies whose motion may have changed in the step."""
    motions: Array
    """float32 (N, COLUMNS), for those."""
    touches: list[Touch]


class Engine(Protocol):
    """One running simulation. The same calls give the same results, bit for bit, also after a restore."""

    def __init__(self, gravity: Numbers, snapshot: Snapshot | None) -> None: ...

    def snapshot(self, colliders: Sequence[Collider]) -> Snapshot:
        """Only right after a step. The meshes of `colliders` are worth keeping as pieces of their own."""

    def add(self, slot: int, body: BodySpec) -> None: ...

    def remove(self, slot: int) -> None:
        """Its joints are gone already. No `Touch` tells of it afterwards."""

    def set_pose(self, slot: int, pose: Pose) -> None: ...

    def set_velocity(self, slot: int, velocity: Numbers, spin: Numbers) -> None: ...

    def carry(self, slot: int, pose: Pose) -> None:
        """Make a body kinematic, and move it there during the next step."""

    def set_swept(self, slots: Sequence[int], swept: bool) -> None:
        """Continuous collision detection against moving bodies. Against fixed ones it is always on."""

    def set_hardness(self, factor: float) -> None:
        """Make all contacts this many times as hard as usual, as a natural frequency."""

    def wake(self, slots: Sequence[int]) -> None: ...

    def join(self, number: int, joint: JointSpec) -> None:
        """Only a rope or a spring leaves its two bodies colliding with each other."""

    def unjoin(self, number: int) -> None: ...

    def drive(self, number: int, speed: float, torque: float) -> None:
        """Set a hinge's motor."""

    def add_force(self, slot: int, force: Numbers, point: Numbers) -> None:
        """It acts in every step, until it is cleared."""

    def clear_forces(self, slot: int) -> None: ...

    def cast(self, origin: Numbers, way: Numbers, within: float, skip: Sequence[int]) -> Found | None:
        """A ray along a unit direction, past sensors. Like the next two, it is only asked right after a step."""

    def sweep(
        self, capsule: Numbers, centre: Numbers, way: Numbers, within: float, gap: float, skip: Sequence[int]
    ) -> Found | None:
        """An upright (half height, radius), until it is `gap` from a body that it is nearing. It passes sensors."""

    def overlapping(self, capsule: Numbers, centre: Numbers, skip: int) -> list[int]:
        """The slots of the bodies, sensors too, that an upright (half height, radius) reaches into."""

    def step(self, dt: float) -> None: ...

    def read(self) -> Stepped:
        """What the last step did. Reading changes nothing."""


class Probe(Protocol):
    """One collider at the origin, to ask about without a running simulation."""

    def __init__(self, collider: Collider) -> None: ...

    def cast(self, origin: Numbers, direction: Numbers, within: float) -> tuple[float, Numbers] | None:
        """The distance and the normal of the nearest hit. From inside a solid, the distance is 0."""

    def inertia(self) -> tuple[float, Numbers, Pose]:
        """Of its solids, at a density of 1: the mass, the principal moments, and their axes at the centre of mass."""
