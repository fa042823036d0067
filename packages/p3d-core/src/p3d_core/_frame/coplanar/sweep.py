"""The broad phase: which of many boxes overlap, by sweep and prune within strips."""

import numpy as np

from p3d_core._geometry.arrays import Array, Doubles

MAX_PAIRS = 1_000_000
"""How many pairs of neighbours one sweep tries."""
_MOST_TRIED_DENSELY = 96


def ranges(starts: Array, counts: Array) -> Array:
    """`range(start, start + count)` for each, joined."""
    ends = counts.cumsum()
    joined: Array = np.arange(ends[-1] if len(ends) else 0) + (starts - ends + counts).repeat(counts)
    return joined


def overlapping(low: Doubles, high: Doubles, groups: Array | None = None) -> tuple[Array, Array]:
    """Pairs of (3, N) finite boxes that overlap, and are in one group. A pair may come more than once."""
    count = low.shape[1]
    if count <= _MOST_TRIED_DENSELY:
        before = (low[:, :, None] < high[:, None]).all(axis=0)
        a, b = np.nonzero(before & np.transpose(before))
        kept = a < b if groups is None else (a < b) & (groups[a] == groups[b])
        return a[kept], b[kept]
    # A sample sets the scale, so that a few huge or distant boxes do not.
    sample = slice(None, None, count // 64 | 1)
    starts, sizes = np.sort(low[:, sample]), np.sort(high[:, sample] - low[:, sample])
    size = sizes[:, sizes.shape[1] // 2]
    if groups is None:
        spread = starts[:, -2] - starts[:, 1]
        thin, across, along = np.argsort(spread / np.maximum(size, 1e-3 * size.max()))
        width = max(2 * size[across], spread[across] / np.sqrt(count))
        pairs = _sweep((low[along], high[along]), (low[across], high[across]), width, 0)
        return _checked(*pairs, low, high, (across, thin, along))
    # A group is flat, so it is swept on the two axes that its boxes are longest on.
    thin = np.stack([np.bincount(groups, sides) for sides in high - low]).argmin(axis=0)[groups]
    u, v = ((np.where(thin == k, low[1], low[k]), np.where(thin == k, high[1], high[k])) for k in (0, 2))
    return _checked(*_sweep(u, v, 2 * np.median((v[1] - v[0])[sample]), groups), low, high, (2, 1, 0))


def _checked(a: Array, b: Array, low: Doubles, high: Doubles, axes: tuple[int, ...]) -> tuple[Array, Array]:
    """The first axis should be the one that parts most pairs."""
    for axis in axes:
        kept = np.flatnonzero(
            (low[axis].take(a) < high[axis].take(b)) & (low[axis].take(b) < high[axis].take(a))
        )
        a, b = a.take(kept), b.take(kept)
    return a, b


def _sweep(
    along: tuple[Doubles, Doubles],
    across: tuple[Doubles, Doubles],
    width: float,
    groups: Array | int,
) -> tuple[Array, Array]:
    """Each box goes in all strips that it crosses. There it meets those that start before it ends."""
    count, bottom, left = len(along[0]), across[0].min(), along[0].min()
    width = max(width, (across[1] - across[0]).mean(), (across[1].max() - bottom) / count)
    first, last = (((side - bottom) / width).astype(np.intp) for side in across)
    crossed = last - first + 1
    boxes = np.arange(count).repeat(crossed)
    strips = ranges(first + groups * (last.max() + 1.0), crossed)
    scale = 0.5 / (along[1].max() - left)
    starts, ends = (strips + ((side - left) * scale).take(boxes) for side in along)
    # Sorting is far quicker than `argsort`, so each start carries its row in its last bits. That only adds pairs.
    row_bits = (1 << len(boxes).bit_length()) - 1
    keys = np.sort(starts.view(np.int64) & ~row_bits | np.arange(len(boxes)))
    order = (keys & row_bits).astype(np.intp, copy=False)
    boxes, reach = boxes.take(order), ends.view(np.int64).take(order) | row_bits
    # Most boxes meet none, which the next in line shows without a search.
    meeting = np.flatnonzero(keys[1:] <= reach[:-1])
    counts = keys.searchsorted(reach.take(meeting), "right") - meeting - 1
    while counts.sum() > max(MAX_PAIRS, len(counts)):
        counts = np.minimum(counts, counts.max() // 2)
    return boxes.take(meeting).repeat(counts), boxes.take(ranges(meeting + 1, counts))
