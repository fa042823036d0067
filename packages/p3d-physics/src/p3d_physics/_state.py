"""All that a world knows, and one step of it. Only a step touches an engine: edits wait in `pending` till then."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from p3d_physics._contacts import Meeting
from p3d_physics._engine import COLUMNS, GROUND, ORIGIN, POSE, VELOCITY, Array, Pose, Stepped, Touch
from p3d_physics._gait import ZERO
from p3d_physics._history import Call, History, Run
from p3d_physics._poses import between
from p3d_physics._roster import Roster
from p3d_physics._tunnelling import carried_travel, fast_bodies, motor_speeds, put_back, substeps
from p3d_physics._walker import Walker
from p3d_physics._walking import Scene, Walking

# The engine's steps are no longer than a sixtieth of a second, or a quarter more for a frame that is a little late.
_RATE, _SLACK = 60, 0.25


@dataclass(frozen=True, eq=False)
class State:
    history: History
    roster: Roster = field(default_factory=Roster)
    motions: Array = field(default_factory=lambda: np.zeros((0, COLUMNS), np.float32))
    """A row for each slot, with the edits made. It is never written to, once a state has it."""
    pending: tuple[Call, ...] = ()
    carried: Mapping[int, Pose] = field(default_factory=dict)
    """Where fixed bodies are to go during the next step."""
    motors: Mapping[int, float] = field(default_factory=dict)
    """Radians a second, by the number of the hinge."""
    walkers: Mapping[int, Walking] = field(default_factory=dict)
    """By slot."""
    swept: frozenset[int] = frozenset()
    """The slots of bodies so fast that they could pass through another between two steps."""
    hardness: int = 1
    touching: frozenset[tuple[int, int]] = frozenset()
    """The pairs of colliders that touch, lower number first, among bodies with tags."""
    meetings: tuple[Meeting, ...] = ()

    def motion(self, slot: int) -> list[float]:
        row: list[float] = self.motions[slot].tolist()
        return row

    def pose(self, slot: int) -> Pose:
        return ORIGIN if slot == GROUND else self.motion(slot)[POSE]


def advanced(state: State, seconds: float) -> State:
    count = _count_of_steps(state, seconds)
    dt, meshes = seconds / count, state.roster.meshes
    run, start = Run(state.history, meshes), state
    meetings: list[Meeting] = []
    for done in range(1, count + 1):
        for call in state.pending:
            run.call(*call)
        for slot, goal in start.carried.items():
            run.call("carry", slot, goal if done == count else between(start.pose(slot), goal, done / count))
        if state.roster.jointed:
            # A slow pendulum or motor would otherwise fall asleep.
            run.call("wake", state.roster.jointed)
        for slot, walking in state.walkers.items():
            for call in walking.stand_in(slot, state.motion(slot)):
                run.call(*call)
        swept, hardness = _guard_the_fast(run, state, dt)
        motions, touching = _read(state, run.step(dt), meetings)
        forced = {call[1] for call in state.pending if call[0] == "add_force"} & state.roster.bodies.keys()
        pending = tuple(("clear_forces", slot) for slot in sorted(forced))
        scene = Scene(run.engine, state.roster.bodies, state.motions, motions, state.history.gravity[1], dt)
        motions, calls = put_back(scene, swept | state.roster.plates)
        pending = (*pending, *calls)
        state = replace(
            state, motions=motions, swept=swept, hardness=hardness, touching=touching, pending=pending
        )
        for slot in state.walkers:
            state = _walked(state, scene, slot, meetings)
    walkers = {slot: replace(walking, wish=ZERO) for slot, walking in state.walkers.items()}
    return replace(state, history=run.finish(meshes), walkers=walkers, carried={}, meetings=tuple(meetings))


def _count_of_steps(state: State, seconds: float) -> int:
    roster, count = state.roster, max(1, math.ceil(seconds * _RATE - _SLACK))
    travels = [(slot, speed * seconds) for slot, speed in motor_speeds(roster, state.motors)]
    travels += [
        (slot, carried_travel(roster, slot, state.pose(slot), goal)) for slot, goal in state.carried.items()
    ]
    return count * substeps(roster, state.walkers, [(slot, travel / count) for slot, travel in travels])


def _walked(state: State, scene: Scene, slot: int, meetings: list[Meeting]) -> State:
    """With one walker moved. What it has begun to touch is appended to `meetings`."""
    bodies, was, walker = scene.bodies, state.walkers[slot], cast(Walker, scene.bodies[slot])
    walking, motion, attempt, bumps, calls = was.after(scene, slot, walker)
    motions = state.motions.copy()
    motions[slot] = motion
    pairs = {other: (2 * min(slot, other), 2 * max(slot, other)) for other in sorted(walking.touching)}
    for other, pair in pairs.items():
        if other not in was.touching and pair not in state.touching:
            rows = np.array([motions[slot], scene.before[other], motions[slot], scene.after[other]])
            rows[0, VELOCITY] = attempt
            place = (
                walker._on_capsule(motion, bumps[other].point, -bumps[other].normal)
                if other in bumps
                else None
            )
            meetings.append(
                Meeting((bodies[slot], bodies[other]), Touch(2 * slot, 2 * other, True, place=place), rows)
            )
    touching = {pair for pair in state.touching if 2 * slot not in pair}
    touching.update(pair for other, pair in pairs.items() if bodies[other].tag is not None)
    return replace(
        state,
        motions=motions,
        walkers={**state.walkers, slot: walking},
        touching=frozenset(touching),
        pending=(*state.pending, *calls),
    )


def _guard_the_fast(run: Run, state: State, dt: float) -> tuple[frozenset[int], int]:
    """Keep fast bodies from passing through others. It gives the new `swept` and `hardness`."""
    swept, hardness = fast_bodies(state.roster, state.motions, dt)
    if swept != state.swept:
        run.call("set_swept", sorted(swept - state.swept), True)
        run.call("set_swept", sorted(state.swept - swept), False)
    if hardness != state.hardness:
        run.call("set_hardness", hardness)
    return swept, hardness


def _read(
    state: State, stepped: Stepped, meetings: list[Meeting]
) -> tuple[Array, frozenset[tuple[int, int]]]:
    """The new motions, and the pairs that touch. What began to touch is appended to `meetings`."""
    before = after = state.motions
    if len(stepped.slots):
        after = before.copy()
        after[stepped.slots] = stepped.motions
    bodies, changes, met = state.roster.bodies, {}, set()
    for touch in stepped.touches:
        a, b = touch.first // 2, touch.second // 2
        if a in state.walkers or b in state.walkers:
            continue
        low, high = (a, b) if a < b else (b, a)
        if bodies[a].tag is not None and bodies[b].tag is not None:
            changes[min(touch.first, touch.second), max(touch.first, touch.second)] = touch.began
            # Going from a level's solids to its mesh is no new contact.
            if any((2 * low + i, 2 * high + k) in state.touching for i in (0, 1) for k in (0, 1)):
                continue
        if touch.began and (low, high) not in met:
            met.add((low, high))
            motions = np.array([before[a], before[b], after[a], after[b]])
            meetings.append(Meeting((bodies[a], bodies[b]), touch, motions))
    if not changes:
        return after, state.touching
    return after, state.touching.difference(changes).union(pair for pair, began in changes.items() if began)
