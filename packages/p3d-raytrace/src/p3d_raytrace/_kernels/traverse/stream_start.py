"""Starts the rays of a stream in the world, and in the meshes that they reach. Both go sixteen at a time."""

from p3d_cpu.compiler import float32, inline
from p3d_cpu.memory import address_of, load, load4, offset, reader, store, store_where
from p3d_cpu.records import LANES, Float, Float3, Record
from p3d_cpu.triples import load_triple
from p3d_cpu.vec4 import from_lane, transform, with_w
from p3d_cpu.vector import floats, ints, iota, mask_of, where
from p3d_raytrace._kernels.bvh_layout import IN_MESH, TO_NODE, TO_WORLD
from p3d_raytrace._kernels.layout import View
from p3d_raytrace._kernels.ray_layout import MOST_BLOCKS, STEPS, Rays, Stream, StreamRay
from p3d_raytrace._kernels.traverse.stream_rays import own_lane, plan_courses, ray_of, set_courses, wanted_by


class _Entry(Record):
    """A ray in the space of a mesh."""

    origin: Float3
    near: Float
    direction: Float3
    limit: Float


_entries_at = reader(_Entry, per_lane=True)
_RAY_SIZE, _IDLE = StreamRay.size, StreamRay.size * MOST_BLOCKS * LANES


@inline
def start_rays(view: View, stream: Stream, blocks: Rays, count: int, sees: bool) -> int:
    """Leads the `scattered` lanes to the root, in `Stream.taken`. Returns how many steps that has."""
    steps, tree = 0, address_of(view.tree)
    for block in range(count):
        rays = blocks[block]
        if not rays.scattered:
            continue
        lanes, rays.scattered = mask_of(rays.scattered), 0
        if sees:
            store_where(rays.owner, 0, lanes, -1)
        else:
            store_where(rays.distance, 0, lanes, 1)
        near, place = (
            load(rays.near, 0) if sees else floats(0),
            4 * iota() + (address_of(rays) - address_of(blocks)),
        )
        origin, direction = load_triple(rays.origin), load_triple(rays.direction)
        plan_courses(stream, origin, direction, near, load(rays.far, 0), ints(-1), place)
        store(stream.taken, steps, where(lanes, ints(TO_NODE), TO_WORLD))
        store(stream.taken, STEPS + steps, iota() * _RAY_SIZE + (steps * _RAY_SIZE + 1))
        set_courses(stream, offset(stream.taken, STEPS + steps), LANES, TO_NODE)
        for k in range(LANES):
            ray = ray_of(stream, steps * _RAY_SIZE)[k]
            ray.in_world.tree, ray.links[0] = tree, TO_WORLD
            if sees:
                ray.distances[0] = 0
        steps += LANES
    return steps


@inline
def enter_instances(view: View, stream: Stream, blocks: Rays, count: int, nodes: int) -> int:
    """Adds the roots of their meshes to the steps at nodes, and returns how many those now are."""
    store(stream.at_instances, STEPS + count, _IDLE)
    for first in range(0, count, LANES):
        links, states = offset(stream.at_instances, first), offset(stream.at_instances, STEPS + first)
        size = min(count - first, LANES)
        for k in range(size):
            ray, instance = ray_of(stream, states[k]), view.instances[links[k] >> 3]
            rays, world = own_lane(blocks, ray), ray.in_world
            origin = transform(instance.inverse, from_lane(rays.origin, 0) - load4(instance.place, 0))
            direction = transform(instance.inverse, from_lane(rays.direction, 0))
            limit = world.limit if instance.kind & wanted_by(blocks, ray) else float32(-1)
            store(stream.found, 8 * k, with_w(origin, world.near))
            store(stream.found, 8 * k + 4, with_w(direction, limit))
        new = _entries_at(address_of(stream.found))
        plan_courses(stream, new.origin, new.direction, new.near, new.limit, load(links, 0) >> 3, ints(0))
        set_courses(stream, states, size, IN_MESH)
        for k in range(size):
            ray_of(stream, states[k]).in_mesh.tree = address_of(view.instances[links[k] >> 3].tree)
        store(stream.at_nodes, nodes + first, IN_MESH + TO_NODE)
        store(stream.at_nodes, STEPS + nodes + first, load(states, 0))
    return nodes + count
