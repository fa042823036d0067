"""A cache whose entries are kept for as long as every frame uses them."""

from collections.abc import Callable, Hashable, Iterable
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    def __init__(self) -> None:
        self._old: dict[Key, Value] = {}
        self._new: dict[Key, Value] = {}

    def get(self, key: Key, make: Callable[[Key], Value]) -> Value:
        value = self._old.get(key)
        if value is None:
            value = self._new.get(key)
        if value is None:
            value = make(key)
        self._new[key] = value
        return value

    def forget(self, key: Key) -> None:
        self._old.pop(key, None)
        self._new.pop(key, None)

    def keep(self, keys: Iterable[Key]) -> None:
        """Count these as asked for, if they are known."""
        old = self._old
        self._new.update({key: value for key in keys if (value := old.get(key)) is not None})

    def end_frame(self) -> None:
        """Forget what was not asked for since the last call."""
        self._old, self._new = self._new, {}
