"""A phone gets controls for what the game reads, and each stands for one thing."""

import pickle

import pytest

import p3d
from p3d_build.browser.asked_inputs import watching
from p3d_build.browser.touch_layout import layout
from p3d_core._app.big_bang import BigBang, BigBangState
from p3d_kits import BoxWorld, Character, steering
from support.scripted import CAMERA

ARROWS = {way: ("key", way) for way in ("up", "left", "down", "right")}
MOVES = {"left": -1, "right": 1}
WASD = {way: ("key", key) for way, key in zip(ARROWS, "wasd", strict=True)}


def controls(read, captures_mouse=False):
    """The sticks and the labels, for a game whose `update` reads this."""
    app = p3d.game3d(lambda c, m: (CAMERA, []), lambda c, m: [read(c), m][1], 0)
    with watching() as asked:
        p3d.simulate(app, 3, {1: [p3d.PadDown(0, "y"), p3d.PadAxis(0, "left_x", 1), p3d.KeyDown("z")]})
    found = layout(asked, captures_mouse)
    return found["sticks"], [label for _, label in found["buttons"] + found["menu"]]


@pytest.mark.parametrize(
    ("read", "sticks", "labels"),
    [
        (lambda c: c.mouse.click, {}, []),
        (lambda c: c.keyboard.x, {"left": {way: ARROWS[way] for way in ("left", "right")}}, []),
        (
            lambda c: [c.keyboard.x, c.keyboard.y, "s" in c.keyboard, c.keyboard.space],
            {"left": ARROWS},
            ["Space", "S"],
        ),
        (lambda c: [key in c.keyboard.keys for key in "wasd"], {"left": WASD}, []),
        (
            lambda c: [key in c.keyboard.keys for key in (*"wasd", *ARROWS)],
            {"left": WASD, "right": ARROWS},
            [],
        ),
        (lambda c: c.keyboard.pressed & {"escape", "enter", "numpad-enter", "f2"}, {}, ["Enter", "Esc"]),
        (lambda c: min(c.keyboard.pressed, default=0), {"left": ARROWS}, ["Space"]),
        (lambda c: ["b" in c.gamepads[0].buttons, "escape" in c.keyboard.pressed], {}, ["B", "Esc"]),
        (lambda c: bool(c.keyboard.pressed), {"left": ARROWS}, ["Space"]),
        (lambda c: [steering(CAMERA, c), c.keyboard.space], {"left": None}, ["Space"]),
        (
            lambda c: [
                c.keyboard.x,
                c.keyboard.space,
                c.gamepads[0].left_stick,
                "a" in c.gamepads[0].pressed,
            ],
            {"left": None},
            ["A"],
        ),
        (
            lambda c: [c.gamepads[0].right_trigger, c.gamepads[0].buttons.isdisjoint(("left", "start"))],
            {"left": {"left": ("button", "left")}},
            ["RT", "Start"],
        ),
    ],
)
def test_the_controls_are_those_that_the_game_reads(read, sticks, labels):
    assert controls(read) == (sticks, labels)


def test_a_game_that_captures_the_mouse_is_turned_by_a_drag_and_not_by_a_stick():
    def read(computer):
        return Character((0, 0, 0)).steered(computer, BoxWorld([])), computer.mouse.right_click

    assert controls(read) == ({"left": None, "right": None}, ["Space", "C", "Shift"])
    assert controls(read, True) == ({"left": None}, ["Space", "C", "Shift", "Right click"])


def test_a_big_bang_gets_the_keys_that_it_names():
    def on_key(state, n, t, key):
        return state + (key == "r") + MOVES.get(key, 0)

    app = BigBang(0, {"on_key": on_key}, 16, "", (8, 8), {})
    with watching() as asked:
        BigBangState(app, p3d.Computer(p3d.Screen(8, 8)), 0, False).step()
    found = layout(asked, False)
    assert ([*found["sticks"]["left"]], found["buttons"]) == (["left", "right"], [(("key", "r"), "R")])


def test_watching_changes_no_answer_and_ends():
    keyboard = p3d.simulate(
        p3d.game3d(lambda c, m: (CAMERA, []), lambda c, m: c.keyboard, 0), 1, {0: [p3d.KeyDown("d")]}
    )
    with watching() as asked:
        assert (keyboard.x, keyboard.keys.isdisjoint(key for key in "ad")) == (1, False)
        assert pickle.loads(pickle.dumps(keyboard)) == keyboard
    assert not keyboard.space
    assert ("key", "space") not in asked
