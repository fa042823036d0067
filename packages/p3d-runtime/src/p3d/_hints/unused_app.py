"""Telling a script, as it ends, that it made an app and never played it."""

import atexit
import sys
from types import FrameType
from typing import Any

from p3d_core import _hooks
from p3d_core._app.apps import App
from p3d_core._errors import is_library


class _Reminder:
    def __init__(self) -> None:
        self._message: str | None = None
        self._played = False

    def made(self, app: App[Any]) -> None:
        if self._played or self._message:
            return
        frame: FrameType | None = sys._getframe(1)
        while frame and is_library(frame):
            frame = frame.f_back
        # A module may offer an app that is not wanted, and at a prompt nothing is forgotten.
        if frame and frame.f_globals.get("__name__") == "__main__" and "__file__" in frame.f_globals:
            self._message = (
                f'p3d: the {app.kind} in "{frame.f_code.co_filename}", line {frame.f_lineno}, was never played: '
                "to open its window, end the script with p3d.run_app3d(app)"
            )

    def played(self) -> None:
        self._played = True

    def at_exit(self) -> None:
        crashed = hasattr(sys, "last_value")
        if self._message and not self._played and not crashed and sys.stderr:
            print(self._message, file=sys.stderr)


def remind_of_unused_app() -> None:
    reminder = _Reminder()
    _hooks.app_made, _hooks.app_played = reminder.made, reminder.played
    atexit.register(reminder.at_exit)
