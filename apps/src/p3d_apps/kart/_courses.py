"""The two circuits, and what lies on them. Distances are along the track, and offsets to the right of its middle."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from p3d_kits import Track

VERGE = 5
"""The width of the slow ground between the road and the wall."""
RAMP_LENGTH, RAMP_HEIGHT, GAP = 9, 1.3, 11
PAD_LENGTH, PAD_WIDTH = 6, 4
_LINE_STEP = 4


@dataclass(frozen=True, eq=False)
class Course:
    name: str
    title: str
    track: Track
    jump: float
    """Where the ramp ends, and the gap in the road begins."""
    unfenced: tuple[tuple[float, float], ...]
    """Stretches with a drop beyond the verge, and no walls."""
    pads: tuple[tuple[float, float], ...]
    """The distance and the offset of the middle of each boost pad."""
    item_rows: tuple[float, ...]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def boxes(self) -> tuple[tuple[float, float], ...]:
        return tuple(
            (row, k * self.track.at(row).width / 5) for row in self.item_rows for k in (-1.5, -0.5, 0.5, 1.5)
        )

    def has_walls(self, distance: float) -> bool:
        for start, end in self.unfenced:
            if start < distance < end:
                return False
        return not self.is_gap(distance)

    def is_gap(self, distance: float) -> bool:
        return self.jump < distance < self.jump + GAP

    def ramp(self, distance: float) -> float:
        """Its height over the track. It spans the verges too."""
        share = 1 + (distance - self.jump) / RAMP_LENGTH
        return RAMP_HEIGHT * share if 0 < share <= 1 else 0

    def line(self, distance: float) -> float:
        """The offset of the racing line."""
        whole, share = divmod(distance / self.track.length * len(self._line), 1)
        a, b = (self._line[(int(whole) + k) % len(self._line)] for k in (0, 1))
        return a + (b - a) * share

    @cached_property
    def _line(self) -> list[float]:
        """The racing line, relaxed like an elastic band between the edges."""
        distances = np.linspace(0, self.track.length, round(self.track.length / _LINE_STEP), endpoint=False)
        middles = np.array([self.track.point(each)[::2] for each in distances])
        rights = np.array([self.track.point(each, 1)[::2] for each in distances]) - middles
        room = np.array([self.track.at(each).width / 2 - 3 for each in distances])
        offsets = np.zeros(len(distances))
        for _ in range(40):
            points = middles + rights * offsets[:, None]
            pulled = (np.roll(points, 1, axis=0) + np.roll(points, -1, axis=0) + points) / 3
            offsets = ((pulled - middles) * rights).sum(axis=1).clip(-room, room)
        # Rounded, so that rounding differences between machines never change a race.
        line: list[float] = offsets.round(3).tolist()
        return line


def _banked(points: list[tuple[float, float, float]], width: float) -> Track:
    """Leaning into each turn by how sharp it is."""
    level = Track(points, width)
    turns = [level.at(level.locate(point).distance).curvature for point in points]
    return Track(points, width, [round(15 * math.tanh(30 * turn)) for turn in turns])


MEADOW = Course(
    "meadow",
    "Windmill Meadow",
    _banked(
        [
            (0, 0, 0), (0, 0, -45), (-2, 1, -90), (-28, 4, -124), (-70, 7, -120), (-92, 8, -86), (-122, 6, -66),
            (-160, 3, -78), (-194, 2, -56), (-196, 3, -12), (-166, 6, 16), (-130, 7, 40), (-96, 5, 64),
            (-58, 2, 88), (-16, 0, 82), (0, 0, 45),
        ],
        16,
    ),
    jump=462,
    unfenced=(),
    pads=((60, -4), (290, 4), (444, 0), (640, -3)),
    item_rows=(105, 345, 540),
)  # fmt: skip

CANYON = Course(
    "canyon",
    "Sunset Canyon",
    _banked(
        [
            (0, 0, 0), (0, 0, -45), (2, 0, -92), (26, 2, -128), (68, 6, -130), (92, 10, -96), (74, 13, -58),
            (32, 14, -48), (-16, 14, -48), (-62, 13, -48), (-106, 11, -46), (-140, 8, -20), (-134, 6, 22),
            (-98, 5, 38), (-76, 3, 70), (-44, 1, 98), (-10, 0, 84), (0, 0, 45),
        ],
        15,
    ),
    jump=418,
    unfenced=((290, 380),),
    pads=((70, 4), (300, 0), (400, 0), (600, -3)),
    item_rows=(110, 335, 540),
)  # fmt: skip

COURSES = {course.name: course for course in (MEADOW, CANYON)}
