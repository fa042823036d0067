"""The order of big_bang3d's callbacks, with a scripted window and a clock that only moves when told."""

import random

import numpy as np
import pytest

import p3d
from p3d import FocusLost, KeyDown, KeyUp, MouseDown, MouseMove, MouseUp, Wheel
from p3d._runner import big_bang, loop
from p3d.backend import MouseCrossing, WindowSpec
from support.plugins import WindowDefaults

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
CUBE = p3d.cube(p3d.red, 1)
CHANGES = ("on_frame", "on_key", "on_release", "on_mouse")


class Stage(WindowDefaults):
    """The clock and the window. Each poll takes a list of events, and the last closes the window."""

    vsync = closed = False
    now, frame_seconds = 1000.0, 0.0

    def __init__(self):
        self.log, self.frames, self.sleeps = [], [], []

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.sleeps.append(seconds)
        self.now += seconds

    def open(self, backend, spec, options):
        self.log.append(("window",))
        self.closed = False
        self.opened, self.size, self.pixel_size = (backend, spec, options), spec.size, spec.size
        return self

    def poll(self):
        self.closed = len(self.polls) == 1
        return self.polls.pop(0)

    def show(self, frame):
        self.frames.append(frame)
        self.now += self.frame_seconds

    def render(self, frame):
        return np.zeros((*frame.size[::-1], 4), np.uint8)

    def close(self):
        self.log.append(("close",))

    def play(self, *polls, **keywords):
        """The state counts its changes."""

        def logged(name, function):
            def callback(state, n, t, *more):
                self.log.append((name, state, n, round(t, 6), *more))
                return function(state)

            return callback

        results = dict.fromkeys(CHANGES, lambda state: state + 1) | {
            "on_draw": lambda state: (CAMERA, CUBE),
            "valid_state": lambda state: True,
            "stop_state": lambda state: False,
        }
        callbacks = {name: logged(name, keywords.pop(name, each)) for name, each in results.items()}
        self.polls = list(polls)
        return p3d.big_bang3d(0, **callbacks, **keywords)

    def heard(self):
        return [(entry[0], *entry[4:]) for entry in self.log if entry[0] in CHANGES[1:]]


@pytest.fixture
def stage(monkeypatch):
    stage = Stage()
    stage.polls = [[], []]
    monkeypatch.setattr(big_bang, "time", stage)
    monkeypatch.setattr(loop, "open_window", stage.open)
    return stage


def checked(*call):
    state, n, t = call[1:4]
    return [call, ("valid_state", state + 1, n, t), ("stop_state", state + 1, n, t)]


def test_the_order_of_every_call(stage):
    assert stage.play([], [KeyDown("a"), MouseMove(0, 0), KeyUp("a")], frame_delay=20) == 5
    assert stage.log == [
        *[("valid_state", 0, 0, 0), ("stop_state", 0, 0, 0), ("window",), ("on_draw", 0, 0, 0)],
        *checked("on_frame", 0, 1, 0),
        ("on_draw", 1, 1, 0),
        *checked("on_frame", 1, 2, 20),
        *checked("on_key", 2, 2, 20, "a"),
        *checked("on_mouse", 3, 2, 20, 256, 256, "move"),
        *checked("on_release", 4, 2, 20, "a"),
        *[("on_draw", 5, 2, 20), ("close",)],
    ]


def test_a_stop_lets_its_frame_finish_and_is_not_taken_back(stage):
    assert stage.play([KeyDown("a")], [], [], stop_state=lambda state: state == 1) == 2
    assert stage.log[-2:] == [("on_draw", 2, 1, 0), ("close",)]


def test_a_first_state_that_stops_is_drawn_once(stage):
    assert stage.play(stop_state=lambda state: True) == 0
    assert [entry[0] for entry in stage.log] == ["valid_state", "stop_state", "window", "on_draw", "close"]


def test_an_invalid_state_names_its_cause(stage):
    with pytest.raises(p3d.InvalidState, match="the first state: 0"):
        stage.play(valid_state=lambda state: False)
    assert ("window",) not in stage.log
    with pytest.raises(p3d.InvalidState, match=r"on_key\(…, 'a'\) returned in frame 1: 2"):
        stage.play([KeyDown("a")], valid_state=lambda state: state < 2)
    assert stage.log[-2:] == [("valid_state", 2, 1, 0), ("close",)]


@pytest.mark.parametrize(("work", "delay", "sleep"), [(10, 50, 40), (80, 50, 1), (0, 0, 1)])
def test_a_frame_sleeps_out_its_delay(stage, work, delay, sleep):
    stage.frame_seconds = work / 1000
    stage.play([], [], [], frame_delay=delay)
    assert stage.sleeps == pytest.approx([sleep / 1000] * 2)
    times = [entry[3] for entry in stage.log if entry[0] == "on_frame"]
    assert times == pytest.approx([work + k * (work + sleep) for k in range(3)])


def test_no_callback_is_needed_and_the_window_has_its_defaults(stage):
    assert p3d.big_bang3d("same", backend="gl", msaa=4) == "same"
    assert stage.opened == ("gl", WindowSpec("World3D", (512, 512), crossings=True), {"msaa": 4})
    assert (len(stage.frames), stage.sleeps) == (3, pytest.approx([1 / 30]))


def test_shapes_alone_get_a_camera_that_is_fitted_once(stage):
    stage.play([], [], on_draw=lambda state: [CUBE.move_x(state), CUBE], width=400, height=200)
    assert [frame.views[0].camera for frame in stage.frames] == [p3d.fit_camera(CUBE, 2)] * 3


def test_a_minimised_window_still_calls_on_draw(stage):
    def minimise(state):
        stage.size = stage.pixel_size = (0, 0)
        return state

    stage.play([], [], on_frame=minimise)
    assert (len(stage.frames), sum(entry[0] == "on_draw" for entry in stage.log)) == (1, 3)


def test_every_pixel_comes_back_whole_in_windows_of_any_size(stage):
    rng = random.Random(6)
    for _ in range(20):
        width, height = rng.randint(1, 999), rng.randint(1, 999)
        x, y, part = rng.randrange(width), rng.randrange(height), rng.choice([0, 0.5, 2 / 3])
        stage.play([MouseMove(x + part - width / 2, height / 2 - y - part)], width=width, height=height)
        assert stage.heard()[-1] == ("on_mouse", x, y, "move")


def test_the_mouse_enters_drags_and_leaves_and_lost_focus_releases_all(stage):
    here, there = MouseMove(-250, 250), MouseMove(-240, 250)
    stage.play(
        [MouseCrossing(0, 0), here, here, MouseDown("right"), there, KeyDown("w"), KeyDown("w")],
        [MouseCrossing(-240, 250, inside=False), FocusLost(), KeyUp("w"), MouseUp("right"), here],
    )
    assert [entry[1:] for entry in stage.heard()] == [
        *[(6, 6, "enter"), (6, 6, "move"), (6, 6, "right-down"), (16, 6, "drag"), ("w",)],
        *[(16, 6, "leave"), ("w",), (16, 6, "right-up"), (6, 6, "move")],
    ]


def test_each_whole_notch_of_the_wheel_is_a_key(stage):
    stage.play([Wheel(2), Wheel(0.9)], [Wheel(-0.1)] * 10)
    assert stage.heard() == [("on_key", f"wheel-{way}") for way in ("up", "up", "down")]


def test_debug_keys_work_and_do_not_reach_the_game(stage, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    stage.play([KeyDown("f1"), KeyUp("f1"), KeyDown("f12")])
    assert (stage.heard(), [len(frame.views) for frame in stage.frames]) == ([], [1, 2])
    assert (tmp_path / "screenshot-001.png").exists()
    assert "box #cc0000" in capsys.readouterr().out


def test_a_pause_calls_nothing_and_leaves_no_key_stuck(stage):
    stage.play([KeyDown("a"), KeyDown("f8")], [KeyUp("a"), KeyDown("b")], [KeyUp("b")], [KeyDown("f8")], [])
    assert stage.heard() == [("on_key", "a"), ("on_release", "a")]
    assert ([entry[2] for entry in stage.log if entry[0] == "on_draw"], len(stage.frames)) == ([0, 1, 2], 6)


def test_the_windows_own_trace_key_is_the_games_if_it_listens(stage, monkeypatch):
    traced, stage.trace_key = [], "y"
    monkeypatch.setattr(loop.RaytracePreview, "next_mode", lambda debug: traced.append(debug))
    stage.play([KeyDown("y")])
    assert (stage.heard(), traced) == ([("on_key", "y")], [])
    stage.polls = [[KeyDown("y")]]
    p3d.big_bang3d(0, on_frame=lambda state, n, t: state)
    assert not traced
    stage.closed, stage.polls = False, [[KeyDown("y")]]
    p3d.big_bang3d(0)
    assert len(traced) == 1


def test_the_right_arrow_steps_a_paused_game(stage):
    stage.play([], [KeyDown("f8")], [], [KeyDown("right"), KeyUp("right")], [], [], [])
    assert ([entry[2] for entry in stage.log if entry[0] == "on_frame"], stage.heard()) == ([1, 2], [])


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        (
            {"on_key": lambda state, key: 0},
            TypeError,
            r"on_key\(state, n, t, key\), but it takes \(state, key",
        ),
        ({"on_frame": 3}, TypeError, "on_frame must be a function"),
        ({"on_tick": print}, TypeError, "no callback 'on_tick': they are on_frame"),
        ({"on_frame": lambda *_: None}, TypeError, "on_frame must return the next state"),
        ({"valid_state": lambda *_: None}, p3d.InvalidState, "`return` missing"),
        ({"on_draw": lambda *_: None}, TypeError, "`return` missing"),
        ({"on_draw": lambda *_: (CUBE, CAMERA)}, TypeError, "put the camera first"),
        ({"on_draw": lambda *_: (CAMERA, CUBE, CUBE)}, TypeError, "in one list"),
        ({"on_draw": lambda *_: 3}, TypeError, "on_draw: shapes must be 3D shapes"),
        ({"display_mode": "full"}, ValueError, "'hide-menu-bar', got 'full'"),
        ({"cursor": "cross"}, ValueError, "did you mean 'crosshair'"),
        ({"cursor": "nothing.png"}, p3d.AssetError, "no such file"),
        ({"cursor": np.zeros((9, 300), np.uint8)}, p3d.LimitExceeded, "300×9"),
        ({"width": 0}, ValueError, "width must be 1 or more"),
        ({"x": 1.5}, TypeError, "x must be a whole number"),
        ({"frame_delay": -1}, ValueError, "frame_delay must be 0 or more"),
    ],
)
def test_a_mistake_is_named(stage, keywords, error, message):
    with pytest.raises(error, match=message):
        p3d.big_bang3d(0, **keywords)
