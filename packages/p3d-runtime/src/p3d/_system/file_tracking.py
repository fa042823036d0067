"""Announcing each file that a program reads, so that it can be watched, and kept from being replaced."""

import os
from collections.abc import Callable
from typing import Literal, TypeAlias

from p3d._system.inputs import note_file, protect

Use: TypeAlias = Literal["texture", "program"]
"""A change to a file of the program, such as a module or a model, takes a new run of the script."""
Stamp: TypeAlias = tuple[int, ...] | None

listeners: list[Callable[[str | os.PathLike[str], Use], None]] = []


def about_to_read(path: str | os.PathLike[str], use: Use) -> None:
    """Called before the read, so that a save in the middle of it counts as a change."""
    if use == "program":
        protect(path)
    else:
        note_file(path)
    for listener in listeners:
        listener(path, use)


def stamp(path: str | os.PathLike[str]) -> Stamp:
    """The times, size and inode, which differ after a change; or `None` if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
