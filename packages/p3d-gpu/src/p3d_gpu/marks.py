"""Points and lines as marks.vert reads them: from a texture, by the number of the vertex."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Marks

# In logical pixels. Some drivers draw no point wider than 64 pixels of the frame, so larger ones are quads.
_WIDEST_SPRITE = 8


class MarkShape(NamedTuple):
    flag: str
    vertices: int
    """For each mark. 1 is a `GL_POINTS` sprite, and more are triangles."""


def mark_shape(marks: Marks) -> MarkShape:
    if marks.ends == 2:
        return MarkShape("SEGMENTS", 18)
    return MarkShape("SPRITES", 1) if marks.size <= _WIDEST_SPRITE else MarkShape("DISCS", 6)


def mark_texels(marks: Marks) -> NDArray[np.uint32]:
    """An RGBA32UI image, about square, with a texel for each end: the bits of x, y and z, and the packed colour."""
    count = marks.ends * len(marks.positions)
    width = math.isqrt(count - 1) + 1
    texels = np.zeros((-(-count // width) * width, 4), np.uint32)
    texels[:count, :3] = marks.positions.reshape(-1, 3).view(np.uint32)
    texels[:count, 3] = 0xFFFFFFFF if marks.colors is None else marks.colors.view("<u4").ravel()
    return texels.reshape(-1, width, 4)
