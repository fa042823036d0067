"""Brute-force traversal of a small scene: 16 rays against each facet, with no branch that depends on a hit."""

from p3d_cpu.compiler import inline
from p3d_cpu.memory import Pointer, gather_quads, load, offset, store, store_where
from p3d_cpu.records import LANES
from p3d_cpu.triples import Triple, along, dot, load_triple, repeated
from p3d_cpu.vector import Vec, as_int, bits, difference, floats, fma, ints, mask_of, maximum, minimum, where
from p3d_raytrace._kernels.layout import GLASS, TIE, TRANSLUCENT, Facet, Rays, View, Worker
from p3d_raytrace._kernels.sampling import tangents
from p3d_raytrace._kernels.traverse.hits import Corner, begin, glass_bias, see_through
from p3d_raytrace._kernels.traverse.nodes import inside, weights

RayFrame = tuple[Triple, Triple, Vec, Vec]
"""Two axes across each ray, and where they see the origin of the world."""

_NEVER = 3e38


@inline
def _project(point: Triple, sight: RayFrame) -> Corner:
    right, up, x, y = sight
    return (
        fma(right[0], point[0], fma(right[1], point[1], fma(right[2], point[2], x))),
        fma(up[0], point[0], fma(up[1], point[1], fma(up[2], point[2], y))),
    )


@inline
def _project_points(view: View, worker: Worker, rays: Rays) -> RayFrame:
    origin, (right, up) = load_triple(rays.origin), tangents(load_triple(rays.direction))
    sight = right, up, 0 - dot(origin, right), 0 - dot(origin, up)
    for k in range(view.point_count):
        x, y = _project(repeated(offset(view.points, 3 * k)), sight)
        store(worker.seen, 2 * LANES * k, x)
        store(worker.seen, 2 * LANES * k + LANES, y)
    return sight


@inline
def _edge(seen: Pointer, start: int, end: int) -> Vec:
    """Its sign tells on which side each ray passes. Neighbours get exact opposites, so no ray slips between."""
    return difference(
        load(seen, start) * load(seen, end + LANES), load(seen, start + LANES) * load(seen, end)
    )


@inline
def _sides(seen: Pointer, facet: Facet) -> tuple[Vec, Vec]:
    """The least and the greatest of its edges. A ray misses if they differ in sign."""
    a, b, c, d = facet.corners[0], facet.corners[1], facet.corners[2], facet.corners[3]
    p, q = _edge(seen, a, b), _edge(seen, b, c)
    low, high = minimum(p, q), maximum(p, q)
    p, q = _edge(seen, c, d), _edge(seen, d, a)
    return minimum(low, minimum(p, q)), maximum(high, maximum(p, q))


@inline
def _to_plane(rays: Rays, normal: Triple, point: Triple) -> tuple[Vec, Vec]:
    """The distance, and the normal · the ray."""
    slope = dot(normal, load_triple(rays.direction))
    return dot(normal, along(point, load_triple(rays.origin), floats(-1))) / slope, slope


@inline
def nearest_facet(view: View, worker: Worker, rays: Rays, lanes: int) -> int:
    """Records the hits. Returns the lanes that need single-ray traversal, such as those on translucent faces."""
    culled, sight = begin(view, worker, rays, lanes, False), _project_points(view, worker, rays)
    # Facets stand in the order in which they win ties, so a later one has to be clearly nearer.
    bar, best = load(worker.limits, 0), ints(-1)
    for k in range(view.facet_count):
        facet = view.facets[k]
        distance, slope = _to_plane(rays, repeated(facet.normal), repeated(facet.point))
        distance = where(distance > load(rays.near, 0), distance, _NEVER)
        if culled:
            distance = where(mask_of(culled) & (slope * facet.back > 0), _NEVER, distance)
        if facet.kind & GLASS:
            distance += glass_bias(rays)
        low, high = _sides(worker.seen, facet)
        distance = where(minimum(0 - low, high) > 0, _NEVER, distance)
        diagonal = _edge(worker.seen, facet.corners[2], facet.corners[0])
        triangle = where(diagonal * (low + high) < 0, ints(facet.second), facet.first)
        best, bar = where(distance < bar, triangle, best), minimum(distance * (1 - TIE), bar)
    found = lanes & bits(best >= 0)
    if not found:
        return 0

    best = maximum(best, 0)
    a, b = gather_quads(view.triangles, best), gather_quads(offset(view.triangles, 4), best)
    c, normal = gather_quads(offset(view.triangles, 8), best), gather_quads(offset(view.triangles, 12), best)
    p, q, r = _project(a[:3], sight), _project(b[:3], sight), _project(c[:3], sight)
    distance = _to_plane(rays, normal[:3], a[:3])[0]
    # A facet that is seen as a line or a point has no edge that tells a miss.
    sure = found & inside(p, q, r) & bits((distance > load(rays.near, 0)) & (as_int(c[3]) & TRANSLUCENT == 0))
    mask, (u, v) = mask_of(sure), weights(p, q, r)
    store(rays.distance, 0, distance)
    store(rays.u, 0, u)
    store(rays.v, 0, v)
    store(rays.face, 0, as_int(b[3]))
    store_where(rays.owner, 0, mask, as_int(a[3]))
    store_where(worker.limits, 0, mask, bar * (1 + 2 * TIE))
    return found & ~sure


@inline
def blocking_facets(view: View, worker: Worker, rays: Rays, lanes: int, wanted: int) -> tuple[int, int]:
    """Marks blocked shadow rays. Returns the lanes still unblocked, and those that need single-ray traversal."""
    begin(view, worker, rays, lanes, True)
    blocked = unsure = 0
    looked = False
    for k in range(view.facet_count):
        facet = view.facets[k]
        distance = _to_plane(rays, repeated(facet.normal), repeated(facet.point))[0]
        # No ray gets as far as the walls around a scene, so this branch is easy to predict.
        hits = bits(where(distance > 0, distance, _NEVER) <= load(worker.limits, 0))
        if not hits or not facet.kind & wanted:
            continue
        if not looked:
            looked = True
            _project_points(view, worker, rays)
        low, high = _sides(worker.seen, facet)
        hits &= bits(minimum(0 - low, high) <= 0)
        plain = 0 if facet.kind & see_through(wanted) else bits(low < high)
        blocked, unsure = blocked | hits & plain, unsure | hits & ~plain
    store_where(rays.distance, 0, mask_of(blocked), 0)
    return lanes & ~blocked & ~unsure, unsure & ~blocked
