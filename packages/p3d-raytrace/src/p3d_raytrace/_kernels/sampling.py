"""Low-discrepancy random numbers, and directions made from them."""

from p3d_cpu.compiler import inline
from p3d_cpu.triples import Triple, along, scaled
from p3d_cpu.vector import Vec, floats, maximum, reverse_bits, sqrt, to_float, where

# Each bounce of a path uses a separate Sobol sequence for each of these decisions.
DIRECTION, EMITTER, CHOICES, LAMP, LAYER, PANORAMA = range(2, 8)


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
def sobol_bits(index: Vec, key: Vec) -> tuple[Vec, Vec]:
    """A point of the shuffled, Owen-scrambled 2D Sobol sequence that the key names (Burley, 2020)."""
    seed = hashed(key)
    x = y = reverse_bits(_scrambled(reverse_bits(index), seed))
    y ^= y >> 1 & 0x55555555
    y ^= y >> 2 & 0x33333333
    y ^= y >> 4 & 0x0F0F0F0F
    y ^= y >> 8 & 0x00FF00FF
    y ^= y >> 16 & 0xFFFF
    seed = hashed(seed + 1)
    return reverse_bits(_scrambled(x, seed)), reverse_bits(_scrambled(y, seed * 0x2C1B3C6D + key))


@inline
def fraction(number: Vec) -> Vec:
    """32 bits as a number above 0 and below 1."""
    return (to_float(number >> 9 & 0x7FFFFF) + 0.5) * 2.0**-23


@inline
def sobol(index: Vec, key: Vec) -> tuple[Vec, Vec]:
    x, y = sobol_bits(index, key)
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
def key_of(seed: int, pixel: tuple[Vec, Vec]) -> Vec:
    return hashed(hashed(pixel[0] + (pixel[1] << 16)) + seed)
