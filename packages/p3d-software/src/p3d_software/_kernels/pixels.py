"""Coordinates, depths and packed colours for a block of 4×4 pixels."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import offset
from p3d_cpu.triples import Triple, along, repeated, scaled
from p3d_cpu.vector import Vec, clamp, fma, iota, to_float, to_int
from p3d_software._kernels.layout import SUBPIXELS, Triangle, View


@inline
def from_first_corner(t: Triangle, x: int, y: int) -> tuple[Vec, Vec]:
    """The pixels of the block at (x, y), measured from the triangle's first corner."""
    across = to_float((iota() & 3) * SUBPIXELS + (x * SUBPIXELS - t.ax))
    down = to_float((iota() >> 2) * SUBPIXELS + (y * SUBPIXELS - t.ay))
    return across * (1 / SUBPIXELS), down * (1 / SUBPIXELS)


@inline
def depth_at(t: Triangle, x: int, y: int) -> Vec:
    across, down = from_first_corner(t, x, y)
    return fma(across, t.z_dx, fma(down, t.z_dy, t.za))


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
def to_byte(level: Vec) -> Vec:
    return to_int(clamp(level + 0.5, 0.25, 255))


@inline
def pack(red: Vec, green: Vec, blue: Vec) -> Vec:
    """Levels from 0 to 255 as the three low bytes of each lane."""
    return to_byte(red) | to_byte(green) << 8 | to_byte(blue) << 16


@inline
def unpack(pixels: Vec) -> tuple[Vec, Vec, Vec, Vec]:
    return (
        to_float(pixels & 255),
        to_float(pixels >> 8 & 255),
        to_float(pixels >> 16 & 255),
        to_float(pixels >> 24 & 255),
    )
