"""The window's loop for a program that is loaded again as it is edited, and whose errors don't end it."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from p3d._devtools import debug_ui
from p3d._runner.loop import Loop
from p3d._runner.presenter import Presenter
from p3d_core._app.simulation import AppState
from p3d_core._scene.view import View


class Failure(NamedTuple):
    place: str
    """The file and line, if they are known."""
    code: str
    message: str


class Watch(Protocol):
    failure: Failure | None
    """While there is one, the game stands still, and none of its code is called."""

    def refreshed(self, state: AppState[Any]) -> AppState[Any] | None:
        """Call in each frame. If files were saved, the same moment in the program as it is now."""

    def fail(self, error: Exception) -> None:
        """Report an error in the program, and hold it until the next save."""


class WatchedLoop(Loop[Any]):
    def __init__(self, watch: Watch, *parts: Any) -> None:
        super().__init__(*parts)
        self._watch = watch
        self._last_good: Sequence[View] = ()

    @property
    def _stands_still(self) -> bool:
        return super()._stands_still or self._watch.failure is not None

    def _goes_on(self) -> bool:
        try:
            return self._watch.failure is not None or super()._goes_on()
        except Exception as error:
            self._watch.fail(error)
            return True

    def _advance(self, steps: int) -> bool:
        state = self._watch.refreshed(self._state)
        if state:
            self._take_up(state)
        try:
            return self._watch.failure is not None or super()._advance(steps)
        except Exception as error:
            self._watch.fail(error)
            return True

    def _take_up(self, state: AppState[Any]) -> None:
        if state.app is not self._app:
            self._timeline.forget()
        if state.app.rendering != self._app.rendering:
            self._debug.rendering = state.app.rendering
        self._state, self._app = state, state.app
        # A painter doesn't look at a file again while it is on show.
        self._presenter = Presenter(self._window, self._debug, self._clock)

    def _draw(self, update_seconds: float) -> None:
        if self._watch.failure is None:
            try:
                ready = self._presenter.ready
                super()._draw(update_seconds)
                if ready:
                    self._last_good = self._presenter.shown
                return
            except Exception as error:
                self._watch.fail(error)
        if self._captured:
            self._window.capture_mouse(False)
            self._captured = False
        if self._watch.failure and self._presenter.ready:
            views = (*self._last_good, debug_ui.overlay(debug_ui.error(self._screen, *self._watch.failure)))
            self._presenter.draw(views, self._screen, 0, 0)
