"""Single flat polygons. Making one only packs its numbers: the frame triangulates all of them at once."""

import struct
from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any

from p3d_core import checks
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.vec import Point
from p3d_core._scene.appearance import PLAIN, Appearance, appearance_of
from p3d_core._scene.nodes import Layout, LoosePolygon
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import ColorLike
from p3d_core._surface.material import finish_of
from p3d_core._surface.texture import TextureLike, to_texture

_pack_point, _pack_uv = struct.Struct("3d").pack, struct.Struct("2d").pack
_PACKING_ERRORS = (struct.error, TypeError, ValueError, OverflowError)
_FLAT, _SMOOTH = Layout(), Layout(normals=True)
_SHEET: Appearance = (PLAIN[0], None, finish_of("textured_quad", two_sided=True), ())


@checks.color_first
def polygon3d(color: ColorLike, points: Iterable[Point]) -> Shape3d:
    """A flat polygon, concave too. It is seen from the side where its points run counter-clockwise.

    >>> sail = polygon3d(p3d.white, [(0, 0, 0), (2, 0, 0), (0, 3, 0)])
    """
    look = appearance_of("polygon3d", color)
    corners = points if type(points) is list and len(points) > 2 else _corners("polygon3d", points)
    try:
        data = b"".join(starmap(_pack_point, corners))
    except _PACKING_ERRORS:
        data = b"".join([_pack_point(*checks.coordinates("polygon3d", "each point", p)) for p in corners])
    # Written out, since a program may make thousands in a frame, and each call costs time.
    node, shape = object.__new__(LoosePolygon), Shape3d()
    node.data, node.layout, node.triangles = data, _FLAT, len(corners) - 2
    shape._node, shape._m, shape._appearance = node, IDENTITY, look
    return shape


@checks.color_first
def smooth_polygon3d(color: ColorLike, points: Iterable[tuple[Point, Point]]) -> Shape3d:
    """A polygon from (point, normal) pairs, lit as if it curved.

    >>> up = (0, 0, 1)
    >>> petal = smooth_polygon3d("pink", [((0, 0, 0), up), ((1, 0, 0), (1, 0, 1)), ((0, 1, 0), up)])
    """
    look = appearance_of("smooth_polygon3d", color)
    return assemble(_paired("smooth_polygon3d", points, _SMOOTH), IDENTITY, look)


def textured_polygon3d(src: TextureLike, points: Iterable[tuple[Point, Sequence[float]]]) -> Shape3d:
    """A polygon from (point, (u, v)) pairs, where (0, 0) is the image's top left and (1, 1) its bottom right.

    >>> tiles = p3d.checker(p3d.white, p3d.black)
    >>> flag = textured_polygon3d(tiles, [((0, 0, 0), (0, 1)), ((1, 0, 0), (1, 1)), ((0, 1, 0), (0, 0))])
    """
    layout = Layout(texture=to_texture("textured_polygon3d", src))
    return assemble(_paired("textured_polygon3d", points, layout), IDENTITY, PLAIN)


def textured_quad(src: TextureLike, p0: Point, p1: Point, p2: Point, p3: Point) -> Shape3d:
    """A sheet with the image's top left, top right, bottom right and bottom left at these points.

    It is seen from both sides.

    >>> poster = textured_quad(p3d.checker("red", "white"), (0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0))
    """
    layout = Layout(texture=to_texture("textured_quad", src))
    corners = [(p0, (0, 0)), (p3, (0, 1)), (p2, (1, 1)), (p1, (1, 0))]
    return assemble(_paired("textured_quad", corners, layout), IDENTITY, _SHEET)


def _corners(function: str, points: Any) -> list[Any]:
    if isinstance(points, str) or not isinstance(points, Iterable):
        raise TypeError(f"{function}: points must be a list, got {checks.describe(points)}")
    corners: list[Any] = checks.unmasked(points).tolist() if hasattr(points, "tolist") else list(points)
    if len(corners) < 3:
        raise ValueError(f"{function} needs at least 3 points, got {len(corners)}")
    return corners


def _paired(function: str, points: object, layout: Layout) -> LoosePolygon:
    corners = _corners(function, points)
    name, axes, pack = ("normal", "xyz", _pack_point) if layout.normals else ("(u, v)", "uv", _pack_uv)
    try:
        data = [_pack_point(*point) + pack(*extra) for point, extra in corners]
    except _PACKING_ERRORS:
        data = []
        for pair in corners:
            if not isinstance(pair, tuple | list) or len(pair) != 2:
                got = checks.describe(pair)
                raise TypeError(f"{function}: each of points must be (point, {name}), got {got}") from None
            point = checks.coordinates(function, "each point", pair[0])
            data.append(
                _pack_point(*point) + pack(*checks.coordinates(function, f"each {name}", pair[1], axes))
            )
    return LoosePolygon(b"".join(data), layout, len(corners) - 2)
