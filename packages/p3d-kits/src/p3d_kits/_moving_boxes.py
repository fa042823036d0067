"""Boxes that move. A world does not say which do, so they are found by comparing one step with the last."""

import math
from typing import NamedTuple

import p3d
from p3d_kits._collision import World
from p3d_kits._sweep import SKIN, Body, Corners
from p3d_kits._voxels.grid import Voxels

# Units a second. What changes faster was taken away and put somewhere else.
_FASTEST = 50


class Move(NamedTuple):
    before: Corners
    after: Corners

    def shift(self, side: int, axis: int) -> float:
        """How far the low (0) or high (1) face has moved."""
        return self.after[side][axis] - self.before[side][axis]

    def carry(self) -> p3d.Vec3:
        """How far it takes what stands on it. A box that only grows or shrinks takes nothing sideways."""
        x, z = (sorted((self.shift(0, axis), self.shift(1, axis), 0.0))[1] for axis in (0, 2))
        return p3d.Vec3(x, self.shift(1, 1), z)


def boxes_near(world: World, body: Body, place: p3d.Vec3, dt: float) -> tuple[Corners, ...]:
    """Those that could reach the body within a step. Blocks come and go, but never move."""
    if isinstance(world, Voxels):
        return ()
    # A long step has the most to ask of a world, and is the least likely to be repeated.
    found = world.boxes_in(*body.corners(place, _FASTEST * min(dt, 0.1)))
    return tuple((tuple(low), tuple(high)) for low, high in found)


def moves(before: tuple[Corners, ...], after: tuple[Corners, ...], dt: float) -> list[Move]:
    """Pairs each box that has gone with the new box that is most like it."""
    gone, new = set(before).difference(after), set(after).difference(before)
    found = []
    for _, old, box in sorted((max(map(math.dist, old, box)), old, box) for old in gone for box in new):
        if old in gone and box in new and max(map(math.dist, old, box)) <= _FASTEST * dt:
            gone.remove(old)
            new.remove(box)
            found.append(Move(old, box))
    return found


def carry(body: Body, place: p3d.Vec3, before: tuple[Corners, ...], moved: list[Move]) -> p3d.Vec3:
    """How far the ground takes a body: it goes with the box that bears the most of it."""
    low, high = body.corners(place)

    def area(box: Corners) -> float:
        return math.prod(max(min(high[k], box[1][k]) - max(low[k], box[0][k]), 0) for k in (0, 2))

    ground = [box for box in before if abs(box[1][1] - place.y) <= SKIN and area(box) > SKIN]
    carries = {move.before: move.carry() for move in moved}
    # A platform that slides level with a floor lies on it.
    box = max(ground, key=lambda box: (round(area(box), 9), box in carries), default=None)
    return carries[box] if box in carries else p3d.Vec3(0.0, 0.0, 0.0)


def shove(body: Body, start: p3d.Vec3, end: p3d.Vec3, move: Move) -> list[float] | None:
    """The way from `end` to the face of the box that ran into the body, however thin and fast the box is."""
    was, now = body.corners(start), body.corners(end)
    enters, leaves, way = -math.inf, 1.0, None
    for axis in range(3):
        for side, sign in ((0, -1), (1, 1)):
            # From this face of the box to the body, before the step and after it.
            first = sign * (was[1 - side][axis] - move.before[side][axis])
            last = sign * (now[1 - side][axis] - move.after[side][axis])
            if first >= -SKIN and last >= -SKIN:
                return None
            if last >= -SKIN:
                leaves = min(leaves, first / (first - last))
            elif first >= -SKIN and (time := first / (first - last)) > enters:
                enters, way = time, [-sign * last * (k == axis) for k in range(3)]
    return way if enters < leaves else None
