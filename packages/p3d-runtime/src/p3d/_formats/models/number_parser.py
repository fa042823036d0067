"""Vectorized parsing of lines of numbers, for all the text formats."""

import contextlib
import re
import warnings
from collections.abc import Callable, Iterator

import numpy as np

from p3d._formats.models.imported_mesh import BadModel
from p3d_core import checks
from p3d_core._geometry.arrays import Array

_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)
_WHOLE = re.compile(rb"[-+]?\d+")
_APART = bytes.maketrans(b"eE", b"  ")
# The powers of ten that float64 holds exactly.
_TENS = np.array([float(10**k) for k in range(23)])
# Small enough for the work on one to stay in the cache, and to bound the memory.
_PIECE = 1 << 19

Tick = Callable[[float], None]
"""Called with the share of the work that is done, for the progress bar."""


def quoted(text: bytes) -> str:
    """A piece of the file, safe and short enough for a message."""
    return checks.describe(text[:100].decode(errors="replace"))


def plain_lines(data: bytes, kind: str) -> bytes:
    """With a line feed after every line, and nothing before its first word."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        data = data.decode("utf-16", "replace").encode()
    data = data.removeprefix(b"\xef\xbb\xbf").rstrip(b"\0\x1a")
    if b"\0" in data[:4096]:
        raise BadModel(f"it is not an {kind} file: it holds binary data, not text")
    if (zero := data.find(b"\0")) >= 0:
        raise BadModel("the text is damaged: it holds a zero byte", len(data[: zero + 1].splitlines()))
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    # In pieces, since a substitution holds every line as an object of its own.
    runs = [re.sub(rb"\n[ \t]+", b"\n", run.lstrip(b" \t")) for _, run in pieces(data, lambda share: None)]
    return b"".join([*runs, b"\n"])


def pieces(text: bytes, tick: Tick) -> Iterator[tuple[int, bytes]]:
    """Runs of whole lines, each with the number of its first."""
    start, line = 0, 1
    while start < len(text):
        end = text.find(b"\n", start + _PIECE) + 1 or len(text)
        yield line, text[start:end]
        start, line = end, line + text.count(b"\n", start, end)
        tick(start / len(text))


def word_starts(text: bytes) -> tuple[Array, Array]:
    """Where each word of some lines starts, and how many each line has."""
    codes = np.frombuffer(b" " + text, np.uint8)
    inked = codes > ord(" ")
    starts = np.flatnonzero(inked[1:] > inked[:-1])
    return starts, np.diff(starts.searchsorted(np.flatnonzero(codes[1:] == ord("\n"))), prepend=0)


def numbers(text: bytes, count: int, lines: Array, whole: bool = False) -> Array:
    """The `count` words of a text. `lines` has the number of each of its lines, for the error."""
    found = _parsed(text, count, np.int64) if whole else _decimals(text, count)
    if found is None and not whole:
        found = _parsed(text, count, np.float64)
    if found is not None:
        return found
    for line, row in zip(lines.tolist(), text.split(b"\n"), strict=False):
        for word in row.split():
            if not (_WHOLE if whole else _NUMBER).fullmatch(word):
                if not whole and _NUMBER.fullmatch(word.replace(b",", b".")):
                    raise BadModel(f"{quoted(word)} has a decimal comma: export it with decimal points", line)
                raise BadModel(f"{quoted(word)} is not {'an index' if whole else 'a number'}", line)
    raise BadModel("from here on, something is not a number", int(lines[0]))


def row_numbers(
    rows: list[bytes], lines: Callable[[], Array], first: int, whole: bool
) -> tuple[Array, Array]:
    """Every number of some rows, end to end, and how many each has. `lines()[first]` is the first row's line."""
    with contextlib.suppress(ValueError):
        grid = np.loadtxt(rows, np.int64 if whole else np.float64, comments=None, ndmin=2, encoding="ascii")
        if len(grid) == len(rows):
            return grid.ravel(), np.full(len(rows), grid.shape[1])
    # The rows differ in length, or one is damaged.
    text = b"\n".join([*rows, b""])
    starts, widths = word_starts(text)
    return numbers(text, len(starts), lines()[first : first + len(rows)]), widths


def _parsed(text: bytes, count: int, dtype: type[np.int64 | np.float64]) -> Array | None:
    try:
        with warnings.catch_warnings():
            # Older versions of numpy only warn of a word that is no number.
            warnings.simplefilter("error", DeprecationWarning)
            found = np.fromstring(text, dtype, sep=" ") if count else np.empty(0, dtype)
    except (ValueError, DeprecationWarning):
        return None
    # Numpy reads a sign that stands alone as part of the next word, or at the end as 0; and blanks alone as 0.
    if count and text.isspace():
        return None
    return found if len(found) == count and not text.rstrip().endswith((b"-", b"+")) else None


def _decimals(text: bytes, count: int) -> Array | None:
    """Clinger's fast path: up to 15 digits, as an integer times a power of ten. It is exact, and much quicker."""
    codes = np.frombuffer(b" " + text + b" ", np.uint8)
    exponent = (codes | 32) == ord("e")
    inked = (codes > ord(" ")) & ~exponent
    ends = np.flatnonzero(inked[:-1] > inked[1:])
    dots = np.flatnonzero(codes == ord("."))
    marks = np.flatnonzero(exponent)
    dotted, raised = ends.searchsorted(dots), ends.searchsorted(marks) - 1
    well_placed = inked[marks - 1].all() and inked[marks + 1].all() and (np.diff(raised) > 1).all()
    signs = codes[dots + 1]
    if not well_placed or not np.diff(dotted).all() or ((signs == ord("-")) | (signs == ord("+"))).any():
        return None
    digits = _parsed(text.translate(_APART, b"."), len(ends), np.int64)
    if (
        digits is None
        or len(ends) != count + len(marks)
        or not ((digits > -(10**15)) & (digits < 10**15)).all()
    ):
        return None
    powers = np.zeros(len(ends), np.int64)
    powers[dotted] = dots - ends[dotted]
    if len(marks):
        if np.isin(raised + 1, dotted).any():
            return None
        powers[raised] += digits[raised + 1]
        digits, powers = np.delete(digits, raised + 1), np.delete(powers, raised + 1)
    if np.abs(powers).max(initial=0) >= len(_TENS):
        return None
    values: Array = digits * _TENS.take(powers, mode="clip") / _TENS.take(-powers, mode="clip")
    return values


def not_finite(values: Array) -> tuple[int, str] | None:
    """The first row that float32 can't hold, and what is wrong with it."""
    good = np.abs(values) <= np.finfo(np.float32).max
    if good.all():
        return None
    row = int(good.all(axis=1).argmin())
    return row, "NaN" if np.isnan(values[row]).any() else "an infinite number, or one too large"
