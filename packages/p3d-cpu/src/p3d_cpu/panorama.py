"""The light of a panorama, from 16 directions of the world at once. It includes the strength and the turn."""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.curves import atan2
from p3d_cpu.environment import Environment, Radiance
from p3d_cpu.memory import Pointer, gather_quads, offset
from p3d_cpu.triples import Triple, along, repeated, scaled, zeros
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_float,
    as_int,
    bits,
    clamp,
    floats,
    floor,
    fma,
    ints,
    lane,
    largest,
    maximum,
    smallest,
    sqrt,
    to_int,
    where,
)


@inline
def turned(environment: Environment, direction: Triple) -> Triple:
    """From the world to the panorama's own axes."""
    x, y, z = direction
    return x * environment.cos - z * environment.sin, y, x * environment.sin + z * environment.cos


@inline
def _between_neighbours(words: tuple[Vec, Vec, Vec, Vec], right: Vec) -> Triple:
    (a, a_blue, b, b_blue), left = words, 1 - right
    return (
        fma(as_float(a << 16), left, as_float(b << 16) * right),
        fma(as_float(a & -0x10000), left, as_float(b & -0x10000) * right),
        fma(as_float(a_blue), left, as_float(b_blue) * right),
    )


@inline
def _in_all_lanes(words: Pointer) -> tuple[Vec, Vec, Vec, Vec]:
    return ints(words[0]), ints(words[1]), ints(words[2]), ints(words[3])


@inline
def _bilinear(image: Radiance, x: Vec, y: Vec, weight: Vec, total: Triple) -> Triple:
    """Adds to `total`. The centre of the first texel is at (0, 0)."""
    x, y, pitch = clamp(x + 1, 0, image.width + 0.5), clamp(y, 0, image.height - 1), image.width + 2
    at, right, lower = to_int(y) * pitch + to_int(x) << 1, x - floor(x), (y - floor(y)) * weight
    top, bottom = image.texels, offset(image.texels, 2 * pitch)
    if bits(at != lane(at, 0)):
        above, below = (
            _between_neighbours(gather_quads(top, at), right),
            _between_neighbours(gather_quads(bottom, at), right),
        )
    else:
        # Neighbouring pixels of a flat surface mostly see the same four texels of a blurred image.
        above = _between_neighbours(_in_all_lanes(offset(top, lane(at, 0))), right)
        below = _between_neighbours(_in_all_lanes(offset(bottom, lane(at, 0))), right)
    return along(along(total, above, weight - lower), below, lower)


@inline
def sky_light(environment: Environment, direction: Triple) -> Triple:
    """The radiance of its `pixels`. The direction may have any length."""
    (x, y, z), image = turned(environment, direction), environment.pixels
    column = (atan2(x, 0 - z) * (0.5 / math.pi) + 0.5) * image.width - 0.5
    row = atan2(sqrt(x * x + z * z), y) * (1 / math.pi) * image.height - 0.5
    return _bilinear(image, column, row, floats(environment.strength), zeros())


@inline
def diffuse_light(environment: Environment, normal: Triple) -> Triple:
    """The irradiance over π."""
    (x, y, z), rows = turned(environment, normal), environment.irradiance
    light = along(along(repeated(rows), repeated(offset(rows, 3)), x), repeated(offset(rows, 6)), y)
    light = along(along(light, repeated(offset(rows, 9)), z), repeated(offset(rows, 12)), x * y)
    light = along(along(light, repeated(offset(rows, 15)), y * z), repeated(offset(rows, 18)), x * z)
    light = along(
        along(light, repeated(offset(rows, 21)), 3 * y * y - 1), repeated(offset(rows, 24)), x * x - z * z
    )
    return scaled((maximum(light[0], 0), maximum(light[1], 0), maximum(light[2], 0)), environment.strength)


@inline
def _folded(own: Vec, other: Vec, y: Vec) -> Vec:
    return where(y < 0, as_float(as_int(1 - absolute(other)) ^ as_int(own) & -0x80000000), own)


@inline
def blurred_light(environment: Environment, direction: Triple, roughness: Vec, mask: Vec) -> Triple:
    """The radiance of its `reflections`, in the lanes of the mask. The direction may have any length."""
    x, y, z = turned(environment, direction)
    scale = 1 / (absolute(x) + absolute(y) + absolute(z))
    x, z, light = x * scale, z * scale, zeros()
    u, v = _folded(x, z, y) * 0.5 + 0.5, _folded(z, x, y) * 0.5 + 0.5
    top = environment.reflection_count - 1
    blur = clamp(roughness, 0, 1) * top
    sharpest, softest = (
        smallest(where(mask, to_int(blur), top)),
        largest(where(mask, to_int(blur + 0.9999), 0)),
    )
    for level in range(sharpest, min(softest, top) + 1):
        weight, image = maximum(1 - absolute(blur - level), 0), environment.reflections[level]
        light = _bilinear(
            image, u * (image.width - 1), v * (image.height - 1), weight * environment.strength, light
        )
    return light
