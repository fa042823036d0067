"""A clip as the frames that differ from the one before, each with its duration."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from p3d_core._geometry.arrays import Array, Bytes

# In milliseconds. Browsers slow down a GIF's frame that is shorter.
_SHORTEST_FRAME = 20
# A picture that stands still for longer is stored again, since an APNG counts only to 65,535.
_LONGEST_FRAME = 40_000


class Delta(NamedTuple):
    pixels: Bytes
    changed: Array
    """bool (height, width). All of the first frame counts as changed."""
    duration: int
    """In milliseconds."""


def deltas(frames: Iterable[Bytes], fps: float, seconds: float, unit: int = 1) -> Iterator[Delta]:
    """The format counts time in `unit` milliseconds. Each frame's start is rounded, so errors never add up."""

    def rounded(time: float) -> int:
        return unit * round(1000 * time / unit)

    remaining = iter(frames)
    shown = next(remaining)
    changed, since, number = np.ones(shown.shape[:2], bool), 0, 0
    for number, pixels in enumerate(remaining, 1):
        differs, now = _whole_pixels(pixels) != _whole_pixels(shown), rounded(number / fps)
        if differs.any() or now - since > _LONGEST_FRAME:
            yield Delta(shown, changed, now - since)
            shown, changed, since = pixels, differs, now
    end = rounded((number + 1) / fps)
    # The last frame makes up a length that is no whole number of frames, unless the app stopped early.
    if number + 1 >= round(seconds * fps):
        end = max(rounded(seconds), min(rounded(number / fps) + _SHORTEST_FRAME, end))
    yield Delta(shown, changed, end - since)


def bounding_box(mask: Array, step: int = 1) -> tuple[slice, slice]:
    """The rows and columns that hold a mask, from multiples of `step`. For an empty mask, one pixel."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return slice(0, 1), slice(0, 1)
    top, left = int(rows[0]) // step * step, int(columns[0]) // step * step
    return slice(top, int(rows[-1]) + 1), slice(left, int(columns[-1]) + 1)


def _whole_pixels(pixels: Bytes) -> Array:
    """One number for each pixel, of RGBA or of indices."""
    return pixels if pixels.ndim == 2 else np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
