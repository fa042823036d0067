"""Which of many rectangles overlap, without trying every pair."""

from collections.abc import Iterator

import numpy as np

from p3d_core._geometry.arrays import Array

_PAIRS_AT_ONCE = 40_000


def overlapping(low: Array, high: Array, wanted: Array) -> Iterator[tuple[Array, Array]]:
    """Batches of pairs of (2, N) rectangles that overlap, each pair once, of which at least one is `wanted`.

    The rectangles are the leaves of a binary tree, in Morton order, and the tree is tested against itself.
    """
    count = len(wanted)
    if count < 2:
        return
    order = np.argsort(_morton_codes(low + high), kind="stable")
    # Rows: the low corner, the high one negated, and −1 if wanted; so that a parent is the least of its children.
    leaves = np.full((5, 1 << (count - 1).bit_length()), np.inf, np.float32)
    leaves[:, :count] = np.vstack([low, -high, -1.0 * wanted])[:, order]
    levels = [leaves]
    while levels[-1].shape[1] > 2:
        levels.append(np.minimum(levels[-1][:, 0::2], levels[-1][:, 1::2]))
    # Every pair of leaves descends from exactly one pair of siblings.
    waiting = [
        (k, np.arange(0, n, 2), np.arange(1, n, 2)) for k, n in enumerate(each.shape[1] for each in levels)
    ]
    while waiting:
        level, a, b = waiting.pop()
        if len(a) > _PAIRS_AT_ONCE:
            half = len(a) // 2
            waiting += [(level, a[:half], b[:half]), (level, a[half:], b[half:])]
            continue
        p, q = levels[level].take(a, axis=1), levels[level].take(b, axis=1)
        touch = (
            (p[0] <= -q[2]) & (q[0] <= -p[2]) & (p[1] <= -q[3]) & (q[1] <= -p[3]) & ((p[4] < 0) | (q[4] < 0))
        )
        a, b = a[touch], b[touch]
        if not len(a):
            continue
        if level == 0:
            yield order[a], order[b]
            continue
        a, b = np.concatenate([2 * a, 2 * a, 2 * a + 1, 2 * a + 1]), np.concatenate([2 * b, 2 * b + 1] * 2)
        if waiting and waiting[-1][0] == level - 1 and len(waiting[-1][1]) < _PAIRS_AT_ONCE:
            _, more_a, more_b = waiting.pop()
            a, b = np.concatenate([a, more_a]), np.concatenate([b, more_b])
        waiting.append((level - 1, a, b))


def _morton_codes(points: Array) -> Array:
    """Morton codes of ranks, which suit any spread of points."""
    bits = np.argsort(np.argsort(points, axis=1, kind="stable"), axis=1) * np.int64(65_536) // points.shape[1]
    for shift, mask in ((8, 0x00FF00FF), (4, 0x0F0F0F0F), (2, 0x33333333), (1, 0x55555555)):
        bits = (bits | bits << shift) & mask
    result: Array = bits[0] | bits[1] << 1
    return result
