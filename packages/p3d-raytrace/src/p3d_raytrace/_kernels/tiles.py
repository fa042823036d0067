"""A thread's loop: take a tile, send its rays through the stages, and turn the sums into pixels."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import linear_to_srgb
from p3d_cpu.memory import address_of, as_floats, call, load, offset, store, store_rows, take_ticket
from p3d_cpu.records import LANES
from p3d_cpu.triples import along, dot, load_triple, repeated, scaled
from p3d_cpu.vector import (
    Vec,
    bits,
    clamp,
    floats,
    ints,
    iota,
    lowest_bit,
    maximum,
    sqrt,
    to_float,
    to_int,
    transpose_quarters,
)
from p3d_raytrace._kernels.layout import ABANDON, LIGHT, TILE, TILE_PIXELS, TRANSPARENCY, VISIBLE, View
from p3d_raytrace._kernels.optics import pixel_of
from p3d_raytrace._kernels.queue import accumulate, pop
from p3d_raytrace._kernels.ray_layout import BATCH, Rays, Worker
from p3d_raytrace._kernels.readers import rays_at, view_at, worker_at
from p3d_raytrace._kernels.sampling import key_of, on_circle, sobol

_BLOCKS, _RAY_FLOATS = TILE_PIXELS // LANES, Rays.offsets["lanes"][1] // 4
# A hair off the centre, so that a pixel on an edge goes to the same face as in a rasterizer.
_CENTRE_X, _CENTRE_Y = 0.5 + 2.0**-10, 0.5 + 2.0**-12


@inline
def _camera_rays(view: View, worker: Worker, rays: Rays, number: int) -> None:
    """Starts one of a tile's blocks of rays, which has a sample of 4×4 pixels."""
    state = iota() + number // view.sample_count * LANES
    sample = ints(view.first_sample + number % view.sample_count)
    if view.paths and not view.sample_count & 3:
        # Four samples of 2×2 pixels make a narrower packet, and their paths start closer together.
        turn, pixel = number % view.sample_count, iota() & 3
        state = (state & -LANES) + (pixel & 1 | pixel >> 1 << 2) + ((turn & 1) << 1 | (turn & 2) << 2)
        sample = view.first_sample + (turn & -4) + (iota() >> 2)
    x, y = pixel_of(worker, state)
    # Without other noise, edges are smoothest if all pixels have one pattern.
    key = ints(view.seed)
    if view.paths or view.aperture:
        key = key_of(view.seed, (x, y))
    u, v = floats(_CENTRE_X), floats(_CENTRE_Y)
    if not view.centred:
        u, v = sobol(sample, key)
    target = along(
        along(repeated(view.first_ray), repeated(view.step_x), to_float(x) + u),
        repeated(view.step_y),
        to_float(y) + v,
    )
    # Until it is normalized, the direction goes one unit ahead.
    origin, direction, start = scaled(target, floats(0)), target, 0.0
    if not view.perspective:
        origin, direction, start = target, repeated(view.forward), view.near
    if view.aperture:
        u, v = sobol(sample, key - 1)
        (cosine, sine), radius = on_circle(v), sqrt(u) * (view.aperture / 2)
        lens = along(scaled(repeated(view.right), cosine * radius), repeated(view.up), sine * radius)
        origin, direction = along(origin, lens, floats(1)), along(direction, lens, floats(-1 / view.focus))
    length = sqrt(dot(direction, direction))
    # Only what lies behind the eye needs an earlier start.
    start = min(start, 0.0)
    store_rows(rays.origin, along(origin, direction, floats(start)))
    store_rows(rays.direction, scaled(direction, 1 / length))
    store_rows(rays.weight, (floats(1), floats(1), floats(1)))
    store(rays.near, 0, length * (view.near - start))
    store(rays.far, 0, length * (view.far - start))
    store(rays.transmittance, 0, 1)
    store(rays.history, 0, 0)
    store(rays.state, 0, state)
    store(rays.sample, 0, sample)
    store(rays.after_owner, 0, -1)
    store(rays.margin, 0, 0)
    rays.lanes = bits((x < view.width) & (y < view.height))


@inline
def _to_byte(view: View, level: Vec) -> Vec:
    return to_int((linear_to_srgb(level) if view.paths else clamp(level, 0, 1)) * 255 + 0.5)


@inline
def _resolve_block(view: View, worker: Worker, block: int) -> Vec:
    """4×4 pixels, with straight alpha."""
    sums, count = offset(worker.sums, block * LANES), view.first_sample + view.sample_count
    alpha = clamp(1 - load(sums, TRANSPARENCY) * (1 / count), 0, 1)
    scale, pixels = 1 / (maximum(alpha, 1e-6) * count), to_int(alpha * 255 + 0.5) << 24
    for channel in range(3):
        pixels |= _to_byte(view, load(sums, LIGHT + channel * TILE_PIXELS) * scale) << 8 * channel
    return pixels


@inline
def _write_pixels(view: View, worker: Worker) -> None:
    width, lines = min(view.width - worker.left, TILE), worker.lines
    for y in range(min(view.height - worker.top, TILE)):
        if not y & 3:
            a, b = _resolve_block(view, worker, y), _resolve_block(view, worker, y + 1)
            store_rows(
                lines,
                transpose_quarters(
                    a, b, _resolve_block(view, worker, y + 2), _resolve_block(view, worker, y + 3)
                ),
            )
        target = offset(view.pixels, (worker.top + y) * view.width + worker.left)
        if width == TILE:
            store(target, 0, load(lines, TILE * (y & 3)))
            continue
        for x in range(width):
            target[x] = lines[TILE * (y & 3) + x]


@inline
def _add_waiting_light(view: View, worker: Worker) -> None:
    blocks = rays_at(address_of(worker.shadow_batch))
    call(view.traverse, address_of(view), address_of(worker), address_of(blocks), worker.shadow_blocks)
    for k in range(worker.shadow_blocks):
        rays, share = blocks[k], load(blocks[k].distance, 0)
        store(worker.rays.state, 0, load(rays.state, 0))
        accumulate(worker, LIGHT, rays.lanes & bits(share > 0), scaled(load_triple(rays.weight), share))
    worker.shadow_blocks = 0


@inline
def _hits_first(batch: Rays, count: int) -> None:
    """Swaps rays between blocks, so that those which missed leave no lanes idle among those which hit."""
    first, last = 0, count - 1
    while first < last:
        holes = batch[first].lanes & bits(load(batch[first].owner, 0) < 0)
        movers = batch[last].lanes & bits(load(batch[last].owner, 0) >= 0)
        while holes and movers:
            a, b = (
                offset(as_floats(batch[first]), lowest_bit(holes)),
                offset(as_floats(batch[last]), lowest_bit(movers)),
            )
            for at in range(0, _RAY_FLOATS, LANES):
                a[at], b[at] = b[at], a[at]
            holes, movers = holes & holes - 1, movers & movers - 1
        first, last = first + (holes == 0), last - (movers == 0)


@inline
def _trace_tile(view: View, worker: Worker) -> None:
    """Paths scatter, and go in batches. Other rays go a block at a time, which keeps neighbours together."""
    batch, size = (rays_at(address_of(worker.batch)), BATCH) if view.paths else (worker.rays, 1)
    started, total, worker.queued, worker.shadow_blocks = 0, _BLOCKS * view.sample_count, 0, 0
    while (started < total or worker.queued) and view.stop[0] != ABANDON:
        count, bounced = 0, worker.queued >= size * LANES or started == total
        while count < size and (worker.queued if bounced else total - started):
            if bounced:
                pop(worker, batch[count])
            else:
                _camera_rays(view, worker, batch[count], started)
                started += 1
            batch[count].wanted = VISIBLE
            count += batch[count].lanes != 0
        call(view.traverse, address_of(view), address_of(worker), address_of(batch), count)
        if bounced:
            _hits_first(batch, count)
        for k in range(count):
            for at in range(0, _RAY_FLOATS if view.paths else 0, LANES):
                store(as_floats(worker.rays), at, load(as_floats(batch[k]), at))
            call(view.shade, address_of(view), address_of(worker), batch[k].lanes)
            if worker.shadow_blocks >= BATCH:
                _add_waiting_light(view, worker)
    _add_waiting_light(view, worker)


def trace(view_address: int, worker_address: int) -> None:
    """Until there is no tile left, or the view's `stop` is set."""
    view, worker = view_at(view_address), worker_at(worker_address)
    while not view.stop[0]:
        tile = take_ticket(view.ticket)
        if tile >= view.tile_count:
            return
        worker.left, worker.top = tile % view.tiles_across * TILE, tile // view.tiles_across * TILE
        for at in range(0, view.channels, LANES):
            store(worker.sums, at, 0)
        _trace_tile(view, worker)
        if view.stop[0] == ABANDON:
            return
        if address_of(view.film):
            film = offset(view.film, tile * view.channels)
            saturates = view.sample_count == 1 and not view.paths
            for at in range(0, view.channels, LANES):
                found = load(worker.sums, at)
                store(film, at, load(film, at) + (clamp(found, 0, 1) if saturates else found))
                store(worker.sums, at, load(film, at))
        if view.tone_tile:
            call(view.tone_tile, view_address, worker_address)
        _write_pixels(view, worker)
