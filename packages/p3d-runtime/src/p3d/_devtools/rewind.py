"""The last minute of a game, as periodic snapshots and the input that leads on from each."""

import contextlib
import copy
import math
import warnings
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from p3d._devtools.model_size import deep_size
from p3d._devtools.rng_state import RngState
from p3d._system.clock import Clock
from p3d_core._app.computer import STEPS_PER_SECOND
from p3d_core._app.events import Input
from p3d_core._app.program import GameState
from p3d_core._errors import P3dWarning

MAX_STEPS = 60 * STEPS_PER_SECOND
BUDGET_BYTES = 256_000_000
_TIME_SHARE = 0.05
# Up to twice that share is spent, so that playing from one snapshot to the next takes at most these seconds.
_LONGEST_WAIT = 0.9
# The rest of the budget is for what the snapshots share, the trail, and the buffers of a physics engine.
_SNAPSHOT_SHARE = 0.65
_MIN_GAP, _RETRY_GAP = 15, 10 * STEPS_PER_SECOND
# A copy that takes fewer seconds than this is made of every step that a seek passes.
_QUICK_COPY = 0.002
# A longer way back is a jump, and not a held key.
_LONGEST_STRIDE = 40


class _Snapshot(NamedTuple):
    state: GameState
    """With a deep copy of the model."""
    rng: RngState
    size: int
    values: Sequence[int] = ()
    """The ids of the unchanging objects that its size includes."""

    @property
    def step(self) -> int:
        return self.state.computer.step


class RewindBuffer:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self.failure = ""
        """Why the model can't be kept, if it can't."""
        self._step_seconds = 0.0
        """A running mean of what a step takes."""
        self.clear()

    def clear(self) -> None:
        self._snapshots: list[_Snapshot] = []
        self._events: dict[int, Sequence[Input]] = {}
        self._counted: set[int] = set()
        """The ids of what the last snapshot holds, which the next may share at no cost."""
        self._values: set[int] = set()
        """The `values` of all the snapshots."""
        self._trail: dict[int, _Snapshot] = {}
        """By step, copies of states that seeking has passed, so that running backwards seldom starts afar."""
        self._copy_seconds = self._copy_bytes = math.inf
        """The least that one of those has taken."""
        self._copies = 0
        self._due = self._end = 0

    def first(self, present: int) -> int:
        """The earliest step to go back to."""
        return max(self._snapshots[0].step, present - MAX_STEPS) if self._snapshots else present

    def play(self, state: GameState, rng: RngState, events: Sequence[Input]) -> tuple[GameState, RngState]:
        """Take a step, and keep the way back. One that was taken before replaces itself and all that followed."""
        self._record(state, rng, events)
        started = self._clock.perf_counter()
        stepped = rng.step(state, events)
        self._step_seconds += (self._clock.perf_counter() - started - self._step_seconds) / _MIN_GAP
        return stepped

    def _record(self, state: GameState, rng: RngState, events: Sequence[Input]) -> None:
        step, snapshots = state.computer.step, self._snapshots
        self._trail, self._copies, self._copy_seconds, self._copy_bytes = {}, 0, math.inf, math.inf
        if step < self._end:
            self._events = {at: kept for at, kept in self._events.items() if at < step}
            while snapshots and snapshots[-1].step >= step:
                self._values.difference_update(snapshots.pop().values)
            self._due, self._counted = step, set()
        self._end = step + 1
        if step >= self._due:
            self._due = step + self._snapshot(state, rng)
            while len(snapshots) > 1 and (snapshots[1].step <= step - MAX_STEPS or self._room() < 0):
                self._values.difference_update(snapshots[0].values)
                for at in range(snapshots.pop(0).step, snapshots[0].step):
                    self._events.pop(at, None)
        if events and snapshots:
            self._events[step] = events

    def _room(self) -> int:
        return BUDGET_BYTES - sum(kept.size for kept in self._snapshots)

    def _snapshot(self, state: GameState, rng: RngState) -> int:
        """Returns the steps to wait for the next snapshot, so as to keep within both budgets."""
        shared = self._counted or deep_size([state.model], ()).met
        started = self._clock.perf_counter()
        # The memo tells a physics world to make itself quick to go on from.
        memo: dict[Any, Any] = {"p3d.resumable": True}
        try:
            model = copy.deepcopy(state.model, memo)
        except Exception as error:  # Whatever a `__deepcopy__` or `__reduce__` raises.
            return self._give_up(f"the model can't be copied ({error})")
        size, self._counted, values = deep_size([state.computer, model, rng], shared, self._values)
        if size > BUDGET_BYTES / 2:
            self._give_up(f"the model takes {size / 1e6:,.0f} MB, and the limit is {BUDGET_BYTES / 2e6:g}")
            return MAX_STEPS
        self.failure = ""
        # A leap in size, as from a new level, may be shared from now on. The next snapshot tells.
        usual = min(size, max((kept.size for kept in self._snapshots), default=size))
        self._values.update(values)
        self._snapshots.append(_Snapshot(replace(state, model=model), rng, size, values))
        for_time = (self._clock.perf_counter() - started) / _TIME_SHARE * STEPS_PER_SECOND
        if for_time * self._step_seconds > _LONGEST_WAIT:
            for_time = max(for_time / 2, _LONGEST_WAIT / self._step_seconds)
        # One copy more than the minute holds is kept: the one before its start.
        for_memory = MAX_STEPS / max(_SNAPSHOT_SHARE * BUDGET_BYTES // max(usual, 1) - 1, 1)
        return math.ceil(max(_MIN_GAP, for_time, for_memory))

    def _give_up(self, cause: str) -> int:
        if not self.failure:
            warnings.warn(f"can't rewind: {cause}", P3dWarning, stacklevel=2)
        self.failure = cause
        self._snapshots.clear()
        self._events, self._counted, self._values = {}, set(), set()
        return _RETRY_GAP

    def seek(self, step: int, state: GameState, rng: RngState) -> tuple[GameState, RngState]:
        """The game at `step`. It goes on from `state`, changing its model, if that is the shortest way."""
        starts, back = [kept.step for kept in self._snapshots], state.computer.step - step
        gap = max(b - a for a, b in pairwise([*starts, self._end]))
        self._trail = {at: kept for at, kept in self._trail.items() if -2 * gap <= at - step <= _MIN_GAP}
        nearest = self._nearest(step)
        if not nearest.step <= state.computer.step <= step:
            state, rng = self._start(nearest, step), nearest.rng
        found = self._run(state, rng, step, gap)
        if 0 < back <= _LONGEST_STRIDE and self._trail:
            self._prepare([start for start in starts if start <= step], step, gap)
        return found

    def _nearest(self, step: int) -> _Snapshot:
        snapshot = next(kept for kept in reversed(self._snapshots) if kept.step <= step)
        passed = [at for at in self._trail if snapshot.step < at <= step]
        return self._trail[max(passed)] if passed else snapshot

    def _start(self, kept: _Snapshot, step: int) -> GameState:
        """A copy to play on to `step`. The memo tells a physics world that it will need room for a new engine."""
        return _copied(kept.state, {"p3d.restarting": kept.step < step and kept.step not in self._trail})

    def _prepare(self, starts: list[int], step: int, gap: int) -> None:
        """Keep `gap` steps before `step` ready. So each step back plays one earlier step, and none has to wait."""
        wanted = gap - (step - starts[-1])
        for end, start in pairwise(reversed(starts)):
            if wanted <= 0:
                return
            goal = min(start + wanted, end - 1)
            if (nearest := self._nearest(goal)).step < goal:
                self._run(self._start(nearest, goal), nearest.rng, goal, gap)
            wanted -= end - start

    def _run(self, state: GameState, rng: RngState, step: int, gap: int) -> tuple[GameState, RngState]:
        """On to `step`, leaving as dense a trail as time and memory allow."""
        now, room = self._clock.perf_counter, self._room()
        free = room - sum(kept.size for kept in self._trail.values())
        last, since, shared = state.computer.step, now(), self._counted
        while state.computer.step < step:
            state, rng = rng.step(state, self._events.get(state.computer.step, ()))
            at, started = state.computer.step, now()
            fits = self._copy_bytes <= min(free, (at - last) * room / (2 * gap))
            pays = self._copy_seconds <= max(started - since, _QUICK_COPY)
            # The first copy also counts what the later ones share, so it takes two to know the cost.
            if (fits and pays) or self._copies < 2:
                self._copies += 1
                # A model that can't be copied at this step is only passed.
                with contextlib.suppress(Exception):
                    kept = _copied(state)
                    size, met, _ = deep_size([kept.computer, kept.model, rng], shared, self._values)
                    last, since = at, now()
                    self._copy_seconds = min(self._copy_seconds, since - started)
                    self._copy_bytes = min(self._copy_bytes, size)
                    if size <= free:
                        self._trail[at], free, shared = _Snapshot(kept, rng, size), free - size, met
        return state, rng


def _copied(state: GameState, memo: dict[Any, Any] | None = None) -> GameState:
    return replace(state, model=copy.deepcopy(state.model, memo))
