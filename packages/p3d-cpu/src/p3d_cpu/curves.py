"""Approximations of functions that kernels can't take from the C library."""

from p3d_cpu.compiler import inline
from p3d_cpu.vector import Vec, as_float, as_int, clamp, floor, maximum, to_float, to_int


@inline
def power(base: Vec, exponent: Vec) -> Vec:
    """exp2(exponent × log2(base)) by polynomials, for a base from 0 to 1, to four digits."""
    pattern = as_int(clamp(base, 1e-30, 1))
    whole = (pattern - 0x3F3504F3) >> 23
    near_one = as_float(pattern - (whole << 23))
    s = (near_one - 1) / (near_one + 1)
    log = maximum((to_float(whole) + s * (2.88539 + s * s * (0.961797 + s * s * 0.59))) * exponent, -100)
    rest = log - floor(log)
    return as_float((to_int(floor(log)) + 127) << 23) * (
        1 + rest * (0.695976 + rest * (0.22494 + rest * 0.079083))
    )
