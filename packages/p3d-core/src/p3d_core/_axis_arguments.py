"""The arguments of `move` and `rotate`: a number for each axis, one point, or keywords.

Those methods take `(point, /, y, z, x)`, where `...` means left out. That tells `move(1)` from `move(x=1)`
with no `*args` or keyword-only parameters, which would slow every call.
"""

import inspect
from collections.abc import Callable
from typing import Any

from p3d_core import checks
from p3d_core.checks import Function


def point_or_axes(axes: str) -> Callable[[Function], Function]:
    """Shows such a method in help and in the reference as users think of it."""

    def decorate(method: Function) -> Function:
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        shown = [
            inspect.Parameter("self", kind),
            *(inspect.Parameter(axis, kind, default=0) for axis in axes),
        ]
        method.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        return method

    return decorate


def axis_values(function: str, first: Any, x: Any, *rest: Any) -> tuple[float, ...]:
    """A float for each axis. `first` is the first positional argument."""
    axes = "xyz"[: 1 + len(rest)]
    if first is ...:
        given = [0.0 if value is ... else value for value in (x, *rest)]
    elif x is ... and is_point(first) and all(value is ... for value in rest):
        return checks.coordinates(function, "the point", first, axes)
    else:
        given = [first, *rest]
        if x is not ... or any(value is ... for value in rest):
            count = sum(value is not ... for value in (x, *given))
            raise TypeError(
                f"{function} takes {len(axes)} numbers, one point or keywords, got {count} "
                f"argument{'s' * (count > 1)}: write {function}({', '.join(axes)}), or {function}(y=...) for one axis"
            )
    return tuple([checks.number(function, axis, value) for axis, value in zip(axes, given, strict=True)])


def three_floats(function: str, x: Any, y: Any, z: Any) -> tuple[float, ...]:
    """`axis_values` for three positional arguments, and far quicker for ints and floats."""
    try:
        # With the float first, Python does not try the multiplication of an int before its own.
        u, v, w = 1.0 * x, 1.0 * y, 1.0 * z
        if type(u) is float and type(v) is float and type(w) is float:
            return u, v, w
    except (TypeError, OverflowError):
        pass
    return axis_values(function, x, ..., y, z)


def is_point(value: object) -> bool:
    return hasattr(value, "__len__") and getattr(value, "ndim", 1) > 0
