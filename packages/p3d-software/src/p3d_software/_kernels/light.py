"""The whole lighting formula, for a block of surfaces. Views with one plain sun do without this stage."""

from p3d.backend.simd.compiler import inline
from p3d.backend.simd.memory import load, store
from p3d.backend.simd.vector import (
    Vec,
    as_float,
    as_int,
    bits,
    clamp,
    floats,
    floor,
    inverse_sqrt,
    iota,
    maximum,
    to_float,
    to_int,
    where,
)
from p3d_software._kernels import layout as slot
from p3d_software._kernels.layout import View
from p3d_software._kernels.readers import light_at, surface_at, view_at

Triple = tuple[Vec, Vec, Vec]


@inline
def _dot(a: Triple, b: Triple) -> Vec:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def _unit(v: Triple) -> Triple:
    scale = inverse_sqrt(_dot(v, v))
    return v[0] * scale, v[1] * scale, v[2] * scale


@inline
def _power(base: Vec, exponent: Vec) -> Vec:
    """For a base from 0 to 1, to four digits."""
    pattern = as_int(clamp(base, 1e-30, 1))
    whole = (pattern - 0x3F3504F3) >> 23
    near_one = as_float(pattern - (whole << 23))
    s = (near_one - 1) / (near_one + 1)
    log = maximum((to_float(whole) + s * (2.88539 + s * s * (0.961797 + s * s * 0.59))) * exponent, -100)
    rest = log - floor(log)
    return as_float((to_int(floor(log)) + 127) << 23) * (
        1 + rest * (0.695976 + rest * (0.22494 + rest * 0.079083))
    )


@inline
def _towards_eye(view: View, x: int, y: int) -> Triple:
    if not view.perspective:
        return floats(-view.forward[0]), floats(-view.forward[1]), floats(-view.forward[2])
    across, down, r = to_float((iota() & 3) + x), to_float((iota() >> 2) + y), view.rays
    return _unit(
        (
            0 - r[0] - across * r[3] - down * r[6],
            0 - r[1] - across * r[4] - down * r[7],
            0 - r[2] - across * r[5] - down * r[8],
        )
    )


def light(view_address: int, surface_address: int, x: int, y: int, mask: int) -> None:
    """Replace the colour of each surface by how it looks."""
    view, surface = view_at(view_address), surface_at(surface_address).values
    normal = load(surface, slot.NX), load(surface, slot.NY), load(surface, slot.NZ)
    ambient, diffuse, specular = (
        load(surface, slot.AMBIENT),
        load(surface, slot.DIFFUSE),
        load(surface, slot.SPECULAR),
    )
    red, green, blue = load(surface, slot.RED), load(surface, slot.GREEN), load(surface, slot.BLUE)
    r, g, b = (
        red * ambient * view.ambient[0],
        green * ambient * view.ambient[1],
        blue * ambient * view.ambient[2],
    )
    eye = _towards_eye(view, x, y)
    for k in range(view.light_count):
        source = light_at(view.lights)[k]
        towards = floats(source.direction[0]), floats(source.direction[1]), floats(source.direction[2])
        facing = maximum(_dot(normal, towards), 0)
        highlight = floats(0)
        if bits((specular > 0) & (facing > 0)) & mask:
            halfway = _unit((towards[0] + eye[0], towards[1] + eye[1], towards[2] + eye[2]))
            gap = normal[0] - halfway[0], normal[1] - halfway[1], normal[2] - halfway[2]
            # n·h from the gap between them, which stays exact where a sharp highlight needs it.
            highlight = _power(1 - 0.5 * _dot(gap, gap), load(surface, slot.EXPONENT))
            highlight = where(facing > 0, highlight * specular * 255, 0)
        facing *= diffuse
        r += (red * facing + highlight) * source.color[0]
        g += (green * facing + highlight) * source.color[1]
        b += (blue * facing + highlight) * source.color[2]
    store(surface, slot.RED, where(ambient < 0, red, r))
    store(surface, slot.GREEN, where(ambient < 0, green, g))
    store(surface, slot.BLUE, where(ambient < 0, blue, b))
