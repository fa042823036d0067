"""The numbered resources that one page holds, and the messages that add and free them."""

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, TypeAlias

from numpy.typing import NDArray

from p3d.backend import (
    Memory,
    Residency,
)
from p3d_web._arrays import (
    Fields,
    size_of,
)
from p3d_web._wire import pack

_UPLOADED = ("mesh", "deformer", "marks", "instances", "texture", "radiance")

_Known: TypeAlias = tuple[int, list[str]]
"""The number of a resource; and the keys of it, and of all that it refers to."""


class Resources:
    def __init__(self, *, frees: bool) -> None:
        self.memory = Memory()
        self._frees = frees
        self._added: list[tuple[str, int, Fields]] = []
        self._freed: list[tuple[str, int]] = []
        self._held = Residency(self._freed.append)
        # Each kind counts by itself, so that a list of batches is mostly a few runs.
        self._numbers: dict[str, Iterator[int]] = defaultdict(itertools.count)
        self._used: list[str] = []
        self._old: dict[Hashable, _Known] = {}
        self._new: dict[Hashable, _Known] = {}

    def message(self, fields: Fields) -> bytes:
        """Ends a frame: these fields, with what was added for it and what it no longer uses."""
        self._old, self._new = self._new, {}
        if self._frees:
            self._held.keep(self._used)
            self.memory = self._held.end_frame()
        message = pack({"add": self._added, "free": self._freed, **fields})
        for done in (self._added, self._freed, self._used):
            done.clear()
        return message

    def add(self, kind: str, key: str, make: Callable[[], Fields]) -> int:
        def upload() -> tuple[tuple[str, int], int]:
            fields, number = make(), next(self._numbers[kind])
            self._added.append((kind, number, fields))
            return (kind, number), size_of(fields) if kind in _UPLOADED else 0

        self._used.append(key := f"{kind} {key}")
        return self._held.get(key, upload)[1]

    def value(self, kind: str, /, **fields: object) -> int:
        """A small resource, which is known by its fields."""
        return self.add(kind, repr(fields), lambda: fields)

    def remembered(self, part: Any, encode: Callable[[Any], int]) -> int:
        """A part that is the same object as in the last frame is not looked into again."""
        return self.all_remembered([part], encode)[0]

    def all_remembered(self, parts: Iterable[Any], encode: Callable[[Any], int]) -> list[int]:
        """A frame has hundreds, and a call for each would cost more than the rest, above all in a browser."""
        old, new, used, numbers = self._old, self._new, self._used, []
        for part in parts:
            if part in new:
                number, keys = new[part]
                used += keys
            elif part in old:
                number, keys = new[part] = old[part]
                used += keys
            else:
                first = len(used)
                number = encode(part)
                new[part] = number, used[first:]
            numbers.append(number)
        return numbers


def digest(array: NDArray[Any]) -> str:
    return hashlib.sha1(array.data, usedforsecurity=False).hexdigest()


def runs_of(numbers: list[int]) -> list[int]:
    """For each run of rising numbers, the step to it from the end of the last, and its length."""
    runs: list[int] = []
    expected = 0
    for number in numbers:
        if runs and number == expected:
            runs[-1] += 1
        else:
            runs += [number - expected, 1]
        expected = number + 1
    return runs
