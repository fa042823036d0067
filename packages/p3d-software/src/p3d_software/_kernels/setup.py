"""Triangle setup: projects 16 triangles, culls back faces, and writes the records of those that cover a pixel."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, as_ints, load, load_column, offset, store, store_rows
from p3d_cpu.records import LANES
from p3d_cpu.vector import (
    Vec,
    absolute,
    as_int,
    bits,
    clamp,
    floats,
    floor,
    fma,
    ints,
    lowest_bit,
    maximum,
    minimum,
    to_double,
    to_float,
    to_int,
    where,
)
from p3d_software._kernels.layout import (
    BACK,
    CLIPPED,
    DISTANCE,
    GUARD,
    LONG_EDGE,
    STAGED,
    SUBPIXELS,
    SWAPPED,
    TILE,
    Job,
    S,
    Stage,
    T,
    View,
    X,
    Y,
)
from p3d_software._kernels.readers import clip_weights_at

_TILE_BITS = TILE.bit_length() - 1
_FLAGS_FIELD, _SPAN_FIELD = 7, 16
# The polygon offset of one layer, in pixels of slope and as a share of the depth. Snapping the corners of two
# faces to subpixels can part them by one subpixel, and float32 by a few of its last places.
_SLOPE_OFFSET, _DEPTH_OFFSET = 1.5 / SUBPIXELS, 2.0**-20


@inline
def _project(view: View, stage: Stage, at: int) -> tuple[Vec, Vec, Vec]:
    """One corner of each triangle, as fixed-point x and y, and depth."""
    distance = load(stage.corners, at + DISTANCE * STAGED)
    scale = 1 / distance if view.perspective else floats(1)
    limit = (max(view.width, view.height) + 2 * GUARD) * SUBPIXELS
    x = fma(load(stage.corners, at + X * STAGED), scale, (view.width - 1) * (SUBPIXELS // 2) + 0.5)
    y = fma(load(stage.corners, at + Y * STAGED), scale, (view.height - 1) * (SUBPIXELS // 2) + 0.5)
    low = -2 * GUARD * SUBPIXELS
    depth = scale if view.perspective else 0 - distance
    return to_int(floor(clamp(x, low, limit))), to_int(floor(clamp(y, low, limit))), depth


@inline
def _pixel_box(
    view: View, left: Vec, top: Vec, right: Vec, bottom: Vec, margin: Vec | int
) -> tuple[Vec, Vec, Vec, Vec]:
    """The first and the last column and row of the pixels whose centres are within `margin` of a box."""
    return (
        maximum((left - margin + (SUBPIXELS - 1)) >> 8, 0),
        maximum((top - margin + (SUBPIXELS - 1)) >> 8, 0),
        minimum((right + margin) >> 8, view.width - 1),
        minimum((bottom + margin) >> 8, view.height - 1),
    )


@inline
def set_up(view: View, job: Job, stage: Stage, at: int, live: int, flags: int, two_sided: bool) -> None:
    """Append the `live` lanes from place `at` of the stage, unless they face away or miss every pixel."""
    ax, ay, za = _project(view, stage, at)
    bx, by, zb = _project(view, stage, at + 5 * STAGED)
    cx, cy, zc = _project(view, stage, at + 10 * STAGED)
    # Doubles hold these products exactly, so that even a sliver's side is right.
    area = to_float(to_double(cx - ax) * to_double(by - ay) - to_double(bx - ax) * to_double(cy - ay))
    swapped = area < 0
    back = swapped ^ (stage.determinant < 0)
    left, right = minimum(minimum(ax, bx), cx), maximum(maximum(ax, bx), cx)
    top, bottom = minimum(minimum(ay, by), cy), maximum(maximum(ay, by), cy)
    x0, y0, x1, y1 = _pixel_box(view, left, top, right, bottom, 0)
    reach, shows = (x0, y0, x1, y1), (x0 <= x1) & (y0 <= y1)
    if address_of(view.borders):
        # Smoothing follows a surface up to the next pixel's centre, over slivers and into the next tile.
        is_long = maximum(right - left, bottom - top) >= LONG_EDGE
        reach = _pixel_box(view, left, top, right, bottom, where(is_long, ints(SUBPIXELS - 1), 0))
        shows = (reach[0] <= reach[2]) & (reach[1] <= reach[3])
    live &= bits((area != 0) & shows & ((back ^ True) | two_sided))
    if not live:
        return

    bx, cx, by, cy = (
        where(swapped, cx, bx),
        where(swapped, bx, cx),
        where(swapped, cy, by),
        where(swapped, by, cy),
    )
    zb, zc, inverse = where(swapped, zc, zb), where(swapped, zb, zc), SUBPIXELS / absolute(area)
    z_dx = ((zb - za) * to_float(ay - cy) + (zc - za) * to_float(by - ay)) * inverse
    z_dy = ((zb - za) * to_float(cx - ax) + (zc - za) * to_float(ax - bx)) * inverse
    b_ratio, c_ratio = zb / za, zc / za
    if stage.depth_layer:
        deepest = maximum(maximum(absolute(za), absolute(zb)), absolute(zc))
        za += (
            (absolute(z_dx) + absolute(z_dy)) * _SLOPE_OFFSET + deepest * _DEPTH_OFFSET
        ) * stage.depth_layer
    placed = load(stage.flags, at) | flags | where(swapped, ints(SWAPPED), 0) | where(back, ints(BACK), 0)
    faces = load(stage.faces, at)
    span = reach[0] >> _TILE_BITS | reach[2] >> _TILE_BITS << 8
    span |= reach[1] >> _TILE_BITS << 16 | reach[3] >> _TILE_BITS << 24
    fields = (
        ax, ay, bx, by, cx, cy, faces, placed, y0 << 16 | x0, maximum(y1, 0) << 16 | maximum(x1, 0),
        as_int(za), as_int(z_dx), as_int(z_dy), as_int(inverse), as_int(b_ratio), as_int(c_ratio), span,
    )  # fmt: skip
    store_rows(stage.fields, fields)

    record, spans = stage.records, offset(job.spans, 2 * stage.span_count)
    triangles, count = view.triangles, 0
    while live:
        lane = lowest_bit(live)
        live &= live - 1
        store(as_ints(triangles[record]), 0, load_column(offset(stage.fields, lane)))
        spans[2 * count], spans[2 * count + 1] = record, stage.fields[_SPAN_FIELD * LANES + lane]
        record, count = record + 1, count + 1
        if stage.fields[_FLAGS_FIELD * LANES + lane] & CLIPPED:
            cut = clip_weights_at(address_of(triangles[record]))
            for k in range(3):
                corner = 3 - k if k and stage.fields[_FLAGS_FIELD * LANES + lane] & SWAPPED else k
                cut.s[k] = stage.corners[(5 * corner + S) * STAGED + at + lane]
                cut.t[k] = stage.corners[(5 * corner + T) * STAGED + at + lane]
            record += 1
    stage.records, stage.span_count = record, stage.span_count + count
