"""`Shape3d` and its methods.

A program calls these for every shape in every frame, so each is O(1), in plain floats, and written out flat.
"""

from __future__ import annotations

import inspect
import struct
from collections.abc import Iterable, Iterator, Sequence
from operator import countOf
from typing import Any, TypeAlias, TypeGuard, Union

from numpy.typing import ArrayLike

from p3d_core import checks
from p3d_core._axis_arguments import axis_values, is_point, point_or_axes, three_floats
from p3d_core._errors import MAX_LEAVES, MAX_NESTING, LimitExceeded
from p3d_core._geometry import vec
from p3d_core._geometry.affine import Affine, axis_angle, compose, facing, to_affine
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.lazy_transform import (
    MOVED,
    SIZED,
    WHOLE,
    LazyTransform,
    factors_of,
    last_move_of,
    matrix_of,
    sized,
    then_moved,
    then_turned,
    turned,
)
from p3d_core._geometry.vec import Point, Vec3
from p3d_core._hooks import NotebookRepr
from p3d_core._scene import measure
from p3d_core._scene.appearance import Appearance, appearance_of, tinted
from p3d_core._scene.measure import Polygon3d
from p3d_core._scene.nodes import Node, Setting, Shape
from p3d_core._scene.tree_text import label
from p3d_core._scene2d.shape2d import Shape2d
from p3d_core._surface.color import ColorLike
from p3d_core._surface.material import Finish, finish_of, over


class Shape3d(Shape, NotebookRepr):
    """Something in a 3D scene. It never changes: each method returns a new shape.

    >>> tower = p3d.box(p3d.blue, 1, 4, 1).rotate(0, 45, 0).move(3, 2, 0)
    """

    __slots__ = ()

    @point_or_axes("xyz")
    def move(self, point: Any = ..., /, y: Any = ..., z: Any = ..., x: Any = ...) -> Shape3d:
        """Shift the shape: `move(1, 2, 3)`, `move(position)` or `move(y=2)`."""
        if y is ... or x is not ...:
            is_vector = type(point) is Vec3 and y is z is x is ...
            point, y, z = point if is_vector else axis_values("move", point, x, y, z)
        shape = Shape3d()
        shape._node = self._node
        shape._appearance = self._appearance
        m: Any = self._m
        if WHOLE < len(m) < MOVED:
            try:
                shape._m = then_moved(m, point, y, z)
            except struct.error:
                shape._m = then_moved(m, *axis_values("move", point, ..., y, z))
            return shape
        if not (type(point) is float and type(y) is float and type(z) is float):
            point, y, z = three_floats("move", point, y, z)
        if len(m) == WHOLE:
            a, b, c, u, d, e, f, v, g, h, i, w = m
            shape._m = (a, b, c, u + point, d, e, f, v + y, g, h, i, w + z)
        else:
            u, v, w = last_move_of(m)
            shape._m = then_moved(m, u + point, v + y, w + z)
        return shape

    def move_x(self, d: float) -> Shape3d:
        """Shift the shape to the right."""
        return self.move(checks.number("move_x", "d", d), 0.0, 0.0)

    def move_y(self, d: float) -> Shape3d:
        """Shift the shape up."""
        return self.move(0.0, checks.number("move_y", "d", d), 0.0)

    def move_z(self, d: float) -> Shape3d:
        """Shift the shape along Z, which points at a camera that has X to its right."""
        return self.move(0.0, 0.0, checks.number("move_z", "d", d))

    @point_or_axes("xyz")
    def rotate(self, point: Any = ..., /, y: Any = ..., z: Any = ..., x: Any = ...) -> Shape3d:
        """Turn about the world's origin, in degrees: first about X, then Y, then Z.

        So a shape that is moved first goes into orbit. Like `move`, it also takes one point, or keywords.

        >>> moon = p3d.sphere(p3d.gray, 0.3).move_x(4).rotate(0, 30, 0)
        """
        if y is ... or x is not ...:
            point, y, z = axis_values("rotate", point, x, y, z)
        shape = Shape3d()
        shape._node = self._node
        shape._appearance = self._appearance
        m = self._m
        if len(m) == SIZED:
            try:
                shape._m = then_turned(m, point, y, z)
                return shape
            except struct.error:
                pass
        point, y, z = three_floats("rotate", point, y, z)
        shape._m = turned(matrix_of(m), point, y, z)
        return shape

    def rotate_x(self, degrees: float) -> Shape3d:
        """Turn about the X axis, from Y towards Z."""
        return self.rotate(checks.number("rotate_x", "degrees", degrees), 0.0, 0.0)

    def rotate_y(self, degrees: float) -> Shape3d:
        """Turn about the Y axis: counter-clockwise, seen from above."""
        return self.rotate(0.0, checks.number("rotate_y", "degrees", degrees), 0.0)

    def rotate_z(self, degrees: float) -> Shape3d:
        """Turn about the Z axis, from X towards Y."""
        return self.rotate(0.0, 0.0, checks.number("rotate_z", "degrees", degrees))

    def rotate_about(self, axis: Point, degrees: float) -> Shape3d:
        """Turn about a line through the origin: counter-clockwise, seen from where `axis` points.

        >>> tumbling = p3d.cube(p3d.red, 1).rotate_about((1, 1, 0), 30)
        """
        axis = vec.direction("rotate_about", "axis", axis)
        return self._transformed(axis_angle(axis, checks.number("rotate_about", "degrees", degrees)))

    def transform(self, matrix: ArrayLike) -> Shape3d:
        """Apply a 3×3, 3×4 or 4×4 matrix, which multiplies points as columns: its last column is the move.

        >>> leaning = p3d.cube(p3d.red, 1).transform([(1, 0.5, 0), (0, 1, 0), (0, 0, 1)])
        """
        return self._transformed(to_affine("transform", matrix))

    def point_at(self, direction: Point) -> Shape3d:
        """Turn about the origin so that −Z, the shape's forward, lies along `direction`, with Y upright."""
        return self._transformed(facing(vec.direction("point_at", "direction", direction)))

    def scale(self, x: Any, y: float | None = None, z: float | None = None) -> Shape3d:
        """Grow or shrink about the origin, by one factor, by three or by a point. A negative one mirrors."""
        if y is None and z is None and type(x) is not float and is_point(x):
            x, y, z = checks.coordinates("scale", "the factors", x)
        elif y is None and z is None:
            x = y = z = checks.number("scale", "the factor", x)
        elif y is None or z is None:
            raise TypeError("scale takes one factor or three, got two: use scale(s) or scale(x, y, z)")
        else:
            x, y, z = axis_values("scale", x, ..., y, z)
        if isinstance(self._m, bytes) and len(self._m) == SIZED:
            a, e, i = factors_of(self._m)
            return assemble(self._node, sized(a * x, e * y, i * z), self._appearance)
        a, b, c, u, d, e, f, v, g, h, i, w = matrix_of(self._m)
        m = (a * x, b * x, c * x, u * x, d * y, e * y, f * y, v * y, g * z, h * z, i * z, w * z)
        return assemble(self._node, m, self._appearance)

    def fade(self, alpha: float) -> Shape3d:
        """Set the alpha of every leaf, from 0 (unseen) to 1 (solid). It replaces any earlier fade."""
        color, _, finish, tag = self._appearance
        return assemble(self._node, self._m, (color, checks.fraction("fade", "alpha", alpha), finish, tag))

    def tint(self, color: ColorLike) -> Shape3d:
        """Multiply every colour of the shape, its textures and lights too. White changes nothing.

        >>> hurt = p3d.textured_cube(p3d.checker(p3d.white, p3d.gray), 1).tint("salmon")
        """
        tint, faded = appearance_of("tint", color)[:2]
        if isinstance(self._node, Setting) and not self._node.takes_tint:
            raise TypeError("tint: a HUD, background or fog can't be tinted: make it in the colour you want")
        own, alpha, finish, tag = self._appearance
        return assemble(
            self._node, self._m, (tinted(own, tint), alpha if faded is None else faded, finish, tag)
        )

    def shiny(self, s: float) -> Shape3d:
        """Make a share of the surface, from 0 to 1, a mirror. Only a ray tracer shows it."""
        return self._finished(finish_of("shiny", shiny=s))

    def glassy(self, n: float) -> Shape3d:
        """Make it glass with this index of refraction, such as 1.5. Only a ray tracer shows it."""
        return self._finished(finish_of("glassy", glassy=n))

    def glowing(self, strength: float = 1) -> Shape3d:
        """Show it unlit, in its own colour. To a path tracer it is a lamp of this strength."""
        return self._finished(finish_of("glowing", glow=strength))

    def material(self, **fields: object) -> Shape3d:
        """Set these fields of `Material` on every leaf, and leave the rest."""
        return self._finished(finish_of("material", **fields))

    def tag(self, value: object) -> Shape3d:
        """Attach a value of your own. A leaf keeps the first, or innermost, that it was given."""
        color, alpha, finish, tag = self._appearance
        return assemble(self._node, self._m, (color, alpha, finish, tag or (value,)))

    def bounds(self) -> tuple[Vec3, Vec3] | None:
        """The lowest and the highest corner of the box around the shape, or `None` if it is empty.

        >>> p3d.cube(p3d.red, 2).move_x(5).bounds()
        (Vec3(x=4.0, y=-1.0, z=-1.0), Vec3(x=6.0, y=1.0, z=1.0))
        """
        return measure.bounds([self])

    def triangles(self) -> Doubles:
        """All its triangles in world space, as an (N, 3, 3) array, counter-clockwise from outside."""
        return measure.triangles([self])

    def polygons(self) -> list[Polygon3d]:
        """All its faces in world space: `points`, `color`, `alpha`, `material`, `texture`, `uvs`, `normals`.

        >>> len(p3d.cube(p3d.red, 1).polygons())
        6
        """
        return measure.polygons([self])

    def _transformed(self, outer: Affine) -> Shape3d:
        return assemble(self._node, compose(outer, matrix_of(self._m)), self._appearance)

    def _finished(self, outer: Finish) -> Shape3d:
        color, alpha, finish, tag = self._appearance
        return assemble(self._node, self._m, (color, alpha, over(outer, finish), tag))

    def __copy__(self) -> Shape3d:
        return self

    def __deepcopy__(self, memo: object) -> Shape3d:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return assemble, (self._node, self._m, self._appearance)

    def __repr__(self) -> str:
        return f"<Shape3d: {label(self)}>"


Shapes: TypeAlias = Union[Shape3d, Iterable["Shapes"]]  # noqa: UP007 (it refers to itself)
"""One 3D shape, or lists of them that may be nested: what `view` returns beside the camera."""


def assemble(node: Node, m: LazyTransform, look: Appearance) -> Shape3d:
    shape = Shape3d()
    shape._node, shape._m, shape._appearance = node, m, look
    return shape


def shape_tuple(function: str, shapes: object) -> tuple[Shape3d, ...]:
    """A user's shape, or nested iterables of them, as one flat tuple."""
    if isinstance(shapes, Shape3d):
        return (shapes,)
    if _is_flat(shapes):
        return tuple(shapes)
    found: list[Shape3d] = []
    open_lists: list[Iterator[object]] = [iter((shapes,))]
    while open_lists:
        for item in open_lists[-1]:
            if isinstance(item, Shape3d):
                found.append(item)
            elif isinstance(item, Iterable) and not isinstance(item, str | bytes | Vec3):
                if len(open_lists) > MAX_NESTING:
                    raise LimitExceeded(f"{function}: lists are nested past the limit, {MAX_NESTING:,} deep")
                if not _is_flat(item):
                    # A physics world goes through its tags, and may have none.
                    if type(item) is not list and checks.scene_hint(item):
                        raise not_a_shape(function, "shapes must be 3D shapes", item)
                    open_lists.append(iter(item))
                    break
                found += item
            else:
                raise not_a_shape(function, "shapes must be 3D shapes", item)
            if len(found) > MAX_LEAVES:
                raise LimitExceeded(f"{function}: there are more shapes than the limit, {MAX_LEAVES:,}")
        else:
            open_lists.pop()
    return tuple(found)


def _is_flat(shapes: object) -> TypeGuard[Sequence[Shape3d]]:
    """Whether this is a list or tuple of nothing but shapes."""
    return isinstance(shapes, (list, tuple)) and countOf(map(type, shapes), Shape3d) == len(shapes)


def not_a_shape(function: str, demand: str, item: object) -> TypeError:
    got = checks.describe(item) + checks.scene_hint(item)
    if isinstance(item, Shape2d):
        got = "a 2D shape: wrap it in p3d.hud(...) to draw it over the view"
    elif item is None:
        got += ": is a return missing? For no shape, use []"
    elif inspect.isroutine(item):
        got += ": call it, to make the shape"
    return TypeError(f"{function}: {demand}, got {got}")
