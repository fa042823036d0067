"""Finding what 16 rays hit, in the quickest way that suits them and the scene."""

from p3d.backend.simd.compiler import inline
from p3d.backend.simd.memory import Pointer, address_of, call, load, offset
from p3d.backend.simd.triples import Triple, dot, load_triple, repeated
from p3d.backend.simd.vector import Vec, bits, floats, fma, maximum, minimum
from p3d_raytrace._kernels.hits import begin, going_on, in_reach, record
from p3d_raytrace._kernels.layout import SEEN, SHEER, Rays, View, Worker
from p3d_raytrace._kernels.readers import instance_at, rays_at, view_at, worker_at
from p3d_raytrace._kernels.sampling import tangents
from p3d_raytrace._kernels.walk import inside, inverse_of


@inline
def _aside(point: Pointer, axis: Triple, start: Vec) -> Vec:
    return fma(axis[0], point[0], fma(axis[1], point[1], fma(axis[2], point[2], start)))


@inline
def _triangles(view: View, worker: Worker, rays: Rays, lanes: int, wanted: int) -> tuple[int, int]:
    """Try all of the top tree's. Return the lanes that are still open, and those that met something sheer."""
    towards_light, sheer = wanted != SEEN, 0
    culled = begin(view, worker, rays, lanes, towards_light)
    origin, direction = load_triple(rays.origin), load_triple(rays.direction)
    right, up = tangents(direction)
    x, y = 0 - dot(origin, right), 0 - dot(origin, up)
    for k in range(view.few_triangles):
        owner, p, normal = view.owners[k], offset(view.corners, 9 * k), repeated(offset(view.planes, 4 * k))
        instance, slope = instance_at(view.instances)[owner], dot(normal, direction)
        distance = dot(normal, (p[0] - origin[0], p[1] - origin[1], p[2] - origin[2])) / slope
        hits = in_reach(worker, rays, distance)
        if not hits or not instance.kind & wanted:
            continue
        q, r = offset(p, 3), offset(p, 6)
        a, b = (_aside(p, right, x), _aside(p, up, y)), (_aside(q, right, x), _aside(q, up, y))
        c = _aside(r, right, x), _aside(r, up, y)
        hits &= inside(a, b, c)
        if culled:
            hits &= ~(culled & bits(slope * instance.back > 0))
        if hits:
            sheer |= hits if instance.kind & SHEER else 0
            lanes &= ~record(
                view, worker, rays, hits, towards_light, distance, owner, view.faces[k], (a, b, c)
            )
    return lanes, sheer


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
    if (
        worker.unfinished == lanes
        and address_of(view.owners)
        and not (wanted == SEEN and going_on(rays) & lanes)
    ):
        # In a scene of few things, trying each on all rays at once beats going down the top tree ray by ray.
        lanes, worker.unfinished = _triangles(view, worker, rays, lanes, wanted)
        for k in range(view.few_instances):
            owner = view.owners[view.few_triangles + k]
            if instance_at(view.instances)[owner].kind & wanted:
                near = lanes & _meeting(worker, rays, offset(view.boxes, 6 * k))
                call(singly, view_address, worker_address, near, wanted, owner)
    if worker.unfinished:
        call(singly, view_address, worker_address, worker.unfinished, wanted, -1)
