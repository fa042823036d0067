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
    iota,
    lowest_bit,
    mask_of,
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
    PAIRED,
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
def set_up(view: View, job: Job, stage: Stage, at: int, live: int, flags: int, two_sided: bool) -> None:
    """Append the `live` lanes from place `at` of the stage, unless they face away or miss every pixel."""
    ax, ay, za = _project(view, stage, at)
    bx, by, zb = _project(view, stage, at + 5 * STAGED)
    cx, cy, zc = _project(view, stage, at + 10 * STAGED)
    # Doubles hold these products exactly, so that even a sliver's side is right.
    area = to_float(to_double(cx - ax) * to_double(by - ay) - to_double(bx - ax) * to_double(cy - ay))
    swapped = area < 0
    back = swapped ^ (stage.determinant < 0)
    x0 = maximum((minimum(minimum(ax, bx), cx) + (SUBPIXELS - 1)) >> 8, 0)
    y0 = maximum((minimum(minimum(ay, by), cy) + (SUBPIXELS - 1)) >> 8, 0)
    x1 = minimum(maximum(maximum(ax, bx), cx) >> 8, view.width - 1)
    y1 = minimum(maximum(maximum(ay, by), cy) >> 8, view.height - 1)
    live &= bits((area != 0) & (x0 <= x1) & (y0 <= y1) & ((back ^ True) | two_sided))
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
    if address_of(view.borders):
        whole = live & bits((faces ^ iota()) & 1 | placed & CLIPPED == 0)
        placed |= where(mask_of((whole & whole >> 1 & 0x5555) * 3), ints(PAIRED), 0)
    span = x0 >> _TILE_BITS | x1 >> _TILE_BITS << 8 | y0 >> _TILE_BITS << 16 | y1 >> _TILE_BITS << 24
    fields = (
        ax, ay, bx, by, cx, cy, faces, placed, y0 << 16 | x0, y1 << 16 | x1,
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
