"""Chooses the traversal that suits 16 rays and the scene."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, call, load, offset
from p3d_cpu.triples import along, load_triple
from p3d_cpu.vector import bits, floats, maximum, minimum
from p3d_raytrace._kernels.layout import VISIBLE, Rays, View, Worker
from p3d_raytrace._kernels.readers import rays_at, view_at, worker_at
from p3d_raytrace._kernels.traverse.brute_force import blocking_facets, nearest_facet
from p3d_raytrace._kernels.traverse.hits import continuing
from p3d_raytrace._kernels.traverse.nodes import inverse_of


@inline
def _hits_box(worker: Worker, rays: Rays, box: Pointer) -> int:
    """The lanes that reach a box before their best hit so far."""
    enters, leaves = floats(0), load(worker.limits, 0)
    for axis in range(3):
        start, inverse = load(rays.origin, 16 * axis), inverse_of(load(rays.direction, 16 * axis))
        low, high = (box[axis] - start) * inverse, (box[3 + axis] - start) * inverse
        enters, leaves = maximum(enters, minimum(low, high)), minimum(leaves, maximum(low, high))
    return bits(enters <= leaves * (1 + 2.0**-20))


@inline
def _among_layers(view: View, rays: Rays) -> int:
    """The lanes whose hit may lie in one plane with a face of another layer."""
    x, y, z = along(load_triple(rays.origin), load_triple(rays.direction), load(rays.distance, 0))
    found = 0
    for k in range(view.layer_box_count):
        box = offset(view.layer_boxes, 6 * k)
        found |= bits(
            (x >= box[0]) & (y >= box[1]) & (z >= box[2]) & (x <= box[3]) & (y <= box[4]) & (z <= box[5])
        )
    return found & bits(load(rays.owner, 0) >= 0)


def traverse(view_address: int, worker_address: int, rays_address: int, lanes: int, wanted: int) -> None:
    """Finds the closest hits of the worker's rays, or how much light gets along its shadow rays."""
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    singly = view.closest_hit if wanted == VISIBLE else view.shadow
    given = lanes
    call(view.packet, view_address, worker_address, rays_address, lanes, wanted)
    if worker.unfinished == lanes and view.is_small and not (wanted == VISIBLE and continuing(rays) & lanes):
        # In a small scene, brute force on all rays at once beats single rays in the top-level BVH.
        if wanted == VISIBLE:
            worker.unfinished = nearest_facet(view, worker, rays, lanes)
            lanes &= ~worker.unfinished
        else:
            lanes, worker.unfinished = blocking_facets(view, worker, rays, lanes, wanted)
        for k in range(view.whole_count):
            instance = view.instances[view.whole[k]]
            near = lanes & _hits_box(worker, rays, offset(view.boxes, 6 * k)) if instance.kind & wanted else 0
            if near:
                call(
                    view.stream if instance.streams else singly,
                    view_address,
                    worker_address,
                    near,
                    wanted,
                    view.whole[k],
                )
    if view.layer_box_count and wanted == VISIBLE:
        # The quick traversals allow too little for rounding to rank the layers.
        singly = view.layered_hit
        worker.unfinished |= given & _among_layers(view, rays)
    if worker.unfinished:
        call(singly, view_address, worker_address, worker.unfinished, wanted, -1)
