"""A closed road for racing games: its shape, and places along it."""

import math
import reprlib
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

import p3d
from p3d_core.checks import finite, positive
from p3d_kits._values import Point, vector

_PIECES_FOR_A_POINT = 32


class Station(NamedTuple):
    """The middle of a track, at one distance along it."""

    position: p3d.Vec3
    forward: p3d.Vec3
    """One long, the way that distances grow."""
    up: p3d.Vec3
    """Square to the road."""
    width: float
    """From edge to edge, seen from above."""
    curvature: float
    """1 / the radius seen from above: positive in a left turn."""


class Place(NamedTuple):
    """A point in a track's own terms."""

    distance: float
    """From the start, less than the track's length."""
    offset: float
    """To the right of the middle, seen from above."""
    height: float
    """Over the road, or over where a wider road would be."""


class Track:
    """A smooth loop through `points`, starting at the first. It may climb, and cross itself on a bridge.

    `width` and `banking` are numbers, or have one for each point. Banking is in degrees, and raises the right
    side, as a left turn wants.

    >>> track = Track([(0, 0, 40), (60, 3, 0), (0, 0, -40), (-60, 0, 0)], width=10, banking=[0, 15, 0, 15])
    >>> place = track.locate(track.point(100, offset=2))
    >>> round(place.distance), round(place.offset)
    (100, 2)
    >>> picture = p3d.render(track.shape(p3d.charcoal), size=(64, 48))
    """

    def __init__(self, points: ArrayLike, width: ArrayLike = 12, banking: ArrayLike = 0) -> None:
        knots = _array("Track", "points", points)
        if knots.ndim != 2 or knots.shape[1] != 3 or len(knots) < 3 or not np.isfinite(knots).all():
            raise ValueError(
                f"Track: points must be 3 or more finite (x, y, z), got an array of shape {knots.shape}"
            )
        if len(knots) > 3 and (knots[0] == knots[-1]).all():
            raise ValueError(
                "Track: the last point repeats the first: leave it out, as the track closes itself"
            )
        if not (np.roll(knots, 1, axis=0) != knots)[:, ::2].any(axis=1).all():
            raise ValueError("Track: two points in a row are at one place, seen from above")
        widths = _each("width", width, len(knots), 0, math.inf)
        banks = _each("banking", banking, len(knots), -80, 80)
        count = _PIECES_FOR_A_POINT * len(knots)
        fine = np.linspace(0, len(knots), 8 * count + 1)
        ways = np.append(0, np.linalg.norm(np.diff(_spline(knots, fine), axis=0), axis=1).cumsum())
        self._length = float(ways[-1])
        self._step = self._length / count
        at = np.interp(np.arange(count) * self._step, ways, fine)
        self._middle = _spline(knots, at)
        ahead = np.roll(self._middle, -1, axis=0) - np.roll(self._middle, 1, axis=0)
        run = np.hypot(ahead[:, 0], ahead[:, 2])
        x, rise, z = ahead.T / run
        turn = np.arcsin((np.roll(z, 1) * np.roll(x, -1) - np.roll(x, 1) * np.roll(z, -1)).clip(-1, 1))
        eased = at // 1 + (1 - np.cos(np.pi * (at % 1))) / 2
        widths, banks = (
            np.interp(eased, np.arange(len(knots)), each, period=len(knots)) for each in (widths, banks)
        )
        rows = np.column_stack([self._middle, x, z, rise, np.tan(np.radians(banks)), widths, turn / run])
        # Plain floats, since a game asks for one place at a time. The first row comes again at the end.
        self._rows: list[list[float]] = [*rows.tolist(), rows[0].tolist()]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def length(self) -> float:
        """Of one lap, along the middle."""
        return self._length

    def at(self, distance: float) -> Station:
        """The middle of the road there. Distances go round."""
        x, y, z, east, south, rise, tilt, width, curvature = self._row(
            finite("Track.at", "distance", distance)
        )
        level, steep = math.hypot(east, south), math.sqrt(east * east + south * south + rise * rise)
        nx, nz = (tilt * south - rise * east) / level, -(tilt * east + rise * south) / level
        size = math.sqrt(nx * nx + nz * nz + 1)
        forward = p3d.Vec3(east / steep, rise / steep, south / steep)
        up = p3d.Vec3(nx / size, 1 / size, nz / size)
        return Station(p3d.Vec3(x, y, z), forward, up, width, curvature)

    def point(self, distance: float, offset: float = 0, height: float = 0) -> p3d.Vec3:
        """The point at a place: the reverse of `locate`."""
        offset, height = finite("Track.point", "offset", offset), finite("Track.point", "height", height)
        x, y, z, east, south, _, tilt, _, _ = self._row(finite("Track.point", "distance", distance))
        return p3d.Vec3(x - south * offset, y + tilt * offset + height, z + east * offset)

    def locate(self, position: Point, near: float | None = None) -> Place:
        """Where a point is along and across the track.

        Give the last distance as `near`: that is quicker, and keeps a car on its own stretch beside another.
        """
        position = vector("Track.locate", "position", position)
        (x, y, z), rows, count = position, self._rows, len(self._middle)
        k = int(
            ((self._middle - position) ** 2).sum(axis=1).argmin()
            if near is None
            else finite("Track.locate", "near", near) // self._step % count
        )
        for _ in range(count):
            a, b = rows[k], rows[k + 1]
            before, after = (x - a[0]) * a[3] + (z - a[2]) * a[4], (x - b[0]) * b[3] + (z - b[2]) * b[4]
            if before >= 0 >= after:
                break
            k = (k + (-1 if before < 0 else 1)) % count
        share = min(max(before / (before - after), 0), 1) if before > after else 0
        mx, my, mz = a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share
        east, south = a[3] + (b[3] - a[3]) * share, a[4] + (b[4] - a[4]) * share
        tilt = a[6] + (b[6] - a[6]) * share
        offset = ((z - mz) * east - (x - mx) * south) / (east * east + south * south)
        return Place((k + share) * self._step % self._length, offset, y - my - tilt * offset)

    def shape(
        self,
        color: Any,
        across: Sequence[Sequence[float]] = ((-1, 0, 0), (1, 0, 0)),
        *,
        start: float = 0,
        end: float | None = None,
        step: float | None = None,
        texture: Any = None,
        repeat: float = 10,
    ) -> p3d.Shape3d:
        """A strip along the track, from `start` to `end` in pieces about `step` long: by default the road.

        `across` is its section from left to right. Each point is (side, out, up): side runs from −1 at the road's
        left edge to 1 at its right, and the other two are distances from there. So `[(1, 0, 0), (1, 0, 1)]` is a
        fence on the right. A texture spans the section, and comes again about every `repeat` units.
        """
        start, repeat = finite("Track.shape", "start", start), positive("Track.shape", "repeat", repeat)
        end = start + self._length if end is None else finite("Track.shape", "end", end)
        step = 2 * self._step if step is None else positive("Track.shape", "step", step)
        section = _array("Track.shape", "across", across)
        if section.ndim != 2 or section.shape[1] != 3 or len(section) < 2:
            raise ValueError(
                "Track.shape: across must be 2 or more (side, out, up), such as [(-1, 0, 0), (1, 0, 0)]"
            )
        if end <= start:
            raise ValueError(f"Track.shape: end must be beyond start ({start:g}), got {end:g}")
        distances = np.linspace(start, end, math.ceil((end - start) / step) + 1)
        x, y, z, east, south, _, tilt, width, _ = np.array([self._row(each) for each in distances]).T[
            ..., None
        ]
        offsets = section[:, 0] * width / 2 + section[:, 1]
        points = np.dstack([x - south * offsets, y + tilt * offsets + section[:, 2], z + east * offsets])
        grid = np.arange(offsets.size).reshape(offsets.shape)
        faces = np.dstack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]).reshape(-1, 4)
        along = np.linspace(max(round((end - start) / repeat), 1), 0, len(distances))
        uvs = np.dstack(np.meshgrid(np.linspace(0, 1, len(section)), along)).reshape(-1, 2)
        return p3d.mesh(
            color,
            points.reshape(-1, 3),
            faces,
            uvs=None if texture is None else uvs,
            texture=texture,
            smooth=False,
        )

    def _row(self, distance: float) -> list[float]:
        whole, share = divmod(distance / self._step, 1)
        k = int(whole) % len(self._middle)
        return [a + (b - a) * share for a, b in zip(self._rows[k], self._rows[k + 1], strict=True)]


def _array(function: str, name: str, given: ArrayLike) -> NDArray[np.float64]:
    try:
        return np.array(np.ma.filled(np.ma.asarray(given, float), np.nan))
    except (TypeError, ValueError):
        raise TypeError(
            f"{function}: {name} must be numbers, in rows of one length, got {reprlib.repr(given)}"
        ) from None


def _each(name: str, given: ArrayLike, count: int, low: float, high: float) -> NDArray[np.float64]:
    values = _array("Track", name, given)
    if values.shape not in ((), (count,)) or not ((low < values) & (values < high)).all():
        raise ValueError(
            f"Track: {name} must be one number or {count}, between {low} and {high}, got {given!r}"
        )
    return np.broadcast_to(values, count)


def _spline(knots: NDArray[np.float64], at: NDArray[np.float64]) -> NDArray[np.float64]:
    """A periodic cubic spline with chord-length knots. Its curvature has no jumps."""
    chords = np.roll(knots, -1, axis=0) - knots
    spans, same = np.linalg.norm(chords, axis=1, keepdims=True), np.eye(len(knots))
    earlier = np.roll(spans, 1, axis=0)
    system = (
        2 * (spans + earlier) * same + spans * np.roll(same, 1, axis=1) + earlier * np.roll(same, -1, axis=1)
    )
    bends = np.linalg.solve(system, 6 * (chords / spans - np.roll(chords / spans, 1, axis=0)))
    k, t = at.astype(int) % len(knots), at[:, None] % 1
    curve = ((1 - t) ** 3 - (1 - t)) * bends[k] + (t**3 - t) * np.roll(bends, -1, axis=0)[k]
    points: NDArray[np.float64] = knots[k] + chords[k] * t + curve * spans[k] ** 2 / 6
    return points
