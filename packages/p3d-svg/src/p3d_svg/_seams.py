"""Where a face must reach under its neighbour.

Two smoothed edges that meet let the background through. So the face that is painted first gets a stroke along the
edge, which the other then covers. Outlines against the background get none, and stay where they are.
"""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d.backend import FlatPolygon

Array = NDArray[Any]
Stretches = list[tuple[float, float]]
"""From and to, as distances along an outline, in rising order."""

ALL_ROUND: Stretches = [(0, np.inf)]
# In pixels. A face with a shorter outline, inside a mesh, is stroked all round, which is far less to write.
_SMALL = 40
# Edges in one line are compared in pairs. Of very many, only the next few along the line are.
_MOST_IN_LINE = 32


def seams(polygons: list[FlatPolygon]) -> dict[int, Stretches]:
    """For the numbers of opaque polygons: where their outlines run along an opaque one that comes later."""
    solid = [k for k, polygon in enumerate(polygons) if polygon.batch.blend == "opaque"]
    if not solid:
        return {}
    counts = np.array([len(polygons[k].points) for k in solid])
    corners = chain.from_iterable(polygons[k].points for k in solid)
    start = np.fromiter(chain.from_iterable(corners), float).view(complex)
    firsts, owners = np.cumsum(counts) - counts, np.repeat(solid, counts)
    following = np.arange(1, len(start) + 1)
    following[firsts + counts - 1] = firsts
    end = start[following]
    lengths = np.abs(end - start)
    travelled = np.cumsum(lengths) - lengths
    travelled -= travelled[firsts].repeat(counts)
    clockwise = (np.add.reduceat((start.conj() * end).imag, firsts) > 0).repeat(counts)

    twins = _twins(np.where(clockwise, start, end), np.where(clockwise, end, start))
    covered = twins > np.arange(len(twins))
    inner = np.logical_and.reduceat(twins >= 0, firsts) & (np.add.reduceat(lengths, firsts) < _SMALL)
    found: dict[int, Stretches] = defaultdict(list)
    whole = covered & ~inner.repeat(counts)
    for owner, at, length in zip(
        *(each[whole].tolist() for each in (owners, travelled, lengths)), strict=True
    ):
        found[owner].append((at, at + length))
    single = np.flatnonzero((twins < 0) & (lengths > 0.5))
    for edge, low, high in _partly_shared(start[single], end[single], clockwise[single]):
        at = float(travelled[single[edge]])
        found[int(owners[single[edge]])].append((at + low, at + high))
    stroked = owners[firsts[inner & np.logical_or.reduceat(covered, firsts)]].tolist()
    return {owner: _joined(each) for owner, each in found.items()} | dict.fromkeys(stroked, ALL_ROUND)


def _twins(start: Array, end: Array) -> Array:
    """For each edge, the last one that runs the other way between the same points, or −1."""
    # The offset keeps round numbers away from where the rounding turns.
    places = np.rint(np.concatenate([start, end]).view(float) * 64 + 0.123).astype(np.int64)
    a, b = np.unique((places[0::2] << 32) + places[1::2], return_inverse=True)[1].reshape(2, -1)
    forth, back = a << 32 | b, b << 32 | a
    order = np.argsort(forth, kind="stable")
    nearest = order[np.searchsorted(forth[order], back, "right") - 1]
    return np.where(forth[nearest] == back, nearest, -1)


def _partly_shared(start: Array, end: Array, clockwise: Array) -> list[tuple[int, float, float]]:
    """Edges along which a later one runs with its face on the other side; and from where to where."""
    if not len(start):
        return []
    along = (end - start) / np.abs(end - start)
    forwards = (along * np.exp(0.123j)).real > 0
    along = np.where(forwards, along, -along)
    first, last = start * along.conj(), end * along.conj()
    low, high = np.minimum(first.real, last.real), np.maximum(first.real, last.real)
    angles, offsets = np.rint(np.angle(along) * 500 + 0.123), np.rint(first.imag * 4 + 0.123)
    order = np.lexsort((low, offsets, angles))
    found: list[tuple[int, float, float]] = []
    for step in range(1, _MOST_IN_LINE):
        a, b = np.sort([order[:-step], order[step:]], axis=0)
        since, until = np.maximum(low[a], low[b]), np.minimum(high[a], high[b])
        in_line = (angles[a] == angles[b]) & (offsets[a] == offsets[b])
        if not in_line.any():
            break
        meet = (
            in_line & (until > since + 0.1) & ((forwards[a] == clockwise[a]) != (forwards[b] == clockwise[b]))
        )
        ends = np.sort(np.abs(np.stack([since, until])[:, meet] - first.real[a[meet]]), axis=0)
        found += zip(a[meet].tolist(), *ends.tolist(), strict=True)
    return found


def _joined(stretches: Stretches) -> Stretches:
    result: Stretches = []
    for low, high in sorted(stretches):
        if result and low < result[-1][1] + 0.1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return result
