"""Coordinates, depths and packed colours for a block of 4×4 pixels."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, offset
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, repeated, scaled
from p3d_cpu.vector import Vec, as_int, clamp, floats, fma, ints, iota, to_float
from p3d_software._kernels.layout import View

# From this float32 on, the last place is 1, so adding it rounds a level into the low bits.
_WHOLE, _WHOLE_BITS = 2**23, 0x4B000000


@inline
def lanes_of(mask: int) -> Vec:
    """As `mask_of`, but quicker without mask registers, where it serves several stores."""
    return ints(mask) << 31 - iota() < 0


@inline
def in_block() -> tuple[Vec, Vec]:
    """The column and the row of each lane."""
    return iota() & 3, iota() >> 2


@inline
def depth_steps(z_dx: float, z_dy: float) -> Vec:
    """From the depth of a block's first pixel to that of each.

    Every stage adds these to `depth_at` that pixel, so they all get the same bits.
    """
    across, down = in_block()
    return fma(to_float(across), z_dx, to_float(down) * z_dy)


@inline
def depth_at(plane: Pointer, x: Vec, y: Vec) -> Vec:
    """`plane` has rows for the depth and its steps, and `x` and `y` are measured from the first corner."""
    return fma(x, plane[LANES], fma(y, plane[2 * LANES], plane[0]))


@inline
def far_depth(view: View) -> float:
    """The depth of a pixel that nothing covers."""
    return 1 / view.far if view.perspective else -view.far


@inline
def point_at(view: View, x: Vec, y: Vec, z: Vec) -> tuple[Triple, Vec]:
    """The position of a pixel relative to the eye, reconstructed from its depth; and its distance ahead."""
    rays = view.rays
    ray = along(along(repeated(rays), repeated(offset(rays, 3)), x), repeated(offset(rays, 6)), y)
    if view.perspective:
        return scaled(ray, 1 / z), 1 / z
    return along(ray, repeated(view.forward), 0 - z), 0 - z


@inline
def _to_byte(level: Vec) -> Vec:
    """Rounded into the lowest byte. The next two are 0, and the highest is that of `_WHOLE`."""
    return as_int(clamp(level + _WHOLE, _WHOLE, _WHOLE + 255))


@inline
def pack(red: Vec, green: Vec, blue: Vec, alpha: Vec | float) -> Vec:
    """Levels from 0 to 255 as the bytes of each lane."""
    return (
        (_to_byte(red) ^ (_to_byte(floats(0) + alpha) << 24 ^ _WHOLE_BITS))
        | _to_byte(green) << 8
        | _to_byte(blue) << 16
    )


@inline
def unpack(pixels: Vec) -> tuple[Vec, Vec, Vec, Vec]:
    return (
        to_float(pixels & 255),
        to_float(pixels >> 8 & 255),
        to_float(pixels >> 16 & 255),
        to_float(pixels >> 24 & 255),
    )
