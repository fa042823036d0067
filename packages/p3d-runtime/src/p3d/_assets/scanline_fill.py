"""Antialiased scanline filling: how much of each pixel a set of polygons covers."""

from typing import TypeAlias

import numpy as np

from p3d_core._geometry.arrays import Array, Bytes, Doubles

# Left, top, right and bottom, in whole pixels with Y down.
Box: TypeAlias = tuple[int, int, int, int]

# Coverage is exact along a scanline, and each row of pixels gets as many scanlines as this much work allows.
_FEWEST_SCANLINES, _MOST_SCANLINES = 8, 32
_CHEAP_CROSSINGS = 4_000
# Past this, an image is scanned in halves, to bound the memory used.
_MOST_CROSSINGS = 1_000_000


def fill(loops: list[Doubles], width: int, height: int) -> Bytes:
    """uint8 (height, width), by the nonzero winding rule. Each of `loops` is (polygons, points, 2), in pixels."""
    starts = np.concatenate([loop.reshape(-1, 2) for loop in loops])
    ends = np.concatenate([np.roll(loop, -1, axis=1).reshape(-1, 2) for loop in loops])
    with np.errstate(all="ignore"):
        return _fill(starts, ends, width, 0, height)


def _fill(starts: Doubles, ends: Doubles, width: int, top: int, bottom: int) -> Bytes:
    y0, y1 = starts[:, 1].clip(top, bottom) - top, ends[:, 1].clip(top, bottom) - top
    rows_crossed = float(np.abs(y1 - y0).sum())
    scanlines = _MOST_SCANLINES
    while scanlines > _FEWEST_SCANLINES and rows_crossed * scanlines > _CHEAP_CROSSINGS:
        scanlines //= 2
    if rows_crossed * scanlines > _MOST_CROSSINGS and bottom - top > 1:
        middle = (top + bottom) // 2
        return np.vstack(
            [_fill(starts, ends, width, top, middle), _fill(starts, ends, width, middle, bottom)]
        )

    first = np.ceil(np.minimum(y0, y1) * scanlines - 0.5).astype(np.intp)
    counts = np.ceil(np.maximum(y0, y1) * scanlines - 0.5).astype(np.intp) - first
    line = np.arange(counts.sum()) + np.repeat(first + counts - counts.cumsum(), counts)
    slope = (ends[:, 0] - starts[:, 0]) / (ends[:, 1] - starts[:, 1])
    down = (line + 0.5) / scanlines + top - np.repeat(starts[:, 1], counts)
    x = np.repeat(starts[:, 0], counts) + down * np.repeat(slope, counts)
    x = np.fmin(np.fmax(x, 0), width)

    order = np.argsort(line * (width + 1.0) + x)
    # Outlines are closed, so the winding is back at zero after each scanline.
    inside = np.repeat(np.where(y1 > y0, 1, -1), counts)[order].cumsum() != 0
    steps = np.diff(inside.astype(np.int8), prepend=0)
    order, steps = order[steps != 0], steps[steps != 0]
    flat = _accumulate(line[order] // scanlines * width + x[order], steps / scanlines, width * (bottom - top))
    return flat.reshape(bottom - top, width)


def _accumulate(places: Doubles, steps: Array, count: int) -> Bytes:
    """The running sum of `steps` along the flattened image, with work only where it changes."""
    cells = places.astype(np.intp)
    spill = steps * (places - cells)
    cells, which = np.unique(np.concatenate([[0], cells, cells + 1]).clip(max=count), return_inverse=True)
    levels = np.bincount(which, np.concatenate([[0], steps - spill, spill])).cumsum()
    return np.repeat(np.rint(levels.clip(0, 1) * 255).astype(np.uint8), np.diff(cells, append=count))
