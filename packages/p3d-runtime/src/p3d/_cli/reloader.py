"""`p3d run --watch`: running the target again at each save, and going on with the same model."""

import os
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from p3d._cli.report import UsageError, report, say
from p3d._cli.sources import Sources
from p3d._cli.targets import load_target, script_name, script_of
from p3d._devtools.hot_reload import Failure
from p3d._devtools.model_migration import migrate_model
from p3d._devtools.rng_state import RngState
from p3d_core._app.apps import picture3d
from p3d_core._app.program import GameState, Program, first_state
from p3d_core._errors import P3dError
from p3d_core._geometry.camera import camera

_POLL_SECONDS = 0.1
_BLANK = picture3d(camera((0, 0, 1), (0, 0, 0)), [])


@contextmanager
def watching(target: str, clip: str | None = None) -> Iterator["Reloader"]:
    script = script_of(target)
    sources = Sources(script.resolve().parent if script else Path.cwd())
    if script:
        sources.add(script, "program")
        sources.modules.add(script_name(script))
    with sources.listening():
        yield Reloader(target, sources, clip)


class Reloader:
    """The `Watcher` of a target. Its program is a blank picture until the target first loads."""

    def __init__(self, target: str, sources: Sources, clip: str | None = None) -> None:
        self._target, self._sources, self._clip = target, sources, clip
        self._next_poll, self._folder = 0.0, Path.cwd()
        self.failure: Failure | None = None
        self._first_model: Any = None
        """A copy, since a game may change its first model in place."""
        self._initial_rng = RngState.capture()
        """The random generators before the first run. Each run starts from them, and so makes the same level."""

    def start(self) -> Program:
        """Only a target that isn't there raises, since no save is to be expected."""
        self._initial_rng = RngState.capture()
        try:
            app = load_target(self._target, self._clip)
            self._first_model = self._copy(app.model)
        except Exception as error:
            script = script_of(self._target)
            if isinstance(error, UsageError) and not (script and script.is_file()):
                raise
            self.fail(error)
            return _BLANK
        return app

    def reloaded(self, state: GameState) -> GameState | None:
        if time.monotonic() < self._next_poll:
            return None
        self._next_poll = time.monotonic() + _POLL_SECONDS
        saved = self._sources.saved()
        if not saved:
            return None
        if "program" not in saved and not self.failure:
            return state
        self._sources.forget_modules()
        # The script may have changed the working folder, which the target is named from.
        os.chdir(self._folder)
        in_play = RngState.capture()
        self._initial_rng.restore()
        try:
            app = load_target(self._target, self._clip)
            first_model = self._copy(app.model)
            state = self._migrated(state, app)
        except Exception as error:
            self.fail(error)
            return None
        finally:
            self._sources.skip_own_writes()
            if state.computer.step:
                in_play.restore()
        self._first_model, self.failure = first_model, None
        say(f"reloaded {self._target}")
        return state

    def _copy(self, model: Any) -> Any:
        return migrate_model(model, None, None, self._sources.modules)

    def _migrated(self, state: GameState, app: Program) -> GameState:
        if _kind(self._first_model) == _kind(app.model):
            model = migrate_model(state.model, self._first_model, app.model, self._sources.modules)
        else:
            model = app.model
            if state.takes_input:
                say("the first model is of another kind now, so the game starts anew")
        # A script may have changed from an app to a big bang, or back.
        kept: Any = state if type(app) is type(state.app) else first_state(app, state.computer)
        migrated: GameState = replace(kept, app=app, model=model)
        return migrated

    def fail(self, error: Exception) -> None:
        report(error)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            file, line, code, message = error.filename, error.lineno, error.text, error.msg
        else:
            frames = traceback.extract_tb(error.__traceback__)
            users = [frame for frame in frames if self._sources.holds(frame.filename)]
            last = users[-1] if users else traceback.FrameSummary(self._target, 0, "", line="")
            file, line, code, message = last.filename, last.lineno or 0, last.line, str(error)
        if not isinstance(error, UsageError | P3dError):
            message = f"{type(error).__name__}: {message}".removesuffix(": ")
        place = Path(file).name + (f", line {line}" if line else "")
        self.failure = Failure(place, (code or "").strip(), message)


def _kind(model: object) -> str:
    """By name, since each run of a script makes new classes. A 0 that becomes 0.5 is the same kind."""
    if type(model) is tuple:
        return f"tuple of {len(model)}"
    return "number" if type(model) in (int, float) else type(model).__name__
