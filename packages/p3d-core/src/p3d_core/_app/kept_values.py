"""Kept values as JSON. What JSON lacks is an object with one key, a tag such as `$tuple`."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from p3d_core import checks
from p3d_core._geometry.vec import Vec3
from p3d_core._surface.palette import Color

MAX_DEPTH = 100
STORABLE = "numbers, strings, True, False, None, Vec3, colours, and lists, tuples, sets and dicts of those"

_TAGS = {tuple: "$tuple", set: "$set", frozenset: "$frozenset", Vec3: "$vec3", Color: "$color"}
_READERS: dict[str, tuple[type, Callable[[Any], object]]] = {
    "$tuple": (list, tuple),
    "$set": (list, set),
    "$frozenset": (list, frozenset),
    "$vec3": (list, Vec3._make),
    "$color": (list, Color._make),
    "$dict": (list, dict),
    "$float": (str, float),
    "$int": (str, lambda digits: int(digits, 16)),
}


def to_json(value: object) -> str:
    """Equal sets give the same text. A `TypeError` names a part that would not come back as it is."""
    return json.dumps(_tagged(value, 0))


def from_json(text: str) -> Any:
    return json.loads(text, object_hook=_untagged)


def checked_texts(values: Mapping[str, object]) -> dict[str, str]:
    """The fields of a parsed file, each as `to_json` writes it. Damage is a `ValueError`."""
    texts = {}
    for name, value in values.items():
        try:
            texts[name] = to_json(from_json(json.dumps(value)))
        except (TypeError, ValueError, RecursionError) as error:
            raise ValueError(f"the value of {name!r} is wrong: {error}") from None
    return texts


def _tagged(value: Any, depth: int) -> object:
    kind = type(value)
    if kind is int:
        # Python refuses to convert thousands of decimal digits, but not hexadecimal ones.
        return value if value.bit_length() <= 64 else {"$int": hex(value)}
    if kind is float:
        return value if math.isfinite(value) else {"$float": repr(value)}
    if kind is str or kind is bool or value is None:
        return value
    if depth >= MAX_DEPTH:
        raise TypeError(f"it holds itself, or is nested more than {MAX_DEPTH} deep")
    if kind is list or kind in _TAGS:
        items = [_tagged(item, depth + 1) for item in value]
        if isinstance(value, set | frozenset):
            items.sort(key=repr)
        return items if kind is list else {_TAGS[kind]: items}
    if kind is dict:
        if all(isinstance(key, str) and _tagged(key, depth + 1) == key and key[:1] != "$" for key in value):
            return {key: _tagged(item, depth + 1) for key, item in value.items()}
        return {"$dict": [[_tagged(part, depth + 1) for part in pair] for pair in value.items()]}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return _tagged(float(value) if isinstance(value, np.floating) else value.item(), depth)
    # By its class, since a named tuple or an enum would be described as the plain value that it equals.
    got = checks.describe(value) if kind is np.ndarray else f"a value of type {kind.__name__}"
    raise TypeError(f"it holds {got}")


def _untagged(entry: dict[str, Any]) -> object:
    if len(entry) != 1 or not (tag := next(iter(entry))).startswith("$"):
        return entry
    if tag not in _READERS or not isinstance(entry[tag], _READERS[tag][0]):
        raise ValueError(f"{tag} of {checks.describe(entry[tag])} is no known type")
    return _READERS[tag][1](entry[tag])
