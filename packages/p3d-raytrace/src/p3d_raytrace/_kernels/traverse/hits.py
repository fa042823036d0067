"""The best hits so far of a packet, whose 16 rays are tested against one triangle at a time."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import load, offset, prefetch, store, store_where
from p3d_cpu.triples import Triple, load_triple
from p3d_cpu.vector import Vec, absolute, bits, mask_of, where
from p3d_raytrace._kernels.layout import BLOCKS_LIGHTS, GLASS, GLASS_BIAS, TIE, TRANSLUCENT, View
from p3d_raytrace._kernels.ray_layout import Rays, Worker


@inline
def see_through(wanted: int) -> int:
    """The kinds of instance that only `single` can take such rays through."""
    return TRANSLUCENT | GLASS if wanted == BLOCKS_LIGHTS else TRANSLUCENT


@inline
def begin(view: View, worker: Worker, rays: Rays, lanes: int, towards_light: bool) -> int:
    """Clear the hits of these lanes, and return those that miss back faces."""
    store(worker.limits, 0, where(mask_of(lanes), load(rays.far, 0), -1))
    if towards_light:
        store_where(rays.distance, 0, mask_of(lanes), 1)
        store(rays.near, 0, 0)
        return 0
    store_where(rays.owner, 0, mask_of(lanes), -1)
    return bits(load(rays.state, 0) < 256) if view.culling else 0


@inline
def in_reach(worker: Worker, rays: Rays, distance: Vec) -> int:
    return bits((distance > load(rays.near, 0)) & (distance <= load(worker.limits, 0)))


@inline
def glass_bias(rays: Rays) -> Vec:
    x, y, z = load_triple(rays.origin)
    return where(load(rays.state, 0) < 256, 0, (absolute(x) + absolute(y) + absolute(z)) * GLASS_BIAS)


@inline
def _winners(rays: Rays, worker: Worker, counted: Vec, owner: int, face: int) -> int:
    """The hits that replace the best so far."""
    other, limit = load(rays.owner, 0), load(worker.limits, 0)
    earlier = (other < 0) | (other > owner) | (other == owner) & (load(rays.face, 0) > face)
    return bits(earlier & (counted <= limit) | (counted < limit * (1 - 2 * TIE)))


@inline
def _keep(rays: Rays, lanes: int, distance: Vec, owner: int, face: int, at: tuple[Vec, Vec]) -> None:
    mask = mask_of(lanes)
    store_where(rays.distance, 0, mask, distance)
    store_where(rays.u, 0, mask, at[0])
    store_where(rays.v, 0, mask, at[1])
    store_where(rays.owner, 0, mask, owner)
    store_where(rays.face, 0, mask, face)


@inline
def record(
    view: View,
    worker: Worker,
    rays: Rays,
    hits: int,
    towards_light: bool,
    distance: Vec,
    owner: int,
    face: int,
    shares: Triple,
) -> int:
    """Return the lanes that need go no further: those in shadow, and those that met something translucent."""
    kind = view.instances[owner].kind
    if kind & TRANSLUCENT or towards_light:
        store_where(worker.limits, 0, mask_of(hits), -1)
        store_where(rays.distance, 0, mask_of(hits), 0)
        return hits
    prefetch(offset(view.instances[owner].draw.planes, 4 * face))
    counted = distance + glass_bias(rays) if kind & GLASS else distance
    hits &= _winners(rays, worker, counted, owner, face)
    store_where(worker.limits, 0, mask_of(hits), counted * (1 + TIE))
    scale = 1 / (shares[0] + shares[1] + shares[2])
    _keep(rays, hits, distance, owner, face, (shares[1] * scale, shares[2] * scale))
    return 0
