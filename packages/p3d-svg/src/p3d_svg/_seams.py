"""Hiding conflation artifacts: the hairline seams between antialiased faces.

Two antialiased edges that meet let the background through. So the face that is painted first gets a stroke along the
edge, which the other then covers. Outlines against the background get none, and stay where they are.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from p3d.backend import FlatPolygon
from p3d_svg._edges import Edges, overlapping_edges

Stretches = list[tuple[float, float]]
"""From and to, as distances along an outline, in rising order."""

ALL_ROUND: Stretches = [(0, np.inf)]
# In pixels. A face with a shorter outline, inside a mesh, is stroked all round, which is far less to write.
_SMALL = 40
# A stroke's width in pixels. The usual one is for neighbours that both have a stroke; at 1 or less, viewers
# would draw a hairline, which covers less.
_WIDTH, USUAL_WIDTH = 1.5, 1.1
# Between colours that differ by more, a faint line passes for the crease itself.
_ALIKE = 0.04


class Seam(NamedTuple):
    """A stroke along a face's outline."""

    stretches: Stretches
    width: float


def seams(polygons: list[FlatPolygon], size: tuple[int, int]) -> dict[int, Seam]:
    """For the numbers of opaque polygons: where their outlines run along an opaque one that comes later."""
    solid = [k for k, polygon in enumerate(polygons) if polygon.batch.blend == "opaque"]
    if not solid:
        return {}
    edges = Edges([polygons[k] for k in solid])
    firsts, owners, lengths, twins = edges.firsts, edges.owners, edges.lengths, edges.twins
    single = np.flatnonzero((twins < 0) & (lengths > 0.5))
    across, beyond = twins.copy(), edges.beyond(size)
    parts = []
    for a, b, low, high in overlapping_edges(edges.start[single], edges.end[single], edges.clockwise[single]):
        across[single[a]], across[single[b]] = single[b], single[a]
        parts.append((int(single[a]), low, high))
    boundary = (across < 0) & ~beyond
    heads, tails = edges.trims(boundary, _WIDTH / 2)
    max_widths = edges.max_widths(across, boundary).clip(max=_WIDTH).round(1)
    # Within about half a pixel of the outline no seam shows, and a stroke would only make thin things bolder.
    max_widths[max_widths < USUAL_WIDTH] = 0

    inner = np.logical_and.reduceat((twins >= 0) | beyond, firsts) & (
        np.add.reduceat(lengths, firsts) < _SMALL
    )
    inner &= np.logical_and.reduceat((max_widths > 0) & (heads + tails < 0.1), firsts)
    later = twins > np.arange(len(twins))
    alone = np.logical_or.reduceat(later & ~inner[owners[twins]], firsts).tolist()
    narrow, wide = Seam(ALL_ROUND, USUAL_WIDTH), Seam(ALL_ROUND, _WIDTH)
    result = {solid[k]: wide if alone[k] else narrow for k in np.flatnonzero(inner).tolist()}

    parts += [(edge, 0, float(lengths[edge])) for edge in np.flatnonzero(later & ~inner[owners]).tolist()]
    travelled = np.cumsum(lengths) - lengths
    travelled -= travelled[firsts][owners]
    found: dict[int, list[tuple[float, float, float]]] = defaultdict(list)
    for edge, low, high in parts:
        since, until = max(low, float(heads[edge])), min(high, float(lengths[edge] - tails[edge]))
        if max_widths[edge] and since + 0.1 < until and not inner[owners[edge]]:
            at = float(travelled[edge])
            found[solid[owners[edge]]].append((float(max_widths[edge]), at + since, at + until))
    for number, each in found.items():
        result[number] = Seam(_joined([(low, high) for _, low, high in each]), max(each)[0])
    return result


def seamless_batches(polygons: list[FlatPolygon]) -> set[int]:
    """The `id`s of batches whose translucent faces join in a surface, on which a faint line would show.

    A stroke would show through there, so their edges must not be smoothed.
    """
    clear = [polygon for polygon in polygons if polygon.batch.blend == "blend"]
    if not clear:
        return set()
    edges = Edges(clear)
    shared = edges.twins >= 0
    a, b = edges.owners[shared], edges.owners[edges.twins[shared]]
    colors, faces = np.array([each.color for each in clear]), np.array([each.face for each in clear])
    # Smoothing lets up to a quarter of alpha squared too much through.
    shows = (colors[a, 3] ** 2 / 4 > 3 / 255) & (np.abs(colors[a] - colors[b]).max(axis=1) < _ALIKE)
    return {id(clear[k].batch) for k in a[shows & (faces[a] != faces[b])].tolist()}


def _joined(stretches: Stretches) -> Stretches:
    result: Stretches = []
    for low, high in sorted(stretches):
        if result and low < result[-1][1] + 0.1:
            result[-1] = (result[-1][0], max(high, result[-1][1]))
        else:
            result.append((low, high))
    return result
