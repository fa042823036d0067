"""The last minute of a game, as periodic snapshots and the input that leads on from each."""

import copy
import gc
import math
import sys
import warnings
from collections.abc import Sequence, Set
from dataclasses import replace
from types import FunctionType, ModuleType
from typing import NamedTuple

import numpy as np

from p3d._devtools.rng_state import RngState
from p3d._system.clock import Clock
from p3d_core._app.computer import STEPS_PER_SECOND
from p3d_core._app.events import Input
from p3d_core._app.program import GameState
from p3d_core._errors import P3dWarning

MAX_STEPS = 60 * STEPS_PER_SECOND
BUDGET_BYTES = 256_000_000
_TIME_SHARE = 0.05
_MIN_GAP, _RETRY_GAP = 15, 10 * STEPS_PER_SECOND


class _Snapshot(NamedTuple):
    state: GameState
    """With a deep copy of the model."""
    rng: RngState
    size: int

    @property
    def step(self) -> int:
        return self.state.computer.step


class RewindBuffer:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.failure = ""
        """Why the model can't be kept, if it can't."""
        self.clear()

    def clear(self) -> None:
        self._snapshots: list[_Snapshot] = []
        self._events: dict[int, Sequence[Input]] = {}
        self._counted: set[int] = set()
        """The ids of what the last snapshot holds, which the next may share at no cost."""
        self._due = self._end = 0

    def first(self, present: int) -> int:
        """The earliest step to go back to."""
        return max(self._snapshots[0].step, present - MAX_STEPS) if self._snapshots else present

    def record(self, state: GameState, rng: RngState, events: Sequence[Input]) -> None:
        """Call before each step. One that was taken before replaces itself and all that followed."""
        step, snapshots = state.computer.step, self._snapshots
        if step < self._end:
            self._events = {at: kept for at, kept in self._events.items() if at < step}
            snapshots[:] = [kept for kept in snapshots if kept.step < step]
            self._due, self._counted = step, set()
        self._end = step + 1
        if step >= self._due:
            self._due = step + self._snapshot(state, rng)
            while len(snapshots) > 1 and (
                snapshots[1].step <= step - MAX_STEPS or sum(kept.size for kept in snapshots) > BUDGET_BYTES
            ):
                for at in range(snapshots.pop(0).step, snapshots[0].step):
                    self._events.pop(at, None)
        if events and snapshots:
            self._events[step] = events

    def _snapshot(self, state: GameState, rng: RngState) -> int:
        """Returns the steps to wait for the next snapshot, so as to keep within both budgets."""
        shared = self._counted or _deep_size([state.model], set())[1]
        started = self._clock.perf_counter()
        try:
            model = copy.deepcopy(state.model)
        except Exception as error:  # Whatever a `__deepcopy__` or `__reduce__` raises.
            return self._give_up(f"the model can't be copied ({error})")
        size, self._counted = _deep_size([state.computer, model, rng], shared)
        if size > BUDGET_BYTES / 2:
            self._give_up(f"the model takes {size / 1e6:,.0f} MB, and the limit is {BUDGET_BYTES / 2e6:g}")
            return MAX_STEPS
        self.failure = ""
        self._snapshots.append(_Snapshot(replace(state, model=model), rng, size))
        for_time = (self._clock.perf_counter() - started) / _TIME_SHARE * STEPS_PER_SECOND
        # One copy more than the minute holds is kept: the one before its start.
        for_memory = MAX_STEPS / (BUDGET_BYTES // max(size, 1) - 1)
        return math.ceil(max(_MIN_GAP, for_time, for_memory))

    def _give_up(self, cause: str) -> int:
        if not self.failure:
            warnings.warn(f"can't rewind: {cause}", P3dWarning, stacklevel=2)
        self.failure = cause
        self._snapshots.clear()
        self._events, self._counted = {}, set()
        return _RETRY_GAP

    def seek(self, step: int, state: GameState, rng: RngState) -> tuple[GameState, RngState]:
        """The game at `step`. It goes on from `state`, changing its model, if that is the shortest way."""
        nearest = next(kept for kept in reversed(self._snapshots) if kept.step <= step)
        if not nearest.step <= state.computer.step <= step:
            state, rng = replace(nearest.state, model=copy.deepcopy(nearest.state.model)), nearest.rng
        for at in range(state.computer.step, step):
            state, rng = rng.step(state, self._events.get(at, ()))
        return state, rng


def _deep_size(values: Sequence[object], shared: Set[int]) -> tuple[int, set[int]]:
    """The bytes that `values` hold apart from the `shared` objects, and the ids of all that were met."""
    size, pending = 0, [*values]
    seen: set[int] = set()
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        if id(item) not in shared:
            size += sys.getsizeof(item)
            pending += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return size, seen
