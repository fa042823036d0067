"""`Shape2d`: a form or a group with a place, and the walk that finds its leaves."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from p3d_core import checks
from p3d_core._axis_arguments import axis_values, point_or_axes
from p3d_core._errors import MAX_LEAVES, MAX_NESTING, LimitExceeded
from p3d_core._hooks import NotebookRepr
from p3d_core._scene2d.extents import extent
from p3d_core._scene2d.forms import Form, Oval, Placed, Point2d, Polygon, Rectangle, Typing, corners, cos_sin
from p3d_core._surface.color import Color

# X, Y, angle, scale, and the alpha if `fade` has set one.
_Place: TypeAlias = tuple[float, float, float, float, float | None]
_ORIGIN: _Place = (0.0, 0.0, 0.0, 1.0, None)


@dataclass(frozen=True, slots=True)
class Polygon2d:
    """One filled leaf of a 2D shape, in screen coordinates."""

    points: tuple[Point2d, ...]
    color: Color
    alpha: float


class Group2d:
    """The members of a group, and totals that let a limit be checked without a walk."""

    __slots__ = ("depth", "leaves", "members", "takes_typing")

    def __init__(self, members: tuple["Shape2d", ...]) -> None:
        forms = [member._form for member in members]
        inner = [form for form in forms if isinstance(form, Group2d)]
        self.members = members
        self.takes_typing: bool = Typing in map(type, forms) or any(group.takes_typing for group in inner)
        self.depth: int = 1 + max([group.depth for group in inner], default=0)
        self.leaves: int = min(len(members) + sum([group.leaves - 1 for group in inner]), MAX_LEAVES + 1)


class Shape2d(NotebookRepr):
    """A flat shape, to be drawn over a view with `hud`. Its methods return a new shape.

    >>> badge = p3d.hexagon(p3d.orange, 30).rotate(30).move(-200, 150)
    """

    __slots__ = ("_form", "_place")

    def __init__(self, _form: Form | Group2d, _place: _Place = _ORIGIN, /) -> None:
        self._form = _form
        self._place = _place

    @point_or_axes("xy")
    def move(self, point: Any = ..., /, y: Any = ..., x: Any = ...) -> "Shape2d":
        """Move right by `x` and up by `y` logical pixels: `move(3, 4)`, `move(point)` or `move(y=4)`."""
        if type(point) is type(y) is float and x is ...:
            return self._moved(point, y)
        return self._moved(*axis_values("move", point, x, y))

    def move_x(self, d: float) -> "Shape2d":
        """Move right by `d` logical pixels."""
        return self._moved(checks.number("move_x", "d", d), 0.0)

    def move_y(self, d: float) -> "Shape2d":
        """Move up by `d` logical pixels."""
        return self._moved(0.0, checks.number("move_y", "d", d))

    def rotate(self, degrees: float) -> "Shape2d":
        """Turn counter-clockwise about the shape's own position."""
        x, y, angle, scale, alpha = self._place
        angle = (angle + checks.number("rotate", "degrees", degrees)) % 360
        return Shape2d(self._form, (x, y, angle, scale, alpha))

    def scale(self, s: float) -> "Shape2d":
        """Make `s` times as large, about the shape's own position."""
        x, y, angle, scale, alpha = self._place
        scale *= checks.number("scale", "s", s)
        if scale < 0:
            angle, scale = (angle + 180) % 360, -scale
        return Shape2d(self._form, (x, y, angle, scale, alpha))

    def fade(self, alpha: float) -> "Shape2d":
        """Set the alpha of every leaf, from 0 (invisible) to 1 (solid). It replaces any earlier `fade`."""
        x, y, angle, scale, _ = self._place
        return Shape2d(self._form, (x, y, angle, scale, checks.fraction("fade", "alpha", alpha)))

    def bounds(self) -> tuple[Point2d, Point2d] | None:
        """`((left, bottom), (right, top))` of the upright box around it, or `None` for an empty group.

        Words are as wide as their longest line, and each line is 1.3 times their size high.

        >>> p3d.rectangle(p3d.red, 40, 10).move(100, 0).bounds()
        ((80.0, -5.0), (120.0, 5.0))
        """
        if not (boxes := list(filter(None, map(extent, leaves(self))))):
            return None
        lefts, bottoms, rights, tops = zip(*boxes, strict=True)
        return (min(lefts), min(bottoms)), (max(rights), max(tops))

    def polygons(self) -> list[Polygon2d]:
        """The filled leaves in paint order, each with `points`, `color` and `alpha`.

        A circle or oval has 64 points. Lines, words and images are left out.

        >>> p3d.square(p3d.red, 2).move(10, 0).polygons()[0].points
        ((9.0, -1.0), (11.0, -1.0), (11.0, 1.0), (9.0, 1.0))
        """
        result = []
        for form, x, y, angle, scale, alpha in leaves(self):
            if isinstance(form, Oval | Rectangle | Polygon):
                cos, sin = cos_sin(angle)
                cos, sin = cos * scale, sin * scale
                points = [(x + cos * u - sin * v, y + sin * u + cos * v) for u, v in corners(form)]
                result.append(Polygon2d(tuple(points), form.color, alpha))
        return result

    def _moved(self, dx: float, dy: float) -> "Shape2d":
        x, y, angle, scale, alpha = self._place
        return Shape2d(self._form, (x + dx, y + dy, angle, scale, alpha))

    def __repr__(self) -> str:
        form, (x, y, *_) = self._form, self._place
        kind = f"group of {len(form.members)}" if isinstance(form, Group2d) else type(form).__name__.lower()
        return f"<Shape2d: {kind} at ({x:g}, {y:g})>"

    def __copy__(self) -> "Shape2d":
        return self

    def __deepcopy__(self, memo: object) -> "Shape2d":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        if isinstance(self._form, Group2d):
            return _from_rows, (_to_rows(self._form), self._place)
        return Shape2d, (self._form, self._place)


def leaves(*shapes: Shape2d) -> Iterator[Placed]:
    """Every leaf in paint order, placed on the screen."""
    whole = Group2d(shapes)
    if whole.depth - 1 > MAX_NESTING:
        raise LimitExceeded(
            f"2D groups are {whole.depth - 1:,} deep, past the limit of {MAX_NESTING:,} nested groups: "
            "collect shapes in a list, and group them once"
        )
    if whole.leaves > MAX_LEAVES:
        raise LimitExceeded(f"2D shapes have more than the limit of {MAX_LEAVES:,} leaves")
    stack = [(iter(shapes), _ORIGIN)]
    while stack:
        members, (x0, y0, angle0, scale0, alpha0) = stack[-1]
        cos, sin = cos_sin(angle0)
        cos, sin = cos * scale0, sin * scale0
        for shape in members:
            form, (x, y, angle, scale, alpha) = shape._form, shape._place
            x, y = x0 + cos * x - sin * y, y0 + sin * x + cos * y
            angle, scale = (angle0 + angle) % 360, scale0 * scale
            if alpha0 is not None:
                alpha = alpha0
            if not isinstance(form, Group2d):
                yield Placed(form, x, y, angle, scale, 1.0 if alpha is None else alpha)
            elif form.leaves:
                stack.append((iter(form.members), (x, y, angle, scale, alpha)))
                break
        else:
            stack.pop()


# One group's members, where an inner group is the number of an earlier row.
_Row: TypeAlias = list[tuple[Form | int, _Place]]


def _to_rows(root: Group2d) -> list[_Row]:
    """A flat table, since pickle recurses. A group that is used many times has one row."""
    found, waiting = {root: None}, [root]
    while waiting:
        for member in waiting.pop().members:
            if isinstance(member._form, Group2d) and member._form not in found:
                found[member._form] = None
                waiting.append(member._form)
    row = {group: i for i, group in enumerate(sorted(found, key=lambda group: group.depth))}
    return [
        [(row[m._form] if isinstance(m._form, Group2d) else m._form, m._place) for m in group.members]
        for group in row
    ]


def _from_rows(rows: list[_Row], place: _Place) -> Shape2d:
    groups: list[Group2d] = []
    for row in rows:
        members = [Shape2d(groups[form] if isinstance(form, int) else form, at) for form, at in row]
        groups.append(Group2d(tuple(members)))
    return Shape2d(groups[-1], place)
