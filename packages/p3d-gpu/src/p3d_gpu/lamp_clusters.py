"""Many lamps as clusters of neighbours, as in a light tree of two levels.

Most lamps have no range, so none is left out. But from far enough, a cluster of point lamps shines as one, and outside
a cone around all their beams, a cluster of spots gives no light. Neither depends on the camera.
"""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Light
from p3d_gpu.layout import LAYOUTS

_LAMP = LAYOUTS["Lamp"]
_COLOR, _BEAM, _COSINE, _POSITION, _REACH, _MEMBERS = (
    _LAMP.places[name] for name in ("color", "direction", "least_cosine", "position", "reach", "members")
)
_LINEAR_COLOR, _WIDTH = slice(_LAMP.size, _LAMP.size + 3), _LAMP.size + 4
_MOST_SINGLE, _MOST_SHADOWED, _CLUSTER_SIZE = 20, 16, 8
# A bound on what merging one cluster changes, as a share of white. The change is mostly a fifth of its bound.
_TOLERANCE = 0.008
_NO_CONE, _ENDLESS = -2, 1e30


def split_lights(lights: Sequence[Light]) -> tuple[Sequence[Light], tuple[Light, ...]]:
    """Those for `p3d_View`, which include all that have shadow maps, and those for clusters."""
    if len(lights) <= _MOST_SINGLE:
        return lights, ()
    shadowed = [k for k, light in enumerate(lights) if light.shadows and light.kind != "sun"]
    single = {k for k, light in enumerate(lights) if light.kind == "sun"}.union(shadowed[:_MOST_SHADOWED])
    return [lights[k] for k in sorted(single)], tuple([x for k, x in enumerate(lights) if k not in single])


def lamp_records(lamps: tuple[Light, ...]) -> NDArray[np.float64]:
    """Rows of `p3d_Lamp`, in the world: each cluster, and after it its members. It must not be changed."""
    return _clustered(lamps)[:, : _LAMP.size]


def linear_lamps(lamps: tuple[Light, ...]) -> NDArray[np.float64]:
    """Rows of `p3d_LinearLamps`: the colour of each of the `lamp_records` in linear light."""
    return _clustered(lamps)[:, _LAMP.size :]


@functools.lru_cache(8)
def _clustered(lamps: tuple[Light, ...]) -> NDArray[np.float64]:
    rows = np.zeros((len(lamps), _WIDTH))
    rows[:, _LINEAR_COLOR] = [lamp.linear_color for lamp in lamps]
    rows[:, _COLOR], rows[:, _BEAM], rows[:, _POSITION] = (
        np.array([(*lamp.color, *lamp.direction, *lamp.position) for lamp in lamps])
        .reshape(-1, 3, 3)
        .swapaxes(0, 1)
    )
    rows[:, _COSINE] = [lamp.least_cosine for lamp in lamps]
    # There is no room in the block for two more fields, so a lamp uses those that only a cluster needs.
    rows[:, [_MEMBERS, _REACH]] = [(lamp.softness, lamp.inverse_range) for lamp in lamps]
    # A lamp with a range must not shine as part of its cluster, so it goes with the spots.
    apart = (rows[:, _COSINE] > -1) | (rows[:, _MEMBERS] + rows[:, _REACH] > 0)
    parts: list[NDArray[np.float64]] = []
    for chosen, merge in ((rows[~apart], _merge_points), (rows[apart], _merge_spots)):
        for members in _neighbours(chosen) if len(chosen) else ():
            cluster = np.zeros(_WIDTH)
            cluster[_MEMBERS], cluster[_COSINE], cluster[_REACH] = len(members), _NO_CONE, _ENDLESS
            merge(members, cluster)
            parts += cluster, members
    return np.vstack(parts)


def _neighbours(rows: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """The leaves of a k-d tree. All but the last are full."""
    if len(rows) <= _CLUSTER_SIZE:
        return [rows]
    places = rows[:, _POSITION]
    rows = rows[places[:, np.ptp(places, axis=0).argmax()].argsort(kind="stable")]
    half = -(-len(rows) // (2 * _CLUSTER_SIZE)) * _CLUSTER_SIZE
    return _neighbours(rows[:half]) + _neighbours(rows[half:])


def _merge_points(members: NDArray[np.float64], cluster: NDArray[np.float64]) -> None:
    """Moving a lamp of strength s by r changes its light at distance d by about s r / d³."""
    strengths = members[:, _COLOR].max(axis=1) + 1e-300
    centre = strengths @ members[:, _POSITION] / strengths.sum()
    moves = np.linalg.norm(members[:, _POSITION] - centre, axis=1)
    cluster[_COLOR], cluster[_POSITION] = members[:, _COLOR].sum(axis=0), centre
    cluster[_LINEAR_COLOR] = members[:, _LINEAR_COLOR].sum(axis=0)
    cluster[_REACH] = max(2 * moves.max(), np.cbrt(strengths @ moves / _TOLERANCE))


def _merge_spots(members: NDArray[np.float64], cluster: NDArray[np.float64]) -> None:
    """The cone's apex lies so far back that it holds every spot. Beams that spread too widely get no cone."""
    axis, centre = members[:, _BEAM].sum(axis=0), members[:, _POSITION].mean(axis=0)
    axis /= np.linalg.norm(axis) or 1
    # A little wider, so that rounding cuts no beam.
    angle = (
        0.01 + np.arccos(np.clip([members[:, _BEAM] @ axis, members[:, _COSINE]], -1, 1)).sum(axis=0).max()
    )
    cluster[_POSITION] = centre
    if angle < np.pi / 2:
        radius = np.linalg.norm(members[:, _POSITION] - centre, axis=1).max()
        cluster[_POSITION] -= axis * radius / np.sin(angle)
        cluster[_BEAM], cluster[_COSINE] = axis, np.cos(angle)
