"""The memory that a copy of a model adds to the copies before it."""

import gc
import sys
from collections.abc import Container, Sequence
from types import FunctionType, ModuleType
from typing import NamedTuple

import numpy as np


class Measured(NamedTuple):
    size: int
    met: set[int]
    """The ids of all that was counted, and of the shared objects at which counting stopped."""
    values: list[int]
    """The ids of the counted objects that may never change, so that any later copy may hold them too."""


def deep_size(roots: Sequence[object], shared: Container[int], values: Container[int] = ()) -> Measured:
    """The bytes that `roots` hold, apart from the objects whose ids are in `shared` or `values`."""
    size, pending = 0, [*roots]
    met: set[int] = set()
    found: list[int] = []
    while pending:
        item = pending.pop()
        key = id(item)
        if key in met or isinstance(item, type | ModuleType | FunctionType):
            continue
        met.add(key)
        if key not in shared and key not in values:
            size += sys.getsizeof(item)
            pending += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
            if type(item) is bytes or hasattr(type(item), "__deepcopy__"):
                found.append(key)
    return Measured(size, met, found)
