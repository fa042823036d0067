"""The shortest way out for a body that is inside boxes."""

import heapq

import p3d
from p3d_kits._collision import World
from p3d_kits._sweep import Body, Corners

_MOST_PLACES, _MOST_LAYERS = 200, 1000


def boxes_around(world: World, body: Body, place: p3d.Vec3) -> list[Corners]:
    """Those that the body is partly inside."""
    return [box for box in world.boxes_in(*body.corners(place)) if body.overlaps(place, box)]


def way_out(world: World, body: Body, start: p3d.Vec3, *, far: bool) -> p3d.Vec3 | None:
    """The nearest free place, by a best-first search. Unless `far`, it is too near to lie beyond any box."""
    queue, seen = [(0.0, start)], {start}
    if far and (top := _surface(world, body, start)):
        queue.append((_cost(top - start), top))
    for _ in range(_MOST_PLACES):
        if not queue:
            return None
        place = heapq.heappop(queue)[1]
        if not (boxes := boxes_around(world, body, place)):
            return place
        for beside in body.beside(place, boxes[0]):
            x, y, z = way = beside - start
            near = max(abs(x), abs(z)) <= body.width / 2 and -body.height / 2 <= y <= body.step_height
            if (far or near) and beside not in seen:
                seen.add(beside)
                heapq.heappush(queue, (_cost(way), beside))
    return top if far else None


def _cost(way: p3d.Vec3) -> float:
    """Up is the safest way out, and down the least safe."""
    return 2 * (abs(way.x) + abs(way.z)) + max(way.y, -4 * way.y)


def _surface(world: World, body: Body, place: p3d.Vec3) -> p3d.Vec3 | None:
    """The first free place straight above."""
    for _ in range(_MOST_LAYERS):
        if not (boxes := boxes_around(world, body, place)):
            return place
        place = place._replace(y=float(max(high[1] for _, high in boxes)))
    return None
