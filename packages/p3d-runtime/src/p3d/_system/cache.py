"""A thread-safe LRU cache with a budget in bytes."""

import os
import threading
import weakref
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SharedCache(Generic[T]):
    """Evicts the least recently used values past `budget`. The newest stays, even if it is larger."""

    def __init__(self, budget: int, size_of: Callable[[T], int]) -> None:
        self._budget, self._size_of = budget, size_of
        self._values: OrderedDict[Hashable, T] = OrderedDict()
        self._used = 0
        self._new_locks()
        _shared.add(self)

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            value = self._values.get(key)
            if value is not None:
                self._values.move_to_end(key)
            return value

    def put(self, key: Hashable, value: T) -> None:
        with self._lock:
            if key in self._values:
                self._used -= self._size_of(self._values.pop(key))
            self._values[key] = value
            self._used += self._size_of(value)
            while self._used > self._budget and len(self._values) > 1:
                self._used -= self._size_of(self._values.popitem(last=False)[1])

    def clear(self) -> None:
        with self._lock:
            self._values.clear()
            self._used = 0

    def fetch(self, key: Hashable, make: Callable[[], T]) -> T:
        """The value, made if it is missing. Threads that want the same one wait for the first."""
        value = self.get(key)
        if value is not None:
            return value
        with self._lock:
            making = self._making.setdefault(key, threading.RLock())
        with making:
            value = self.get(key)
            if value is None:
                value = make()
                self.put(key, value)
            return value

    def _new_locks(self) -> None:
        self._lock = threading.Lock()
        self._making: weakref.WeakValueDictionary[Hashable, Any] = weakref.WeakValueDictionary()


_shared: "weakref.WeakSet[SharedCache[Any]]" = weakref.WeakSet()


def _after_fork() -> None:
    # The threads that held locks do not exist in the child.
    for cache in _shared:
        cache._new_locks()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
