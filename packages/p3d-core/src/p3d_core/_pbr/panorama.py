"""The light that comes from all around."""

import functools
import math
from dataclasses import dataclass, field

import numpy as np

from p3d_core._geometry.arrays import Array, Doubles, Floats, content_key, sealed
from p3d_core._geometry.cached import cached_property
from p3d_core._pbr import sphere_maps
from p3d_core._pbr.prefilter import ggx_blurred, harmonics, irradiance_harmonics

BRIGHTEST = 60_000.0
"""The most radiance that a reflection map holds, so that it fits in half floats."""
ORTHO_SKY_HALF = math.tan(math.radians(45 / 2))
"""An orthographic camera sees the sky as a lens of 45° does. This is the tangent of half of that."""

# For each roughness above 0: the height at which it is blurred, and the side of its map.
_LEVELS = {0.2: (128, 192), 0.4: (64, 96), 0.6: (32, 48), 0.8: (32, 32), 1.0: (32, 32)}
_MIRROR_SIDE = 512


@dataclass(frozen=True, eq=False)
class Panorama:
    """Linear radiance from every direction. `studio` gives one, for `environment`."""

    pixels: Floats = field(repr=False)
    """float32 (height, width, 3), finite and not negative. The unit direction (x, y, z) is at
    u = 0.5 + atan2(x, −z) / 2π across, and v = acos(y) / π down."""
    key: str
    """Equal for equal pixels, in every process."""
    _scene_hint = "wrap it in p3d.environment(...), to light the scene with it"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Panorama) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[object, ...]:
        return panorama_of, (self.pixels,)

    @property
    def irradiance(self) -> Floats:
        """float32 (9, 3). The irradiance over π at a unit normal is these rows weighed by 1, x, y, z, xy, yz, xz,
        3y² − 1 and x² − z², and at least 0."""
        return self._prefiltered[0]

    @property
    def reflections(self) -> tuple[Floats, ...]:
        """Six float32 (side, side, 3) maps, as surfaces of roughness 0, 0.2, … 1 reflect it. Mix the nearest two.

        They are octahedral. Divide a direction by |x| + |y| + |z|, and if y < 0 replace (x, z) by
        (1 − |z|, 1 − |x|) with their own signs. Texel centres run from x, z = −1 in the first column and row to 1
        in the last, and are read bilinearly.
        """
        return self._prefiltered[1:]

    @cached_property
    def _prefiltered(self) -> tuple[Floats, ...]:
        shared = _shared_results(self.key)
        if not shared:
            shared[:] = _prefilter(self.pixels)
        return tuple(shared)


@functools.lru_cache(4)
def _shared_results(key: str) -> list[Floats]:
    """A program may make an equal panorama in each frame. The cache holds no pixels, which can be huge."""
    return []


def _prefilter(pixels: Floats) -> list[Floats]:
    """The irradiance, and then the reflections."""
    height = min(len(pixels), _MIRROR_SIDE * 3 // 4)
    sharp = sphere_maps.equirect_resized(pixels, height)
    small = sphere_maps.equirect_resized(sharp, 128)
    maps = [sphere_maps.to_octahedral(sharp, min(max(2 * height, 32), _MIRROR_SIDE))]
    for roughness, (height, side) in _LEVELS.items():
        blurred = ggx_blurred(sphere_maps.equirect_resized(small, height), roughness)
        maps.append(sphere_maps.to_octahedral(blurred.astype(np.float32), side))
    results = irradiance_harmonics(small), *(np.minimum(each, BRIGHTEST) for each in maps)
    return [sealed(each, np.float32) for each in results]


def panorama_of(pixels: Array) -> Panorama:
    """It takes over the array."""
    pixels = sealed(pixels, np.float32)
    return Panorama(pixels, content_key(pixels))


@dataclass(frozen=True, slots=True)
class Environment:
    """A panorama that lights a view. Its light adds to the view's ambient light."""

    panorama: Panorama
    strength: float = 1
    show: bool = True
    """Whether it is drawn in place of the background, exposed and tone-mapped."""
    turn: float = 0
    """Degrees about Y, as for `rotate_y`."""
    implied: bool = False
    """The scene has no light of its own, so this stands in for the ambient light on physically based surfaces.
    If false, a rasterizer lights the other surfaces too: it adds (irradiance / π)^(1 / 2.2) to `FrameView.ambient`."""

    @property
    def matrix(self) -> Doubles:
        """float64 (3, 3): from a direction in the world, as a column, to the panorama's own."""
        cos, sin = math.cos(math.radians(self.turn)), math.sin(math.radians(self.turn))
        return np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]])


def diffuse_light(environment: Environment, normals: Array) -> Array:
    """The irradiance over π."""
    weights = harmonics(normals @ environment.matrix.T)
    result: Array = environment.strength * np.maximum(weights @ environment.panorama.irradiance, 0)
    return result


def specular_light(environment: Environment, normals: Array, to_eye: Array, roughness: Array) -> Array:
    """The blurred reflection. A rough surface's lobe leans from the mirror direction to the normal, by roughness²."""
    mirrored = 2 * (normals * to_eye).sum(axis=-1, keepdims=True) * normals - to_eye
    directions = (mirrored + (normals - mirrored) * roughness**2) @ environment.matrix.T
    maps = environment.panorama.reflections
    result: Array = np.zeros(directions.shape)
    for level, each in enumerate(maps):
        weights = np.maximum(1 - np.abs(roughness * (len(maps) - 1) - level), 0)
        if weights.any():
            result += weights * sphere_maps.octahedral_sample(each, directions)
    return environment.strength * result
