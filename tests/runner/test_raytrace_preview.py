"""F7 and Y in the window loop, with a scripted window and a tracer that paints its mode."""

import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d import KeyDown, KeyUp, Text
from p3d._devtools import debug_ui, raytrace_preview
from p3d._devtools.debug_keys import DebugKeys
from p3d._plugins import selection
from p3d._plugins.window_adapters import BorrowedWindow
from p3d._runner import loop
from p3d.backend import show_wait
from support.plugins import WindowDefaults
from support.scripted import Clock

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
GAME = p3d.game3d(lambda c, m: (CAMERA, []), lambda computer, steps: steps + 1, 0)
PICTURE = p3d.picture3d(CAMERA, [])
SCREEN = p3d.Screen(800, 600)
OWN, RAY, PATH = 1, 2, 3
F7, Y = [KeyDown("f7"), KeyUp("f7")], [KeyDown("y"), Text("y"), KeyUp("y")]


class Tracer:
    memory = None

    def __init__(self, options):
        self.options, self.closes = options, 0

    def render(self, frame):
        return np.full((*frame.size[::-1], 4), RAY if self.options["mode"] == "ray" else PATH, np.uint8)

    def close(self):
        self.closes += 1


class Window(WindowDefaults):
    """`script(window)` is a generator of each poll's events. The window closes when it ends."""

    size = pixel_size = (40, 30)
    closed = vsync = False
    shown = None

    def __init__(self, script):
        self._script = script(self)

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            yield []

    def showing(self, what):
        return self.until(lambda: self.shown == what)

    def poll(self):
        events = next(self._script, None)
        self.closed = events is None
        return events or []

    def show(self, frame):
        self.shown = OWN

    def show_pixels(self, pixels):
        self.shown = pixels[0, 0, 0]

    def close(self): ...


@pytest.fixture
def tracers(monkeypatch):
    made = []
    monkeypatch.setattr(
        raytrace_preview, "open_preview", lambda _, options: made.append(Tracer(options)) or made[-1]
    )
    return made


@pytest.fixture
def notices(monkeypatch):
    said, notice = [], debug_ui.notice
    monkeypatch.setattr(debug_ui, "notice", lambda screen, text: said.append(text) or notice(screen, text))
    return said


@pytest.fixture
def play(monkeypatch):
    def play(window, app=GAME, **keywords):
        monkeypatch.setattr(loop, "open_window", lambda *_: window)
        # The loop never has to wait for a step, but the tracer's thread gets its turn.
        clock = Clock()
        clock.sleep = lambda seconds: time.sleep(0.001) or Clock.sleep(clock, seconds)
        return loop.run_window(app, clock=clock, **keywords)

    return play


def test_f7_goes_round_the_modes_and_frees_each_tracer(play, tracers):
    def script(window):
        for expected in (RAY, PATH, OWN):
            yield F7
            yield from window.showing(expected)
        assert [tracer.closes for tracer in tracers] == [1, 1]

    play(Window(script))


def test_a_label_names_the_mode_for_as_long_as_it_traces(tracers, monkeypatch):
    badges, badge = [], debug_ui.badge
    monkeypatch.setattr(
        debug_ui, "badge", lambda screen, *words: badges.append(words) or badge(screen, *words)
    )
    clock = SimpleNamespace(now=0, perf_counter=lambda: clock.now)
    debug = DebugKeys(p3d.Rendering(), True, clock, raytrace_preview.RaytracePreview(Window(lambda _: None)))
    for label in ("Ray tracing", "Path tracing"):
        debug.preview.next_mode()
        clock.now += 3600
        assert debug.overlay(SCREEN, None)
        assert badges[-1] == ("F7", label)
    debug.preview.next_mode()
    assert debug.overlay(SCREEN, None) == ()


def test_in_the_tracers_own_window_f7_switches_the_mode_and_keeps_the_options(play, tracers):
    def script(window):
        for expected in (RAY, PATH):
            yield F7
            yield from window.showing(expected)

    options = {"mode": "path", "denoise": True, "bounces": 2}
    play(
        BorrowedWindow(
            Window(script), Tracer(options), SimpleNamespace(name="raytrace", features=set()), options
        )
    )
    assert [tracer.options for tracer in tracers] == [{"mode": "ray", "bounces": 2}]


def test_f12_saves_the_traced_picture(play, tracers, tmp_path, monkeypatch):
    def script(window):
        yield F7
        yield from window.showing(RAY)
        yield [KeyDown("f12")]
        yield from window.until((tmp_path / "screenshot-001.png").exists)

    monkeypatch.chdir(tmp_path)
    play(Window(script))
    with Image.open("screenshot-001.png") as picture:
        assert (np.asarray(picture) == RAY).all()


def test_the_game_goes_on_and_can_end_while_the_tracer_starts(play, notices, monkeypatch):
    compiled, freed = threading.Event(), threading.Event()
    tracer = SimpleNamespace(close=freed.set)
    monkeypatch.setattr(raytrace_preview, "open_preview", lambda *_: compiled.wait(20) and tracer)

    def script(window):
        yield F7
        window.shown = None
        yield from window.until(lambda: any("Starting" in text for text in notices))
        assert window.shown == OWN

    play(Window(script))
    assert not freed.is_set()
    compiled.set()
    assert freed.wait(20)


@pytest.mark.parametrize("ends", [False, True])
def test_the_window_draws_and_says_why_while_kernels_compile(play, tracers, notices, monkeypatch, ends):
    compiled, freed, render = threading.Event(), threading.Event(), Tracer.render

    def compiling(tracer, frame):
        if not compiled.is_set():
            show_wait("Compiling", 0)
        return compiled.wait(20) and render(tracer, frame)

    def script(window):
        yield F7
        yield from window.until(lambda: "Compiling…" in notices)
        window.shown = None
        yield from window.showing(OWN)
        if not ends:
            compiled.set()
            yield from window.showing(RAY)

    monkeypatch.setattr(Tracer, "render", compiling)
    monkeypatch.setattr(Tracer, "close", lambda _: freed.set())
    play(Window(script))
    assert freed.is_set() != ends
    compiled.set()
    assert freed.wait(20)


def test_the_game_steps_while_a_slow_picture_is_traced(play, tracers, monkeypatch):
    begun, go, render = threading.Event(), threading.Event(), Tracer.render
    monkeypatch.setattr(Tracer, "render", lambda *both: begun.set() or (go.wait(20) and render(*both)))

    def script(window):
        yield F7
        yield from window.until(begun.is_set)
        yield from [[]] * 30
        assert window.shown == OWN
        go.set()
        yield from window.showing(RAY)

    assert play(Window(script)) > 30


@pytest.mark.parametrize("cause", ['pip install ".[raytrace]"', "no room"])
def test_a_failure_is_told_and_the_game_goes_on(play, notices, monkeypatch, capsys, request, cause):
    def fail(*_):
        raise MemoryError(cause)

    if "pip" in cause:
        monkeypatch.setattr(selection, "plugins", list)
    else:
        request.getfixturevalue("tracers")
        monkeypatch.setattr(Tracer, "render", fail)

    def script(window):
        yield F7
        yield from window.until(lambda: any(cause in text for text in notices))
        window.shown = None
        yield from window.showing(OWN)

    play(Window(script))
    assert capsys.readouterr().err.count(cause) == 1


@pytest.mark.parametrize("app", [PICTURE, p3d.animation3d(lambda time: (CAMERA, []))])
def test_y_traces_an_app_with_no_update(play, tracers, app):
    def script(window):
        yield Y
        yield from window.showing(RAY)

    window = Window(script)
    window.trace_key = "y"
    play(window, app)
    assert len(tracers) == 1


def test_y_is_only_a_letter_in_a_game_that_never_looks_at_it(play, tracers):
    window = Window(lambda _: iter([Y, *[[]] * 20]))
    window.trace_key = "y"
    game = p3d.game3d(lambda c, m: (CAMERA, []), lambda computer, seen: [*seen, computer], [])
    assert play(window, game)[0].keyboard.typed == "y"
    assert (tracers, window.shown) == ([], OWN)


@pytest.mark.parametrize(("key", "debug_keys"), [("", True), ("y", False)])
def test_y_is_only_a_letter_in_other_windows_and_without_debug_keys(play, tracers, key, debug_keys):
    window = Window(lambda _: iter([Y, *[[]] * 20]))
    window.trace_key = key
    play(window, PICTURE, debug_keys=debug_keys)
    assert (tracers, window.shown) == ([], OWN)
