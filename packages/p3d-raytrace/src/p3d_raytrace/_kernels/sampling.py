"""Low-discrepancy random numbers, and directions made from them."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import load
from p3d_cpu.triples import Triple, along, scaled
from p3d_cpu.vector import Vec, floats, ints, maximum, reverse_bits, sqrt, to_float, where
from p3d_raytrace._kernels.ray_layout import Rays

# For each power of two from 8 to 65536, the lattice (1, this) is at least 0.75 times as widely spaced as a square grid.
_SECOND_AXIS = 17939

# What a path decides at a hit: a number of its own, and the lattice's multipliers at the first three hits. Those
# that affect each other were chosen one by one, for the least weighted P2 discrepancy from 16 to 2048 samples.
Decision = tuple[int, int, int, int]
DIRECTION, CHOICES = (2, 1, 651, 921), (4, 737, 235, 611)
EMITTER, LAMP, PANORAMA = ((own, 1, 893, 137) for own in (6, 8, 10))


@inline
def hashed(x: Vec) -> Vec:
    """A hash of 32 bits."""
    x = (x ^ x >> 16 & 0xFFFF) * 0x21F0AAAD
    x = (x ^ x >> 15 & 0x1FFFF) * 0x735A2D97
    return x ^ x >> 15 & 0x1FFFF


@inline
def _scrambled(x: Vec, seed: Vec) -> Vec:
    """A permutation in which each bit depends only on lower ones (Laine and Karras)."""
    x ^= x * 0x3D20ADEA
    x = (x + seed) * (seed >> 16 | 1)
    x ^= x * 0x05526C56
    return x ^ x * 0x53A22864


@inline
def fraction(number: Vec) -> Vec:
    """32 bits as a number above 0 and below 1."""
    return (to_float(number >> 9 & 0x7FFFFF) + 0.5) * 2.0**-23


@inline
def sobol(index: Vec, key: Vec) -> tuple[Vec, Vec]:
    """A point of the shuffled, Owen-scrambled 2D Sobol sequence that the key names (Burley, 2020)."""
    seed = hashed(key)
    x = y = reverse_bits(_scrambled(reverse_bits(index), seed))
    y ^= y >> 1 & 0x55555555
    y ^= y >> 2 & 0x33333333
    y ^= y >> 4 & 0x0F0F0F0F
    y ^= y >> 8 & 0x00FF00FF
    y ^= y >> 16 & 0xFFFF
    seed = hashed(seed + 1)
    x, y = _scrambled(x, seed), _scrambled(y, seed * 0x2C1B3C6D + key)
    return fraction(reverse_bits(x)), fraction(reverse_bits(y))


@inline
def lattice_bits(rays: Rays, key: Vec, decision: Decision) -> tuple[Vec, Vec]:
    """Two dimensions of a rank-1 lattice sequence, with a random shift that the key names.

    The first three hits share one lattice, so that their decisions are also spread evenly against each other. Each
    later decision takes the points in an order of its own.
    """
    own, first, second, third = decision
    step, bounces = reverse_bits(load(rays.sample, 0)) & -4, load(rays.state, 0) >> 8
    x, y = hashed(key + own), hashed(key + own + 1)
    multiplier = where(bounces == 0, first, where(bounces == 1, ints(second), third))
    step = where(bounces < 3, step * multiplier, _scrambled(step, x * 0x2C1B3C6D + y))
    return x + step, y + step * _SECOND_AXIS


@inline
def lattice(rays: Rays, key: Vec, decision: Decision) -> tuple[Vec, Vec]:
    x, y = lattice_bits(rays, key, decision)
    return fraction(x), fraction(y)


@inline
def on_circle(turn: Vec) -> tuple[Vec, Vec]:
    """The cosine and sine of a share of a whole turn, from those of half the angle."""
    angle = (turn - 0.5) * 3.14159265
    x = angle * angle
    sine = angle * (1 + x * (-1 / 6 + x * (1 / 120 + x * (-1 / 5040 + x * (1 / 362880)))))
    cosine = 1 + x * (-1 / 2 + x * (1 / 24 + x * (-1 / 720 + x * (1 / 40320 + x * (-1 / 3628800)))))
    return cosine * cosine - sine * sine, 2 * sine * cosine


@inline
def tangents(axis: Triple) -> tuple[Triple, Triple]:
    """An orthonormal basis around a unit vector (Duff and others, 2017)."""
    x, y, z = axis
    sign = where(z < 0, floats(-1), 1)
    a = -1 / (sign + z)
    b = x * y * a
    return (1 + sign * x * x * a, sign * b, 0 - sign * x), (b, sign + y * y * a, 0 - y)


@inline
def around(axis: Triple, cosine: Vec, turn: Vec) -> Triple:
    """A direction at an angle to the axis."""
    (right, up), (p, q), sine = tangents(axis), on_circle(turn), sqrt(maximum(1 - cosine * cosine, 0))
    return along(along(scaled(axis, cosine), right, sine * p), up, sine * q)


@inline
def cosine_weighted(normal: Triple, u: Vec, v: Vec) -> Triple:
    """A direction for a Lambert lobe, not normalized: the normal plus a point on the unit sphere.

    The same numbers lead the same way in the world at every hit, which keeps later bounces evenly spread.
    """
    (x, z), radius = on_circle(v), 2 * sqrt(u * (1 - u))
    return normal[0] + x * radius, normal[1] + (1 - 2 * u), normal[2] + z * radius


@inline
def key_of(seed: int, pixel: tuple[Vec, Vec]) -> Vec:
    return hashed(hashed(pixel[0] + (pixel[1] << 16)) + seed)
