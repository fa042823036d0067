"""A game through time: which input each step gets, what is kept of it, and going back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic

from p3d._devtools.rewind import RewindBuffer
from p3d._devtools.rng_state import RngState
from p3d._formats.replays import Replay, ReplayWriter
from p3d._runner.fixed_timestep import Clock
from p3d_core._app.apps import Model
from p3d_core._app.computer import apply_events, events_between
from p3d_core._app.events import Event
from p3d_core._app.simulation import AppState
from p3d_core._geometry.area import Screen


@dataclass(frozen=True, slots=True)
class ReplayOptions:
    """What `--save-input`, `--replay` and `--rewind` ask for."""

    save_input: Path | None = None
    replay: Replay | None = None
    rewind: bool = False
    seed: int = 0
    """What the generators were seeded with, before the script ran."""
    rng: RngState | None = None
    """How the script left them."""


class Timeline(Generic[Model]):
    def __init__(self, state: AppState[Model], replay_options: ReplayOptions, clock: Clock) -> None:
        self._player = state.computer
        """What the player holds, which the game doesn't know during a pause or a replay."""
        self._waiting: list[Event] = []
        self._replay = replay_options.replay
        self._apart = self._replay is not None
        """Whether the game may have missed something that the player did."""
        if self._replay:
            state = replace(state, computer=replace(state.computer, screen=Screen(*self._replay.size)))
        self.state = state
        self.history = RewindBuffer(clock) if replay_options.rewind else None
        self._rng = replay_options.rng or (RngState.capture() if replay_options.rewind else None)
        self._present: tuple[AppState[Model], RngState] | None = None
        """The latest moment, put aside while an earlier one is shown."""
        size = round(state.computer.screen.width), round(state.computer.screen.height)
        path = replay_options.save_input
        self._writer = ReplayWriter(path, size, replay_options.seed) if path else None

    @property
    def now(self) -> int:
        return self.state.computer.step

    @property
    def last(self) -> int:
        return self._present[0].computer.step if self._present else self.now

    @property
    def first(self) -> int:
        return self.history.first(self.last) if self.history else self.last

    @property
    def replaying(self) -> bool:
        return self._replay is not None and self.now < self._replay.steps

    @property
    def ends_replay(self) -> bool:
        return self._replay is not None and self.now == self._replay.steps

    def hear(self, event: Event, paused: bool) -> None:
        """Of what happens during a pause, the game learns only what is held at its end."""
        if paused or self.replaying:
            self._apart = True
        else:
            self._catch_up()
            self._waiting.append(event)
        self._player = apply_events(self._player, [event])

    def holds(self, key: str) -> bool:
        return key in self._player.keyboard.keys

    def _catch_up(self, hidden: frozenset[str] = frozenset()) -> None:
        if self._apart:
            keyboard = replace(self._player.keyboard, keys=self._player.keyboard.keys - hidden)
            known = apply_events(self.state.computer, self._waiting)
            self._waiting += events_between(known, replace(self._player, keyboard=keyboard))
            self._apart = bool(hidden)

    def step(self, hidden: frozenset[str] = frozenset()) -> None:
        """One update, not told of the `hidden` keys. From an earlier moment, it replaces what came later."""
        events: Sequence[Event]
        if self._replay and self.replaying:
            events, self._apart = self._replay.events.get(self.now, ()), True
        else:
            self._catch_up(hidden)
            events = self._waiting
        self._waiting, self._present = [], None
        # Before the update, so that a step that crashes the game is saved too.
        if self._writer:
            self._writer.write(self.now, events)
        if self._rng is None:
            self.state = self.state.step(events)
            return
        if self.history:
            self.history.note(self.state, self._rng, events)
        self.state, self._rng = self._rng.step(self.state, events)

    def go_to(self, step: int) -> None:
        """Show the moment nearest to `step` of those that were played and kept."""
        step = min(max(step, self.first), self.last)
        if step == self.now or not (self.history and self._rng):
            return
        self._waiting, self._apart = [], True
        present, rng = self._present = self._present or (self.state, self._rng)
        if step == self.last:
            self.state, self._rng, self._present = replace(present, app=self.state.app), rng, None
        else:
            self.state, self._rng = self.history.reach(step, self.state, self._rng)

    def forget(self) -> None:
        """For when the program changes, so that the same input would no longer lead to the same past."""
        # A step that failed has used up its events.
        self._present, self._apart = None, True
        if self._rng and self.now == 0:
            self._rng = RngState.capture()
        if self.history:
            self.history.forget()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
