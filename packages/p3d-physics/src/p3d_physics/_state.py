"""All that a world knows, and one step of it. Only a step touches an engine: edits wait in `pending` till then."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np

from p3d_physics._contacts import Meeting
from p3d_physics._engine import COLUMNS, GROUND, ORIGIN, POSE, VELOCITY, Array, Pose, Stepped
from p3d_physics._history import Call, History, Run
from p3d_physics._poses import between
from p3d_physics._roster import Roster

# The engine's steps are no longer than a sixtieth of a second, or a quarter more for a frame that is a little late.
_RATE, _SLACK = 60, 0.25
# Contacts are soft. A body that goes this many times its thickness in a second sinks a quarter of it into what it
# hits. While one is faster, contacts are made harder, or it would come out on the far side of a thin wall.
_SOFT_RATE, _HARDEST = 900, 1000


class Controller(Protocol):
    """An immutable value that moves one body, and that the world keeps beside it."""

    def step(self, run: Run, state: "State", slot: int, dt: float) -> Self:
        """Its next value, just before a step of the engine. It may ask `run.engine`, and acts by `run.call`.

        Only those calls are made again when an old world is resumed.
        """


@dataclass(frozen=True, eq=False)
class State:
    history: History
    roster: Roster = field(default_factory=Roster)
    motions: Array = field(default_factory=lambda: np.zeros((0, COLUMNS), np.float32))
    """A row for each slot, with the edits made. It is never written to, once a state has it."""
    pending: tuple[Call, ...] = ()
    carried: Mapping[int, Pose] = field(default_factory=dict)
    """Where fixed bodies are to go during the next step."""
    controllers: Mapping[int, Controller] = field(default_factory=dict)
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
    count = max(1, math.ceil(seconds * _RATE - _SLACK))
    dt, meshes = seconds / count, state.roster.meshes
    run, start = Run(state.history, meshes), state
    for call in state.pending:
        run.call(*call)
    meetings: list[Meeting] = []
    for done in range(1, count + 1):
        for slot, goal in start.carried.items():
            run.call("carry", slot, goal if done == count else between(start.pose(slot), goal, done / count))
        if state.roster.jointed:
            # A slow pendulum or motor would otherwise fall asleep.
            run.call("wake", state.roster.jointed)
        if state.controllers:
            stepped = {slot: each.step(run, state, slot, dt) for slot, each in state.controllers.items()}
            state = replace(state, controllers=stepped)
        swept, hardness = _guard_the_fast(run, state, dt)
        motions, touching = _read(state, run.step(dt), meetings)
        state = replace(state, motions=motions, swept=swept, hardness=hardness, touching=touching)
    return replace(state, history=run.finish(meshes), pending=(), carried={}, meetings=tuple(meetings))


def _guard_the_fast(run: Run, state: State, dt: float) -> tuple[frozenset[int], int]:
    """Keep fast bodies from passing through others. It gives the new `swept` and `hardness`."""
    slots, thicknesses = state.roster.moving
    velocities = state.motions[:, VELOCITY]
    rates = np.sqrt(np.einsum("ni,ni->n", velocities, velocities)).take(slots) / thicknesses
    swept = frozenset(slots[rates * dt > 0.5].tolist())
    if swept != state.swept:
        run.call("set_swept", sorted(swept - state.swept), True)
        run.call("set_swept", sorted(state.swept - swept), False)
    hardness = min(max(math.ceil(rates.max(initial=0) / _SOFT_RATE), 1), _HARDEST)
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
