"""A renderer's copies of meshes and textures, kept while they are drawn."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from p3d_core._frame.stats import Memory

T = TypeVar("T")


class Residency:
    """Makes each resource once, and frees it at the end of the first frame that does not use it.

    >>> held = Residency()
    >>> held.get("a mesh's key", lambda: ("its buffer", 1024))
    'its buffer'
    >>> held.end_frame(), held.end_frame()
    (Memory(uploaded_bytes=1024, resident_bytes=1024), Memory(uploaded_bytes=0, resident_bytes=0))
    """

    def __init__(self, release: Callable[[Any], object] = lambda resource: None) -> None:
        """`release` is called with each resource as it is freed."""
        self._release = release
        self._held: dict[Hashable, tuple[Any, int]] = {}
        self._used: set[Hashable] = set()
        self._uploaded = self._resident = 0

    def get(self, key: Hashable, make: Callable[[], tuple[T, int]]) -> T:
        """The resource under `key`. If there is none, `make` gives it, and its size in bytes."""
        entry = self._held.get(key)
        if entry is None:
            entry = self._held[key] = make()
            self._uploaded += entry[1]
            self._resident += entry[1]
        self._used.add(key)
        resource: T = entry[0]
        return resource

    def keep(self, keys: Iterable[Hashable]) -> None:
        """Count these as used in this frame, without making any."""
        self._used.update(keys)

    def end_frame(self) -> Memory:
        """Free what this frame did not use. Ending a frame that used nothing frees everything."""
        for key in self._held.keys() - self._used:
            resource, size = self._held.pop(key)
            self._resident -= size
            self._release(resource)
        memory = Memory(self._uploaded, self._resident)
        self._used, self._uploaded = set(), 0
        return memory
