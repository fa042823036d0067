"""The browser's driver of the runner. A worker hears nothing while Python runs, so it yields where it would sleep."""

import contextlib
import json
import math
import time
from collections.abc import Generator
from typing import Any

from p3d._plugins.window_adapters import PluginWindow
from p3d._plugins.windows import closing_window
from p3d._runner.loop import Request, running
from p3d._runner.runner import Runner
from p3d_build.browser.asked_inputs import watching
from p3d_build.browser.host import Host, WorkerLink
from p3d_build.browser.touch_layout import layout
from p3d_core._app.events import Event
from p3d_web._backend import WINDOW_SAMPLES, WebBackend
from p3d_web._window import WebWindow

Waits = Generator[float, None, Any]
"""Work that yields the most seconds to wait before it goes on. It may be resumed sooner."""


class Stopped(BaseException):
    """The page has asked the script to end. Like `SystemExit`, it passes a script's `except Exception`."""


def play(host: Host, request: Request) -> Waits:
    """Returns the last model. The page is the window, whichever backend the script has named."""
    page = WebWindow(request.spec, WorkerLink(host), _samples(request))
    with closing_window(PluginWindow(page, WebBackend.features)) as window:
        events = page.poll()
        while not page.connected:
            yield from _wait(host, 0.002)
            events += page.poll()
        with running(request.program, window, request.spec.size, request.started) as runner:
            game = _drive(host, runner, page, events, request.frames)
            yield from _with_controls(host, page, game) if host.touch else game
            return runner.model


def _drive(host: Host, runner: Runner, page: WebWindow, events: list[Event], frames: int | None) -> Waits:
    goes_on = runner.tick(events, time.perf_counter())
    while goes_on and runner.frames != frames:
        yield from _wait(host, runner.wait_time(time.perf_counter()))
        before = runner.frames
        goes_on = runner.tick(page.poll(), time.perf_counter())
        # A hidden game pauses, once it has had a step in which to see that it lost the focus.
        pauses = goes_on and host.hidden and runner.frames > before
        if pauses or host.leaving:
            host.leaving = False
            runner.flush()
            host.store()
        if pauses:
            runner.sound.silence()
            while host.hidden:
                yield from _wait(host, math.inf)


def _with_controls(host: Host, page: WebWindow, game: Waits) -> Waits:
    """Between the game's frames, the on-screen controls follow what it has asked about."""
    with watching() as asked, contextlib.closing(game):
        shown = 0, False
        try:
            for seconds in game:
                if shown != (shown := (len(asked), page.captured)):
                    host.show_controls(json.dumps(layout(asked, page.captured)))
                yield seconds
        finally:
            host.show_controls("{}")


def _wait(host: Host, seconds: float) -> Waits:
    if not host.stopping:
        yield seconds
    if host.stopping:
        raise Stopped


def _samples(request: Request) -> int:
    """Of a backend's options, only this one means anything here."""
    option = next(each for each in WebBackend.options if each.name == "msaa")
    samples = option.check("msaa", request.options.get("msaa"))
    return samples if isinstance(samples, int) else WINDOW_SAMPLES
