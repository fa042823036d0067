"""The desktop's driver of the runner: it opens a window, and then sleeps, polls and ticks."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from p3d._devtools.app_capture import stop_if_capturing
from p3d._devtools.debug_keys import DebugKeys
from p3d._devtools.hot_reload import Watcher
from p3d._devtools.raytrace_preview import RaytracePreview
from p3d._devtools.wait_screen import WaitScreen
from p3d._plugins.windows import closing_window, open_window
from p3d._runner.runner import Runner
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d._system.bundle import bundle_folder
from p3d._system.clock import Clock
from p3d_core._app.apps import window_size
from p3d_core._app.big_bang import BigBang
from p3d_core._app.computer import Computer
from p3d_core._app.program import Program, first_state
from p3d_core._contract.window import FullWindow, WindowSpec
from p3d_core._geometry.area import Screen


class Request(NamedTuple):
    """What a script has asked `run_window` for."""

    program: Program
    spec: WindowSpec
    frames: int | None
    options: Mapping[str, Any]
    started: float


other_driver: Callable[[Request], Any] | None = None
"""Where it is set, as in a browser, it plays each program in a window of its own, and returns the last model."""


def run_window(
    program: Program,
    *,
    backend: str | None = None,
    size: Sequence[int] | None = None,
    fullscreen: bool = False,
    debug_keys: bool = True,
    frames: int | None = None,
    options: Mapping[str, Any] | None = None,
    clock: Clock = time,
    started: float | None = None,
    replay_options: ReplayOptions = ReplayOptions(),  # noqa: B008 (immutable)
    watcher: Watcher | None = None,
) -> Any:
    """Play for at most `frames` frames, and return the last model. A big bang's `t` counts from `started`."""
    stop_if_capturing(program)
    # A watched script that has failed to load is of no kind yet.
    if replay_options.replay and not (watcher and watcher.failure):
        replay_options.replay.check_kind(program)
    started = clock.perf_counter() if started is None else started
    size = window_size("run_app3d", size or (replay_options.replay or program).size)
    settings = program.window if isinstance(program, BigBang) else {"fullscreen": fullscreen}
    spec = WindowSpec(program.title, size, **settings)
    if other_driver:
        return other_driver(Request(program, spec, frames, options or {}, started))
    # A player has no use for them, and could rewind the game.
    debug_keys = debug_keys and not bundle_folder()
    with closing_window(open_window(backend, spec, dict(options or {}))) as window:
        # A set number of frames is for a run that nobody may be watching.
        if frames is None:
            opened = clock.perf_counter()
            window.wait_until_open()
            # The wait for a page is no part of the game's time.
            started += clock.perf_counter() - opened
        with running(program, window, size, started, debug_keys, clock, replay_options, watcher) as runner:
            _drive(runner, window, clock, frames)
            return runner.model


@contextmanager
def running(
    program: Program,
    window: FullWindow,
    size: tuple[int, int],
    started: float,
    debug_keys: bool = False,
    clock: Clock = time,
    replay_options: ReplayOptions = ReplayOptions(),  # noqa: B008 (immutable)
    watcher: Watcher | None = None,
) -> Iterator[Runner]:
    """A runner for a driver to tick. `size` is the game's screen while the window has none."""
    with closing(RaytracePreview(window)) as preview:
        debug = DebugKeys(program.rendering, debug_keys, clock, preview)
        state = first_state(program, Computer(Screen(*(window.size if all(window.size) else size))))
        with closing(Timeline(state, replay_options, clock, started)) as timeline:
            runner = Runner(timeline, window, debug, clock, watcher)
            with closing(runner.sound):
                yield runner


def _drive(runner: Runner, window: FullWindow, clock: Clock, frames: int | None) -> None:
    waits = WaitScreen(window)
    with waits.listening():
        goes_on = runner.tick((), clock.perf_counter())
        while goes_on and runner.frames != frames:
            if (seconds := runner.wait_time(clock.perf_counter())) > 0:
                clock.sleep(seconds)
            now = clock.perf_counter()
            goes_on = runner.tick(waits.poll(), now)
