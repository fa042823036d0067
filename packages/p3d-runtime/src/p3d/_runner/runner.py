"""One frame of the game loop: events in, the steps that are due, a picture out."""

from collections.abc import Iterable, Sequence
from typing import Any

from p3d._devtools import debug_ui
from p3d._devtools.debug_keys import DebugKeys
from p3d._devtools.hot_reload import Watcher
from p3d._runner.gc_pause import gc_paused
from p3d._runner.pacing import FixedTimestep, FrameDelay
from p3d._runner.presenter import Presenter
from p3d._runner.scrubber import Scrubber
from p3d._runner.timeline import Timeline
from p3d._sound.player import SoundPlayer
from p3d._system.clock import Clock
from p3d_core._app.big_bang import BigBang
from p3d_core._app.events import Event, KeyDown, Resize
from p3d_core._app.program import GameState
from p3d_core._contract.window import FullWindow
from p3d_core._errors import AssetError
from p3d_core._geometry.area import Screen
from p3d_core._scene.view import View


class Runner:
    """Runs an app or a big bang in a window. A driver calls `tick`, and does all the waiting and polling.

    With a `watcher`, an error in the program is shown in the window, and the game waits for the next save.
    """

    def __init__(
        self,
        timeline: Timeline,
        window: FullWindow,
        debug: DebugKeys,
        clock: Clock,
        watcher: Watcher | None = None,
    ) -> None:
        self._timeline, self._window, self._debug = timeline, window, debug
        self._clock, self._watcher = clock, watcher
        self._scrubber, self._timestep = Scrubber(timeline), FixedTimestep()
        self._trace_key = window.trace_key if debug.enabled else ""
        self._captured = False
        self._last_views: Sequence[View] = ()
        self.frames = 0
        self.sound = SoundPlayer(window)
        """The driver closes it."""
        self._load(timeline.state)

    @property
    def model(self) -> Any:
        return self._timeline.state.model

    def flush(self) -> None:
        """Write the kept data now, for a driver that may be ended without notice."""
        self._timeline.keeper.flush()

    def wait_time(self, now: float) -> float:
        """The seconds that a driver should wait before the next `tick`. They may be 0 or less."""
        return self._pacing.wait_time(now, self._window.vsync)

    def tick(self, events: Iterable[Event], now: float) -> bool:
        """Take the events, and do one frame if it is due at `now` seconds. Returns whether the game goes on."""
        self._handle(events)
        self._timeline.keeper.poll(now)
        # A big bang finishes the frame in which it stops or its window is closed.
        closed, finishes = self._window.closed, self._frame_delay is not None
        if closed and self.frames and not finishes:
            return False
        # The first frame shows the first model.
        steps = self._pacing.take_steps(now) if self.frames else 0
        if self.frames and not steps:
            return not closed
        started, running = self._clock.perf_counter(), True
        if self._watcher and (reloaded := self._watcher.reloaded(self._timeline.state)):
            self._reload(reloaded)
        elif not self._failed:
            try:
                running = self._advance(steps, now)
            except Exception as error:
                self._fail(error)
        if running or finishes:
            self._draw(self._clock.perf_counter() - started)
        self.frames += 1
        return running and not closed

    @property
    def _failed(self) -> bool:
        return self._watcher is not None and self._watcher.failure is not None

    @property
    def _suspended(self) -> bool:
        return self._debug.paused or self._failed

    @property
    def _pacing(self) -> FixedTimestep | FrameDelay:
        return self._frame_delay if self._frame_delay and not self._suspended else self._timestep

    def _load(self, state: GameState) -> None:
        app = state.app
        self._frame_delay = FrameDelay(app.frame_delay / 1000) if isinstance(app, BigBang) else None
        # A new presenter has empty caches, and so reads the textures again.
        self._presenter = Presenter(self._window, self._debug, self._clock, self._scrubber.panel)

    def _reload(self, state: GameState) -> None:
        old = self._timeline.state.app
        if state.app is not old:
            try:
                self._timeline.change_program(state)
            except AssetError as error:
                self._fail(error)
                return
        if state.app.rendering != old.rendering:
            self._debug.rendering = state.app.rendering
        self.sound.reload()
        self._load(state)

    def _fail(self, error: Exception) -> None:
        if self._watcher is None:
            raise error
        self._watcher.fail(error)

    def _handle(self, events: Iterable[Event]) -> None:
        debug, timeline = self._debug, self._timeline
        for event in events:
            if not (debug.handle(event) or self._scrubber.handle(event, debug.paused)):
                timeline.queue(event, self._suspended)
            # A game that takes input may want any letter for itself.
            if isinstance(event, KeyDown) and event.key == self._trace_key and not timeline.state.takes_input:
                debug.preview.next_mode()
        size = self._window.size
        if all(size) and Screen(*size) != timeline.screen:
            timeline.queue(Resize(*size), self._suspended)

    def _advance(self, steps: int, now: float) -> bool:
        """Take the steps, and return whether the game goes on."""
        if self._debug.paused:
            self._scrubber.advance(steps, now)
            return self._running()
        self._scrubber.reset()
        if not steps:
            return self._running()
        # A replay may have paused at the very step that stopped the game.
        if self._timeline.ends_replay and self._timeline.state.stopped:
            return False
        for _ in range(steps):
            self._timeline.step(now)
            if not self._running():
                return False
            if self._debug.paused:
                break
        return True

    def _running(self) -> bool:
        """The end of a replay ends the run, or pauses it if it can be rewound."""
        if self._timeline.ends_replay:
            self._debug.paused = self._timeline.history is not None
            return self._debug.paused
        return not self._timeline.state.stopped

    def _draw(self, update_seconds: float) -> None:
        if not self._failed:
            try:
                self._draw_game(update_seconds)
            except Exception as error:
                self._fail(error)
        if self._suspended:
            self.sound.silence()
        if self._watcher and self._watcher.failure:
            self._capture_mouse(False)
            if self._presenter.ready:
                screen = self._timeline.screen
                message = debug_ui.overlay(debug_ui.error(screen, *self._watcher.failure))
                try:
                    self._presenter.draw((*self._last_views, message), screen, 0, 0)
                except Exception:
                    # A window that draws a frame late fails only at the next, so these may be the views at fault.
                    if not self._last_views:
                        raise
                    self._last_views = ()

    def _draw_game(self, update_seconds: float) -> None:
        timeline, now = self._timeline, self._clock.perf_counter
        self._capture_mouse(timeline.state.captures_mouse and not (self._debug.paused or timeline.replaying))
        ready, started = self._presenter.ready, now()
        # A big bang's `on_draw` is called even for a frame that nobody sees.
        if not (ready or self._frame_delay or self.sound.has_speakers):
            return

        def play() -> None:
            if not self._suspended:
                self.sound.play(views, timeline.state.time)

        def draw() -> None:
            if ready:
                self._presenter.draw(views, timeline.screen, update_seconds, now() - started)
                self._last_views = views

        with gc_paused():
            views = timeline.state.views(timeline.screen)
            # Sound does not wait for the picture, except for the first, which may take seconds.
            for output in (play, draw) if self.frames else (draw, play):
                output()

    def _capture_mouse(self, captured: bool) -> None:
        if captured != self._captured:
            self._window.capture_mouse(captured)
            self._captured = captured
