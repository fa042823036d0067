"""Atomic file replacement: a failure leaves the old file whole, and never loses a finished new one."""

import contextlib
import io
import itertools
import os
import shutil
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from p3d_core._errors import AssetError

T = TypeVar("T")

# Seconds before each new try. On Windows, virus scanners and indexers hold a file open for a moment.
_PAUSES = (0.01, 0.03, 0.1, 0.3)


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turns the system's errors into one that names `path`. None of the user's code may run inside."""
    try:
        yield
    except OSError as error:
        raise AssetError(f"can't write {path}: {error.strerror or error}") from error


def patiently(action: Callable[[], T]) -> T:
    """Tries again for a moment, while the system denies it."""
    for pause in _PAUSES:
        try:
            return action()
        except PermissionError:
            time.sleep(pause)
    return action()


def check_writable(function: str, path: Path) -> None:
    """Raise now for what would stop `replacing(path)`, before the work of making the contents."""
    with writing(path):
        if path.is_dir():
            raise ValueError(f"{function}: path {path} is a folder: give the name of a file")
        if not path.parent.is_dir():
            raise ValueError(f"{function}: the folder {path.parent} does not exist: make it first")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise AssetError(f"can't write {path}: permission denied")


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well, and vanishes if not."""
    with replacement_for(path) as temporary:
        with writing(path):
            stream = io.BufferedWriter(_CheckedFile(temporary, path))
        try:
            yield stream
            with writing(path):
                stream.close()
        finally:
            # After a failure, what is left in the buffer would only fail again.
            with contextlib.suppress(OSError, AssetError):
                stream.close()


@contextlib.contextmanager
def replacement_for(path: Path) -> Iterator[Path]:
    """As `replacing`, for a writer that makes the file itself, under the name that it is given."""
    target = Path(os.path.realpath(path))
    # Not from `tempfile`, whose files only their owner may read.
    temporary = target.with_name(f".p3d-{os.urandom(8).hex()}.tmp")
    try:
        yield temporary
        # Some file systems report a full disk only now.
        with writing(path), temporary.open("r+b") as file:
            os.fsync(file.fileno())
    except BaseException:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise
    try:
        _move(temporary, target)
    except OSError as error:
        cause = error.strerror or error
        if isinstance(error, PermissionError):
            cause = f"{cause} (another program may have it open)"
        kept = _set_aside(temporary, target)
        raise AssetError(f"can't write {path}: {cause}. The new file is kept as {kept}") from error


class _CheckedFile(io.FileIO):
    def __init__(self, temporary: Path, path: Path) -> None:
        super().__init__(temporary, "xb")
        self._path = path

    def write(self, data: Any) -> int:
        with writing(self._path):
            return super().write(data)

    def fileno(self) -> int:
        # Given a descriptor, Pillow's encoders write to it themselves, and take a short write for a whole one.
        raise io.UnsupportedOperation("fileno")


def _move(temporary: Path, target: Path) -> None:
    # There may be no old file, and some file systems have no modes.
    with contextlib.suppress(OSError):
        shutil.copymode(target, temporary)
    with contextlib.suppress(PermissionError):
        patiently(lambda: temporary.replace(target))
        return
    # Windows renames nothing over an open file, but most readers let it be written.
    with temporary.open("rb") as new, target.open("r+b") as old:
        # This claims the space first, so that a full disk stops it while the old contents are whole.
        old.truncate(temporary.stat().st_size)
        shutil.copyfileobj(new, old)
        old.flush()
        os.fsync(old.fileno())
    with contextlib.suppress(OSError):
        temporary.unlink()


def _set_aside(temporary: Path, target: Path) -> Path:
    """Gives a finished file the first free name like its target's, and returns where it now is."""
    names = (target.with_stem(f"{target.stem} ({number})") for number in itertools.count(2))
    try:
        return temporary.rename(next(name for name in names if not os.path.lexists(name)))
    except OSError:
        return temporary
