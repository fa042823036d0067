"""The leaves of a scene in list order, each with what the shapes around it did to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from p3d_core._geometry.affine import IDENTITY, Affine, compose, compose_pairs, stack
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._scene.appearance import PLAIN, fractions, tinted
from p3d_core._scene.nodes import Body, Copies, Group, Setting, check_size
from p3d_core._surface.material import UNFINISHED, Finish, over

if TYPE_CHECKING:
    from p3d_core._scene.shape3d import Shape3d


class Placed(NamedTuple):
    """A body where it stands. Inside `instances` it stands in N places, and `copies` comes after `m`."""

    body: Body
    m: Affine
    color: bytes
    alpha: float | Array | None
    finish: Finish
    tag: tuple[object, ...]
    copies: Doubles | None
    tints: Array | None
    """(N, 3) colours from 0 to 1, which replace `color`."""

    def matrices(self) -> Doubles:
        """(N, 3, 4), from the body's space to the world."""
        own = stack([self.m])
        return own if self.copies is None else compose_pairs(self.copies, own)


_WORLD = Placed(Body(), IDENTITY, PLAIN[0], None, UNFINISHED, (), None, None)


def walk(shapes: Sequence[Shape3d], *, settings: bool = False) -> Iterator[Placed]:
    """The leaves that are geometry; or with `settings` the others, entering only groups that have some."""
    if not settings:
        check_size(
            sum(shape._body.leaves for shape in shapes), sum(shape._body.triangles for shape in shapes)
        )
    path = [(_WORLD, _wanted(shapes, settings))]
    while path:
        outer, children = path[-1]
        for child in children:
            body, (color, alpha, finish, tag) = child._body, child._look
            placed = Placed(
                body,
                child._m
                if isinstance(body, Setting) and body.on_screen
                else compose(outer.m, matrix_of(child._m)),
                tinted(color, outer.color),
                alpha if outer.alpha is None else outer.alpha,
                over(outer.finish, finish),
                tag or outer.tag,
                outer.copies,
                outer.tints,
            )
            if isinstance(body, Group):
                inside = _inside(placed, body) if isinstance(body, Copies) else placed
                path.append((inside, _wanted(body.children, settings)))
                break
            yield placed
        else:
            path.pop()


def _wanted(shapes: Sequence[Shape3d], settings: bool) -> Iterator[Shape3d]:
    if settings:
        return iter([shape for shape in shapes if shape._body.has_settings])
    return (shape for shape in shapes if shape._body.triangles)


def _inside(outer: Placed, body: Copies) -> Placed:
    """Colours and alphas from further out win, as they were set later."""
    matrices, (copies, colors) = outer.matrices(), body.present()
    own, count = None if colors is None else np.tile(colors, (len(matrices), 1)), len(copies)
    tints, alpha = outer.tints, outer.alpha
    if tints is not None:
        tints = tints.repeat(count, axis=0)
    elif own is not None:
        tints = own[:, :3] * fractions(outer.color)
    if isinstance(alpha, np.ndarray):
        alpha = alpha.repeat(count)
    elif alpha is None and own is not None and own.shape[1] == 4:
        alpha = own[:, 3]
    return outer._replace(m=IDENTITY, alpha=alpha, copies=compose_pairs(matrices, copies), tints=tints)
