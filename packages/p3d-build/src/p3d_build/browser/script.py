"""Running a game's script in the worker, any number of times."""

import contextlib
import importlib
import json
import linecache
import os
import sys
import types
import warnings
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import p3d
from p3d._runner import loop
from p3d_build.browser.driver import Stopped, Waits, play
from p3d_build.browser.host import Host

_KEPT_CHARACTERS = 2000


class Script:
    """`block` waits for so many seconds with Python's stack in place. It is `None` in a browser without JSPI."""

    def __init__(self, host: Host, folder: str, block: Callable[[float], object] | None) -> None:
        self._host, self._folder, self._block = host, Path(folder), block
        self._search_path = [each for each in sys.path if each]
        self._played = self._built = False

    def run(self, target: str, source: str | None = None) -> Generator[float, None, str]:
        """Play a target as `p3d build` takes it. With a `source`, that first becomes the file `target`.

        Returns JSON: `played` says whether a window was opened, and `stopped` whether the page ended it. After a
        failure, `error` is what to show, and `file` and `line` are its place if it has one.
        """
        self._played, self._built = False, source is None
        self._forget_last_run()
        if source is not None:
            Path(target).write_text(source, "utf-8")
        result: dict[str, object] = {}
        errors: Any = _Tail(sys.stderr)
        loop.other_driver = self._drive
        try:
            with warnings.catch_warnings(), contextlib.redirect_stderr(errors):
                warnings.showwarning = self._show_warning
                yield from self._run_target(target)
        except Stopped:
            result = {"stopped": True}
        except SystemExit as ending:
            if ending.code not in (None, 0):
                said = errors.text if isinstance(ending.code, int) else str(ending.code)
                result = {"error": self._hinted(said or f"The program ended with the status {ending.code}.")}
        except BaseException as error:
            from p3d_build.browser.failures import described

            result = described(error, self._folder, self._built)
        finally:
            loop.other_driver = None
            for stream in (sys.stdout, sys.stderr):
                stream.flush()
        return json.dumps({"played": self._played, **result})

    def _forget_last_run(self) -> None:
        os.chdir(self._folder)
        sys.path[:] = [str(self._folder), *self._search_path]
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(f"{self._folder}{os.sep}"):
                del sys.modules[name]
        importlib.invalidate_caches()
        linecache.clearcache()

    def _run_target(self, target: str) -> Waits:
        if not target.lower().endswith((".py", ".pyw")):
            from p3d._cli.targets import load_target

            yield from self._play(load_target(target))
            return
        path, main = self._folder / target, types.ModuleType("__main__")
        main.__file__, sys.modules["__main__"], sys.argv = str(path), main, [target]
        sys.path[0] = str(path.parent)
        if self._block:
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(main))
        else:
            yield from self._run_resumably(path, vars(main))
        # As `p3d run` does.
        if not self._played and isinstance(app := vars(main).get("app"), p3d.App):
            yield from self._play(app)

    def _run_resumably(self, path: Path, names: dict[str, Any]) -> Waits:
        from p3d_build.browser.resumable import Handover, run_script

        try:
            yield from run_script(path.read_bytes(), str(path), names)
            return
        except Handover as handover:
            game = handover.game
        yield from game

    def _play(self, program: Any) -> Waits:
        requests: list[loop.Request] = []
        loop.other_driver, self._played = requests.append, True
        loop.run_window(program)
        yield from play(self._host, requests[0])

    def _drive(self, request: loop.Request) -> Any:
        game, self._played = play(self._host, request), True
        if not self._block:
            from p3d_build.browser.resumable import Handover

            raise Handover(game)
        with contextlib.closing(game):
            while True:
                try:
                    seconds = next(game)
                except StopIteration as ending:
                    return ending.value
                self._block(seconds)

    def _show_warning(
        self, message: Warning | str, category: type[Warning], filename: str, lineno: int, *_: Any, **__: Any
    ) -> None:
        """A player has no console in sight, so the page also shows that a file is missing."""
        from p3d_build.browser.failures import misses_file

        print(self._hinted(warnings.formatwarning(message, category, filename, lineno)), file=sys.stderr)
        if misses_file(str(message)):
            self._host.warn(self._hinted(str(message)))

    def _hinted(self, text: str) -> str:
        from p3d_build.browser.failures import with_hint

        return with_hint(text, self._folder, self._built)


class _Tail:
    """Passes text on, and keeps its end: a program that exits with a status has mostly printed why."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.text = stream, ""

    def write(self, text: str) -> int:
        self.text = (self.text + text)[-_KEPT_CHARACTERS:]
        self._stream.write(text)
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)
