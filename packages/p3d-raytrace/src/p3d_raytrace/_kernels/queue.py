"""The queues where rays wait to be traversed together, and the sums where their light is accumulated."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, address_of, as_floats, load, offset, store, store_rows
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, choose, load_triple
from p3d_cpu.vector import Vec, bits, count_bits, iota, lowest_bit, mask_of, where
from p3d_raytrace._kernels.layout import TILE_PIXELS
from p3d_raytrace._kernels.optics import aim, max_component
from p3d_raytrace._kernels.ray_layout import QUEUE, QUEUED_ROWS, Rays, Worker
from p3d_raytrace._kernels.readers import rays_at

_ALL = 0xFFFF


@inline
def push(worker: Worker, block: Pointer, lanes: int) -> None:
    """Rays that do not fit are dropped. Only a hall of translucent mirrors makes so many."""
    count = worker.queued
    if not lanes or count + LANES > QUEUE:
        return
    for row in range(QUEUED_ROWS):
        store(worker.queue, row * QUEUE + count, load(block, row * LANES))
    # Compaction: live rays beyond the new end move into the unused lanes before it.
    kept = count_bits(lanes)
    holes, movers = ~lanes & (1 << kept) - 1, lanes >> kept << kept
    while holes:
        source, target = offset(block, lowest_bit(movers)), offset(worker.queue, count + lowest_bit(holes))
        for row in range(QUEUED_ROWS):
            target[row * QUEUE] = source[row * LANES]
        holes, movers = holes & holes - 1, movers & movers - 1
    worker.queued = count + kept


@inline
def pop(worker: Worker, rays: Rays) -> None:
    """Move the newest rays to a block."""
    count = min(worker.queued, LANES)
    worker.queued -= count
    for row in range(QUEUED_ROWS):
        store(as_floats(rays), row * LANES, load(worker.queue, row * QUEUE + worker.queued))
    rays.lanes = (1 << count) - 1


@inline
def add_if_visible(
    worker: Worker, lanes: int, origin: Triple, towards: Triple, distance: Vec, light: Triple, blockers: int
) -> None:
    """Has this light added to the pixels of the worker's rays, as far as it gets along these shadow rays."""
    lanes &= bits(max_component(light) > 0)
    rays = rays_at(address_of(worker.shadow_batch))[worker.shadow_blocks]
    aim(rays, lanes, origin, towards, distance, blockers)
    store_rows(rays.weight, light)
    store(rays.state, 0, load(worker.rays.state, 0))
    worker.shadow_blocks += lanes != 0


@inline
def spawn(
    worker: Worker,
    lanes: int,
    origin: Triple,
    direction: Triple,
    weight: Triple,
    transmittance: Vec,
    history: Vec,
    crosses: int,
) -> None:
    """Queue rays that have bounced once more than the worker's. Those in `crosses` go through the face."""
    rays, new = worker.rays, worker.shadow_rays
    store_rows(new.origin, origin)
    store_rows(new.direction, direction)
    store_rows(new.weight, weight)
    store(new.near, 0, 0)
    store(new.far, 0, 1e30)
    store(new.transmittance, 0, transmittance)
    store(new.history, 0, history)
    store(new.state, 0, load(rays.state, 0) + TILE_PIXELS)
    store(new.sample, 0, load(rays.sample, 0))
    store(new.after_owner, 0, -1)
    store(new.margin, 0, 0)
    # Behind glass, a ray may still hit the lower layers in the same plane.
    tied = crosses & bits(load(rays.margin, 0) > 0)
    if tied:
        point = along(load_triple(rays.origin), load_triple(rays.direction), load(rays.distance, 0))
        store_rows(new.origin, choose(mask_of(tied), point, origin))
        store(new.after_owner, 0, where(mask_of(tied), load(rays.owner, 0), -1))
        store(new.after_face, 0, 0x7FFFFFFF)
        store(new.margin, 0, where(mask_of(tied), load(rays.margin, 0), 0))
    push(worker, as_floats(worker.shadow_rays), lanes)


@inline
def pass_through(worker: Worker, lanes: int, transmittance: Vec) -> None:
    """Queue the worker's rays again, to go on behind what they hit. This changes them, so it comes last."""
    rays, last = worker.rays, 0x7FFFFFFF
    u, v, distance, near = load(rays.u, 0), load(rays.v, 0), load(rays.distance, 0), load(rays.near, 0)
    # On an edge, the neighbour is hit too, and must not count again.
    on_edge = (u < 1e-6) | (v < 1e-6) | (u + v > 1 - 1e-6)
    store(rays.near, 0, where(distance > near, distance, near))
    store(rays.transmittance, 0, transmittance)
    store(rays.after_owner, 0, load(rays.owner, 0))
    store(rays.after_face, 0, where(on_edge, last, load(rays.face, 0) ^ last))
    push(worker, as_floats(worker.rays), lanes)


@inline
def accumulate(worker: Worker, channel: int, lanes: int, values: tuple[Vec, ...]) -> None:
    """Add to the pixels of the worker's rays, in this channel of the sums and those after it."""
    if not lanes:
        return
    rays, sums = worker.rays, offset(worker.sums, channel)
    first = rays.state[0] & TILE_PIXELS - LANES
    store_rows(worker.local, values)
    if bits(load(rays.state, 0) & TILE_PIXELS - 1 == iota() + first) == _ALL:
        for each in range(len(values)):
            at = each * TILE_PIXELS + first
            store(sums, at, load(sums, at) + where(mask_of(lanes), load(worker.local, each * LANES), 0))
        return
    while lanes:
        k = lowest_bit(lanes)
        for each in range(len(values)):
            sums[each * TILE_PIXELS + (rays.state[k] & TILE_PIXELS - 1)] += worker.local[each * LANES + k]
        lanes &= lanes - 1
