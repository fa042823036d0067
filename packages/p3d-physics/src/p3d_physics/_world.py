"""`Physics`, the public face of a world."""

import math
import numbers
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import p3d
from p3d_core import checks
from p3d_physics import _edits
from p3d_physics._adapter import adapter
from p3d_physics._arguments import Point, bounded, check_tag
from p3d_physics._body import Body, BodyState, after_impulse
from p3d_physics._contacts import Contact
from p3d_physics._engine import TURN
from p3d_physics._history import History, drop_engines
from p3d_physics._joints import Joint, hinge_angle
from p3d_physics._poses import from_degrees
from p3d_physics._rays import nearest_hit
from p3d_physics._state import State, advanced

MAX_SECONDS = 600
_SHORTEST_STEP = 1e-6


class Physics:
    """A world of bodies and joints. It never changes: each method returns a new world, so keep it in the model.

    An old world can be stepped again, with the same result. `gravity` is along Y, or is three numbers.

    >>> from p3d_physics import Body
    >>> floor = Body(p3d.plane(p3d.green, 20, 20), fixed=True)
    >>> world = Physics([floor, Body(p3d.cube(p3d.red, 1), (0, 5, 0), tag="crate")])
    >>> round(world.after(3)["crate"].position.y, 2), world["crate"].position.y
    (0.5, 5.0)
    """

    __slots__ = ("_state",)

    def __init__(self, bodies: Iterable[Any] = (), gravity: float | Point = -9.81) -> None:
        adapter()
        pull = bounded(
            "Physics", "gravity", (0, gravity, 0) if isinstance(gravity, numbers.Real) else gravity
        )
        self._state = _with(State(History(pull)), "Physics", bodies)

    def after(self, dt: float) -> "Physics":
        """The world `dt` seconds later. A long time is taken in steps of a sixtieth of a second."""
        dt = checks.within("Physics.after", "dt", dt, 0, MAX_SECONDS)
        return _world(
            advanced(self._state, dt) if dt >= _SHORTEST_STEP else replace(self._state, meetings=())
        )

    def shape(self) -> p3d.Shape3d:
        """Every body where it is now. Many that are alike are drawn as instances."""
        return self._state.roster.shape(self._state.motions)

    def __getitem__(self, tag: Hashable) -> BodyState:
        """The body with this tag, as it is now."""
        state = self._state
        slot, bodies = state.roster.slot("world[tag]", tag), state.roster.bodies
        if (walking := state.walkers.get(slot)) is None:
            return BodyState(bodies[slot], state.motion(slot))
        squeezed = any(bodies[other].fixed and not bodies[other].sensor for other in walking.inside)
        return BodyState(bodies[slot], state.motion(slot), walking.ground is not None, squeezed)

    def __contains__(self, tag: Hashable) -> bool:
        return check_tag("tag in world", tag) in self._state.roster.slots or tag in self._state.roster.numbers

    def __iter__(self) -> Iterator[Any]:
        """The tags of its bodies, in the order in which they came."""
        return iter(self._state.roster.slots)

    def added(self, *bodies: Any) -> "Physics":
        """With more bodies or joints, or lists of them."""
        return _world(_with(self._state, "Physics.added", bodies))

    def removed(self, tag: Hashable) -> "Physics":
        """Without the joint that has this tag, or without the body and its joints."""
        roster = self._state.roster
        if check_tag("Physics.removed", tag) in roster.numbers:
            return _world(_edits.remove_joint(self._state, roster.numbers[tag]))
        return _world(_edits.remove_body(self._state, roster.slot("Physics.removed", tag)))

    def pushed(self, tag: Hashable, impulse: Point, *, at: Point | None = None) -> "Physics":
        """With a body's velocity changed by `impulse` / mass. A push `at` a point of the world also turns it.

        For a steady force, push by `force * dt` in every step. A fixed body does not give way.
        """
        function, state = "Physics.pushed", self._state
        slot, impulse = state.roster.slot(function, tag), bounded(function, "impulse", impulse)
        point, body = None if at is None else bounded(function, "at", at), state.roster.bodies[slot]
        if body.fixed or not any(impulse):
            return self
        velocity, spin = after_impulse(body, state.motion(slot), impulse, point)
        velocity, spin = (
            bounded(function, "the new velocity", velocity),
            bounded(function, "the new spin", spin),
        )
        return _world(_edits.set_motion(state, slot, velocity, spin))

    def placed(self, tag: Hashable, position: Point, rotation: Point | None = None) -> "Physics":
        """With a fixed body carried there during the next step, pushing what is in its way and taking its riders.

        Any other body is put there at once, at rest. With no `rotation`, it keeps its own.
        """
        function, state = "Physics.placed", self._state
        slot = state.roster.slot(function, tag)
        if rotation is None:
            turn = state.carried.get(slot, state.pose(slot))[TURN]
        else:
            turn = from_degrees(bounded(function, "rotation", rotation))
        pose = (*turn, *bounded(function, "position", position))
        if state.roster.bodies[slot].fixed:
            return _world(replace(state, carried={**state.carried, slot: pose}))
        return _world(_edits.set_motion(state, slot, (0, 0, 0), (0, 0, 0), pose))

    def steered(
        self, tag: Hashable, velocity: Point, *, jump: float = 0, yaw: float | None = None
    ) -> "Physics":
        """With a `Walker`'s level velocity set for the next step. It jumps at the speed `jump`, if it may.

        A jump may be a moment late or early. `yaw` turns its shape, in degrees about Y.
        """
        function, state = "Physics.steered", self._state
        if (slot := state.roster.slot(function, tag)) not in state.walkers:
            raise TypeError(f"{function}: {tag!r} is not a Walker: move a Body with pushed or placed")
        walking = replace(state.walkers[slot], wish=bounded(function, "velocity", velocity)._replace(y=0.0))
        if jump := checks.within(function, "jump", jump, 0, 1e9):
            walking = replace(walking, jump=jump, jump_age=0)
        yaw = None if yaw is None else checks.finite(function, "yaw", yaw)
        return _world(_edits.set_walking(state, slot, walking, yaw))

    def joined(self, joint: Joint) -> "Physics":
        """With a `Hinge`, `Ball`, `Spring`, `Rope` or `Weld` between bodies, as they stand now."""
        checks.instance("Physics.joined", "joint", joint, Joint, "a Hinge, Ball, Spring, Rope or Weld")
        return _world(_edits.add_joint(self._state, "Physics.joined", joint))

    def driven(self, tag: Hashable, speed: float | None) -> "Physics":
        """With the motor of a tagged hinge set to `speed` degrees a second. 0 brakes it, and `None` frees it."""
        number = self._state.roster.hinge("Physics.driven", tag)
        if speed is not None:
            speed = checks.within("Physics.driven", "speed", speed, -1e9, 1e9)
        return _world(_edits.drive(self._state, number, speed))

    def angle(self, tag: Hashable) -> float:
        """How far a tagged hinge has turned since it was joined, in degrees from −180 to 180."""
        state = self._state
        spec = state.roster.links[state.roster.hinge("Physics.angle", tag)].spec
        return hinge_angle(spec, (state.pose(spec.slots[0]), state.pose(spec.slots[1])))

    @property
    def contacts(self) -> tuple[Contact, ...]:
        """The contacts that began in the last `after`."""
        return tuple(meeting.contact() for meeting in self._state.meetings)

    def touching(self, tag: Hashable) -> frozenset[Any]:
        """The tags of the bodies that touch this one, or overlap it if one of the two is a sensor."""
        state = self._state
        slot = state.roster.slot("Physics.touching", tag)
        others = (a // 2 + b // 2 - slot for a, b in state.touching if slot in (a // 2, b // 2))
        return frozenset(state.roster.bodies[other].tag for other in others)

    def cast(self, ray: p3d.Ray, within: float = math.inf, *, ignore: Any = ()) -> p3d.Hit | None:
        """Where a ray first meets a body, whose tag the hit has; or `None`.

        It skips sensors, any body that holds the ray's origin, and those whose tags are listed in `ignore`.
        """
        function, slots = "Physics.cast", self._state.roster.slots
        checks.instance(function, "ray", ray, p3d.Ray, "a ray, such as p3d.Ray(origin, direction)")
        if within != math.inf:
            within = checks.within(function, "within", within, 0)
        # One tag may stand alone, though it is a string or a tuple.
        alone = isinstance(ignore, str) or not isinstance(ignore, Iterable)
        tags = (
            [ignore]
            if alone or (isinstance(ignore, tuple) and check_tag(function, ignore) in slots)
            else ignore
        )
        return nearest_hit(self._state, ray, within, {self._state.roster.slot(function, tag) for tag in tags})

    def __repr__(self) -> str:
        roster = self._state.roster
        return f"<Physics: bodies={len(roster.bodies)}, joints={len(roster.links)}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _world, (self._state,)

    def __deepcopy__(self, memo: dict[Any, Any]) -> "Physics":
        # The rewind buffer says so of a copy that it will go on from.
        if memo.get("p3d.resumable"):
            self._state.history.shorten(self._state.roster.meshes)
        # And so when it goes back to such a copy, and leaves the running engines behind.
        if memo.get("p3d.restarting"):
            drop_engines()
        return self

    def _p3d_migrated_(self, migrate: Callable[[Any], Any]) -> "Physics":
        """After a reload, since a tag may be of a class that is now a new one."""
        return _world(_edits.retag(self._state, migrate))


def _world(state: State) -> Physics:
    world = object.__new__(Physics)
    world._state = state
    return world


def _with(state: State, function: str, things: object) -> State:
    """Joints may stand among the bodies, in any order."""
    listed = list(_flattened(function, things))
    state = _edits.add_bodies(state, function, [each for each in listed if isinstance(each, Body)])
    for joint in listed:
        if isinstance(joint, Joint):
            state = _edits.add_joint(state, function, joint)
    return state


def _flattened(function: str, things: object) -> Iterator[Body | Joint]:
    if isinstance(things, Body | Joint):
        yield things
    elif isinstance(things, Iterable) and not isinstance(things, str | bytes):
        for each in things:
            yield from _flattened(function, each)
    else:
        got = "a shape: wrap it in Body(...)" if isinstance(things, p3d.Shape3d) else checks.describe(things)
        raise TypeError(f"{function}: bodies must be made by Body(shape, position), got {got}")
