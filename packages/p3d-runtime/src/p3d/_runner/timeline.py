"""A game through time: which input each step gets, what is kept of it, and going back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic

from p3d._devtools.rewind import History
from p3d._devtools.rng_state import Chance
from p3d._formats.replays import Replay, ReplayWriter
from p3d._runner.fixed_timestep import Clock
from p3d_core._app.apps import Model
from p3d_core._app.computer import changes, receive
from p3d_core._app.events import Event
from p3d_core._app.simulation import Moment
from p3d_core._geometry.area import Screen


@dataclass(frozen=True, slots=True)
class Repeating:
    """What `--save-input`, `--replay` and `--rewind` ask for."""

    save_input: Path | None = None
    replay: Replay | None = None
    rewind: bool = False
    seed: int = 0
    """What the generators were seeded with, before the script ran."""
    chance: Chance | None = None
    """How the script left them."""


class Timeline(Generic[Model]):
    def __init__(self, moment: Moment[Model], repeating: Repeating, clock: Clock) -> None:
        self._player = moment.computer
        """What the player holds, which the game doesn't know during a pause or a replay."""
        self._waiting: list[Event] = []
        self._replay = repeating.replay
        self._apart = self._replay is not None
        """Whether the game may have missed something that the player did."""
        if self._replay:
            moment = replace(moment, computer=replace(moment.computer, screen=Screen(*self._replay.size)))
        self.moment = moment
        self.history = History(clock) if repeating.rewind else None
        self._chance = repeating.chance or (Chance.now() if repeating.rewind else None)
        self._present: tuple[Moment[Model], Chance] | None = None
        """The latest moment, put aside while an earlier one is shown."""
        size = round(moment.computer.screen.width), round(moment.computer.screen.height)
        path = repeating.save_input
        self._writer = ReplayWriter(path, size, repeating.seed) if path else None

    @property
    def now(self) -> int:
        return self.moment.computer.step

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
        self._player = receive(self._player, [event])

    def holds(self, key: str) -> bool:
        return key in self._player.keyboard.keys

    def _catch_up(self, hidden: frozenset[str] = frozenset()) -> None:
        if self._apart:
            keyboard = replace(self._player.keyboard, keys=self._player.keyboard.keys - hidden)
            known = receive(self.moment.computer, self._waiting)
            self._waiting += changes(known, replace(self._player, keyboard=keyboard))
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
        if self._chance is None:
            self.moment = self.moment.step(events)
            return
        if self.history:
            self.history.note(self.moment, self._chance, events)
        self.moment, self._chance = self._chance.step(self.moment, events)

    def go_to(self, step: int) -> None:
        """Show the moment nearest to `step` of those that were played and kept."""
        step = min(max(step, self.first), self.last)
        if step == self.now or not (self.history and self._chance):
            return
        self._waiting, self._apart = [], True
        present, chance = self._present = self._present or (self.moment, self._chance)
        if step == self.last:
            self.moment, self._chance, self._present = replace(present, app=self.moment.app), chance, None
        else:
            self.moment, self._chance = self.history.reach(step, self.moment, self._chance)

    def forget(self) -> None:
        """For when the program changes, so that the same input would no longer lead to the same past."""
        # A step that failed has used up its events.
        self._present, self._apart = None, True
        if self._chance and self.now == 0:
            self._chance = Chance.now()
        if self.history:
            self.history.forget()

    def close(self) -> None:
        if self._writer:
            self._writer.close()
