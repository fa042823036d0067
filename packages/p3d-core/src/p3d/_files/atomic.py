"""Writing a file so that a failure leaves the old one whole."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from p3d._errors import AssetError


def check_writable(function: str, path: Path) -> None:
    """Tell now what would stop `replacing(path)`, before the work of making the contents."""
    try:
        if path.is_dir():
            raise ValueError(f"{function}: path {path} is a folder: give the name of a file")
        if not path.parent.is_dir():
            raise ValueError(f"{function}: the folder {path.parent} does not exist: make it first")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise AssetError(f"can't write {path}: permission denied")
    except OSError as error:
        raise AssetError(f"can't write {path}: {error.strerror or error}") from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` if the block ends well, and vanishes if not."""
    target = Path(os.path.realpath(path))
    # Not from `tempfile`, whose files only their owner may read.
    temporary = target.with_name(f".p3d-{os.urandom(8).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            yield file
        if target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)
    except OSError as error:
        raise AssetError(f"can't write {path}: {error.strerror or error}") from error
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
