"""A depth-first walk over a scene's leaves, each with the transform and appearance that it inherits."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from p3d_core._geometry.affine import IDENTITY, Affine, compose, compose_pairs, stack
from p3d_core._geometry.arrays import Array, Doubles
from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._scene.appearance import PLAIN, fractions, tinted
from p3d_core._scene.nodes import Copies, Group, Node, Setting, Shape, check_size
from p3d_core._surface.material import UNFINISHED, Finish, over


class PlacedNode(NamedTuple):
    """A node where it stands. Inside `instances` it stands in N places, and `copies` comes after `m`."""

    node: Node
    m: Affine
    color: bytes
    alpha: float | Array | None
    finish: Finish
    tag: tuple[object, ...]
    copies: Doubles | None
    tints: Array | None
    """(N, 3) colours from 0 to 1, which replace `color`."""

    def matrices(self) -> Doubles:
        """(N, 3, 4), from the node's space to the world."""
        own = stack([self.m])
        return own if self.copies is None else compose_pairs(self.copies, own)


_WORLD = PlacedNode(Node(), IDENTITY, PLAIN[0], None, UNFINISHED, (), None, None)


def walk(shapes: Sequence[Shape], *, settings: bool = False) -> Iterator[PlacedNode]:
    """The leaves that are geometry; or with `settings` the others, entering only groups that have some."""
    if not settings:
        check_size(
            sum(shape._node.leaves for shape in shapes), sum(shape._node.triangles for shape in shapes)
        )
    path = [(_WORLD, _wanted(shapes, settings))]
    while path:
        outer, children = path[-1]
        for child in children:
            node, (color, alpha, finish, tag) = child._node, child._appearance
            placed = PlacedNode(
                node,
                matrix_of(child._m)
                if isinstance(node, Setting) and node.on_screen
                else compose(outer.m, matrix_of(child._m)),
                tinted(color, outer.color),
                alpha if outer.alpha is None else outer.alpha,
                over(outer.finish, finish),
                tag or outer.tag,
                outer.copies,
                outer.tints,
            )
            if isinstance(node, Group):
                inside = _inside(placed, node) if isinstance(node, Copies) else placed
                path.append((inside, _wanted(node.children, settings)))
                break
            yield placed
        else:
            path.pop()


def _wanted(shapes: Sequence[Shape], settings: bool) -> Iterator[Shape]:
    if settings:
        return iter([shape for shape in shapes if shape._node.has_settings])
    return (shape for shape in shapes if shape._node.triangles)


def _inside(outer: PlacedNode, node: Copies) -> PlacedNode:
    """Colours and alphas from further out win, as they were set later."""
    matrices, (copies, colors) = outer.matrices(), node.present()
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
