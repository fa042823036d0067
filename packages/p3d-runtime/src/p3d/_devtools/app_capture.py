"""Taking the app from a script that would open a window, so that a command can play it its own way."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from p3d_core._app.apps import App

_wanted = ContextVar("wanted", default=False)


class _Handed(BaseException):
    """Like `SystemExit`, it passes a script's `except Exception`."""

    def __init__(self, app: App[Any]) -> None:
        self.app = app


def until_window(script: Callable[[], object]) -> App[Any] | None:
    """Run a script to its end, or up to where it would open a window on an app, which is returned."""
    token = _wanted.set(True)
    try:
        script()
    except _Handed as handed:
        return handed.app
    finally:
        _wanted.reset(token)
    return None


def offer(app: App[Any]) -> None:
    """Call before opening a window. Within `until_window`, it does not return."""
    if _wanted.get():
        raise _Handed(app)
