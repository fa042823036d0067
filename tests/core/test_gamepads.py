import math
import pickle
import random

import pytest

import p3d
from p3d import FocusLost, Gamepad, P3dWarning, PadAxis, PadDown, PadPlugged, PadUp
from p3d.backend import PadTracker
from p3d_core._app.computer import apply_events, events_between

START = p3d.Computer(p3d.Screen(9, 9))
AT_REST = ((), [0] * 6)


def pads_seen(steps, events):
    app = p3d.game3d(lambda computer, seen: None, lambda computer, seen: [*seen, computer.gamepads], [])
    return p3d.simulate(app, steps, events)


def random_events(rng):
    makers = [
        lambda pad: PadDown(pad, rng.choice("ab")),
        lambda pad: PadUp(pad, rng.choice("ab")),
        lambda pad: PadAxis(pad, rng.choice(["left_x", "right_y", "left_trigger"]), rng.choice([0, 0.5, 1])),
        lambda pad: PadPlugged(pad, rng.random() < 0.5),
        lambda pad: FocusLost(),
    ]
    return [rng.choice(makers)(rng.choice([0, 3])) for _ in range(rng.randrange(12))]


def test_a_button_is_pressed_once_held_and_released_once():
    seen = pads_seen(5, {1: PadDown(2, "a"), 2: PadDown(2, "a"), 3: PadUp(2, "a")})
    assert ["a" in pads[2].pressed for pads in seen] == [False, True, False, False, False]
    assert ["a" in pads[2].buttons for pads in seen] == [False, True, True, False, False]
    assert ["a" in pads[2].released for pads in seen] == [False, False, False, True, False]
    assert seen[4] == (Gamepad(), Gamepad(), Gamepad(connected=True), Gamepad())
    assert pickle.loads(pickle.dumps(seen)) == seen


@pytest.mark.parametrize(("ending", "connected"), [(FocusLost(), True), (PadPlugged(0, False), False)])
def test_axes_stay_until_the_focus_or_the_pad_is_lost(ending, connected):
    axes = {
        "left_x": 0.1,
        "left_y": -0.2,
        "right_x": 0.3,
        "right_y": 0.4,
        "left_trigger": 0.5,
        "right_trigger": 1,
    }
    seen = pads_seen(3, {0: [PadDown(0, "x"), *(PadAxis(0, *axis) for axis in axes.items())], 2: ending})
    assert seen[1][0] == Gamepad(True, (0.1, -0.2), (0.3, 0.4), 0.5, 1, {"x"})
    assert seen[2][0] == Gamepad(connected, released={"x"})


def test_changes_leave_the_same_things_held():
    rng = random.Random(0)
    for _ in range(300):
        before, events = apply_events(START, random_events(rng)), random_events(rng)
        net = apply_events(before, events_between(before, apply_events(before, events)))
        assert apply_events(net, []) == apply_events(apply_events(before, events), [])


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: PadDown(4, "a"), ValueError, "PadDown: pad must be from 0 to 3"),
        (lambda: PadUp("a", 0), TypeError, "PadUp: pad must be a whole number"),
        (lambda: PadDown(0, "lb"), ValueError, "'lb'.*'left-bumper'"),
        (lambda: PadAxis(0, "x", 1), ValueError, "'left_x'.*'right_trigger'"),
        (lambda: PadAxis(0, "left_trigger", -1), ValueError, "from 0 to 1"),
        (lambda: PadAxis(0, "left_x", math.nan), ValueError, "finite"),
        (lambda: PadPlugged(0, "no"), TypeError, "True or False"),
    ],
)
def test_bad_events_say_what_is_wanted(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_asking_for_a_misspelt_button_warns():
    with pytest.warns(P3dWarning, match="'A'.*'a'"):
        assert "A" not in Gamepad().buttons


def test_the_dead_zone_is_round_and_keeps_the_direction():
    rng, tracker, computer = random.Random(1), PadTracker(), START
    for _ in range(300):
        angle, travel = rng.uniform(0, math.tau), rng.uniform(0, 1.4)
        raw = [travel * math.cos(angle), -travel * math.sin(angle), 0, 0, 0, 0]
        computer = apply_events(computer, tracker.follow({0: ((), raw)}, focused=True))
        push = min(max(1.25 * travel - 0.25, 0), 1)
        assert computer.gamepads[0].left_stick == pytest.approx(
            (push * math.cos(angle), push * math.sin(angle))
        )
        assert tracker.follow({0: ((), raw)}, focused=True) == []


def test_a_fifth_pad_waits_for_a_free_number():
    tracker = PadTracker()
    assert tracker.follow(dict.fromkeys("vwxyz", AT_REST), focused=True) == list(map(PadPlugged, range(4)))
    assert tracker.follow(dict.fromkeys("zyxv", AT_REST), focused=True) == [
        PadPlugged(1, False),
        PadPlugged(1),
    ]


def test_buttons_come_in_the_same_order_in_every_process():
    order = ["a", "b", "back", "down", "left", "right", "start", "up", "x", "y"]
    pad = apply_events(
        p3d.Computer(p3d.Screen(8, 6)), [p3d.PadDown(0, name) for name in order[::-1]]
    ).gamepads[0]
    assert list(pad.buttons) == list(pad.pressed) == order
