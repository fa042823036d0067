"""The game's typeface: capitals made of straight strokes, with cut corners. Small letters are small capitals."""

import functools
import itertools

import numpy as np
from numpy.typing import NDArray

HEIGHT = 6
"""Of a capital, between the middles of its lowest and highest strokes."""
_SMALL = (0.84, 0.76)
_O = "10 01 05 16 36 45 41 30 10"
_P = "00 06 36 45 44 33 03"
# Commas separate the strokes. Each point is two digits: across, and up.
_STROKES = {
    "A": "00 04 16 36 44 40, 02 42",
    "B": f"{_P}, 33 42 41 30 00",
    "C": "45 36 16 05 01 10 30 41",
    "D": "00 06 36 45 41 30 00",
    "E": "46 06 00 40, 03 33",
    "F": "46 06 00, 03 33",
    "G": "46 16 05 01 10 30 41 43 23",
    "H": "00 06, 40 46, 03 43",
    "I": "00 06",
    "J": "46 41 30 10 01",
    "K": "00 06, 46 13 40, 03 13",
    "L": "06 00 40",
    "M": "00 06 32 66 60",
    "N": "00 06 40 46",
    "O": _O,
    "P": _P,
    "Q": f"{_O}, 22 40",
    "R": f"{_P}, 23 40",
    "S": "46 16 05 04 13 33 42 41 30 00",
    "T": "06 46, 26 20",
    "U": "06 01 10 30 41 46",
    "V": "06 20 46",
    "W": "06 10 34 50 66",
    "X": "00 46, 06 40",
    "Y": "06 23 46, 23 20",
    "Z": "06 46 00 40",
    "0": _O,
    "1": "05 26 20",
    "2": "05 16 36 45 44 01 00 40",
    "3": "06 36 45 44 33 23, 33 42 41 30 00",
    "4": "42 02 03 26 36 30",
    "5": "46 06 03 33 42 41 30 00",
    "6": "36 16 05 01 10 30 41 42 33 03",
    "7": "06 46 45 10",
    "8": "13 04 05 16 36 45 44 33 13 02 01 10 30 41 42 33",
    "9": "10 30 41 45 36 16 05 04 13 43",
    "!": "06 03, 00 00",
    "?": "05 16 36 45 44 23, 20 20",
    ".": "00 00",
    ",": "11 00",
    ":": "00 00, 04 04",
    "'": "06 04",
    "-": "03 33",
    "+": "03 43, 21 25",
    "/": "00 36",
}
_SPACE = 1.0


@functools.cache
def strokes(letter: str) -> tuple[NDArray[np.float64], float]:
    """The ends of its segments as (count, 2, 2), with Y up, and its width. An unknown one is a space."""
    if letter.upper() not in _STROKES:
        return np.zeros((0, 2, 2)), _SPACE
    lines = (
        [list(map(int, point)) for point in each.split()] for each in _STROKES[letter.upper()].split(",")
    )
    segments = np.array([pair for line in lines for pair in itertools.pairwise(line)], np.float64)
    segments *= _SMALL if letter.islower() else 1
    return segments, float(segments[..., 0].max())


def distances(segments: NDArray[np.float64], width: int, height: int, reach: float) -> NDArray[np.float32]:
    """From the middle of each pixel to the nearest segment. Those above `reach` are not exact."""
    squares = np.full((height, width), reach**2, np.float32)
    for (x0, y0), (x1, y1) in segments.tolist():
        left, right = max(int(min(x0, x1) - reach), 0), min(int(max(x0, x1) + reach) + 1, width)
        top, bottom = max(int(min(y0, y1) - reach), 0), min(int(max(y0, y1) + reach) + 1, height)
        x = np.arange(left, right, dtype=np.float32) + (0.5 - x0)
        y = np.arange(top, bottom, dtype=np.float32)[:, None] + (0.5 - y0)
        dx, dy = x1 - x0, y1 - y0
        along = ((x * dx + y * dy) / (dx * dx + dy * dy or 1)).clip(0, 1)
        near = squares[top:bottom, left:right]
        np.minimum(near, (x - along * dx) ** 2 + (y - along * dy) ** 2, out=near)
    return np.sqrt(squares)
