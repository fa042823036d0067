"""Lines, arrows and axes. They are solid, so that they are seen from every side."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from p3d_core import checks
from p3d_core._geometry.affine import from_axes
from p3d_core._geometry.tube import SIDES, tube_mesh
from p3d_core._geometry.vec import Point, Vec3, upright_axes, vec3
from p3d_core._scene.appearance import Appearance, appearance_of
from p3d_core._scene.groups import group3d
from p3d_core._scene.meshes import recentred
from p3d_core._scene.nodes import Surface
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._scene.solids import round_node
from p3d_core._surface import palette
from p3d_core._surface.color import ColorLike

# The parts of an arrow, as shares of its length.
_HEAD_LENGTH, _HEAD_RADIUS, _SHAFT_RADIUS = 0.18, 0.055, 0.018


@checks.color_first
def line3d(color: ColorLike, points: Iterable[Point], width: float) -> Shape3d:
    """A round line through two or more points, `width` world units thick.

    >>> rail = line3d(p3d.black, [(0, 0, 0), (2, 0, 0), (2, 1, 0)], 0.05)
    """
    look = appearance_of("line3d", color)
    path = checks.table("line3d", "points", points, 3).astype(np.float64)
    radius = checks.length("line3d", "width", width) / 2
    if len(path) < 2:
        raise ValueError(f"line3d needs at least 2 points, got {len(path)}")
    gaps = checks.masked_rows(len(path), points)
    if len(path) == 2 and not gaps.any():
        return _between(round_node("cylinder", SIDES), look, *map(Vec3._make, path.tolist()), radius=radius)
    path, shift = recentred(path)
    with np.errstate(all="ignore"):
        tube = tube_mesh(path, radius)
    # A masked point is a gap on purpose, which needs no warning.
    return assemble(Surface("line3d", replace(tube, _skipped=0) if gaps.any() else tube), shift, look)


@checks.color_first
def arrow3d(color: ColorLike, start: Point, end: Point) -> Shape3d:
    """An arrow with its tip at `end`. Its thickness follows from its length.

    >>> wind = arrow3d(p3d.blue, (0, 1, 0), (2, 1, 0))
    """
    look = appearance_of("arrow3d", color)
    tail, tip = vec3("arrow3d", "start", start), vec3("arrow3d", "end", end)
    size, neck = (tip - tail).length(), tip + (tail - tip) * _HEAD_LENGTH
    shaft = _between(round_node("cylinder", SIDES), look, tail, neck, radius=size * _SHAFT_RADIUS)
    return group3d(
        [shaft, _between(round_node("cone", 2 * SIDES), look, neck, tip, radius=size * _HEAD_RADIUS)]
    )


def axes(length: float = 1) -> Shape3d:
    """Three arrows from the origin: X red, Y green, Z blue."""
    tips = np.diag([checks.length("axes", "length", length)] * 3)
    colors = palette.red, palette.green, palette.blue
    return group3d([arrow3d(color, (0, 0, 0), tip) for color, tip in zip(colors, tips, strict=True)])


def _between(node: Surface, look: Appearance, start: Vec3, end: Vec3, *, radius: float) -> Shape3d:
    """A unit solid, with its Y axis laid from `start` to `end`."""
    along = end - start
    right, up = upright_axes(along.normalized())
    return assemble(node, from_axes(right * radius, along, up * radius, (start + end) * 0.5), look)
