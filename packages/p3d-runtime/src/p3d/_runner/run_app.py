"""Running an app in a window."""

from collections.abc import Sequence
from dataclasses import replace

from p3d_core import checks
from p3d_core._app.apps import AN_APP, App, Model, window_size
from p3d_core._scene.rendering import A_RENDERING, Rendering
from p3d_core._scene.shape3d import Shape3d


def run_app3d(
    app: App[Model],
    *,
    backend: str | None = None,
    rendering: Rendering | None = None,
    title: str | None = None,
    size: Sequence[int] | None = None,
    fullscreen: bool = False,
    debug_keys: bool = True,
    frames: int | None = None,
    **options: object,
) -> Model:
    """Open a window and play the app, until the window is closed or `stop` ends it. Returns the last model.

    `update` runs 60 times a second whatever the frame rate; below 12 frames a second the game slows down.
    `rendering`, `title` and `size` replace the app's own. F1 in the window lists the debug keys, which the
    app gets instead if `debug_keys` is false. With `frames` it ends after that many, and waits for no page to
    open. `options` go to the backend, such as `msaa=0` for OpenGL.

    >>> app = p3d.picture3d(p3d.camera(eye=(2, 2, 3), target=(0, 0, 0)), p3d.cube(p3d.red, 1))
    >>> run_app3d(app)  # doctest: +SKIP
    """
    # Imported here to keep the developer tools out of `import p3d`.
    from p3d._runner.loop import run_window

    function = "run_app3d"
    if isinstance(app, Shape3d | list):
        raise TypeError(
            f"{function}: app must be {AN_APP}, got {checks.describe(app)}: for shapes, use p3d.show"
        )
    checks.instance(function, "app", app, App, AN_APP)
    title = app.title if title is None else checks.instance(function, "title", title, str, "a string")
    size = app.size if size is None else window_size(function, size)
    rendering = app.rendering if rendering is None else rendering
    checks.instance(function, "rendering", rendering, Rendering, A_RENDERING)
    last: Model = run_window(
        replace(app, title=title, size=size, rendering=rendering),
        backend=backend,
        fullscreen=checks.flag(function, "fullscreen", fullscreen),
        debug_keys=checks.flag(function, "debug_keys", debug_keys),
        frames=None if frames is None else checks.whole(function, "frames", frames, 1),
        options=options,
    )
    return last
