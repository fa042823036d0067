"""Checks of users' arguments. Each error names the function, the argument and the fix."""

import difflib
import inspect
import math
import numbers
import reprlib
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., Any])


class Omitted:
    """Stands for an argument that the user left out."""

    def __init__(self, usage: str) -> None:
        self.usage = usage


def color_first(function: Function) -> Function:
    """Lets a call with too few arguments reach the checks, at no cost to other calls.

    Python itself would say that `cube(1)` lacks its size, when it lacks its colour.
    """
    signature, code = inspect.signature(function), function.__code__
    names, defaults = code.co_varnames[: code.co_argcount], function.__defaults__ or ()
    required = names[: len(names) - len(defaults)]
    omitted = Omitted(f"{function.__name__}({', '.join(required)})")
    function.__defaults__ = (omitted,) * (len(required) - 1) + defaults
    function.__signature__ = signature  # type: ignore[attr-defined]
    return function


def describe(value: object) -> str:
    """A short phrase for a value in a message: `None`, `'abc'`, `(1, 2)`, `a list`."""
    if isinstance(value, Omitted):
        return f"nothing: write {value.usage}"
    if isinstance(value, np.ndarray):
        return f"an array of shape {value.shape}"
    if isinstance(value, np.generic):
        return repr(value.item())
    plain = (type(None), str, numbers.Number)
    if isinstance(value, plain):
        return reprlib.repr(value)
    if isinstance(value, tuple | list) and all(isinstance(item, plain) for item in value[:7]):
        return reprlib.repr(tuple(value) if isinstance(value, tuple) else value)
    if isinstance(value, type):
        return f"the class {value.__name__}"
    if inspect.isroutine(value) and getattr(value, "__name__", "").isidentifier():
        return f"the function {value.__name__}"
    name = type(value).__name__
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about a misspelt word, or nothing if no known word is close."""
    close = difflib.get_close_matches(word, list(known), 1)
    return f": did you mean {close[0]!r}?" if close else ""


def scene_hint(value: object) -> str:
    """The end of a message about something that is no shape but has one, or nothing.

    A class says how in its `_scene_hint`, unless a method `shape()` is all that it takes.
    """
    if hint := getattr(type(value), "_scene_hint", ""):
        return f": {hint}"
    return ": call its shape(), to draw it" if callable(getattr(type(value), "shape", None)) else ""


def number(function: str, name: str, value: object) -> float:
    """Any real number. NaN and infinity pass, since geometry that has them is skipped when drawn."""
    if type(value) is float:
        return value
    if type(value) is int and -(2**53) < value < 2**53:
        return float(value)
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = unmasked(value).item()
    if isinstance(value, int | numbers.Real | np.bool_):
        try:
            return float(value)
        except OverflowError:
            raise ValueError(f"{function}: {name} is too large for a float") from None
    raise TypeError(f"{function}: {name} must be a number, got {describe(value)}")


def finite(function: str, name: str, value: object) -> float:
    result = value if type(value) is float else number(function, name, value)
    if not math.isfinite(result):
        raise ValueError(f"{function}: {name} must be a finite number, got {result}")
    return result


def length(function: str, name: str, value: object) -> float:
    """A size. Zero passes, so that things can grow from nothing."""
    result = value if type(value) is float else number(function, name, value)
    if result < 0:
        raise ValueError(f"{function}: {name} must be 0 or more, got {result:g}")
    return result


def positive(function: str, name: str, value: object) -> float:
    if type(value) is float and 0 < value < math.inf:
        return value
    result = finite(function, name, value)
    if result <= 0:
        raise ValueError(f"{function}: {name} must be more than 0, got {result:g}")
    return result


def within(function: str, name: str, value: object, low: float, high: float = math.inf) -> float:
    if type(value) is float and low <= value <= high and math.isfinite(value):
        return value
    result = finite(function, name, value)
    if not low <= result <= high:
        wanted = f"{low:g} or more" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{function}: {name} must be {wanted}, got {result:g}")
    return result


def fraction(function: str, name: str, value: object) -> float:
    """A number from 0 to 1, forgiving the rounding errors of the sum that made it."""
    result = finite(function, name, value)
    if -1e-6 <= result <= 1 + 1e-6:
        return min(max(result, 0.0), 1.0)
    return within(function, name, result, 0, 1)


def whole(function: str, name: str, value: object, low: int = 0, high: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{function}: {name} must be a whole number, got {describe(value)}")
    within(function, name, value, low, high)
    return int(value)


def flag(function: str, name: str, value: object) -> bool:
    if isinstance(value, int | np.bool_) and value in (0, 1):
        return bool(value)
    raise TypeError(f"{function}: {name} must be True or False, got {describe(value)}")


def instance(function: str, name: str, value: object, kind: type[T], made_by: str) -> T:
    """`made_by` shows how to get one, such as `p3d.camera(eye, target)`."""
    if not isinstance(value, kind):
        raise TypeError(f"{function}: {name} must be {made_by}, got {describe(value)}")
    return value


def coordinates(function: str, name: str, value: Any, axes: str = "xyz") -> tuple[float, ...]:
    """One number for each letter of `axes`."""
    error: type[Exception] = TypeError
    if not isinstance(value, (str, bytes, set, dict)):
        try:
            if len(value) == len(axes):
                return tuple([number(function, name, item) for item in value])
            error = ValueError
        except TypeError:
            pass
    raise error(f"{function}: {name} must be {len(axes)} numbers ({', '.join(axes)}), got {describe(value)}")


def is_masked(value: object) -> bool:
    """Whether this is a masked array, or a list with one in it. Asking does not import `numpy.ma`."""
    if type(value) is np.ndarray or value is None or (module := sys.modules.get("numpy.ma")) is None:
        return False
    kinds = set(map(type, value)) if isinstance(value, list | tuple) else {type(value)}
    return any(issubclass(kind, module.MaskedArray) for kind in kinds)


def unmasked(value: Any) -> Any:
    """`value`, with NaN wherever it is masked."""
    if not is_masked(value):
        return value
    array: Any = np.ma.asarray(value)
    if array.dtype.kind not in "biuf" or not np.ma.is_masked(array):
        return array.data
    return array.astype(np.result_type(array.dtype, np.float32)).filled(np.nan)


def masked_rows(count: int, *tables: Any) -> NDArray[np.bool_]:
    """Which of `count` rows have a masked value in any of these tables, whose shapes are checked."""
    found = np.zeros(count, bool)
    for each in tables:
        if count and is_masked(each):
            found |= np.ma.getmaskarray(np.ma.asarray(each)).reshape(count, -1).any(axis=1)
    return found


def table(function: str, name: str, value: Any, *widths: int) -> NDArray[Any]:
    """`value` as an array of numbers with one of `widths` columns; 0 stands for (N,).

    It may be no copy. Masked values become NaN.
    """
    if type(value) is np.ndarray and value.dtype.kind in "biuf" and value.size:
        width = 0 if value.ndim == 1 else value.shape[1] if value.ndim == 2 else None
        if width in widths:
            return value
    wanted = " or ".join(f"(N, {width})" if width else "(N,)" for width in widths)
    if isinstance(value, Iterable) and not hasattr(value, "__len__"):
        value = list(value)
    try:
        array = np.asarray(unmasked(value))
    except ValueError:
        raise ValueError(
            f"{function}: {name} must have shape {wanted}, but its rows differ in length"
        ) from None
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        raise TypeError(f"{function}: {name} must be numbers of shape {wanted}, got {describe(value)}")
    if array.shape == (0,) and 0 not in widths:
        return array.reshape(0, widths[0])
    if array.shape[1:] not in [(width,) if width else () for width in widths]:
        raise ValueError(f"{function}: {name} must have shape {wanted}, got {array.shape}")
    return array


def rows(function: str, name: str, value: object, count: int, per: str, *widths: int) -> NDArray[Any]:
    """A `table` that must have one row for each of `count` things, each called `per`."""
    array = table(function, name, value, *widths)
    if len(array) != count:
        raise ValueError(f"{function}: {name} needs one row per {per} ({count}), got {len(array)}")
    return array
