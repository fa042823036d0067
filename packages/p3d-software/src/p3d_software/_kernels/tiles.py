"""The second stage: each tile's triangles are rasterized in order, 4×4 pixels at a time.

Opaque triangles write only their depth and number, a visibility buffer, and are shaded once all are in.
"""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, call, load, offset, prefetch, store, take_ticket
from p3d_cpu.records import LANES
from p3d_cpu.vector import bits, iota, to_float
from p3d_software._kernels.layout import (
    BLOCKS,
    CELL,
    FORWARD,
    MOST_FRAGMENTS,
    SLICES,
    TILE,
    TILE_PIXELS,
    TILE_TICKET,
    UNSORTED,
    Job,
    View,
)
from p3d_software._kernels.pixels import far_depth, in_block, pack
from p3d_software._kernels.readers import tile_at, view_at
from p3d_software._kernels.scan import scan
from p3d_software._kernels.tile_layout import Tile


@inline
def _keep_visible(tile: Tile, count: int, is_shared: bool) -> int:
    """Leaves each opaque fragment only the pixels that it still owns, and drops those that have none."""
    for at in range(0, BLOCKS, LANES):
        store(tile.owned, at, 0)
    kept = 0
    for k in range(count):
        record, at = tile.fragments[k] >> 32, tile.fragments[k] & 0xFFFF
        mask = bits(load(tile.owners, at) == record) & tile.fragments[k] >> 16
        tile.fragments[kept] = record << 32 | mask << 16 | at
        if is_shared:
            tile.owned[at // LANES] |= mask << 16 | mask
        kept += mask != 0
    return kept


@inline
def _list_triangles(tile: Tile, count: int) -> int:
    listed, last = 0, -1
    for k in range(count):
        record = tile.fragments[k] >> 32
        tile.listed[listed], tile.firsts[listed] = record, k
        listed, last = listed + (record != last), record
    return listed


@inline
def _flush(view: View, tile: Tile, count: int, forward: int) -> None:
    """Shades the listed fragments."""
    if not count:
        return
    is_shared, is_alone = (
        not view.plain or view.physical != 0,
        tile.fragments[0] >> 32 == tile.fragments[count - 1] >> 32,
    )
    if not forward and (is_shared or not is_alone):
        count = _keep_visible(tile, count, is_shared)
    listed = _list_triangles(tile, 1 if is_alone else count)
    tile.firsts[listed] = count
    call(view.shade_physical if view.physical else view.shade, address_of(view), address_of(tile), 0, listed)


@inline
def _paint_background(view: View, tile: Tile) -> None:
    top, bottom, pitch = view.top, view.bottom, view.pitch
    image = offset(view.pixels, tile.top * pitch + tile.left)
    for y in range(0, TILE, 4):
        down = (to_float((iota() >> 2) + (tile.top + y)) + 0.5) / view.height
        red, green = top[0] + down * (bottom[0] - top[0]), top[1] + down * (bottom[1] - top[1])
        sky = pack(red, green, top[2] + down * (bottom[2] - top[2]), 255)
        for at in range(y * TILE, (y + 4) * TILE, LANES):
            store(tile.colors, at, sky)
            # The image will be written when the tile is done, and is by then in the cache.
            prefetch(offset(image, at // TILE * pitch + at % TILE))


@inline
def _begin(view: View, tile: Tile) -> None:
    farthest = far_depth(view)
    tile.hidden, tile.is_bare, tile.stale = farthest, not view.continues, TILE_PIXELS * view.continues
    for at in range(0, BLOCKS, LANES):
        store(tile.farthest, at, farthest)
        store(tile.last_packets, at, 0)
    for at in range(0, TILE_PIXELS, LANES):
        store(tile.depths, at, farthest)
    tile.peeling = tile.is_veiled = 0
    for at in range(0, BLOCKS if view.unsorted else 0, LANES):
        store(tile.layer_counts, at, 0)
    for at in range(0, (TILE // CELL) ** 2 * SLICES, LANES):
        store(tile.has_cluster, at, 0)
    if view.clears:
        _paint_background(view, tile)
    elif address_of(view.pixels):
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
            next_kind = triangles[items[k]].placed & (FORWARD | UNSORTED)
            if next_kind != kind or count + TILE_PIXELS >= MOST_FRAGMENTS:
                following = next_kind
                break
            for ahead in range(k + LANES, min(k + 2 * LANES, end)):
                prefetch(triangles[items[ahead]])
            taken, count = scan(view, tile, offset(items, k), end - k, count)
            k += taken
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


@inline
def take_tile(view: View, tile: Tile, tickets: Pointer) -> int:
    """Moves to a tile that no thread has taken, and returns its number. That is too large if none is left."""
    number = take_ticket(offset(tickets, TILE_TICKET)) + 0
    tile.left, tile.top = number % view.tiles_across * TILE, number // view.tiles_across * TILE
    return number  # type: ignore[no-any-return]


@inline
def bin_size(jobs: Job, job_count: int, number: int) -> int:
    """How many items the jobs have put in a tile."""
    size = 0
    for j in range(job_count):
        size += jobs[j].starts[number + 1] - jobs[j].starts[number]
    return size


def tiles(view_address: int, tile_address: int) -> None:
    view, tile = view_at(view_address), tile_at(tile_address)
    across, down = in_block()
    for k in range(0, TILE, 4):
        store(tile.columns, 4 * k, to_float(across + k))
        store(tile.rows, 4 * k, to_float(down + k))
    while True:
        number = take_tile(view, tile, view.tickets)
        if number >= view.tile_count:
            return
        waiting = bin_size(view.jobs, view.job_count, number)
        if not (waiting or view.blend_marks or view.billboards) and (
            view.continues or not (view.clears or address_of(view.depths))
        ):
            continue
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
