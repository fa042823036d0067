"""The event-driven way to write a game: a callback for each thing that happens."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any

from p3d._assets.cursors import to_cursor
from p3d._devtools import debug_ui
from p3d._devtools.debug_keys import DebugKeys
from p3d._devtools.raytrace_preview import RaytracePreview
from p3d._plugins.windows import closing_window, open_window, wait_until_open
from p3d._runner.fixed_timestep import Clock
from p3d._runner.gc_pause import gc_paused
from p3d._runner.presenter import Presenter
from p3d_core import checks
from p3d_core._app.apps import App, window_size
from p3d_core._app.callback_events import Listener, MouseCrossing
from p3d_core._app.callback_state import State, World
from p3d_core._app.events import Event, FocusLost, KeyDown, KeyUp, MouseUp
from p3d_core._app.simulation import checked_time
from p3d_core._contract.window import Window, WindowSpec
from p3d_core._geometry.area import Screen
from p3d_core._geometry.camera import Camera
from p3d_core._scene.rendering import default_rendering
from p3d_core._scene.shape3d import Shapes
from p3d_core._scene.view import View
from p3d_core._surface.texture import TextureLike

_FUNCTION = "big_bang3d"
_DISPLAY_MODES = ("normal", "fullscreen", "hide-menu-bar")
_LEAST_SLEEP = 0.001
_PAUSED_FRAME = 1 / 30
_PAUSED = "Paused: the right arrow steps, F8 goes on"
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
    spec = WindowSpec(
        checks.instance(_FUNCTION, "name", name, str, "a string"),
        window_size(_FUNCTION, size),
        fullscreen=display_mode == "fullscreen",
        borderless=display_mode == "hide-menu-bar",
        x=None if x is None else checks.whole(_FUNCTION, "x", x, -_FARTHEST, _FARTHEST),
        y=None if y is None else checks.whole(_FUNCTION, "y", y, -_FARTHEST, _FARTHEST),
        cursor=to_cursor(_FUNCTION, cursor),
        crossings=True,
    )
    seconds = checked_time(_FUNCTION, "frame_delay", frame_delay) / 1000
    world = World(state, callbacks)
    with (
        closing_window(open_window(backend, spec, options)) as window,
        closing(RaytracePreview(window)) as tracing,
    ):
        made = time.perf_counter()
        wait_until_open(window)
        # The wait for a page is no part of the game's time.
        called += time.perf_counter() - made
        debug = DebugKeys(default_rendering, True, time, tracing)
        _Loop(world, window, debug, time, Screen(*spec.size)).run(called, seconds)
    return world.state


def _refuse_unknown_callbacks(options: Mapping[str, object], callbacks: Mapping[str, object]) -> None:
    """Or the backend would be blamed for them."""
    for name, value in options.items():
        if name.startswith("on_") or (callable(value) and name.startswith(("to_", "stop_", "valid_"))):
            raise TypeError(f"{_FUNCTION}: there is no callback {name!r}: they are {', '.join(callbacks)}")


class _Loop:
    def __init__(
        self, world: World[Any], window: Window, debug: DebugKeys, clock: Clock, screen: Screen
    ) -> None:
        self._world, self._window, self._debug, self._clock = world, window, debug, clock
        self._screen = Screen(*window.size) if all(window.size) else screen
        self._presenter = Presenter(window, debug, clock)
        self._listener = Listener()
        self._waiting: list[Event] = []
        self._stepping = False
        debug.pause_panel = lambda screen: debug_ui.notice(screen, _PAUSED)
        # A game that changes may want any letter for itself.
        listens = not world.callbacks.keys().isdisjoint(("on_frame", "on_key", "on_release", "on_mouse"))
        self._trace_key = "" if listens else getattr(window, "trace_key", "")

    def run(self, called: float, frame_seconds: float) -> None:
        world, now = self._world, self._clock.perf_counter
        view = self._draw(0.0)
        while not self._over:
            started, rest = now(), frame_seconds
            if self._debug.paused and not self._stepping:
                self._wait(view)
                rest = _PAUSED_FRAME
            else:
                self._stepping = False
                world.begin_frame(1000 * (started - called))
                events, self._waiting = [*self._waiting, *self._poll()], []
                for callback, arguments in self._listener.hear(events, self._screen):
                    world.change(callback, *arguments)
                view = self._draw(now() - started)
            if not self._over:
                self._clock.sleep(max(started + rest - now(), _LEAST_SLEEP))

    @property
    def _over(self) -> bool:
        return self._world.stopped or self._window.closed

    def _wait(self, view: View) -> None:
        """Of what happens during a pause, the game learns only what would otherwise be left unpaired."""
        events = self._poll()
        if self._debug.paused:
            self._stepping = KeyDown("right") in events
            events = [
                each for each in events if isinstance(each, KeyUp | MouseUp | FocusLost | MouseCrossing)
            ]
        self._waiting += events
        if self._presenter.ready:
            self._presenter.draw((view,), self._screen, 0.0, 0.0)

    def _poll(self) -> list[Event]:
        events = [event for event in self._window.poll() if not self._debug.takes(event)]
        if all(self._window.size):
            self._screen = Screen(*self._window.size)
        for event in events:
            if isinstance(event, KeyDown) and event.key == self._trace_key:
                self._debug.trace()
        return events

    def _draw(self, update_seconds: float) -> View:
        started = self._clock.perf_counter()
        with gc_paused():
            view = self._world.view(self._screen)
            if self._presenter.ready:
                self._presenter.draw(
                    (view,), self._screen, update_seconds, self._clock.perf_counter() - started
                )
        return view
