"""A clear sky for any height of the sun, as a panorama."""

import functools
import math
from dataclasses import dataclass

import numpy as np

from p3d_core import checks
from p3d_core._geometry import vec
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.vec import Point, Vec3
from p3d_core._pbr.panorama import Panorama, panorama_of
from p3d_core._pbr.sphere_maps import equirect_directions, solid_angles
from p3d_core._surface.color import Color
from p3d_core._surface.srgb import color_of, to_srgb

# By the sun's elevation in degrees: the radiance at the zenith, at the horizon and what the glow below the sun
# adds, and the sun's strength. They are chosen so that every hour looks right at an exposure of 1.
_HOURS = {
    -14: ((0.010, 0.014, 0.034), (0.022, 0.028, 0.052), (0, 0, 0), (0, 0, 0)),
    -5: ((0.045, 0.058, 0.125), (0.130, 0.120, 0.180), (0.55, 0.17, 0.00), (0, 0, 0)),
    -1.5: ((0.080, 0.105, 0.210), (0.290, 0.230, 0.260), (1.00, 0.30, -0.08), (0, 0, 0)),
    1: ((0.105, 0.145, 0.275), (0.470, 0.350, 0.330), (1.30, 0.42, -0.16), (0.60, 0.20, 0.04)),
    7: ((0.130, 0.200, 0.380), (0.680, 0.550, 0.470), (1.00, 0.46, -0.12), (1.00, 0.56, 0.22)),
    18: ((0.135, 0.245, 0.500), (0.680, 0.700, 0.740), (0.35, 0.22, 0.02), (1.00, 0.80, 0.52)),
    40: ((0.135, 0.265, 0.570), (0.640, 0.740, 0.860), (0.05, 0.04, 0.01), (0.90, 0.80, 0.62)),
}
_GROUND_ALBEDO = (0.34, 0.28, 0.21)
_HEIGHT = 384
# In degrees. Each step of elevation costs a new panorama, and the light changes quickly only while the sun is low.
_LOW, _LOW_STEP, _HIGH_STEP = 10, 0.25, 1
_SUN_RADIUS, _GLARE_RADIUS = math.radians(0.5), math.radians(1.1)


@dataclass(frozen=True, slots=True)
class Sky:
    """A clear sky, for `environment`. `sky(...)` makes one, and `dataclasses.replace` a changed copy."""

    sun_direction: Vec3
    """It points at the sun, and is one long."""
    disc: bool = True
    """Whether the sun's own light is part of it."""
    _scene_hint = Panorama._scene_hint

    def __post_init__(self) -> None:
        object.__setattr__(self, "sun_direction", vec.direction("sky", "sun_direction", self.sun_direction))
        object.__setattr__(self, "disc", checks.flag("sky", "disc", self.disc))

    @property
    def sun_strength(self) -> float:
        """The strength of a `sun` that gives the same light as the disc. It is 0 once the sun has set."""
        return float(_hour(self._elevation)[3].max())

    @property
    def sun_color(self) -> Color:
        """The colour of a `sun` that gives the same light as the disc."""
        return color_of(to_srgb(_hour(self._elevation)[3] / (self.sun_strength or 1)))

    @property
    def _elevation(self) -> float:
        x, y, z = self.sun_direction
        return math.degrees(math.atan2(y, math.hypot(x, z)))


def sky(sun_direction: Point = (1, 1.3, 0.6), *, disc: bool = True) -> Sky:
    """A clear sky over plain ground, for `environment`: day, sunset or night, by the height of the sun.

    The sun's disc lights the scene, but only the path tracer draws its shadows. For shadows on every backend, leave
    it out with `disc=False`, and add a `sun`.

    >>> evening = sky((1, 0.1, -2), disc=False)
    >>> lit = [p3d.environment(evening), p3d.sun(evening.sun_direction, evening.sun_color, evening.sun_strength)]
    """
    return Sky(vec.vec3("sky", "sun_direction", sun_direction), disc)


def sky_panorama(sky: Sky) -> tuple[Panorama, float]:
    """The panorama, and the degrees to turn it by. So only a sun that rises or sinks needs a new one."""
    x, _, z = sky.sun_direction
    step = _LOW_STEP if sky._elevation < _LOW else _HIGH_STEP
    elevation = max(round(sky._elevation / step) * step, min(_HOURS))
    return _panorama(elevation, sky.disc), math.degrees(math.atan2(-x, -z))


def _hour(elevation: float) -> Array:
    """(4, 3): a row of `_HOURS`."""
    columns = np.reshape(list(_HOURS.values()), (len(_HOURS), -1)).T
    return np.reshape([np.interp(elevation, list(_HOURS), each) for each in columns], (4, 3))


@functools.cache
def _directions() -> Array:
    """Those of the left half, which the right half mirrors."""
    return np.moveaxis(equirect_directions(_HEIGHT, 2 * _HEIGHT)[:, :_HEIGHT], -1, 0).astype(np.float32, "C")


@functools.lru_cache(4)
def _panorama(elevation: float, disc: bool) -> Panorama:
    """The sun is towards −Z. Colours are worked out as planes, (3, height, width)."""
    zenith, horizon, glow, sun = _hour(elevation).astype(np.float32)[..., None, None]
    x, y, z = _directions()
    sin, cos = math.sin(math.radians(elevation)), math.cos(math.radians(elevation))
    from_sun = np.sqrt(x * x + (y - sin) ** 2 + (z + cos) ** 2)
    up, down = np.maximum(y[:, :1], 0), np.maximum(-y[:, :1], 0)
    sunward = (1 - z[_HEIGHT // 2]) / 2

    haze = 0.55 * np.exp(-9 * up) + 0.45 * (1 - up) ** 3
    light = zenith + (horizon - zenith) * haze + glow * (np.exp(-7 * up) * (0.08 + 0.92 * sunward**5))
    light += sun * (0.16 * np.exp(-2.5 * from_sun) + 0.8 * np.exp(-12 * from_sun))
    # The glare hides the texels of the disc, shows where the sun is even without one, and adds little light.
    light += (sun + sun.max() / 2) * (16 * np.exp(-((from_sun / _GLARE_RADIUS) ** 2)))
    ground = np.array(_GROUND_ALBEDO, np.float32).reshape(3, 1, 1) * (
        0.6 * zenith + 0.4 * horizon + 0.06 * glow + sun * max(sin, 0)
    )
    light += (ground - light) * (1 - np.exp(-14 * down))
    if disc:
        covered = np.clip((_SUN_RADIUS - from_sun) * (_HEIGHT / math.pi) + 0.5, 0, 1)
        area = 2 * float(solid_angles(_HEIGHT, 2 * _HEIGHT) @ covered.sum(axis=1))
        light += sun * (covered * (y > 0) * (math.pi / area))
    half = np.stack(light, axis=-1)
    return panorama_of(np.concatenate([half, half[:, ::-1]], axis=1))
