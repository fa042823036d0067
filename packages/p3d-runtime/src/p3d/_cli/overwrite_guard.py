"""Keeping a command's output from replacing any file that the command has read.

A script may read its images with Pillow or numpy, where p3d would not see it. Python's audit hook does.
"""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from p3d._system.inputs import inputs_of, note_file


@contextmanager
def guarding(output: str | None) -> Iterator[None]:
    """`save` and `record` to `output` count all that is opened for reading in the block as the scene's."""
    path = Path(output or "").expanduser()
    # A hook can't be removed, and slows Python a little, so there is none if nothing can be lost.
    if not (os.path.isfile(path) or "%" in path.name):  # noqa: PTH113 (it never raises)
        yield
        return
    _add_hook()
    with inputs_of(path):
        yield


@functools.cache
def _add_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            file, _, flags = arguments
            if isinstance(file, str | bytes | os.PathLike) and not flags & (os.O_WRONLY | os.O_RDWR):
                note_file(os.fsdecode(file))

    sys.addaudithook(hook)
