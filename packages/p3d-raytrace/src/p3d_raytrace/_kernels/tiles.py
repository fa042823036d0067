"""A thread's loop: take a tile, send its rays through the stages, and turn the sums into pixels."""

from p3d_cpu.compiler import inline
from p3d_cpu.curves import power
from p3d_cpu.memory import address_of, call, load, offset, store, store_rows, take_ticket
from p3d_cpu.records import LANES
from p3d_cpu.triples import along, dot, repeated, scaled
from p3d_cpu.vector import (
    Vec,
    bits,
    clamp,
    floats,
    ints,
    iota,
    maximum,
    sqrt,
    to_float,
    to_int,
    transpose_quarters,
    where,
)
from p3d_raytrace._kernels.layout import (
    ABANDON,
    LIGHT,
    TILE,
    TILE_PIXELS,
    TRANSPARENCY,
    VISIBLE,
    View,
    Worker,
)
from p3d_raytrace._kernels.optics import pixel_of
from p3d_raytrace._kernels.queue import pop
from p3d_raytrace._kernels.readers import view_at, worker_at
from p3d_raytrace._kernels.sampling import key_of, on_circle, sobol

_BLOCKS = TILE_PIXELS // LANES
# A hair off the centre, so that a pixel on an edge goes to the same face as in a rasterizer.
_CENTRE_X, _CENTRE_Y = 0.5 + 2.0**-10, 0.5 + 2.0**-12


@inline
def _camera_rays(view: View, worker: Worker, block: int, sample: int) -> int:
    """Start the rays of 4×4 pixels, and return the lanes that lie in the view."""
    rays, state = worker.rays, iota() + block * LANES
    x, y = pixel_of(worker, state)
    # Without other noise, edges are smoothest if all pixels have one pattern.
    key = ints(view.seed)
    if view.paths or view.aperture:
        key = key_of(view.seed, (x, y))
    u, v = floats(_CENTRE_X), floats(_CENTRE_Y)
    if not view.centred:
        u, v = sobol(ints(sample), key)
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
        u, v = sobol(ints(sample), key - 1)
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
    return bits((x < view.width) & (y < view.height))


@inline
def _to_byte(view: View, level: Vec) -> Vec:
    level = clamp(level, 0, 1)
    if view.paths:
        level = where(level > 0.0031308, power(level, floats(1 / 2.4)) * 1.055 - 0.055, level * 12.92)
    return to_int(level * 255 + 0.5)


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
        started, blocks, worker.queued = 0, _BLOCKS * view.sample_count, 0
        while started < blocks or worker.queued:
            if worker.queued >= LANES or started == blocks:
                lanes = pop(worker)
            else:
                block, sample = started // view.sample_count, started % view.sample_count
                lanes, started = _camera_rays(view, worker, block, view.first_sample + sample), started + 1
            if not lanes:
                continue
            call(view.traverse, view_address, worker_address, address_of(worker.rays), lanes, VISIBLE)
            call(view.shade, view_address, worker_address, lanes)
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
