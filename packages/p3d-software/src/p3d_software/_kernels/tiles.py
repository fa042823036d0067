"""The second stage: each tile's triangles are rasterized in order, 4×4 pixels at a time.

Opaque triangles write only their depth and number, a visibility buffer, and are shaded once all are in.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import address_of, as_ints, call, load, offset, prefetch, store, store_where, take_ticket
from p3d_cpu.records import LANES
from p3d_cpu.vector import as_float, as_int, bits, floats, fma, iota, to_float
from p3d_software._kernels.layout import (
    BLOCKS,
    CELL,
    FLAG_BITS,
    FORWARD,
    MOST_FRAGMENTS,
    SLICES,
    SUBPIXELS,
    TILE,
    TILE_PIXELS,
    TILE_TICKET,
    UNSORTED,
    Tile,
    Triangle,
    View,
)
from p3d_software._kernels.pixels import far_depth, from_first_corner, pack
from p3d_software._kernels.readers import tile_at, view_at

_AHEAD = 6


@inline
def _edge(ax: int, ay: int, bx: int, by: int, x: int, y: int) -> tuple[int, int, int]:
    """The edge function at a pixel, and its steps. Inside is 0 or more; top and left edges win ties.

    Steps are whole pixels, so the low 8 bits can go; and clamped, it stays exact in int32 across a tile.
    """
    dx, dy = by - ay, ax - bx
    wins_ties = 2 * dx + (dy > 0) > 0
    value = (dx * (x * SUBPIXELS - ax) + dy * (y * SUBPIXELS - ay) - 1 + wins_ties) >> 8
    return max(min(value, 1 << 30), -(1 << 30)), dx, dy


@inline
def _depth_range(t: Triangle, x: int, y: int, wide: int, high: int) -> tuple[float, float]:
    """The farthest and the nearest that its plane gets in a box of pixels, with room for rounding."""
    across, down = (x - t.ax / SUBPIXELS) * t.z_dx, (y - t.ay / SUBPIXELS) * t.z_dy
    right, below = t.z_dx * wide, t.z_dy * high
    slack = (abs(t.za) + abs(across) + abs(down) + abs(right) + abs(below)) * 1e-6
    first = t.za + across + down
    return first + min(right, 0) + min(below, 0) - slack, first + max(right, 0) + max(below, 0) + slack


@inline
def _scan(t: Triangle, record: int, tile: Tile, count: int) -> int:
    """Append a fragment for each block in which the triangle is the nearest so far."""
    left, top = tile.left, tile.top
    x0, x1 = max(t.low & 0xFFFC, left), min(t.high & 0xFFFF, left + TILE - 1)
    y0, y1 = max(t.low >> 16 & 0xFFFC, top), min(t.high >> 16, top + TILE - 1)
    # Smoothing also bins triangles that only come near the tile's pixels.
    if x0 > x1 or y0 > y1:
        return count
    a, ax, ay = _edge(t.ax, t.ay, t.bx, t.by, x0, y0)
    b, bx, by = _edge(t.bx, t.by, t.cx, t.cy, x0, y0)
    c, cx, cy = _edge(t.cx, t.cy, t.ax, t.ay, x0, y0)
    wide, high = x1 - x0, y1 - y0
    if wide + high > 40:
        best_a, best_b = a + max(ax, 0) * wide + max(ay, 0) * high, b + max(bx, 0) * wide + max(by, 0) * high
        if best_a | best_b | (c + max(cx, 0) * wide + max(cy, 0) * high) < 0:
            return count
        # A face that fills the tile hides whatever lies wholly behind it, with no look at any pixel.
        farthest, nearest = _depth_range(t, x0, y0, wide, high)
        if nearest < tile.hidden:
            return count
        if wide + high == 2 * (TILE - 1) and not t.placed & FORWARD:
            worst_a, worst_b = a + (min(ax, 0) + min(ay, 0)) * wide, b + (min(bx, 0) + min(by, 0)) * wide
            if worst_a | worst_b | (c + (min(cx, 0) + min(cy, 0)) * wide) >= 0 and farthest > tile.hidden:
                tile.hidden = farthest
    lx, ly = iota() & 3, iota() >> 2
    row_a, row_b, row_c = lx * ax + ly * ay + a, lx * bx + ly * by + b, lx * cx + ly * cy + c
    first, down = from_first_corner(t, x0, y0)
    ea, eb, ec, across, x, y = row_a, row_b, row_c, first, x0, y0
    # Triangles that are not opaque write no depth here.
    depths, owners = (tile.unread, as_ints(tile.unread)) if t.placed & FORWARD else (tile.depths, tile.owners)
    z_dx, z_dy, za = floats(t.z_dx), floats(t.z_dy), floats(t.za)
    row_z, at = fma(down, z_dy, za), (y0 - top) * TILE + (x0 - left) * 4
    # One loop over all blocks, since a small triangle would have two loops mispredicted.
    while y <= y1:
        # NaN outside the triangle. Without mask registers, combining two masks would cost far more.
        z = as_float(as_int(fma(across, z_dx, row_z)) | (ea | eb | ec) >> 31)
        won = z > load(tile.depths, at)
        store_where(depths, at, won, z)
        store_where(owners, at, won, record)
        tile.fragments[count] = record << 32 | bits(won) << 16 | at
        count += bits(won) != 0
        x += 4
        if x > x1:
            row_a, row_b, row_c, down = row_a + 4 * ay, row_b + 4 * by, row_c + 4 * cy, down + 4
            ea, eb, ec, across, x, y = row_a, row_b, row_c, first, x0, y + 4
            row_z, at = fma(down, z_dy, za), (y - top) * TILE + (x0 - left) * 4
        else:
            ea, eb, ec, across, at = ea + 4 * ax, eb + 4 * bx, ec + 4 * cx, across + 4, at + LANES
    return count


@inline
def _flush(view: View, tile: Tile, count: int, forward: int) -> None:
    """Shade the listed fragments; of opaque ones, only the pixels that they still own."""
    if not forward:
        for at in range(0, BLOCKS, LANES):
            store(tile.owned, at, 0)
        kept = 0
        for k in range(count if address_of(view.pixels) else 0):
            record, at = tile.fragments[k] >> 32, tile.fragments[k] & 0xFFFF
            mask = bits(load(tile.owners, at) == record) & tile.fragments[k] >> 16
            tile.fragments[kept] = record << 32 | mask << 16 | at
            tile.owned[at // LANES] |= mask << 16 | mask
            kept += mask != 0
        count = kept
    if count:
        call(
            view.shade_physical if view.physical else view.shade, address_of(view), address_of(tile), 0, count
        )


@inline
def _begin(view: View, tile: Tile) -> None:
    farthest = far_depth(view)
    tile.hidden = farthest
    top, bottom = view.top, view.bottom
    for y in range(0, TILE, 4):
        down = (to_float((iota() >> 2) + (tile.top + y)) + 0.5) / view.height
        red, green = top[0] + down * (bottom[0] - top[0]), top[1] + down * (bottom[1] - top[1])
        sky = pack(red, green, top[2] + down * (bottom[2] - top[2])) | -0x1000000
        for at in range(y * TILE, (y + 4) * TILE, LANES):
            store(tile.depths, at, farthest)
            store(tile.colors, at, sky)
            # The image will be written when the tile is done, and is by then in the cache.
            prefetch(offset(view.pixels, (tile.top + at // TILE) * view.pitch + tile.left + at % TILE))
    tile.peeling = tile.is_veiled = 0
    for at in range(0, BLOCKS if view.unsorted else 0, LANES):
        store(tile.layer_counts, at, 0)
    for at in range(0, (TILE // CELL) ** 2 * SLICES, LANES):
        store(tile.has_cluster, at, 0)
    if address_of(view.pixels) and not view.clears:
        call(view.tile_copy, address_of(view), address_of(tile), False, False)
    if view.continues:
        call(view.tile_copy, address_of(view), address_of(tile), True, False)


@inline
def _draw_bin(view: View, tile: Tile, number: int) -> None:
    """Scans and shades the tile's triangles, in runs of one kind. A run that is being peeled is gone over again."""
    jobs, triangles = view.jobs, view.triangles
    j, k, count, kind = 0, jobs[0].starts[number] + 0, 0, 0
    run, needs_sky = (j, k), view.shows_sky != 0 and view.clears != 0
    while True:
        items, end, following = jobs[j].items, jobs[j].starts[number + 1], -1
        while k < end:
            prefetch(triangles[items[min(k + _AHEAD, end - 1)]])
            t = triangles[items[k]]
            prefetch(triangles[t.placed >> FLAG_BITS])
            if t.placed & (FORWARD | UNSORTED) != kind or count + BLOCKS >= MOST_FRAGMENTS:
                following = t.placed & (FORWARD | UNSORTED)
                break
            count, k = _scan(t, items[k], tile, count), k + 1
        if following < 0 and j + 1 < view.job_count:
            j, k = j + 1, jobs[j + 1].starts[number]
            continue
        if following < 0 and view.blend_marks and not kind & UNSORTED:
            following = FORWARD | UNSORTED
        _flush(view, tile, count, kind)
        count = 0
        if following == kind:
            continue
        if needs_sky:
            # The first run is the opaque one, and the sky is worked out only where that left room.
            call(view.sky, address_of(view), address_of(tile))
            needs_sky = False
        if kind & UNSORTED:
            if view.blend_marks:
                call(view.blend_marks, address_of(view), address_of(tile), number)
            tile.is_veiled = address_of(view.borders) != 0
            call(view.translucency, address_of(tile))
        if tile.peeling:
            j, k = run
        elif following < 0:
            return
        else:
            kind, run = following, (j, k)


def tiles(view_address: int, tile_address: int) -> None:
    view, tile = view_at(view_address), tile_at(tile_address)
    jobs = view.jobs
    while True:
        number = take_ticket(offset(view.tickets, TILE_TICKET))
        if number >= view.tile_count:
            return
        waiting = 0
        for j in range(view.job_count):
            waiting += jobs[j].starts[number + 1] - jobs[j].starts[number]
        if not (waiting or view.blend_marks or view.billboards) and (
            view.continues or not (view.clears or address_of(view.depths))
        ):
            continue
        tile.left, tile.top = number % view.tiles_across * TILE, number // view.tiles_across * TILE
        _begin(view, tile)
        smooths = waiting != 0 and address_of(view.borders) != 0
        for at in range(0, TILE_PIXELS if smooths else 0, LANES):
            store(tile.owners, at, 0)
        _draw_bin(view, tile, number)
        if view.billboards:
            call(view.blend_billboards, view_address, tile_address, number)
        if smooths:
            call(view.antialias, view_address, tile_address, number)
        if address_of(view.pixels):
            call(view.tile_copy, view_address, tile_address, False, True)
        if address_of(view.depths):
            call(view.tile_copy, view_address, tile_address, True, True)
