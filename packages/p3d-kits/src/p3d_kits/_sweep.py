"""Swept AABB collision: an upright box that slides along walls and climbs steps."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from p3d_kits._collision import World
from p3d_kits._values import Point

# Boxes that overlap by less than this only touch.
_SKIN = 1e-7
_MAX_SUBSTEPS = 64

_Boxes = Sequence[tuple[Point, Point]]


class Body(NamedTuple):
    """Its position is the middle of its base."""

    width: float
    height: float
    step_height: float

    def overlaps(self, place: Point, box: tuple[Point, Point]) -> bool:
        return all(self._overlap(place, box, axis) for axis in range(3))

    def swept(self, world: World, start: Point, motion: list[float]) -> tuple[list[float], list[bool]]:
        """Where it ends, and along which axes it was stopped. Each axis is swept, so it never tunnels."""
        place, stopped = list(start), [False] * 3
        # In substeps, so that moving along one axis after another stays close to the straight line.
        substeps = min(math.ceil(math.hypot(motion[0], motion[2]) / (self.width / 2)) or 1, _MAX_SUBSTEPS)
        for _ in range(substeps):
            step = [0 if stop else each / substeps for stop, each in zip(stopped, motion, strict=True)]
            low = [at + self._extent(k)[0] + min(step[k], 0) for k, at in enumerate(place)]
            high = [
                at + self._extent(k)[1] + max(step[k], 0) + self.step_height * (k == 1)
                for k, at in enumerate(place)
            ]
            boxes = list(world.boxes_in(low, high))
            stopped[1] |= self._slide(place, boxes, 1, step[1])
            for axis in (0, 2) if abs(step[0]) >= abs(step[2]) else (2, 0):
                stopped[axis] |= self._walk(place, boxes, axis, step[axis], stopped[1] and motion[1] < 0)
        return place, stopped

    def _walk(self, place: list[float], boxes: _Boxes, axis: int, distance: float, standing: bool) -> bool:
        raised = list(place)
        blocked = self._slide(place, boxes, axis, distance)
        if blocked and standing:
            self._slide(raised, boxes, 1, self.step_height)
            still_blocked = self._slide(raised, boxes, axis, distance)
            self._slide(raised, boxes, 1, place[1] - raised[1])
            if (raised[axis] - place[axis]) * math.copysign(1, distance) > _SKIN:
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
            reached = (stop - start) * sign >= -_SKIN and (end - stop) * sign >= 0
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

    def _overlap(self, place: Point, box: tuple[Point, Point], axis: int) -> bool:
        before, after = self._extent(axis)
        return place[axis] + after > box[0][axis] + _SKIN and place[axis] + before < box[1][axis] - _SKIN
