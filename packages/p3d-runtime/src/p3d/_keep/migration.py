"""Fitting a stored value to a program whose first model has changed since it was written.

The old first model is compared with the new one, and not just the value, since a game may well turn a
field from `None` into a number, or from a tuple into a list, as it plays.
"""

import numbers
from typing import Any

import numpy as np

_COLLECTIONS = (list, tuple, set, frozenset)


def type_name(value: object) -> str:
    if isinstance(value, numbers.Number | np.bool_):
        return "number"
    if value is None:
        return "none"
    return "str" if isinstance(value, str) else type(value).__name__.lower()


def type_outline(value: object) -> object:
    """The name of a value's type, or for a dict the outlines of what its string keys hold."""
    if isinstance(value, dict):
        return {key: type_outline(item) for key, item in value.items() if isinstance(key, str)}
    return type_name(value)


def fitted(stored: Any, outline: object, first: Any) -> Any:
    """`outline` is of the old first value, if known. A `TypeError` means that the new program can't use it."""
    was, wanted = "dict" if isinstance(outline, dict) else outline, type_name(first)
    if first is None or was in (None, wanted) or type_name(stored) == wanted:
        return _with_new_keys(stored, outline, first)
    if type(first) in _COLLECTIONS and isinstance(stored, _COLLECTIONS):
        converted = type(first)(stored)
        if len(converted) == len(stored):
            return converted
    raise TypeError


def _with_new_keys(stored: Any, outline: object, first: Any) -> Any:
    """A key that both first models have, and the stored dict lacks, was removed by the game and stays so."""
    if not (isinstance(stored, dict) and isinstance(outline, dict) and isinstance(first, dict)):
        return stored
    kept = {key: _with_new_keys(item, outline.get(key), first.get(key)) for key, item in stored.items()}
    added = [key for key in first if isinstance(key, str) and key not in outline and key not in stored]
    return kept | {key: first[key] for key in added}
