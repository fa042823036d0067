"""One ray against a leaf's eight triangles, by the watertight test of Woop, Benthin and Wald."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, load8, offset
from p3d_cpu.vector import Vec, fma, lane
from p3d_raytrace._kernels.bvh_layout import NORMAL, SECOND, THIRD, WIDTH
from p3d_raytrace._kernels.traverse.nodes import Corner

Shear = tuple[int, int, int, float, float, float, float, float]
"""The rows of three axes, the origin along them, and the slopes that turn the ray into the third."""


@inline
def _project(corners: Pointer, by: Shear) -> tuple[Vec, Vec]:
    depth = load8(corners, by[2]) - by[5]
    return fma(depth, by[6], load8(corners, by[0]) - by[3]), fma(depth, by[7], load8(corners, by[1]) - by[4])


@inline
def projected_corners(leaf: Pointer, by: Shear) -> tuple[Corner, Corner, Corner]:
    """The corners in a sheared space where the ray runs through (0, 0)."""
    return _project(leaf, by), _project(offset(leaf, SECOND), by), _project(offset(leaf, THIRD), by)


@inline
def to_planes(leaf: Pointer, origin: Vec, direction: Vec) -> tuple[Vec, Vec]:
    """The distance to each triangle's plane, and its normal · the ray."""
    x, y, z = load8(leaf, NORMAL), load8(leaf, NORMAL + WIDTH), load8(leaf, NORMAL + 2 * WIDTH)
    slope = x * lane(direction, 0) + y * lane(direction, 1) + z * lane(direction, 2)
    height = (
        x * (load8(leaf, 0) - lane(origin, 0))
        + y * (load8(leaf, WIDTH) - lane(origin, 1))
        + z * (load8(leaf, 2 * WIDTH) - lane(origin, 2))
    )
    return height / slope, slope
