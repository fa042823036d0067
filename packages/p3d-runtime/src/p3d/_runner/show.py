"""A window to look at shapes from every side."""

import os
from collections.abc import Sequence

from p3d._output.notebook import show_inline
from p3d._runner.run_app import run_app3d
from p3d_core import checks
from p3d_core._app.apps import DEFAULT_SIZE, DEFAULT_TITLE, App, game3d, window_size
from p3d_core._app.orbit import Orbit, OrbitControls
from p3d_core._kinds.marks import MarkNode
from p3d_core._scene.appearance import fractions
from p3d_core._scene.atmosphere import background
from p3d_core._scene.groups import cached3d
from p3d_core._scene.shape3d import Shape3d, Shapes, shape_tuple
from p3d_core._scene.walk import PlacedNode, walk

# Of the way from black to white: what is paler than this is lost on a white background.
_PALE = 0.9


def backdrop(shapes: Sequence[Shape3d]) -> list[Shape3d]:
    """A dark background for white points and lines, which have no shading to set them off from the usual one."""
    if not all(map(_is_white_mark, walk(shapes))) or not any(walk(shapes)):
        return []
    return [] if any(walk(shapes, settings=True)) else [background((32, 34, 40))]


def _is_white_mark(leaf: PlacedNode) -> bool:
    if not isinstance(leaf.node, MarkNode) or leaf.tints is not None:
        return False
    levels = leaf.node.marks.colors
    darkest = 1 if levels is None else levels[:: len(levels) // 1000 + 1, :, :3].min() / 255
    return bool(darkest * fractions(leaf.color).min() > _PALE)


def orbit_app(shapes: Shapes, title: str = DEFAULT_TITLE) -> App[Orbit]:
    """An app that shows shapes under an orbit camera, which starts where `fit_camera` puts it."""
    given = shape_tuple("show", shapes)
    controls = OrbitControls(cached3d([*given, *backdrop(given)]))
    return game3d(controls.view, controls.update, Orbit(), title=title)


def show(
    shapes: Shapes,
    *,
    title: str = DEFAULT_TITLE,
    size: Sequence[int] = DEFAULT_SIZE,
    backend: str | None = None,
) -> None:
    """Open a window on shapes of any size, and return when it is closed.

    In a notebook, with p3d-web installed, it puts a viewer under the cell and returns at once.

    Drag, or use the arrows, to turn them. Drag with the right or middle button, or hold Shift, to move them.
    The wheel, + and − zoom, and R goes back to the start.

    >>> show(p3d.torus(p3d.orange, 1, 0.3))  # doctest: +SKIP
    """
    if isinstance(shapes, App):
        raise TypeError("show: shapes must be 3D shapes, got an app: run it with p3d.run_app3d(app)")
    if isinstance(shapes, str | os.PathLike):
        raise TypeError("show: shapes must be 3D shapes, got a file name: write show(p3d.load_model(path))")
    checks.instance("show", "title", title, str, "a string")
    app, size = orbit_app(shapes, title), window_size("show", size)
    if not show_inline(app, size, backend):
        run_app3d(app, size=size, backend=backend)
