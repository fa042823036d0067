"""A light tree: a complete binary tree over many lamps, in which a path finds one that matters in a few steps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from p3d import Vec3
from p3d.backend import Light
from p3d_cpu.uploads import LARGEST_FLOAT
from p3d_raytrace._kernels.layout import LIGHT_NODE


def _leaves(lamps: Sequence[Light]) -> NDArray[np.intp]:
    """The lamps' numbers in the order of a k-d tree. Some come twice, to make a power of two."""
    depth = max(len(lamps) - 1, 1).bit_length()
    places, order = np.array([lamp.position for lamp in lamps]), np.arange(1 << depth) * len(lamps) >> depth
    for level in range(depth):
        groups = order.reshape(1 << level, -1)
        with np.errstate(all="ignore"):
            widest = np.ptp(places[groups], axis=1).argmax(axis=1)
        ranks = places[groups, widest[:, None]].argsort(axis=1, kind="stable")
        order = np.take_along_axis(groups, ranks, axis=1).ravel()
    return order


def neighbours_together(lamps: Sequence[Light]) -> list[Light]:
    return [lamps[k] for k in dict.fromkeys(_leaves(lamps).tolist())]


@np.errstate(all="ignore")
def light_tree(lamps: Sequence[Light], eye: Vec3) -> tuple[bytes, int]:
    """The nodes of `View.light_tree`, and the number of steps from its root to a lamp."""
    leaves = _leaves(lamps)
    depth = len(leaves).bit_length() - 1
    rows = np.array([(*lamp.position, *lamp.direction, *lamp.linear_color, lamp.angle) for lamp in lamps])[
        leaves
    ]
    places, axes, angles = rows[:, :3] - eye, rows[:, 3:6], np.radians(rows[:, 9])
    colors = rows[:, 6:9] / np.bincount(leaves)[leaves, None]
    powers = colors.max(axis=1).clip(0)
    nodes = np.zeros((2 * len(leaves), LIGHT_NODE))
    for count in 1 << np.arange(depth + 1):
        level, points, beams = (
            nodes[count : 2 * count],
            places.reshape(count, -1, 3),
            axes.reshape(count, -1, 3),
        )
        centres, mean = (points.min(axis=1) + points.max(axis=1)) / 2, beams.sum(axis=1)
        mean /= np.linalg.norm(mean, axis=1, keepdims=True)
        turns = np.arccos(np.einsum("ni,nki->nk", mean, beams).clip(-1, 1))
        widest = (turns + angles.reshape(count, -1)).max(axis=1)
        level[:, :3], level[:, 3] = centres, np.linalg.norm(points - centres[:, None], axis=2).max(axis=1)
        level[:, 4:7], level[:, 7] = np.nan_to_num(mean), np.where(widest < np.pi, np.cos(widest), -2)
        level[:, 11] = powers.reshape(count, -1).sum(axis=1)
    nodes[len(leaves) :, 8:11] = colors
    nodes[len(leaves) :, 12:14] = np.array([(lamp.softness, lamp.inverse_range) for lamp in lamps])[leaves]
    return nodes.clip(-LARGEST_FLOAT, LARGEST_FLOAT).astype(np.float32).tobytes(), depth
