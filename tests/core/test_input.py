import pickle
import random

import pytest

import p3d
from p3d import FocusLost, KeyDown, KeyUp, MouseDown, MouseMove, MouseUp, Resize, Text, Wheel
from p3d_core._app.computer import apply_events, events_between
from p3d_core._errors import P3dWarning


def computers(steps, events):
    """What each step was told."""
    app = p3d.game3d(
        lambda computer, seen: None, lambda computer, seen: [*seen, computer], [], size=(640, 480)
    )
    return p3d.simulate(app, steps, events)


def random_events(rng, count):
    keys, buttons = ["a", "w", "left", "space"], ["left", "right", "middle"]
    makers = [
        lambda: KeyDown(rng.choice(keys)),
        lambda: KeyUp(rng.choice(keys)),
        lambda: MouseDown(rng.choice(buttons)),
        lambda: MouseUp(rng.choice(buttons)),
        lambda: MouseMove(*(rng.randint(-9, 9) for _ in range(4))),
        lambda: Wheel(rng.randint(-2, 2)),
        lambda: Text(rng.choice("aé猫")),
        lambda: Resize(rng.randint(1, 99), rng.randint(1, 99)),
        FocusLost,
    ]
    return [rng.choice(makers)() for _ in range(count)]


def test_step_k_sees_k_sixtieths_of_a_second():
    assert [(c.step, c.time, c.dt) for c in computers(200, {})] == [(k, k / 60, 1 / 60) for k in range(200)]


def test_a_key_is_pressed_once_held_for_a_while_and_released_once():
    seen = [c.keyboard for c in computers(5, {1: [KeyDown("w")], 2: [KeyDown("w")], 3: [KeyUp("w")]})]
    assert ["w" in k.pressed for k in seen] == [False, True, False, False, False]
    assert ["w" in k.keys for k in seen] == [False, True, True, False, False]
    assert ["w" in k.released for k in seen] == [False, False, False, True, False]


def test_a_tap_shorter_than_a_step_is_pressed_and_released_but_not_held():
    (computer,) = computers(1, {0: [KeyDown("space"), KeyUp("space"), MouseDown("left"), MouseUp("left")]})
    keyboard = computer.keyboard
    assert (keyboard.pressed, keyboard.released, keyboard.keys) == ({"space"}, {"space"}, set())
    assert (computer.mouse.click, computer.mouse.down) == (True, False)


def test_a_key_that_was_not_held_is_not_released():
    assert computers(1, {0: [KeyUp("a")]})[0].keyboard.released == set()


@pytest.mark.parametrize(
    ("keys", "x", "y"),
    [
        ("", 0, 0),
        ("right", 1, 0),
        ("a w", -1, 1),
        ("d right", 1, 0),
        ("left d s", 0, -1),
        ("up down left", -1, 0),
    ],
)
def test_arrows_and_wasd_make_two_axes(keys, x, y):
    keyboard = computers(1, {0: map(KeyDown, keys.split())})[0].keyboard
    assert (keyboard.x, keyboard.y) == (x, y)


@pytest.mark.parametrize("key", "up down left right space enter shift right-shift numpad-enter".split())  # noqa: SIM905
def test_each_named_key_sets_its_own_flag_only(key):
    keyboard = computers(1, {0: KeyDown(key)})[0].keyboard
    flags = ["up", "down", "left", "right", "space", "enter", "shift"]
    assert [flag for flag in flags if getattr(keyboard, flag)] == [key.split("-")[-1]]


def test_mouse_movement_adds_up_within_a_step_and_the_place_stays():
    moved, later = computers(2, {0: [MouseMove(1, 2, 3, 4), Wheel(1), MouseMove(5, 6, 4, 4), Wheel(0.5)]})
    assert moved.mouse == p3d.Mouse(x=5, y=6, dx=7, dy=8, wheel=1.5)
    assert later.mouse == p3d.Mouse(x=5, y=6)


def test_each_button_has_its_own_fields():
    first, second = computers(2, {0: [MouseDown("right")], 1: [MouseDown("middle")]})
    assert first.mouse == p3d.Mouse(right_down=True, right_click=True)
    assert second.mouse == p3d.Mouse(right_down=True, middle_down=True)


def test_losing_focus_releases_everything():
    held = [KeyDown("w"), KeyDown("shift"), *map(MouseDown, ["left", "right", "middle"])]
    _, lost = computers(2, {0: held, 1: [FocusLost()]})
    assert (lost.keyboard.keys, lost.keyboard.released, lost.mouse) == (set(), {"w", "shift"}, p3d.Mouse())


def test_the_screen_is_the_apps_size_until_a_resize():
    screens = [c.screen for c in computers(3, {1: [Resize(300, 200)]})]
    assert screens == [p3d.Screen(640, 480), p3d.Screen(300, 200), p3d.Screen(300, 200)]


@pytest.mark.parametrize("seed", range(10))
def test_every_movement_and_letter_reaches_exactly_one_step(seed):
    rng = random.Random(seed)
    script = {step: random_events(rng, rng.randrange(6)) for step in range(30)}
    sent, seen = [event for events in script.values() for event in events], computers(35, script)
    assert sum(c.mouse.dx for c in seen) == sum(e.dx for e in sent if isinstance(e, MouseMove))
    assert sum(c.mouse.wheel for c in seen) == sum(e.amount for e in sent if isinstance(e, Wheel))
    assert "".join(c.keyboard.typed for c in seen) == "".join(e.text for e in sent if isinstance(e, Text))


@pytest.mark.parametrize("seed", range(20))
def test_changes_leave_the_same_things_held(seed):
    rng = random.Random(seed)
    before = apply_events(p3d.Computer(p3d.Screen(9, 9)), random_events(rng, 8))
    events = random_events(rng, 12)
    net = apply_events(before, events_between(before, apply_events(before, events)))
    assert apply_events(net, []) == apply_events(apply_events(before, events), [])
    assert (net.mouse.dx, net.mouse.wheel, net.keyboard.typed) == (0, 0, "")


@pytest.mark.parametrize(
    ("wrong", "right"),
    [("spcae", "space"), ("W", "w"), ("Return", "enter"), ("esc", "escape"), (" ", "space"), ("+", "=")],
)
def test_a_misspelt_key_is_refused_with_the_right_name(wrong, right):
    with pytest.raises(ValueError, match=f"KeyDown: no key .* did you mean '{right}'"):
        KeyDown(wrong)


def test_asking_for_a_misspelt_key_warns_at_the_users_line():
    (computer,) = computers(1, {0: KeyDown("left")})
    with pytest.warns(P3dWarning, match="did you mean 'left'") as caught:
        assert "ArrowLeft" not in computer.keyboard.keys
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: KeyUp(1), TypeError, "KeyUp: key must be the name of a key"),
        (lambda: MouseDown(1), TypeError, "'left', 'right' or 'middle'"),
        (lambda: MouseUp("centre"), ValueError, "'left', 'right' or 'middle'"),
        (lambda: MouseMove(0, 0, float("nan"), 0), ValueError, "dx must be a finite"),
        (lambda: Resize(0, 5), ValueError, "width must be more than 0"),
        (lambda: Text(b"a"), TypeError, "text must be a string"),
    ],
)
def test_a_wrong_event_is_refused(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_events_and_computers_can_be_pickled():
    events = random_events(random.Random(1), 40)
    values = events, computers(1, {0: [*events, KeyDown("q")]})
    assert pickle.loads(pickle.dumps(values)) == values


@pytest.mark.parametrize(
    ("name", "end"),
    [("w", "`'w' in keyboard.keys`"), ("page_up", "`'page-up' in keyboard.keys`"), ("held", "'held'")],
)
def test_a_key_asked_for_as_a_field_gets_the_way_to_ask(name, end):
    with pytest.raises(AttributeError, match=f"{end}$"):
        getattr(p3d.Keyboard(), name)
