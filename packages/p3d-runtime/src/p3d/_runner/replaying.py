"""Saved input as an app that plays itself, for pictures and videos."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from p3d._devtools.rng_state import RngState
from p3d._formats.replays import Replay
from p3d_core._app.apps import App
from p3d_core._app.computer import Computer
from p3d_core._app.events import Resize
from p3d_core._app.simulation import AppState
from p3d_core._geometry.area import Screen
from p3d_core._scene.view import View


@dataclass(frozen=True, slots=True)
class _Played:
    computer: Computer
    model: Any
    rng: RngState

    def __deepcopy__(self, memo: object) -> "_Played":
        """The window played the model itself, and a copy of a set may have another order."""
        return self


def replaying(app: App[Any], replay: Replay, steps: float = 0) -> App[Any]:
    """`update` is told the saved screen, and `view` the real one. The size is the window's after `steps`.

    Like a window, it plays the app's own first model, so it is good for one playing.
    """
    size = replay.size
    for step, events in replay.events.items():
        for event in events:
            if step < steps and isinstance(event, Resize):
                size = math.ceil(event.width), math.ceil(event.height)
    if app.update is None:
        return replace(app, size=size)
    first = _Played(Computer(Screen(*replay.size)), app.model, RngState.capture())
    view, update, stop = partial(_view, app), partial(_update, app, replay), partial(_stop, app)
    return App("split3d", view, update, first, app.title, size, app.rendering, None, stop)


def _view(app: App[Any], computer: Computer, played: _Played) -> tuple[View, ...]:
    return AppState(app, played.computer, played.model).views(computer.screen)


def _update(app: App[Any], replay: Replay, computer: Computer, played: _Played) -> _Played:
    before = AppState(app, played.computer, played.model)
    after, rng = played.rng.step(before, replay.events.get(computer.step, ()))
    return _Played(after.computer, after.model, rng)


def _stop(app: App[Any], played: _Played) -> bool:
    return AppState(app, played.computer, played.model).stopped
