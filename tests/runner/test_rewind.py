"""Stepping while paused, and going back."""

import random
import tracemalloc

import numpy as np
import pytest

import p3d
from p3d import KeyDown, KeyUp, MouseDown, MouseMove, MouseUp
from p3d._devtools import rewind
from p3d._formats.replays import Replay, read_replay
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d_core._app.simulation import AppState
from support.scripted import CAMERA, CUBE, Clock, Window, tap

REWIND = ReplayOptions(rewind=True)


def in_place(model=None):
    """A game that appends to its model the keys that each step was told are held."""

    def update(computer, log):
        log.append("".join(computer.keyboard.keys))
        return log

    return p3d.game3d(lambda c, log: (CAMERA, CUBE), update, model or [], size=(800, 600))


def timeline_of(update, model, clock=None):
    app = p3d.game3d(lambda c, m: (CAMERA, CUBE), update, model)
    return Timeline(AppState(app, p3d.Computer(p3d.Screen(8, 8)), model), REWIND, clock or Clock(), 0)


def test_right_takes_one_step_with_the_other_keys_that_are_held(run):
    script = {2: tap("f8"), 3: tap("right"), 4: [KeyDown("w"), KeyDown("right")], 8: [KeyUp("right")]}
    assert run(in_place(), Window(script | {9: tap("left")}), 30) == ["", "", "", "w"]


def test_a_held_arrow_repeats_at_the_speed_of_the_game(run):
    window = Window({0: tap("f8"), 1: [KeyDown("right")], 61: [KeyUp("right")]})
    assert len(run(in_place(), window, 70)) == 1 + 60 - 18


@pytest.mark.parametrize(
    ("events", "step"),
    [
        (tap("left") * 3, 97),
        ([KeyDown("shift"), *tap("left")], 90),
        (tap("home") + tap("left"), 0),
        (tap("home") + tap("right"), 1),
        (tap("home") + tap("end"), 100),
        ([MouseMove(0, -235), MouseDown(), MouseMove(-140, 0), MouseUp(), MouseMove(200, -235)], 25),
        ([MouseMove(0, 0), MouseDown()], 100),
    ],
)
def test_keys_and_the_bar_lead_to_a_moment(run, events, step):
    assert len(run(in_place(), Window({100: tap("f8"), 101: events}), 104, replay_options=REWIND)) == step


def test_playing_on_forgets_the_future_and_the_keys_held_in_the_past(run, tmp_path):
    path = tmp_path / "run.jsonl"
    script = {5: [KeyDown("a")], 30: [KeyUp("a")], 35: [KeyDown("b")], 40: tap("f8")}
    script |= {41: tap("left") * 20, 42: tap("f8")}
    log = run(in_place(), Window(script), 46, replay_options=ReplayOptions(path, rewind=True))
    assert log == [""] * 5 + ["a"] * 15 + ["b"] * 3
    assert run(in_place(), Window(), replay_options=ReplayOptions(replay=read_replay(path))) == log


def test_with_rewind_a_replay_pauses_at_its_end_and_then_the_player_takes_over(run):
    replay = Replay((800, 600), 0, 3, {1: [KeyDown("a")]})
    window = Window({0: [KeyDown("b")], 10: tap("f8")})
    assert run(in_place(), window, 13, replay_options=ReplayOptions(replay=replay, rewind=True)) == [
        "",
        "a",
        "a",
        "b",
        "b",
    ]


@pytest.mark.parametrize("seed", range(4))
def test_any_walk_through_time_finds_the_model_as_it_was(seed):
    def update(computer, log):
        log.append((computer.mouse.wheel, random.random()))
        return log

    rng, timeline, truth = random.Random(seed), timeline_of(update, []), []
    for _ in range(40):
        if rng.random() < 0.5:
            for _ in range(rng.randrange(1, 40)):
                timeline.queue(p3d.Wheel(rng.random()), paused=False)
                timeline.step(0)
            truth = [*timeline.state.model]
        else:
            step = rng.randint(0, len(truth))
            timeline.go_to(step)
            assert timeline.state.model == truth[:step]


def test_a_large_model_goes_back_a_minute_within_the_memory(monkeypatch):
    monkeypatch.setattr(rewind, "BUDGET_BYTES", 8_000_000)
    monkeypatch.setattr(rewind, "MAX_STEPS", 300)

    def update(computer, cells):
        cells[0] += 1
        return cells

    timeline = timeline_of(update, np.zeros(150_000))
    tracemalloc.start()
    for _ in range(800):
        timeline.step(0)
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    timeline.go_to(0)
    assert (timeline.current, timeline.state.model[0]) == (500, 500)
    assert 4_000_000 < held < 8_000_000


@pytest.mark.parametrize(("step_seconds", "gap"), [(0, 120), (0.005, 120), (0.01, 90), (0.05, 60)])
def test_slow_copies_take_a_twentieth_of_the_time_or_a_tenth_to_shorten_the_way_back(step_seconds, gap):
    clock = Clock()

    class Slow:
        def __deepcopy__(self, memo):
            clock.sleep(0.1)
            return Slow()

    timeline = timeline_of(lambda c, model: clock.sleep(step_seconds) or model, Slow(), clock)
    for _ in range(3600):
        timeline.step(0)
    assert clock.sleeps.count(0.1) == pytest.approx(3600 / gap, abs=1)


def test_shapes_are_shared_and_do_not_count(monkeypatch):
    monkeypatch.setattr(rewind, "BUDGET_BYTES", 200_000)
    crowd = p3d.group3d([CUBE.move_x(x) for x in range(2000)])
    timeline = timeline_of(lambda c, model: model, [crowd])
    for _ in range(40):
        timeline.step(0)
    timeline.go_to(3)
    assert (timeline.current, timeline.state.model[0] is crowd) == (3, True)


@pytest.mark.parametrize(("item", "cause"), [((x for x in ""), "can't be copied"), (np.zeros(10**5), "1 MB")])
def test_a_model_that_cannot_be_kept_plays_on_with_one_warning(run, monkeypatch, item, cause):
    monkeypatch.setattr(rewind, "BUDGET_BYTES", 1_000_000)
    with pytest.warns(p3d.P3dWarning, match=cause) as caught:
        log = run(in_place([item]), Window({20: tap("f8"), 21: tap("left")}), 25, replay_options=REWIND)
    assert (len(log), len(caught)) == (21, 1)


@pytest.mark.parametrize("rewind", [False, True])
def test_ten_steps_at_a_time_do_not_pass_the_end_of_a_replay(run, rewind):
    window = Window({0: tap("f8"), 1: [KeyDown("shift"), *tap("right")]})
    replay_options = ReplayOptions(replay=Replay((800, 600), 0, 4, {}), rewind=rewind)
    assert len(run(in_place(), window, 9, replay_options=replay_options)) == 4


def test_running_backwards_plays_one_step_for_each_step_back():
    played = []

    def update(computer, count):
        played.append(computer.step)
        return count + 1

    timeline = timeline_of(update, 0)
    for _ in range(200):
        timeline.step(0)
    timeline.go_to(199)
    for step in range(198, -1, -1):
        played.clear()
        timeline.go_to(step)
        assert timeline.state.model == step
        assert len(played) <= 1
