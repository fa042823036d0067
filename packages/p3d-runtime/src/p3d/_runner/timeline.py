"""A game's steps: the input that each gets, live or from a replay, and rewinding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from p3d._devtools.rewind import RewindBuffer
from p3d._devtools.rng_state import RngState
from p3d._formats.replays import Replay, ReplayWriter, kind_of
from p3d._keep.keeper import Keeper
from p3d._system.clock import Clock
from p3d_core._app.big_bang import MIN_FRAME_MS, BigBangState
from p3d_core._app.callback_events import MouseCrossing
from p3d_core._app.computer import apply_events, events_between
from p3d_core._app.events import Event, Input, KeyUp, MouseUp, Resize, Tick
from p3d_core._app.program import GameState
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


class Timeline:
    """A game's state through time. It gives each step its input, and tells the writer, rewind buffer and keeper."""

    def __init__(self, state: GameState, options: ReplayOptions, clock: Clock, started: float) -> None:
        self._player = state.computer
        """What the player really holds, which the game doesn't know during a pause or a replay."""
        self._queued: list[Event] = []
        self._replay = options.replay
        self._out_of_sync = self._replay is not None
        """Whether the game may have missed something that the player did."""
        if self._replay:
            state = replace(state, computer=replace(state.computer, screen=Screen(*self._replay.size)))
        self.keeper = Keeper(self._replay.kept if self._replay else None)
        self.state = replace(state, model=self.keeper.load(state.app, state.model))
        self._origin: float | None = started
        """When a big bang's `t` was 0. It is `None` if `t` must go on from a rewound or replayed frame."""
        self.history = RewindBuffer(clock) if options.rewind else None
        self._rng = options.rng or (RngState.capture() if options.rewind else None)
        self._present: tuple[GameState, RngState] | None = None
        """The latest state, put aside while an earlier one is shown."""
        size = round(state.computer.screen.width), round(state.computer.screen.height)
        self._writer = None
        if path := options.save_input:
            self._writer = ReplayWriter(path, size, options.seed, kind_of(state.app), self.keeper.texts())

    @property
    def screen(self) -> Screen:
        """The window's real size, which the game may not know yet."""
        return self._player.screen

    @property
    def latest(self) -> GameState:
        return self._present[0] if self._present else self.state

    @property
    def current(self) -> int:
        return self.state.computer.step

    @property
    def last(self) -> int:
        return self.latest.computer.step

    @property
    def first(self) -> int:
        return self.history.first(self.last) if self.history else self.last

    @property
    def replaying(self) -> bool:
        return self._replay is not None and self.current < self._replay.steps

    @property
    def ends_replay(self) -> bool:
        return self._replay is not None and self.current == self._replay.steps

    def queue(self, event: Event, paused: bool) -> None:
        """Keep an event for the next step. After a pause, the game learns only what is held at its end."""
        if paused or self.replaying:
            self._out_of_sync = True
            if isinstance(event, MouseCrossing) and not self.replaying:
                self._queued.append(event)
        else:
            self._catch_up()
            self._queued.append(event)
        self._player = apply_events(self._player, [event])

    def holds(self, key: str) -> bool:
        return key in self._player.keyboard.keys

    def _catch_up(self, hidden: frozenset[str] = frozenset()) -> None:
        if self._out_of_sync:
            keyboard = replace(self._player.keyboard, keys=self._player.keyboard.keys - hidden)
            known = apply_events(self.state.computer, self._queued)
            missed = events_between(known, replace(self._player, keyboard=keyboard))
            if isinstance(self.state, BigBangState):
                # A callback would take a late press for a new one.
                missed = [event for event in missed if isinstance(event, KeyUp | MouseUp | Resize)]
            self._queued += missed
            self._out_of_sync = bool(hidden)

    def step(self, now: float, hidden: frozenset[str] = frozenset()) -> None:
        """One update, not told of the `hidden` keys. From an earlier state, it replaces what came later."""
        events: Sequence[Input]
        if self._replay and self.replaying:
            events, self._out_of_sync, self._origin = self._replay.events.get(self.current, ()), True, None
        else:
            self._catch_up(hidden)
            events = [*self._clock_input(now), *self._queued]
        self._forget_present()
        self._queued = []
        # Before the update, so that a step that crashes the game is saved too.
        if self._writer:
            self._writer.write(self.current, events)
        with self.keeper.updating():
            if self._rng is None:
                self.state = self.state.step(events)
            elif self.history:
                self.state, self._rng = self.history.play(self.state, self._rng, events)
            else:
                self.state, self._rng = self._rng.step(self.state, events)
        self.keeper.note(self.state.model)

    def _forget_present(self) -> None:
        if self._present:
            self._present = None
            self.keeper.rewound(self.state.model)

    def _clock_input(self, now: float) -> list[Tick]:
        state = self.state
        if not isinstance(state, BigBangState):
            return []
        if self._origin is None:
            self._origin = now - (state.t + state.app.frame_delay) / 1000
        # Scrubbing may take several steps in one frame, and no two have the same `t`.
        earliest = state.t + MIN_FRAME_MS if self.current else 0
        return [Tick(max(1000 * (now - self._origin), earliest))]

    def go_to(self, step: int) -> None:
        """Show the state nearest to `step` of those that were played and kept."""
        step = min(max(step, self.first), self.last)
        if step == self.current or not (self.history and self._rng):
            return
        self._queued, self._out_of_sync, self._origin = [], True, None
        present, rng = self._present = self._present or (self.state, self._rng)
        if step == self.last:
            self.state, self._rng, self._present = present, rng, None
        else:
            self.state, self._rng = self.history.seek(step, self.state, self._rng)

    def change_program(self, state: GameState) -> None:
        """Go on from reloaded code, with no history, since the same input would no longer lead to the same past."""
        if self._replay:
            self._replay.check_kind(state.app)
        self._forget_present()
        self.state = replace(state, model=self.keeper.load(state.app, state.model))
        # A step that failed has used up its events.
        self._out_of_sync = True
        if self._rng and self.current == 0:
            self._rng = RngState.capture()
        if self.history:
            self.history.clear()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
        self.keeper.close()
