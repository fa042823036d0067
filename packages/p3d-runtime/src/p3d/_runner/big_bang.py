"""The event-driven way to write a game: a callback for each thing that happens."""

import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from p3d._assets.cursors import to_cursor
from p3d_core import checks
from p3d_core._app.apps import App, window_size
from p3d_core._app.big_bang import BigBang
from p3d_core._app.simulation import checked_time
from p3d_core._geometry.camera import Camera
from p3d_core._scene.shape3d import Shapes
from p3d_core._surface.texture import TextureLike

State = TypeVar("State")

_FUNCTION = "big_bang3d"
_DISPLAY_MODES = ("normal", "fullscreen", "hide-menu-bar")
# X11 keeps a window's place in 16 bits.
_FARTHEST = 32_767


def big_bang3d(
    state: State,
    *,
    on_frame: Callable[[State, int, float], State] | None = None,
    on_key: Callable[[State, int, float, str], State] | None = None,
    on_release: Callable[[State, int, float, str], State] | None = None,
    on_mouse: Callable[[State, int, float, int, int, str], State] | None = None,
    on_draw: Callable[[State, int, float], tuple[Camera, Shapes] | Shapes] | None = None,
    valid_state: Callable[[State, int, float], object] | None = None,
    stop_state: Callable[[State, int, float], object] | None = None,
    name: str = "World3D",
    width: int = 512,
    height: int = 512,
    x: int | None = None,
    y: int | None = None,
    display_mode: str = "normal",
    cursor: TextureLike | None = None,
    frame_delay: float = 1000 / 30,
    backend: str | None = None,
    **options: object,
) -> State:
    """Open a window and run a game made of callbacks. Returns the last state.

    Each callback starts with `(state, n, t)`: the frame number, and milliseconds since this call. A frame calls
    `on_frame`, then `on_key(…, key)`, `on_release(…, key)` and `on_mouse(…, x, y, event)` for what the player
    did, all of which return the next state. Then `on_draw` returns `(camera, shapes)`, or shapes alone, and
    the rest of `frame_delay` milliseconds is slept. After every change, a false `valid_state` raises
    `InvalidState`, and a true `stop_state`, like closing the window, makes the frame the last.

    `x` and `y` place the window. `display_mode` is `"normal"`, `"fullscreen"` or `"hide-menu-bar"`. `cursor`
    is a name, such as `"hand"`, or an image. `options` go to the backend, such as `msaa=4` for OpenGL.

    >>> def draw(state, n, t):
    ...     return p3d.cube(p3d.red, 1).rotate(0, t / 10, 0)
    >>> big_bang3d(0, on_draw=draw)  # doctest: +SKIP
    """
    # Imported here to keep the developer tools out of `import p3d`.
    from p3d._runner.loop import run_window

    called = time.perf_counter()
    callbacks: dict[str, Callable[..., Any] | None] = {
        "on_frame": on_frame,
        "on_key": on_key,
        "on_release": on_release,
        "on_mouse": on_mouse,
        "on_draw": on_draw,
        "valid_state": valid_state,
        "stop_state": stop_state,
    }
    if isinstance(state, App):
        raise TypeError(f"{_FUNCTION}: state must be the first state, got an app: use p3d.run_app3d(app)")
    _refuse_unknown_callbacks(options, callbacks)
    if not isinstance(display_mode, str) or display_mode not in _DISPLAY_MODES:
        raise ValueError(
            f"{_FUNCTION}: display_mode must be 'normal', 'fullscreen' or 'hide-menu-bar', "
            f"got {checks.describe(display_mode)}"
        )
    size = checks.whole(_FUNCTION, "width", width, 1), checks.whole(_FUNCTION, "height", height, 1)
    title = checks.instance(_FUNCTION, "name", name, str, "a string")
    window = {
        "fullscreen": display_mode == "fullscreen",
        "borderless": display_mode == "hide-menu-bar",
        "x": None if x is None else checks.whole(_FUNCTION, "x", x, -_FARTHEST, _FARTHEST),
        "y": None if y is None else checks.whole(_FUNCTION, "y", y, -_FARTHEST, _FARTHEST),
        "cursor": to_cursor(_FUNCTION, cursor),
        "crossings": True,
    }
    delay = checked_time(_FUNCTION, "frame_delay", frame_delay)
    given = {key: callback for key, callback in callbacks.items() if callback is not None}
    program = BigBang(state, given, delay, title, window_size(_FUNCTION, size), window)
    last: State = run_window(program, backend=backend, options=options, clock=time, started=called)
    return last


def _refuse_unknown_callbacks(options: Mapping[str, object], callbacks: Mapping[str, object]) -> None:
    """A misspelt callback would otherwise be reported as an unknown option of the backend."""
    for name, value in options.items():
        if name.startswith("on_") or (callable(value) and name.startswith(("to_", "stop_", "valid_"))):
            raise TypeError(f"{_FUNCTION}: there is no callback {name!r}: they are {', '.join(callbacks)}")
