"""Swept AABB collision: an upright box that slides along walls and follows steps up and down."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import p3d
from p3d_kits._collision import World
from p3d_kits._values import Point

# Boxes that overlap by less than this only touch.
SKIN = 1e-7
_MAX_SUBSTEPS = 64

Corners = tuple[Point, Point]
_Boxes = Sequence[Corners]


class Body(NamedTuple):
    """Its position is the middle of its base."""

    width: float
    height: float
    step_height: float

    def corners(self, place: Point, margin: float = 0) -> Corners:
        (x, y, z), half = place, self.width / 2 + margin
        return (x - half, y - margin, z - half), (x + half, y + self.height + margin, z + half)

    def overlaps(self, place: Point, box: Corners) -> bool:
        return all(self._overlap(place, box, axis) for axis in range(3))

    def beside(self, place: Point, box: Corners) -> list[p3d.Vec3]:
        """The places, each along one axis from here, where it touches a face of the box."""
        return [
            p3d.Vec3(*(box[side][k] - self._extent(k)[1 - side] if k == axis else place[k] for k in range(3)))
            for axis in range(3)
            for side in (0, 1)
        ]

    def swept(self, world: World, start: Point, motion: list[float]) -> tuple[list[float], list[bool]]:
        """Where it ends, and along which axes it was stopped. Each axis is swept, so it never tunnels."""
        place, stopped = list(start), [False] * 3
        # In substeps, so that moving along one axis after another stays close to the straight line.
        substeps = min(math.ceil(math.hypot(motion[0], motion[2]) / (self.width / 2)) or 1, _MAX_SUBSTEPS)
        for _ in range(substeps):
            step = [0 if stop else each / substeps for stop, each in zip(stopped, motion, strict=True)]
            (low, high), stair = self.corners(place), (0, self.step_height, 0)
            low = [low[k] + min(step[k], 0) - stair[k] for k in range(3)]
            high = [high[k] + max(step[k], 0) + stair[k] for k in range(3)]
            boxes = list(world.boxes_in(low, high))
            stopped[1] |= self._slide(place, boxes, 1, step[1])
            standing = stopped[1] and motion[1] < 0
            for axis in (0, 2) if abs(step[0]) >= abs(step[2]) else (2, 0):
                stopped[axis] |= self._walk(place, boxes, axis, step[axis], standing)
            lowered = list(place)
            if standing and self._slide(lowered, boxes, 1, -self.step_height - SKIN):
                place = lowered
        return place, stopped

    def shoved(self, world: World, start: p3d.Vec3, way: list[float], pusher: Corners) -> p3d.Vec3:
        """Moved along one axis as far as there is room. The pusher, which may have passed it, is no obstacle."""
        place, reach = list(start), max(map(abs, way))
        boxes = [
            box for box in world.boxes_in(*self.corners(start, reach)) if tuple(map(tuple, box)) != pusher
        ]
        for axis, distance in enumerate(way):
            self._slide(place, boxes, axis, distance)
        return p3d.Vec3(*place)

    def _walk(self, place: list[float], boxes: _Boxes, axis: int, distance: float, standing: bool) -> bool:
        raised = list(place)
        blocked = self._slide(place, boxes, axis, distance)
        if blocked and standing:
            self._slide(raised, boxes, 1, self.step_height)
            still_blocked = self._slide(raised, boxes, axis, distance)
            self._slide(raised, boxes, 1, place[1] - raised[1])
            if (raised[axis] - place[axis]) * math.copysign(1, distance) > SKIN:
                place[:], blocked = raised, still_blocked
        return blocked

    def _slide(self, place: list[float], boxes: _Boxes, axis: int, distance: float) -> bool:
        """Move along one axis, and tell whether a box was in the way. A box that it starts in is ignored."""
        if not distance:
            return False
        onward, start = bool(distance > 0), place[axis]
        sign, edge, end, blocked = 1 if onward else -1, self._extent(axis)[onward], start + distance, False
        for box in boxes:
            stop = box[not onward][axis] - edge
            reached = (stop - start) * sign >= -SKIN and (end - stop) * sign >= 0
            if (
                reached
                and self._overlap(place, box, (axis + 1) % 3)
                and self._overlap(place, box, (axis + 2) % 3)
            ):
                end, blocked = stop, True
        place[axis] = end
        return blocked

    def _extent(self, axis: int) -> tuple[float, float]:
        return (0, self.height) if axis == 1 else (-self.width / 2, self.width / 2)

    def _overlap(self, place: Point, box: Corners, axis: int) -> bool:
        before, after = self._extent(axis)
        return place[axis] + after > box[0][axis] + SKIN and place[axis] + before < box[1][axis] - SKIN
