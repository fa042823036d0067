"""Day and night: daylight and fog for the land, and a sky to go behind it. `day` is 0 at sunrise, and 1 at the next."""

import functools
import math

import numpy as np

import p3d
from p3d_apps._paint import Array, unit
from p3d_apps.minecraft._noise import white_noise

# Each table has a row for each of these heights of the sun.
_HOURS = (-0.3, -0.08, 0.06, 0.35)
_HAZE = np.array([(20, 26, 54), (132, 88, 112), (252, 178, 124), (186, 218, 250)])
_ZENITH = np.array([(4, 6, 22), (30, 34, 84), (84, 120, 192), (72, 136, 236)])
_CLOUD = np.array([(44, 50, 80), (176, 116, 136), (255, 214, 186), (255, 255, 255)])
_DAYLIGHT = np.array([(58, 68, 108), (116, 104, 130), (204, 166, 142), (255, 255, 255)])
_DEEP = p3d.Vec3(38, 96, 172)
# The share of the view that has no fog.
_CLEAR = 0.82

# The eye is at the origin of the sky. The clouds are nearest, then the sun, moon and stars, then the dome.
_ORBIT, _DOME, FAR = 800, 1000, 1100
_TILT = 20
_CLOUD_SIDE, _CLOUD_CELLS, _CLOUD_HEIGHT, _WIND = 28, 32, 90, 1.5
_CLOUD_STEP = 4


def _sun(day: float) -> p3d.Vec3:
    angle, tilt = 2 * math.pi * day, math.radians(_TILT)
    return p3d.Vec3(math.cos(angle), math.sin(angle) * math.cos(tilt), math.sin(angle) * math.sin(tilt))


def _now(table: Array, day: float) -> p3d.Vec3:
    height = _sun(day).y
    return p3d.Vec3(*(float(np.interp(height, _HOURS, channel)) for channel in table.T))


@functools.lru_cache(2)
def daylight(day: float) -> p3d.Color:
    return p3d.rgb(*_now(_DAYLIGHT, day))


@functools.lru_cache(1)
def haze(day: float) -> p3d.Color:
    return p3d.rgb(*_now(_HAZE, day))


@functools.lru_cache(1)
def air(color: p3d.Color, distance: float) -> p3d.Shape3d:
    """Fog that hides the edge of the land. The background is clear, for the sky to show through."""
    return p3d.group3d([p3d.background(None), p3d.fog(color, _CLEAR * distance, distance)])


def murk(brightness: float) -> p3d.Shape3d:
    """The fog under water."""
    water = p3d.rgb(*_DEEP * brightness)
    return p3d.group3d([p3d.background(water), p3d.fog(water, -8, 40)])


@functools.lru_cache(1)
def heavens(day: float) -> p3d.Shape3d:
    """The dome, with the sun, moon and stars."""
    low, zenith, sun = _now(_HAZE, day), _now(_ZENITH, day), _sun(day)
    blue = np.interp(_WAYS[:, 1], (0.08, 0.45, 1), (0, 0.7, 1))[:, None]
    dome = p3d.mesh(
        p3d.white, _WAYS * _DOME, _PANES, colors=low + blue * np.array(zenith - low), smooth=False
    )
    bodies = [body for body, height in ((_SUN, sun.y), (_MOON, -sun.y)) if height > -0.15]
    if sun.y < 0:
        bodies.append(_STARS.fade(min(-4 * sun.y, 1)).material(additive=True))
    turned = p3d.group3d(bodies).rotate(0, 0, 360 * day).rotate(_TILT, 0, 0)
    parts = [dome, turned]
    if sun.y < 0.15:
        # A bowl below the horizon hides the sun, moon and stars once they set.
        parts.append(p3d.mesh(low, _WAYS * (-0.9 * _ORBIT), _PANES[:, ::-1], smooth=False))
    return p3d.cached3d([p3d.background(low), p3d.group3d(parts).glowing()])


def clouds(day: float, seconds: float, eye: p3d.Vec3) -> tuple[p3d.Shape3d, p3d.Vec3]:
    """The clouds, and the point to see them from. Only that point moves, so they are seldom made and sorted anew."""
    (x, rest_x), (z, rest_z) = (divmod(each, _CLOUD_STEP) for each in (eye.x + _WIND * seconds, eye.z))
    color = _cloud_color(day)
    return _clouds_around(x * _CLOUD_STEP, z * _CLOUD_STEP, color), p3d.Vec3(rest_x, 0, rest_z)


@functools.lru_cache(1)
def _cloud_color(day: float) -> tuple[int, ...]:
    return tuple(map(round, _now(_CLOUD, day)))


@functools.lru_cache(1)
def _clouds_around(x: float, z: float, color: tuple[int, ...]) -> p3d.Shape3d:
    span = _CLOUD_SIDE * _CLOUD_CELLS
    places = (_CLOUDS - (x, 0, z)) % span - (span / 2, 0, span / 2)
    alphas = np.minimum(2 - np.hypot(places[:, 0], places[:, 2]) / (span / 4), 1) * 200
    colors = np.column_stack([np.tile(color, (len(places), 1)), alphas])
    points, colors = (places[alphas > 0, None] + _PUFF).reshape(-1, 3), colors[alphas > 0].repeat(4, axis=0)
    faces = np.arange(len(points)).reshape(-1, 4)
    return p3d.cached3d(p3d.mesh(p3d.white, points, faces, colors=colors, smooth=False).glowing())


def _dome(around: int = 16) -> tuple[Array, Array]:
    """Directions above the horizon, and the squares between them as seen from inside."""
    rises, turns = np.meshgrid(
        np.arcsin((0, 0.08, 0.25, 0.45, 0.75, 1)), np.linspace(0, 2 * np.pi, around + 1), indexing="ij"
    )
    ways = np.stack([np.cos(rises) * np.cos(turns), np.sin(rises), np.cos(rises) * np.sin(turns)], axis=-1)
    firsts = np.arange(rises.size).reshape(rises.shape)[:-1, :-1].reshape(-1, 1)
    return ways.reshape(-1, 3), firsts + np.array([0, 1, around + 2, around + 1])


def _tile(color: tuple[int, int, int], side: float) -> p3d.Shape3d:
    """A square that faces the eye from +X, where the sun rises."""
    return p3d.plane(color, side, side).rotate(0, 0, 90).move_x(_ORBIT)


def _stars() -> p3d.Shape3d:
    """Squares that face the eye. Billboards would have the software renderer load more kernels at the first sunset."""
    places = white_noise(7, np.arange(900), np.arange(4)) * 2 - 1
    lengths = np.linalg.norm(places[:, :3], axis=1)
    places, lengths = places[lengths < 1], lengths[lengths < 1, None]
    ways = places[:, :3] / lengths
    across = unit(np.cross(ways, (0, 1, 0)))
    up, halves = np.cross(across, ways), (2.6 + places[:, 3, None]) / 2
    corners = [
        1.1 * _ORBIT * ways + halves * (x * across + y * up) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    points = np.stack(corners, axis=1).reshape(-1, 3)
    return p3d.mesh((225, 230, 255), points, np.arange(len(points)).reshape(-1, 4), smooth=False)


def _cloud_places() -> Array:
    cells = np.arange(_CLOUD_CELLS)
    x, z = np.nonzero(white_noise(8, cells // 3, cells // 2) + 0.5 * white_noise(9, cells, cells) > 1.08)
    return np.column_stack([x * _CLOUD_SIDE, np.full(len(x), _CLOUD_HEIGHT), z * _CLOUD_SIDE])


_WAYS, _PANES = _dome()
_SUN = p3d.group3d(
    [_tile((255, 250, 214), 100), _tile((255, 236, 170), 150).move_x(20).fade(0.15).material(additive=True)]
)
_MOON = _tile((226, 232, 246), 70).rotate(0, 180, 0)
_STARS, _CLOUDS = _stars(), _cloud_places()
_PUFF = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1)]) * _CLOUD_SIDE / 2
