"""Quick copies of values that the game may change in place, for another thread to read."""

import operator
import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple


class _Flat(NamedTuple):
    """A list, set or dict of things that never change. A dict's values follow its keys."""

    kind: type
    items: tuple[object, ...]


class _Pickled(NamedTuple):
    data: bytes


def is_constant(value: object) -> bool:
    """Of the values that can be stored, those with a hash never change."""
    try:
        hash(value)
    except TypeError:
        return False
    return True


def snapshot(value: Any, last: object) -> object:
    """Returns `last`, an earlier snapshot, if nothing has changed. It raises for much that can't be stored."""
    if value is last or is_constant(value):
        return value
    if (kind := type(value)) in (list, set, dict):
        items = (*value, *value.values()) if kind is dict else tuple(value)
        if isinstance(last, _Flat) and last.kind is kind and _identical(items, last.items):
            return last
        if kind is set or is_constant(items):
            return _Flat(kind, items)
    pickled = _Pickled(pickle.dumps(value))
    return last if isinstance(last, _Pickled) and last == pickled else pickled


def restored(snapshots: Mapping[str, object]) -> dict[str, object]:
    return {name: _restored(taken) for name, taken in snapshots.items()}


def _identical(items: tuple[object, ...], others: tuple[object, ...]) -> bool:
    """Not `==`, for which 1, 1.0 and True are the same."""
    return len(items) == len(others) and all(map(operator.is_, items, others))


def _restored(taken: object) -> object:
    if isinstance(taken, _Flat):
        kind, items = taken
        half = len(items) // 2
        return kind(zip(items[:half], items[half:], strict=True) if kind is dict else items)
    if not isinstance(taken, _Pickled):
        return taken
    try:
        return pickle.loads(taken.data)
    except Exception as error:  # Only a value that can't be stored fails so, and the store refuses this too.
        return error
