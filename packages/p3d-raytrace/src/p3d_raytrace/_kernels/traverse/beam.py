"""A packet against a leaf: which triangles lie in its way, and on which side of their edges each ray passes."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, load, load8, offset, store
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple
from p3d_cpu.vec4 import from_lane
from p3d_cpu.vector import (
    Vec,
    bits,
    fma,
    greatest,
    least,
    maximum,
    minimum,
    vec4,
)
from p3d_raytrace._kernels.bvh_layout import (
    NORMAL,
    SECOND,
    THIRD,
    WIDTH,
)
from p3d_raytrace._kernels.ray_layout import Beam
from p3d_raytrace._kernels.traverse.nodes import (
    Corner,
    axes_of,
    edges,
)


@inline
def aim_beam(beam: Beam, local: Pointer) -> None:
    """`local` has the rows of the origins, and then of the directions."""
    x, y, z = axes_of(from_lane(offset(local, 3 * LANES), 0))
    beam.axes[0], beam.axes[1], beam.axes[2] = x * WIDTH, y * WIDTH, z * WIDTH
    store(beam.start, 0, vec4(local[x * LANES], local[y * LANES], local[z * LANES], 0))
    scale, depth = -1 / load(local, (3 + z) * LANES), load(local, z * LANES) - local[z * LANES]
    for k in range(2):
        row = (y if k else x) * LANES
        slope = load(local, 3 * LANES + row) * scale
        shift = load(local, row) - local[row] + slope * depth
        store(beam.slopes, k * LANES, slope)
        store(beam.shifts, k * LANES, shift)
        beam.least[k], beam.greatest[k] = least(slope), greatest(slope)
        beam.least[2 + k], beam.greatest[2 + k] = least(shift), greatest(shift)


@inline
def _span(beam: Beam, x: Vec, depth: Vec, k: int) -> tuple[Vec, Vec]:
    """The extremes of what `_project` gives."""
    flattest, steepest, low, high = (
        beam.least[k],
        beam.greatest[k],
        x - beam.greatest[2 + k],
        x - beam.least[2 + k],
    )
    return (
        minimum(fma(depth, flattest, low), fma(depth, steepest, low)),
        maximum(fma(depth, flattest, high), fma(depth, steepest, high)),
    )


@inline
def reached(beam: Beam, leaf: Pointer) -> int:
    """Fills in the beam's corners. Returns the triangles that do not lie wholly to one side of it."""
    for at in range(0, NORMAL, SECOND):
        for k in range(3):
            store(beam.corners, at + k * WIDTH, load8(leaf, at + beam.axes[k]) - beam.start[k])
    slots, corners = 255, beam.corners
    for k in range(2):
        a = _span(beam, load8(corners, k * WIDTH), load8(corners, 2 * WIDTH), k)
        b = _span(beam, load8(corners, SECOND + k * WIDTH), load8(corners, SECOND + 2 * WIDTH), k)
        c = _span(beam, load8(corners, THIRD + k * WIDTH), load8(corners, THIRD + 2 * WIDTH), k)
        slots &= bits((minimum(minimum(a[0], b[0]), c[0]) <= 0) & (maximum(maximum(a[1], b[1]), c[1]) >= 0))
    return slots


@inline
def _project(beam: Beam, at: int) -> Corner:
    x, y, depth = beam.corners[at], beam.corners[at + WIDTH], beam.corners[at + 2 * WIDTH]
    return (
        fma(load(beam.slopes, 0), depth, x - load(beam.shifts, 0)),
        fma(load(beam.slopes, LANES), depth, y - load(beam.shifts, LANES)),
    )


@inline
def beam_edges(beam: Beam, slot: int) -> Triple:
    return edges(_project(beam, slot), _project(beam, SECOND + slot), _project(beam, THIRD + slot))
