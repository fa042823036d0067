"""Stream traversal: hundreds of scattered rays go down both BVH levels, each with its own stack, nearest child first.

A single ray stalls at each step, on memory and on mispredicted branches. Here every ray takes one step in each round,
and is then sorted by what it needs next. So no branch depends on a ray, and the steps of a round overlap. A ray that
meets a tie in distance, or something that it may see through, is left to `single`.

A step is a link and a state, which is 256 × the ray's number + the height of its stack.
"""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import (
    Pointer,
    address_of,
    as_ints,
    load8,
    offset,
    prefetch,
    reader,
    store,
    store_rows,
    store_where,
)
from p3d_cpu.vector import (
    bits,
    count_bits,
    lowest_bit,
    mask_of,
    packed,
    smallest,
    where,
)
from p3d_raytrace._kernels.bvh_layout import (
    FACE,
    IN_MESH,
    LINE,
    LINKS,
    NODE,
    TO_INSTANCE,
    TO_LEAF,
    TO_NODE,
    TO_WORLD,
    WIDTH,
)
from p3d_raytrace._kernels.layout import View
from p3d_raytrace._kernels.ray_layout import LEAF_RUN, STEPS, STREAM_STACK, Course, Rays, Stream, StreamRay
from p3d_raytrace._kernels.readers import rays_at, view_at, worker_at
from p3d_raytrace._kernels.traverse.nodes import linked
from p3d_raytrace._kernels.traverse.stream_hits import block_light, prune, record_hit
from p3d_raytrace._kernels.traverse.stream_rays import (
    NO_HIT,
    children_hit,
    course_of,
    enter,
    give_up,
    start_ray,
    tree_of,
    triangles_hit,
)

_ray_at = reader(StreamRay)


@inline
def _ray_of(stream: Stream, state: int) -> StreamRay:
    ray: StreamRay = _ray_at(address_of(stream.rays))[state >> 8]
    return ray


@inline
def _put(steps: Pointer, n: int, link: int, state: int) -> None:
    steps[n], steps[STEPS + n] = link, state


@inline
def _fetch(view: View, course: Course, link: int) -> None:
    """Starts to load a node or a leaf, for the next round."""
    if view.is_large:
        place = linked(tree_of(course), link)
        for at in range(0, NODE, LINE):
            prefetch(offset(place, at))
        for at in range(NODE, FACE, LINE):
            prefetch(offset(place, at * (link & TO_LEAF)))


@inline
def _enter_instances(view: View, stream: Stream, count: int, nodes: int) -> int:
    """Adds the roots of their meshes to the steps at nodes, and returns how many those now are."""
    for n in range(count):
        number, state = stream.at_instances[n] >> 3, stream.at_instances[STEPS + n]
        ray, instance = _ray_of(stream, state), view.instances[number]
        enter(ray, instance)
        ray.entered = number
        if not instance.kind & rays_at(ray.block).wanted:
            ray.in_mesh.limit = -1
        _put(stream.at_nodes, nodes + n, IN_MESH + TO_NODE, state)
    return nodes + count


@inline
def _visit_nodes(view: View, stream: Stream, steps: Pointer, count: int, taken: Pointer, sees: bool) -> None:
    """In two loops, since more turns of a short loop overlap."""
    for n in range(count):
        course = course_of(_ray_of(stream, steps[STEPS + n]), steps[n])
        node, found = linked(tree_of(course), steps[n]), offset(as_ints(stream.found), 2 * WIDTH * n)
        hit, distances = children_hit(node, course)
        store_rows(found, (where(hit, distances, NO_HIT), load8(as_ints(node), LINKS)))
    for n in range(count):
        link, state, found = steps[n], steps[STEPS + n], offset(as_ints(stream.found), 2 * WIDTH * n)
        ray, top, distances = _ray_of(stream, state), state & 255, load8(found, 0)
        course = course_of(ray, link)
        hits = bits(distances < NO_HIT)
        first = lowest_bit(bits(distances == smallest(distances)) if sees else hits | 1 << WIDTH - 1)
        rest, child, earlier = hits & ~(1 << first), found[WIDTH + first], ray.links[top - 1]
        store(ray.links, top, packed(load8(found, WIDTH), rest))
        if sees:
            store(ray.distances, top, packed(distances, rest))
        # Arithmetic, since the compiler might turn a choice into a branch.
        link = child ^ (child ^ earlier) & hits - 1 >> 63
        if top > STREAM_STACK - 2 * WIDTH:
            link = give_up(ray)
        _fetch(view, course, link)
        _put(taken, n, link, state + count_bits(hits) - 1)


@inline
def _visit_leaves(view: View, stream: Stream, steps: Pointer, count: int, taken: Pointer, sees: bool) -> None:
    struck = 0
    for n in range(count):
        link, state = steps[n], steps[STEPS + n]
        ray = _ray_of(stream, state)
        course = course_of(ray, link)
        leaf = linked(tree_of(course), link)
        hit, distances, p, q, r = triangles_hit(leaf, course)
        prefetch(offset(leaf, FACE * (bits(hit) != 0)))
        found, link = offset(stream.found, 4 * WIDTH * n), ray.links[(state & 255) - 1]
        store(found, 0, where(hit, distances, math.inf))
        if sees:
            store_rows(offset(found, WIDTH), (p, q, r))
        struck |= int(bits(hit) != 0) << n
        _fetch(view, course, link)
        _put(taken, n, link, state - 1)
    while struck:
        n = lowest_bit(struck)
        struck &= struck - 1
        link, state, found = steps[n], steps[STEPS + n], offset(stream.found, 4 * WIDTH * n)
        ray = _ray_of(stream, state)
        if record_hit(view, ray, link, found) if sees else block_light(view, ray, link, found):
            taken[n] = TO_WORLD
        elif sees:
            top = prune(ray, state & 255) - 1
            _put(taken, n, ray.links[top], state & -256 | top)


@inline
def _collect(steps: Pointer, count: int, taken: Pointer, chosen: int) -> int:
    store(steps, count, packed(load8(taken, 0), chosen))
    store(steps, STEPS + count, packed(load8(taken, STEPS), chosen))
    total: int = count + count_bits(chosen)
    return total


@inline
def _sort_steps(stream: Stream, count: int) -> tuple[int, int, int]:
    """Returns how many are at nodes, at leaves and at instances. The others have ended."""
    nodes = leaves = instances = 0
    store(stream.taken, count, TO_WORLD)
    for n in range(0, count, WIDTH):
        taken = offset(stream.taken, n)
        kinds = load8(taken, 0) & 3
        nodes = _collect(stream.at_nodes, nodes, taken, bits(kinds == TO_NODE))
        leaves = _collect(stream.at_leaves, leaves, taken, bits(kinds == TO_LEAF))
        instances = _collect(stream.at_instances, instances, taken, bits(kinds == TO_INSTANCE))
    return nodes, leaves, instances


@inline
def _stream(view: View, stream: Stream, blocks: Rays, count: int, sees: bool) -> None:
    nodes = leaves = instances = 0
    for block in range(count):
        rays = blocks[block]
        lanes, rays.scattered = rays.scattered, 0
        if sees:
            store_where(rays.owner, 0, mask_of(lanes), -1)
        else:
            store_where(rays.distance, 0, mask_of(lanes), 1)
        while lanes:
            start_ray(view, _ray_of(stream, nodes << 8), rays, lowest_bit(lanes), sees)
            _put(stream.at_nodes, nodes, TO_NODE, nodes << 8 | 1)
            nodes, lanes = nodes + 1, lanes & lanes - 1
    while nodes + leaves + instances:
        nodes = _enter_instances(view, stream, instances, nodes)
        for n in range(0, nodes, 2 * LEAF_RUN):
            steps, taken = offset(stream.at_nodes, n), offset(stream.taken, n)
            _visit_nodes(view, stream, steps, min(nodes - n, 2 * LEAF_RUN), taken, sees)
        for n in range(0, leaves, LEAF_RUN):
            steps, taken = offset(stream.at_leaves, n), offset(stream.taken, nodes + n)
            _visit_leaves(view, stream, steps, min(leaves - n, LEAF_RUN), taken, sees)
        nodes, leaves, instances = _sort_steps(stream, nodes + leaves)


def stream_hits(view_address: int, worker_address: int, blocks_address: int, count: int) -> None:
    """Does the work of `closest_hit` for the `scattered` lanes of so many blocks, and adds to their `unsure` ones."""
    _stream(view_at(view_address), worker_at(worker_address).stream, rays_at(blocks_address), count, True)


def stream_shadows(view_address: int, worker_address: int, blocks_address: int, count: int) -> None:
    """The same for `shadow`."""
    _stream(view_at(view_address), worker_at(worker_address).stream, rays_at(blocks_address), count, False)
