"""Playing an app one step at a time, with no window and no clock."""

import copy
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType
from typing import Generic

from p3d_core import _hooks, checks
from p3d_core._app.apps import AN_APP, App, Model
from p3d_core._app.computer import STEPS_PER_SECOND, Computer, apply_events
from p3d_core._app.events import Event, Input
from p3d_core._app.result_checks import check_model, checked_views
from p3d_core._geometry.area import Screen
from p3d_core._scene.view import View

Script = Mapping[int, Event | Iterable[Event]]
NO_EVENTS: Script = MappingProxyType({})
# A float counts this many seconds' steps exactly.
MAX_TIME = 1e12


@dataclass(frozen=True, slots=True, eq=False)
class AppState(Generic[Model]):
    """An app between two steps."""

    app: App[Model]
    computer: Computer
    """The input of the step before, with the number and time of the step to come."""
    model: Model

    def __post_init__(self) -> None:
        _hooks.app_played()

    @property
    def time(self) -> float:
        return self.computer.time

    @property
    def takes_input(self) -> bool:
        return self.app.update is not None

    @property
    def stopped(self) -> bool:
        return self.app.stop is not None and bool(self.app.stop(self.model))

    @property
    def captures_mouse(self) -> bool:
        return self.app.capture_mouse is not None and bool(self.app.capture_mouse(self.model))

    def step(self, events: Iterable[Input] = ()) -> "AppState[Model]":
        """The state after one update. That may change this state's model in place."""
        computer, model = apply_events(self.computer, events), self.model
        if self.app.update is not None:
            model = self.app.update(computer, model)
            check_model(self.app, computer.step, self.model, model)
        return AppState(self.app, replace(computer, step=computer.step + 1), model)

    def views(self, screen: Screen | None = None) -> tuple[View, ...]:
        """What the app shows. `screen` is for a window whose new size no step has seen yet."""
        computer = self.computer if screen is None else replace(self.computer, screen=screen)
        arguments = (computer.time,) if self.app.update is None else (computer, self.model)
        return checked_views(self.app, self.model, self.app.view(*arguments))


def start_on_copy(app: App[Model], size: tuple[int, int]) -> AppState[Model]:
    """The first state, on a deep copy of the model, so that the app can be played again."""
    try:
        model = copy.deepcopy(app.model)
    except (TypeError, copy.Error) as error:
        raise TypeError(
            f"{app.kind}: the model is copied to play it without a window, but that failed ({error}): "
            "keep files, locks and generators out of the model"
        ) from error
    return AppState(app, Computer(Screen(*size)), model)


def play(state: AppState[Model], steps: int, events: Mapping[int, Iterable[Event]]) -> AppState[Model]:
    """The state `steps` later, or the one at which the app stops."""
    if state.app.update is None and not events:
        return replace(state, computer=replace(state.computer, step=state.computer.step + steps))
    for _ in range(steps):
        if state.stopped:
            break
        state = state.step(events.get(state.computer.step, ()))
    return state


def checked_time(function: str, name: str, value: object) -> float:
    time = checks.within(function, name, value, 0)
    if time > MAX_TIME:
        raise ValueError(f"{function}: {name} must be at most {MAX_TIME:g}, got {time:g}")
    return time


def checked_script(function: str, events: Script) -> dict[int, tuple[Event, ...]]:
    """A user's `events`, with a tuple of events for each step."""
    if not isinstance(events, Mapping):
        raise TypeError(
            f"{function}: events must map steps to events, such as {{0: [p3d.KeyDown('w')]}}, "
            f"got {checks.describe(events)}"
        )
    script = {}
    for step, given in events.items():
        arriving = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
        for event in arriving:
            if not isinstance(event, Event):
                raise TypeError(
                    f"{function}: events[{step!r}] must hold events, such as p3d.KeyDown('w'), "
                    f"got {checks.describe(event)}"
                )
        script[checks.whole(function, "each step in events", step)] = arriving
    return script


def simulate(app: App[Model], steps: int, events: Script = NO_EVENTS) -> Model:
    """The model after `steps` updates, or when `stop` ends the game. It needs no window and no backend.

    `events` maps a step, counted from 0, to the events that arrive before it. The app's own model is left
    as it is.

    >>> def update(computer, x):
    ...     return x + computer.keyboard.x
    >>> app = p3d.game3d(lambda computer, x: ..., update, 0)
    >>> simulate(app, 60, {0: [p3d.KeyDown("right")], 10: [p3d.KeyUp("right")]})
    10
    """
    checks.instance("simulate", "app", app, App, AN_APP)
    steps = checks.whole("simulate", "steps", steps)
    script = checked_script("simulate", events)
    return play(start_on_copy(app, app.size), steps, script).model


def views_at(app: App[Model], at: float, size: tuple[int, int]) -> tuple[View, ...]:
    """What the app shows on a screen of `size` after `at` seconds with no input."""
    return play(start_on_copy(app, size), round(STEPS_PER_SECOND * at), {}).views()
