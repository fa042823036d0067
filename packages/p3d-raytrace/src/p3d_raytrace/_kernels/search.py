"""Finding what 16 rays hit, in the quickest way that suits them and the scene."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, call, load, offset
from p3d_cpu.vector import bits, floats, maximum, minimum
from p3d_raytrace._kernels.facets import blocking_facets, nearest_facet
from p3d_raytrace._kernels.hits import going_on
from p3d_raytrace._kernels.layout import SEEN, Rays, Worker
from p3d_raytrace._kernels.readers import instance_at, rays_at, view_at, worker_at
from p3d_raytrace._kernels.walk import inverse_of


@inline
def _meeting(worker: Worker, rays: Rays, box: Pointer) -> int:
    """The lanes that reach a box before their best hit so far."""
    enters, leaves = floats(0), load(worker.limits, 0)
    for axis in range(3):
        start, inverse = load(rays.origin, 16 * axis), inverse_of(load(rays.direction, 16 * axis))
        low, high = (box[axis] - start) * inverse, (box[3 + axis] - start) * inverse
        enters, leaves = maximum(enters, minimum(low, high)), minimum(leaves, maximum(low, high))
    lanes: int = bits(enters <= leaves * (1 + 2.0**-20))
    return lanes


def search(view_address: int, worker_address: int, rays_address: int, lanes: int, wanted: int) -> None:
    """For the worker's rays, the nearest hit; for its probes, how much light gets past instances of a kind."""
    view, worker, rays = view_at(view_address), worker_at(worker_address), rays_at(rays_address)
    singly = view.nearest if wanted == SEEN else view.shadow
    call(view.packet, view_address, worker_address, rays_address, lanes, wanted)
    if worker.unfinished == lanes and view.has_few and not (wanted == SEEN and going_on(rays) & lanes):
        # In a scene of few things, trying each on all rays at once beats going down the top tree ray by ray.
        if wanted == SEEN:
            worker.unfinished = nearest_facet(view, worker, rays, lanes)
            lanes &= ~worker.unfinished
        else:
            lanes, worker.unfinished = blocking_facets(view, worker, rays, lanes, wanted)
        for k in range(view.whole_count):
            instance = instance_at(view.instances)[view.whole[k]]
            near = lanes & _meeting(worker, rays, offset(view.boxes, 6 * k)) if instance.kind & wanted else 0
            if near:
                call(
                    view.flood if instance.floods else singly,
                    view_address,
                    worker_address,
                    near,
                    wanted,
                    view.whole[k],
                )
    if worker.unfinished:
        call(singly, view_address, worker_address, worker.unfinished, wanted, -1)
