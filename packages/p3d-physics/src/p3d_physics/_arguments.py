"""Checks of the arguments that only physics takes. The engine itself would take NaN without a word."""

from collections.abc import Hashable, Sequence
from typing import Any, TypeAlias

import p3d
from p3d_core import checks

Point: TypeAlias = Sequence[float]

LARGEST = 1e9
"""Of a coordinate or a velocity. The engine's floats have 32 bits, and it multiplies several of them."""


def bounded(function: str, name: str, value: object) -> p3d.Vec3:
    vector = p3d.Vec3(*checks.coordinates(function, name, value))
    if not all(abs(each) <= LARGEST for each in vector):
        raise ValueError(f"{function}: {name} must be finite, and within ±{LARGEST:g}, got {tuple(vector)}")
    return vector


def check_tag(function: str, tag: Any, name: str = "tag") -> Hashable:
    try:
        hash(tag)
    except TypeError:
        raise TypeError(
            f"{function}: {name} must be a value that never changes, such as a string, a number or a tuple, "
            f"got {checks.describe(tag)}"
        ) from None
    if isinstance(tag, Described):
        raise TypeError(f"{function}: {name} must be the tag of a {type(tag).__name__}, not the thing itself")
    result: Hashable = tag
    return result


class Described:
    """The base of the frozen descriptions of bodies and joints."""

    def _set(self, **fields: object) -> None:
        vars(self).update(fields)

    def __deepcopy__(self, memo: object) -> "Described":
        return self
