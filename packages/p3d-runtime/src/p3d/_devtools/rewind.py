"""The last minute of a game: copies of the model now and then, and the input that leads on from each."""

import copy
import gc
import math
import sys
import warnings
from collections.abc import Sequence, Set
from dataclasses import replace
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from p3d._devtools.rng_state import RngState
from p3d._runner.fixed_timestep import Clock
from p3d_core._app.computer import STEPS_PER_SECOND, Computer
from p3d_core._app.events import Event
from p3d_core._app.simulation import AppState
from p3d_core._errors import P3dWarning

REACH = 60 * STEPS_PER_SECOND
BUDGET_BYTES = 256_000_000
_TIME_SHARE = 0.05
_LEAST_GAP, _RETRY_GAP = 15, 10 * STEPS_PER_SECOND


class _Snapshot(NamedTuple):
    computer: Computer
    model: Any
    rng: RngState
    size: int


class RewindBuffer:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.failure = ""
        """Why the model can't be kept, if it can't."""
        self.forget()

    def forget(self) -> None:
        self._snapshots: list[_Snapshot] = []
        self._events: dict[int, Sequence[Event]] = {}
        self._counted: set[int] = set()
        """The ids of what the last snapshot holds, which the next may share at no cost."""
        self._due = self._end = 0

    def first(self, present: int) -> int:
        """The earliest step to go back to."""
        return max(self._snapshots[0].computer.step, present - REACH) if self._snapshots else present

    def note(self, state: AppState[Any], rng: RngState, events: Sequence[Event]) -> None:
        """Call before each step. One that was taken before replaces itself and all that followed."""
        step, snapshots = state.computer.step, self._snapshots
        if step < self._end:
            self._events = {at: kept for at, kept in self._events.items() if at < step}
            snapshots[:] = [kept for kept in snapshots if kept.computer.step < step]
            self._due, self._counted = step, set()
        self._end = step + 1
        if step >= self._due:
            self._due = step + self._take(state, rng)
            while len(snapshots) > 1 and (
                snapshots[1].computer.step <= step - REACH
                or sum(kept.size for kept in snapshots) > BUDGET_BYTES
            ):
                for at in range(snapshots.pop(0).computer.step, snapshots[0].computer.step):
                    self._events.pop(at, None)
        if events and snapshots:
            self._events[step] = events

    def _take(self, state: AppState[Any], rng: RngState) -> int:
        """Returns the steps to wait for the next snapshot, so as to keep within both budgets."""
        shared = self._counted or _weigh([state.model], set())[1]
        started = self._clock.perf_counter()
        try:
            model = copy.deepcopy(state.model)
        except Exception as error:  # Whatever a `__deepcopy__` or `__reduce__` raises.
            return self._give_up(f"the model can't be copied ({error})")
        size, self._counted = _weigh([state.computer, model, rng], shared)
        if size > BUDGET_BYTES / 2:
            self._give_up(f"the model takes {size / 1e6:,.0f} MB, and the limit is {BUDGET_BYTES / 2e6:g}")
            return REACH
        self.failure = ""
        self._snapshots.append(_Snapshot(state.computer, model, rng, size))
        for_time = (self._clock.perf_counter() - started) / _TIME_SHARE * STEPS_PER_SECOND
        # One copy more than the minute holds is kept: the one before its start.
        for_memory = REACH / (BUDGET_BYTES // max(size, 1) - 1)
        return math.ceil(max(_LEAST_GAP, for_time, for_memory))

    def _give_up(self, cause: str) -> int:
        if not self.failure:
            warnings.warn(f"can't rewind: {cause}", P3dWarning, stacklevel=2)
        self.failure = cause
        self._snapshots.clear()
        self._events, self._counted = {}, set()
        return _RETRY_GAP

    def reach(self, step: int, state: AppState[Any], rng: RngState) -> tuple[AppState[Any], RngState]:
        """The game at `step`. It goes on from `moment`, changing its model, if that is the shortest way."""
        nearest = next(kept for kept in reversed(self._snapshots) if kept.computer.step <= step)
        if not nearest.computer.step <= state.computer.step <= step:
            state = replace(state, computer=nearest.computer, model=copy.deepcopy(nearest.model))
            rng = nearest.rng
        for at in range(state.computer.step, step):
            state, rng = rng.step(state, self._events.get(at, ()))
        return state, rng


def _weigh(values: Sequence[object], shared: Set[int]) -> tuple[int, set[int]]:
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
