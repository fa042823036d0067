"""The changes to a world between its steps. Each shows at once, and leaves calls for the engine's next step."""

import copy
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

import p3d
from p3d_physics._body import Body
from p3d_physics._engine import COLUMNS, GROUND, POSE, SPIN, TURN, VELOCITY, Numbers, Pose
from p3d_physics._joints import Hinge, Joint
from p3d_physics._poses import from_degrees
from p3d_physics._roster import Link
from p3d_physics._state import State
from p3d_physics._walker import Walker
from p3d_physics._walking import Walking

T = TypeVar("T")


def add_bodies(state: State, function: str, bodies: Sequence[Body]) -> State:
    roster, new = state.roster.with_bodies(function, bodies)
    if not new:
        return state
    # With no gravity, a body that drifts slowly has not come to rest.
    specs = {slot: body._spec(can_sleep=any(state.history.gravity)) for slot, body in new.items()}
    motions = np.zeros((max(len(state.motions), max(new) + 1), COLUMNS), np.float32)
    motions[: len(state.motions)] = state.motions
    motions[list(specs)] = [spec.motion for spec in specs.values()]
    calls = [("add", slot, spec) for slot, spec in specs.items()]
    walkers = {**state.walkers, **{slot: Walking() for slot, body in new.items() if isinstance(body, Walker)}}
    return replace(state, roster=roster, motions=motions, walkers=walkers, pending=(*state.pending, *calls))


def remove_body(state: State, slot: int) -> State:
    for number, link in state.roster.links.items():
        if slot in link.spec.slots:
            state = remove_joint(state, number)
    return replace(
        state,
        roster=replace(state.roster, bodies=_without(state.roster.bodies, slot)),
        pending=(*state.pending, ("remove", slot)),
        carried=_without(state.carried, slot),
        walkers={other: each.without(slot) for other, each in state.walkers.items() if other != slot},
        swept=state.swept - {slot},
        touching=frozenset(pair for pair in state.touching if pair[0] // 2 != slot != pair[1] // 2),
    )


def set_motion(state: State, slot: int, velocity: Numbers, spin: Numbers, pose: Pose | None = None) -> State:
    motions, pending = state.motions.copy(), state.pending
    motions[slot, VELOCITY], motions[slot, SPIN] = velocity, spin
    if walking := state.walkers.get(slot):
        change = p3d.Vec3(*velocity) - state.motion(slot)[VELOCITY]
        state = set_walking(state, slot, walking.knocked(change) if pose is None else walking.teleported())
    if pose is not None:
        motions[slot, POSE], pending = pose, (*pending, ("set_pose", slot, pose))
    return replace(state, motions=motions, pending=(*pending, ("set_velocity", slot, velocity, spin)))


def set_walking(state: State, slot: int, walking: Walking, yaw: float | None = None) -> State:
    motions = state.motions
    if yaw is not None:
        motions = motions.copy()
        motions[slot, TURN] = from_degrees((0, yaw, 0))
    return replace(state, motions=motions, walkers={**state.walkers, slot: walking})


def add_joint(state: State, function: str, joint: Joint) -> State:
    roster = state.roster
    roster.check_unused(function, [joint.tag])
    arm = roster.slot(function, joint.first)
    base = GROUND if joint.second is None else roster.slot(function, joint.second)
    if arm in state.walkers or base in state.walkers:
        raise ValueError(f"{function}: a Walker can't be part of a joint: move what it holds with placed")
    if roster.bodies[arm].fixed and (base == GROUND or roster.bodies[base].fixed):
        raise ValueError(f"{function}: a joint needs a body that can move, but {joint.first!r} is fixed")
    spec = joint._spec((base, arm), (state.pose(base), state.pose(arm)))
    number = max(roster.links, default=-1) + 1
    link = Link(joint.tag, spec, float(joint.torque) if isinstance(joint, Hinge) else 0)
    roster = replace(roster, links={**roster.links, number: link})
    state = replace(state, roster=roster, pending=(*state.pending, ("join", number, spec)))
    return (
        drive(state, number, joint.motor) if isinstance(joint, Hinge) and joint.motor is not None else state
    )


def remove_joint(state: State, number: int) -> State:
    roster = replace(state.roster, links=_without(state.roster.links, number))
    return replace(
        state,
        roster=roster,
        motors=_without(state.motors, number),
        pending=(*state.pending, ("unjoin", number)),
    )


def drive(state: State, number: int, speed: float | None) -> State:
    motor = (0.0, 0.0) if speed is None else (math.radians(speed), state.roster.links[number].torque)
    motors = {**state.motors, number: motor[0]}
    return replace(state, motors=motors, pending=(*state.pending, ("drive", number, *motor)))


def retag(state: State, renewed: Callable[[Any], Any]) -> State:
    """With `renewed(tag)` for every tag."""

    def retagged(body: Body) -> Body:
        new = copy.copy(body)
        new._set(tag=renewed(body.tag))
        return new

    bodies = {slot: retagged(body) for slot, body in state.roster.bodies.items()}
    links = {number: link._replace(tag=renewed(link.tag)) for number, link in state.roster.links.items()}
    meetings = [
        each._replace(bodies=(retagged(each.bodies[0]), retagged(each.bodies[1]))) for each in state.meetings
    ]
    return replace(state, roster=replace(state.roster, bodies=bodies, links=links), meetings=tuple(meetings))


def _without(mapping: Mapping[int, T], key: int) -> dict[int, T]:
    rest = dict(mapping)
    rest.pop(key, None)
    return rest
