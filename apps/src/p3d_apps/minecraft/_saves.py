"""A world's file: held by one game at a time, and only ever replaced by a whole save."""

import contextlib
import itertools
import os
import shutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import p3d
from p3d_apps.minecraft._format import Save, SaveEncoder, SaveError, unpack
from p3d_apps.minecraft._game import Game

# There Python has no threads and no locks.
_IN_BROWSER = sys.platform == "emscripten"
EVERY = 1.0 if _IN_BROWSER else 10.0
"""Seconds between saves. A page is given no time for a last one."""
# Seconds before each new try. On Windows, virus scanners and indexers hold a file open for a moment.
_PAUSES = (0.01, 0.03, 0.1, 0.3)


class WorldFile:
    """`saved` is what the file holds, or None for a new world."""

    def __init__(self, path: Path) -> None:
        self.path, self._encoder = path, SaveEncoder()
        self.saved = _read(path)
        self._stamp = _stamp(path)
        self.rescued: Path | None = None
        """Where the latest save is, for as long as it can't be in `path`."""
        if self.saved:
            # Before the game starts, so that no frame waits for a large world to be packed.
            self._encoder.pack(self.saved)

    def write(self, save: Save) -> None:
        """Raises `OSError` or `SaveError`. A whole save that can't take the file's place is kept in `rescued`."""
        stamp = _stamp(self.path)
        if stamp and stamp == self._stamp and save == self.saved and not self.rescued:
            return
        # Always the same name, so that what a killed game leaves behind does not pile up.
        content, part = self._encoder.pack(save), _beside(self.path, "part")
        try:
            part.unlink(missing_ok=True)
            with part.open("xb") as file:
                _write_through(file, content)
        except BaseException:
            part.unlink(missing_ok=True)
            raise
        if stamp not in (None, self._stamp):
            self._rescue(part)
            raise SaveError("another program has changed the file")
        try:
            if stamp:
                shutil.copymode(self.path, part)
            _rename(part, self.path)
        except OSError as error:
            self._rescue(part)
            if not (stamp and isinstance(error, PermissionError)):
                raise
            self._overwrite(content)
        self.saved, self._stamp = save, _stamp(self.path)
        if self.rescued:
            with contextlib.suppress(OSError):
                self.rescued.unlink()
            self.rescued = None

    def _rescue(self, part: Path) -> None:
        """Under a name that no earlier game has used, since that one's save may be the only copy of its work."""
        names = (self.path.with_stem(f"{self.path.stem} ({number})") for number in itertools.count(2))
        rescued = self.rescued or next(name for name in names if not os.path.lexists(name))
        _rename(part, rescued)
        self.rescued = rescued

    def _overwrite(self, content: bytes) -> None:
        """Windows renames nothing over an open file, but most readers let it be written."""
        file = self.path.open("r+b")
        try:
            with file:
                # This claims the space first, so that a full disk stops it while the last save is whole.
                file.truncate(len(content))
                _write_through(file, content)
        finally:
            self._stamp = _stamp(self.path)


@contextlib.contextmanager
def open_world(path: Path) -> Iterator[WorldFile]:
    """The system frees the lock when the process ends, however it ends."""
    # All names of a world share one lock, and a link stays a link.
    path = Path(os.path.realpath(path.expanduser()))
    with contextlib.ExitStack() as stack:
        try:
            # Once before the lock, so that nothing is made beside a file that is refused.
            _read(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            if not _IN_BROWSER:
                import filelock

                stack.enter_context(filelock.FileLock(_beside(path, "lock"), timeout=0))
            world = WorldFile(path)
        except TimeoutError:
            raise SaveError(
                f"{path} is open in another game: close that one, or choose another --world"
            ) from None
        except SaveError as error:
            raise SaveError(f"{path} {error}. It is left as it is; to play, choose another --world") from None
        except OSError as error:
            raise SaveError(f"can't open {path}: {_cause(error)}") from None
        yield world


class Autosave:
    """Saves the game that is played through `app`, from another thread if there is one, and once more at `close`."""

    def __init__(self, app: p3d.App[Game], world: WorldFile) -> None:
        self._app, self._world = app, world
        self._thread = ThreadPoolExecutor(1, "autosave")
        self._writing: Future[None] | None = None
        self._game: Game | None = None
        """None until a window has shown it."""
        self._due, self._notice, self._paused = 0.0, "", False
        self.app = replace(app, view=self._view)

    def close(self) -> None:
        self._thread.shutdown()
        try:
            if self._game:
                self._world.write(Save.of(self._game))
        except (OSError, SaveError) as error:
            kept = ". Its last save is whole" if self._world.saved and isinstance(error, OSError) else ""
            if self._world.rescued:
                kept = f". The world is kept as {self._world.rescued}"
            raise SaveError(f"can't save {self._world.path}: {_cause(error)}{kept}") from error

    def _view(self, computer: p3d.Computer, game: Game) -> Any:
        # A player who pauses is often about to leave.
        if game.paused and not self._paused:
            self._due = 0
        self._game, self._paused = game, game.paused
        if self._writing and self._writing.done():
            error, self._writing = self._writing.exception(), None
            self._notice = f"Can't save the world: {_cause(error)}" if error else ""
        if not self._writing and time.monotonic() >= self._due:
            self._writing = self._begin(Save.of(game))
            self._due = time.monotonic() + EVERY
        return self._app.view(computer, replace(game, notice=self._notice) if self._notice else game)

    def _begin(self, save: Save) -> Future[None]:
        if not _IN_BROWSER:
            return self._thread.submit(self._world.write, save)
        done: Future[None] = Future()
        try:
            self._world.write(save)
            done.set_result(None)
        except (OSError, SaveError) as error:
            done.set_exception(error)
        return done


def _read(path: Path) -> Save | None:
    if _stamp(path) is None:
        return None
    if not path.is_file():
        raise SaveError("is a folder, and a world is one file" if path.is_dir() else "is not a plain file")
    with path.open("rb") as file:
        save = unpack(file)
    if not os.access(path, os.W_OK):
        raise SaveError("is read-only")
    return save


def _write_through(file: BinaryIO, content: bytes) -> None:
    file.write(content)
    file.flush()
    os.fsync(file.fileno())


def _rename(source: Path, target: Path) -> None:
    for pause in _PAUSES:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(target)


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_mtime_ns, status.st_size


def _beside(path: Path, ending: str) -> Path:
    return path.with_name(f".{path.name}.tinyminecraft-{ending}")


def _cause(error: BaseException) -> str:
    return getattr(error, "strerror", None) or str(error)
