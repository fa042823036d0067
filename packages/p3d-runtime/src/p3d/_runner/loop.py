"""Running an app in a window: events in, steps at a fixed rate, frames out."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any, Generic

from p3d._devtools.app_capture import offer
from p3d._devtools.debug_keys import DebugKeys
from p3d._devtools.raytrace_preview import RaytracePreview
from p3d._devtools.scrubber import Scrubber
from p3d._plugins.windows import closing_window, open_window, wait_until_open
from p3d._runner.fixed_timestep import Clock, FixedTimestep
from p3d._runner.gc_pause import gc_paused
from p3d._runner.presenter import Presenter
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d_core import checks
from p3d_core._app.apps import AN_APP, App, Model, window_size
from p3d_core._app.computer import Computer
from p3d_core._app.events import KeyDown, Resize
from p3d_core._app.simulation import AppState
from p3d_core._contract.window import Window, WindowSpec
from p3d_core._geometry.area import Screen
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
    **options: object,
) -> Model:
    """Open a window and play the app, until the window is closed or `stop` ends it. Returns the last model.

    `update` runs 60 times a second whatever the frame rate; below 12 frames a second the game slows down.
    `rendering`, `title` and `size` replace the app's own. F1 in the window lists the debug keys, which the
    app gets instead if `debug_keys` is false. `options` go to the backend, such as `msaa=4` for OpenGL.

    >>> app = p3d.picture3d(p3d.camera(eye=(2, 2, 3), target=(0, 0, 0)), p3d.cube(p3d.red, 1))
    >>> run_app3d(app)  # doctest: +SKIP
    """
    return run_window(
        app,
        backend=backend,
        rendering=rendering,
        title=title,
        size=size,
        fullscreen=fullscreen,
        debug_keys=debug_keys,
        options=options,
    )


def run_window(
    app: App[Model],
    *,
    backend: str | None = None,
    rendering: Rendering | None = None,
    title: str | None = None,
    size: Sequence[int] | None = None,
    fullscreen: bool = False,
    debug_keys: bool = True,
    frames: int | None = None,
    options: Mapping[str, Any] | None = None,
    clock: Clock = time,
    replay_options: ReplayOptions = ReplayOptions(),  # noqa: B008 (immutable)
    loop: "Callable[..., Loop[Model]] | None" = None,
) -> Model:
    """`run_app3d`, ending after `frames` frames, with `options` for the backend."""
    function = "run_app3d"
    if isinstance(app, Shape3d | list):
        raise TypeError(
            f"{function}: app must be {AN_APP}, got {checks.describe(app)}: for shapes, use p3d.show"
        )
    checks.instance(function, "app", app, App, AN_APP)
    if replay_options.replay and size is None:
        size = replay_options.replay.size
    spec = WindowSpec(
        app.title if title is None else checks.instance(function, "title", title, str, "a string"),
        app.size if size is None else window_size(function, size),
        checks.flag(function, "fullscreen", fullscreen),
    )
    rendering = app.rendering if rendering is None else rendering
    checks.instance(function, "rendering", rendering, Rendering, A_RENDERING)
    debug_keys = checks.flag(function, "debug_keys", debug_keys)
    if frames is not None:
        checks.whole(function, "frames", frames, 1)
    offer(replace(app, title=spec.title, size=spec.size, rendering=rendering))
    with (
        closing_window(open_window(backend, spec, dict(options or {}))) as window,
        closing(RaytracePreview(window)) as tracing,
    ):
        # A set number of frames is for a run that nobody may be watching.
        if frames is None:
            wait_until_open(window)
        debug = DebugKeys(rendering, debug_keys, clock, tracing)
        screen = Screen(*(window.size if all(window.size) else spec.size))
        with closing(Timeline(AppState(app, Computer(screen), app.model), replay_options, clock)) as timeline:
            return (loop or Loop)(timeline, screen, window, debug, clock).run(frames)


class Loop(Generic[Model]):
    def __init__(
        self, timeline: Timeline[Model], screen: Screen, window: Window, debug: DebugKeys, clock: Clock
    ) -> None:
        self._timeline, self._window, self._debug, self._clock = timeline, window, debug, clock
        self._presenter = Presenter(window, debug, clock)
        self._scrubber = Scrubber(timeline)
        debug.pause_panel = self._scrubber.panel
        self._screen = screen
        self._captured = False
        self._app = timeline.state.app
        self._trace_key = getattr(window, "trace_key", "") if debug.enabled else ""

    @property
    def _state(self) -> AppState[Model]:
        return self._timeline.state

    @_state.setter
    def _state(self, state: AppState[Model]) -> None:
        self._timeline.state = state

    @property
    def _stands_still(self) -> bool:
        return self._debug.paused

    def run(self, frames: int | None) -> Model:
        if not self._goes_on():
            return self._state.model
        self._draw(0.0)
        # The clock starts only now, since the first frame may have had to load textures and compile kernels.
        pace, drawn = FixedTimestep(self._clock), 1
        while drawn != frames:
            steps = pace.wait(self._window.vsync)
            self._listen()
            if self._window.closed:
                break
            started = self._clock.perf_counter()
            if not self._advance(steps):
                break
            self._draw(self._clock.perf_counter() - started)
            drawn += 1
        return self._state.model

    def _advance(self, steps: int) -> bool:
        """Whether the game goes on."""
        if self._debug.paused:
            self._scrubber.advance(steps)
            return self._goes_on()
        self._scrubber.reset()
        # A replay may have paused at the very step that stopped the game.
        if self._timeline.ends_replay and self._state.stopped:
            return False
        for _ in range(steps):
            self._timeline.step()
            if not self._goes_on():
                return False
            if self._debug.paused:
                break
        return True

    def _goes_on(self) -> bool:
        """The end of a replay is the end of the run, or a pause if there is a way back."""
        if self._timeline.ends_replay:
            self._debug.paused = True
            return self._timeline.history is not None
        return not self._state.stopped

    def _listen(self) -> None:
        debug = self._debug
        for event in self._window.poll():
            if not (debug.takes(event) or self._scrubber.takes(event, debug.paused, self._screen)):
                self._timeline.hear(event, self._stands_still)
            # An app with an `update` may want any letter for itself.
            if isinstance(event, KeyDown) and event.key == self._trace_key and self._state.app.update is None:
                debug.trace()
        size = self._window.size
        if all(size) and Screen(*size) != self._screen:
            self._screen = Screen(*size)
            self._timeline.hear(Resize(*size), self._stands_still)

    def _draw(self, update_seconds: float) -> None:
        window, debug, now = self._window, self._debug, self._clock.perf_counter
        captured = self._state.captures_mouse and not (debug.paused or self._timeline.replaying)
        if captured != self._captured:
            window.capture_mouse(captured)
            self._captured = captured
        if not self._presenter.ready:
            return
        started = now()
        with gc_paused():
            views = self._state.views(self._screen)
            self._presenter.draw(views, self._screen, update_seconds, now() - started)
