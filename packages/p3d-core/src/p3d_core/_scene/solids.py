"""Boxes, spheres and the other solids. All of one kind share a mesh, so they are drawn as one batch."""

import functools
import struct
from collections.abc import Callable

from p3d_core import checks
from p3d_core._geometry import solids
from p3d_core._geometry.lazy_transform import sized
from p3d_core._geometry.mesh import Mesh
from p3d_core._scene.appearance import PLAIN, Appearance, appearance_of, is_remembered
from p3d_core._scene.nodes import Surface
from p3d_core._scene.shape3d import Shape3d, assemble
from p3d_core._surface.color import ColorLike
from p3d_core._surface.texture import TextureLike, to_texture

_MOST_SEGMENTS = 4096
_BOX = Surface("box", solids.unit_cube())
_PLANE = Surface("plane", solids.unit_plane())
_ROUND: dict[str, Callable[[int], Mesh]] = {
    "sphere": solids.unit_sphere,
    "cylinder": solids.unit_cylinder,
    "cone": solids.unit_cone,
}
_MOST_CUBES_KEPT = 4096
_last_cubes: dict[object, tuple[float, bytes, Appearance]] = {}
"""The size, transform and appearance of the last cube of each colour, which the next mostly shares."""


@checks.color_first
def cube(color: ColorLike, size: float) -> Shape3d:
    """A cube, centred on the origin.

    >>> die = cube(p3d.white, 1)
    """
    # Always a new shape, since a program may tell two apart, as the keys of a dict.
    shape = Shape3d()
    shape._node = _BOX
    try:
        last_size, shape._m, shape._appearance = _last_cubes[color]
        if last_size is size:
            return shape
        keeps = True
    except (KeyError, TypeError):
        keeps = False
    if not keeps:
        shape._appearance, keeps = appearance_of("cube", color), is_remembered(color)
        if len(_last_cubes) >= _MOST_CUBES_KEPT:
            _last_cubes.clear()
    if not ((type(size) is float and size >= 0.0) or (type(size) is int and 0 <= size < 1 << 29)):
        size = _side(size)
    shape._m = m = sized(size, size, size)
    if keeps:
        _last_cubes[color] = size, m, shape._appearance
    return shape


@checks.color_first
def box(color: ColorLike, width: float, height: float, depth: float) -> Shape3d:
    """A box, centred on the origin: `width` along X, `height` along Y, `depth` along Z.

    >>> door = box(p3d.brown, 1, 2, 0.1)
    """
    look, length = appearance_of("box", color), checks.length
    try:
        m = sized(width, height, depth)
        if width >= 0 and height >= 0 and depth >= 0:
            return assemble(_BOX, m, look)
    except (struct.error, TypeError, ArithmeticError):
        pass  # The checks say what is wrong.
    x, y, z = length("box", "width", width), length("box", "height", height), length("box", "depth", depth)
    return assemble(_BOX, sized(x, y, z), look)


@checks.color_first
def plane(color: ColorLike, width: float, depth: float) -> Shape3d:
    """A flat rectangle at Y = 0, seen from above.

    >>> lawn = plane(p3d.green, 20, 20)
    """
    look = appearance_of("plane", color)
    x, z = checks.length("plane", "width", width), checks.length("plane", "depth", depth)
    return assemble(_PLANE, sized(x, 1.0, z), look)


@checks.color_first
def sphere(color: ColorLike, radius: float, *, segments: int = 32) -> Shape3d:
    """A ball, centred on the origin, with `segments` faces around its equator.

    >>> ball = sphere(p3d.orange, 0.5)
    """
    look, r = appearance_of("sphere", color), checks.length("sphere", "radius", radius)
    return assemble(round_node("sphere", segments), sized(r, r, r), look)


@checks.color_first
def cylinder(color: ColorLike, radius: float, height: float, *, segments: int = 32) -> Shape3d:
    """An upright cylinder, centred on the origin.

    >>> pillar = cylinder(p3d.gray, 0.3, 4)
    """
    return _upright("cylinder", color, radius, height, segments)


@checks.color_first
def cone(color: ColorLike, radius: float, height: float, *, segments: int = 32) -> Shape3d:
    """A cone with its tip up. The origin is halfway between base and tip.

    >>> fir = cone(p3d.dark_green, 1, 3)
    """
    return _upright("cone", color, radius, height, segments)


@checks.color_first
def torus(color: ColorLike, radius: float, tube: float, *, segments: int = 32) -> Shape3d:
    """A ring that lies flat around Y: `radius` to the middle of its tube, whose own radius is `tube`.

    >>> doughnut = torus("pink", 1, 0.4)
    """
    look = appearance_of("torus", color)
    radius, tube = checks.length("torus", "radius", radius), checks.length("torus", "tube", tube)
    size = radius + tube
    # Rounded, so that rings of equal proportions share a mesh.
    share = round(tube / size, 9) if size and tube / size >= 0 else 0.5
    node = _torus_node(share, checks.whole("torus", "segments", segments, 3, _MOST_SEGMENTS))
    return assemble(node, sized(size, size, size), look)


def textured_cube(src: TextureLike, size: float) -> Shape3d:
    """A cube with the image on all six faces, upright on the four sides.

    >>> crate = textured_cube(p3d.checker(p3d.brown, p3d.dark_brown), 1)
    """
    node = Surface("textured_cube", _BOX.mesh, to_texture("textured_cube", src))
    s = checks.length("textured_cube", "size", size)
    return assemble(node, sized(s, s, s), PLAIN)


def _side(size: object) -> float:
    if isinstance(size, tuple | list):
        raise TypeError("cube: size must be one number: for three, use box(color, width, height, depth)")
    return checks.length("cube", "size", size)


def round_node(name: str, segments: int) -> Surface:
    if type(segments) is not int or not 3 <= segments <= _MOST_SEGMENTS:
        segments = checks.whole(name, "segments", segments, 3, _MOST_SEGMENTS)
    return _round_node(name, segments)


def _upright(name: str, color: ColorLike, radius: float, height: float, segments: int) -> Shape3d:
    look = appearance_of(name, color)
    r, h = checks.length(name, "radius", radius), checks.length(name, "height", height)
    return assemble(round_node(name, segments), sized(r, h, r), look)


@functools.lru_cache(64)
def _round_node(name: str, segments: int) -> Surface:
    return Surface(name, _ROUND[name](segments))


@functools.lru_cache(64)
def _torus_node(tube: float, segments: int) -> Surface:
    return Surface("torus", solids.torus_mesh(1 - tube, tube, segments))
