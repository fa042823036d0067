"""Stream traversal: hundreds of scattered rays go down both BVH levels, each with its own stack, nearest child first.

A single ray stalls at each step, on memory and on mispredicted branches. Here every ray takes one step in each round,
and is then sorted by what it needs next. So no branch depends on a ray, and the steps of a round overlap. A ray that
meets a tie in distance, or something that it may see through, is left to `single`.

A step is a link and a state, which is the ray's place in `Stream.rays`, in bytes, + the height of its stack.
"""

import math

from p3d_cpu.compiler import inline
from p3d_cpu.memory import (
    Pointer,
    as_ints,
    load8,
    offset,
    prefetch,
    store,
    store_rows,
)
from p3d_cpu.vector import (
    bits,
    count_bits,
    lowest_bit,
    packed,
    smallest,
    where,
)
from p3d_raytrace._kernels.bvh_layout import (
    FACE,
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
from p3d_raytrace._kernels.ray_layout import LEAF_RUN, STEPS, STREAM_STACK, Course, Rays, Stream
from p3d_raytrace._kernels.readers import rays_at, view_at, worker_at
from p3d_raytrace._kernels.traverse.nodes import linked
from p3d_raytrace._kernels.traverse.stream_hits import block_light, prune, record_hit
from p3d_raytrace._kernels.traverse.stream_rays import (
    HEIGHT,
    NO_HIT,
    children_hit,
    course_of,
    give_up,
    ray_of,
    tree_of,
    triangles_hit,
)
from p3d_raytrace._kernels.traverse.stream_start import enter_instances, start_rays

# Short runs spread their prefetches out among the box tests.
_NODE_RUN = 16


@inline
def _put(steps: Pointer, n: int, link: int, state: int) -> None:
    steps[n], steps[STEPS + n] = link, state


@inline
def _fetch(course: Course, link: int) -> None:
    """Starts to load a node or a leaf, for the next round."""
    place = linked(tree_of(course), link)
    for at in range(0, NODE, LINE):
        prefetch(offset(place, at))
    for at in range(NODE, FACE, LINE):
        # With a factor of just 0 or 1, the compiler would make a branch.
        prefetch(offset(place, at * (link & 3)))


@inline
def _visit_nodes(
    view: View, stream: Stream, blocks: Rays, steps: Pointer, count: int, taken: Pointer, sees: bool
) -> None:
    """In two loops, since more turns of a short loop overlap."""
    is_large = view.is_large
    for n in range(count):
        course = course_of(ray_of(stream, steps[STEPS + n]), steps[n])
        node, found = linked(tree_of(course), steps[n]), offset(as_ints(stream.found), 2 * WIDTH * n)
        hit, distances = children_hit(node, course)
        store(found, WIDTH, load8(as_ints(node), LINKS))
        if sees:
            store(found, 0, where(hit, distances, NO_HIT))
        else:
            found[0] = bits(hit)
    for n in range(count):
        link, state, found = steps[n], steps[STEPS + n], offset(as_ints(stream.found), 2 * WIDTH * n)
        ray, top, distances = ray_of(stream, state), state & HEIGHT, load8(found, 0)
        course = course_of(ray, link)
        if sees:
            hits = bits(distances < NO_HIT)
            first = lowest_bit(bits(distances == smallest(distances)))
            rest, child, earlier = hits & ~(1 << first), found[WIDTH + first], ray.links[top - 1]
            store(ray.links, top, packed(load8(found, WIDTH), rest))
            store(ray.distances, top, packed(distances, rest))
            # Arithmetic, since the compiler might turn a choice into a branch.
            link = child ^ (child ^ earlier) & hits - 1 >> 63
        else:
            hits = found[0]
            store(ray.links, top, packed(load8(found, WIDTH), hits))
            link = ray.links[top + count_bits(hits) - 1]
        if top > STREAM_STACK - 2 * WIDTH:
            link = give_up(blocks, ray)
        if is_large:
            _fetch(course, link)
        _put(taken, n, link, state + count_bits(hits) - 1)


@inline
def _visit_leaves(
    view: View, stream: Stream, blocks: Rays, steps: Pointer, count: int, taken: Pointer, sees: bool
) -> None:
    struck, is_large = 0, view.is_large
    for n in range(count):
        link, state = steps[n], steps[STEPS + n]
        ray = ray_of(stream, state)
        course = course_of(ray, link)
        leaf = linked(tree_of(course), link)
        hit, distances, shares = triangles_hit(leaf, course)
        found, link = offset(stream.found, 4 * WIDTH * n), ray.links[(state & HEIGHT) - 1]
        store(found, 0, where(hit, distances, math.inf))
        if sees:
            store_rows(offset(found, WIDTH), shares)
        is_hit = int(bits(hit) != 0)
        struck |= is_hit << n
        if is_large:
            prefetch(offset(leaf, FACE * is_hit))
            _fetch(course, link)
        _put(taken, n, link, state - 1)
    while struck:
        n = lowest_bit(struck)
        struck &= struck - 1
        link, state, found = steps[n], steps[STEPS + n], offset(stream.found, 4 * WIDTH * n)
        ray = ray_of(stream, state)
        if (
            record_hit(view, blocks, ray, link, found)
            if sees
            else block_light(view, blocks, ray, link, found)
        ):
            taken[n] = TO_WORLD
        elif sees:
            top = prune(ray, state & HEIGHT) - 1
            _put(taken, n, ray.links[top], state & ~HEIGHT | top)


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
    count = start_rays(view, stream, blocks, count, sees)
    while count:
        nodes, leaves, instances = _sort_steps(stream, count)
        nodes = enter_instances(view, stream, blocks, instances, nodes)
        for n in range(0, nodes, _NODE_RUN):
            steps, taken = offset(stream.at_nodes, n), offset(stream.taken, n)
            _visit_nodes(view, stream, blocks, steps, min(nodes - n, _NODE_RUN), taken, sees)
        for n in range(0, leaves, LEAF_RUN):
            steps, taken = offset(stream.at_leaves, n), offset(stream.taken, nodes + n)
            _visit_leaves(view, stream, blocks, steps, min(leaves - n, LEAF_RUN), taken, sees)
        count = nodes + leaves


def stream_hits(view_address: int, worker_address: int, blocks_address: int, count: int) -> None:
    """Does the work of `closest_hit` for the `scattered` lanes of so many blocks, and adds to their `unsure` ones."""
    _stream(view_at(view_address), worker_at(worker_address).stream, rays_at(blocks_address), count, True)


def stream_shadows(view_address: int, worker_address: int, blocks_address: int, count: int) -> None:
    """The same for `shadow`."""
    _stream(view_at(view_address), worker_at(worker_address).stream, rays_at(blocks_address), count, False)
