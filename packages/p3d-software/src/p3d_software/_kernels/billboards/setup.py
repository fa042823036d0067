"""Billboards are projected, and sorted into tiles. It is scalar, in doubles."""

import numpy as np

from p3d_cpu.compiler import inline
from p3d_cpu.memory import load4, reader, store, take_ticket
from p3d_cpu.vector import clamp, lane, vec4, where
from p3d_software._kernels.billboards.layout import BillboardDraw, BillboardPass, Rectangle
from p3d_software._kernels.geometry import bin_spans
from p3d_software._kernels.layout import SUBPIXELS, TILE, Job, View
from p3d_software._kernels.readers import view_at

pass_at = reader(BillboardPass)

_TILE_BITS = TILE.bit_length() - 1
# The polygon offset of one layer, as for a triangle with no slope.
_DEPTH_OFFSET = 2.0**-20


@inline
def _extent(centre: float, half: float, pixels: int) -> tuple[float, float, float, float]:
    """Along one axis: the first pixel, the end, the texture coordinate at the first, and its step.

    The edges snap to subpixels, and the first wins ties, as those of a triangle do.
    """
    centre += (pixels - 1) * (SUBPIXELS // 2) + 0.5
    low, high = np.floor(centre - half) * (1 / SUBPIXELS), np.floor(centre + half) * (1 / SUBPIXELS)
    first, step = np.ceil(low) if low > 0 else 0.0, 1 / (high - low)
    return first, pixels * 1.0 if high > pixels else np.ceil(high), (first - low) * step, step


@inline
def _project(view: View, batch: BillboardDraw, k: int, layer: float, out: Rectangle) -> bool:
    """False if it covers no pixel, as one with NaN does not."""
    m, count = batch.matrix, batch.end - batch.first
    x, y, z = batch.places[k], batch.places[count + k], batch.places[2 * count + k]
    distance = m[8] * x + m[9] * y + m[10] * z + m[11]
    if not view.near <= distance <= view.far:
        return False
    scale = 1 / distance if view.perspective else 1.0
    across, down = m[0] * x + m[1] * y + m[2] * z + m[3], m[4] * x + m[5] * y + m[6] * z + m[7]
    left, right, out.u, out.u_step = _extent(
        across * scale, batch.half_width * batch.widths[k] * scale, view.width
    )
    top, bottom, out.v, out.v_step = _extent(
        down * scale, batch.half_height * batch.heights[k] * scale, view.height
    )
    if not (left < right and top < bottom):
        return False
    out.left, out.top, out.right, out.bottom = int(left), int(top), int(right), int(bottom)
    depth, tint = scale if view.perspective else -distance, clamp(load4(batch.tints, 4 * k), 0, 1)
    out.depth = depth + abs(depth) * _DEPTH_OFFSET * layer
    store(out.tint, 0, where(vec4(0, 0, 0, 1) > 0, tint, tint * lane(tint, 3)))
    return True


@inline
def _project_job(view: View, billboards: BillboardPass, job: Job) -> int:
    """Returns how many of its billboards are in view."""
    number, index, count, spans = job.first_block, 0, 0, job.spans
    while number < job.end_block:
        batch, layer = billboards.batches[index], billboards.draws[index].depth_layer
        for k in range(number - batch.first, min(batch.end, job.end_block) - batch.first):
            out = billboards.rectangles[job.first_block + count]
            if _project(view, batch, k, layer, out):
                columns = out.left >> _TILE_BITS | out.right - 1 >> _TILE_BITS << 8
                rows = out.top >> _TILE_BITS | out.bottom - 1 >> _TILE_BITS << 8
                spans[2 * count], spans[2 * count + 1] = job.first_block + count, columns | rows << 16
                out.draw, count = index, count + 1
        number, index = max(number, batch.end), index + 1
    return count


def set_up_billboards(view_address: int) -> None:
    view = view_at(view_address)
    billboards = pass_at(view.billboards)
    while True:
        ticket = take_ticket(billboards.tickets)
        if ticket >= billboards.job_count:
            return
        job = billboards.jobs[ticket]
        job.items_needed = bin_spans(view, job, _project_job(view, billboards, job))
