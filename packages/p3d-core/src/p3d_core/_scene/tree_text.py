"""A scene described in words, for `repr` and for debugging."""

from collections.abc import Sequence
from math import isfinite

from p3d_core._geometry.lazy_transform import matrix_of
from p3d_core._scene.appearance import PLAIN, unpack_color
from p3d_core._scene.nodes import Cached, Copies, Group, Shape

_MOST_CHILDREN, _MOST_LEVELS, _MOST_LINES = 12, 8, 200


def label(shape: Shape) -> str:
    """One line about a shape, without its children."""
    node, (color, alpha, finish, tag), m = shape._node, shape._appearance, matrix_of(shape._m)
    if isinstance(node, Copies):
        words = [f"instances ×{node.count:,}"]
    elif isinstance(node, Group):
        words = [f"{'cached3d' if isinstance(node, Cached) else 'group3d'} of {len(node.children):,}"]
    else:
        words = [node.name]
    if color != PLAIN[0]:
        words.append("#" + bytes(map(round, unpack_color(color))).hex())
    if any(m[3::4]):
        words.append(f"at ({m[3]:z.4g}, {m[7]:z.4g}, {m[11]:z.4g})")
    if not all(map(isfinite, m)):
        words.append("not finite")
    if alpha is not None:
        words.append(f"alpha={alpha:.3g}")
    words += [f"{name}={getattr(finish.material, name)}" for name in sorted(finish.names)]
    words += [f"tag={value!r}" for value in tag]
    return " ".join(words)


def outline(shapes: Sequence[Shape]) -> str:
    """The scene as an indented tree, cut short where it is very wide or deep."""
    lines: list[str] = []

    def add(children: Sequence[Shape], level: int) -> None:
        shown = 0
        for child in children[: _MOST_CHILDREN if level < _MOST_LEVELS else 0]:
            if len(lines) >= _MOST_LINES:
                break
            lines.append("  " * level + label(child))
            shown += 1
            if isinstance(child._node, Group):
                add(child._node.children, level + 1)
        if shown < len(children):
            lines.append("  " * level + f"... and {len(children) - shown:,} more")

    add(shapes, 0)
    return "\n".join(lines)
