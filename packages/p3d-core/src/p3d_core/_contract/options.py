"""The options that a backend declares, and the usual checks of their values."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

import numpy as np


@dataclass(frozen=True, slots=True)
class Option:
    """A keyword that users may pass to a backend, as in `render(..., msaa=4)` or `-O msaa=4`.

    >>> Option.whole("msaa", 0, 32).check("msaa", 64)
    Traceback (most recent call last):
    ValueError: the option msaa must be from 0 to 32, got 64
    """

    name: str
    check: Callable[[str, object], object] = lambda name, value: value
    """Takes the name and the user's value. It returns the value to pass on, or raises `TypeError` or `ValueError`."""
    only: str | None = None
    """The one function that takes it, such as `"window"`. By default `renderer` and `window` both do.

    `"export"` stands for `export_clip` too.
    """
    example: object = None
    """A value that an error message may suggest."""

    @staticmethod
    def flag(name: str, *, only: str | None = None) -> "Option":
        """An option that is `True` or `False`."""

        def check(name: str, value: object) -> bool:
            if not isinstance(value, bool | np.bool_):
                raise TypeError(f"the option {name} must be True or False, got {value!r}")
            return bool(value)

        return Option(name, check, only)

    @staticmethod
    def whole(
        name: str,
        low: float = -math.inf,
        high: float = math.inf,
        *,
        optional: bool = False,
        only: str | None = None,
        example: int | None = None,
    ) -> "Option":
        """An option that is a whole number from `low` to `high`. An `optional` one may also be `None`."""

        def check(name: str, value: object) -> int | None:
            if value is None and optional:
                return None
            if isinstance(value, bool) or not isinstance(value, Integral):
                raise TypeError(f"the option {name} must be a whole number, got {value!r}")
            if not low <= int(value) <= high:
                limit = f"{high:,}" if high >= 100_000 else high
                raise ValueError(f"the option {name} must be from {low} to {limit}, got {value}")
            return int(value)

        return Option(name, check, only, example)
