"""Panels, played with the events of a mouse, a finger, a keyboard and gamepads."""

import itertools
import math
import pickle
import random

import numpy as np
import pytest

import p3d
from p3d import KeyDown, KeyUp, MouseDown, MouseMove, MouseUp, PadAxis, PadDown, PadUp, Text
from p3d_kits import (
    Bar,
    Button,
    Choice,
    KeyChoice,
    Label,
    Panel,
    Row,
    Slider,
    Style,
    TextField,
    Toggle,
    explore,
)
from support.panels import CAMERA, played
from support.scripted import tap

SCREEN, PHONE = p3d.Screen(1000, 700), (320, 300)
CONTROLS = [
    Label("My game"),
    Button("Play"),
    Button("Continue", enabled=False),
    Slider("Volume", 0, 1, value=0.5),
    Toggle("Music", value=True),
    Choice("Track", ["meadow", "canyon", "moon"]),
    TextField("Name"),
    KeyChoice("Jump", "space"),
    Bar(0.5, "Health"),
    Row([Button("OK"), Button("Cancel")]),
]
MENU = Panel(CONTROLS)
KEYS = ["Play", "Volume", "Music", "Track", "Name", "Jump", "OK", "Cancel"]


def to(key, across=0.5, panel=MENU, screen=SCREEN):
    (left, bottom), (right, top) = panel.bounds(screen, key)
    return MouseMove(left + across * (right - left), (bottom + top) / 2)


def click(*where):
    return [to(*where), MouseDown(), MouseUp()]


def chord(modifier, *keys):
    return [KeyDown(modifier), *[event for key in keys for event in tap(key)], KeyUp(modifier)]


def pad(button, number=0):
    return [PadDown(number, button), PadUp(number, button)]


def edited(value, *events, **how):
    return played(Panel([TextField("Name", value, **how)]), events)["Name"]


def test_a_click_lasts_one_step_and_needs_its_press_and_release_on_the_button():
    assert played(MENU, click("OK")).clicked == {"OK"}
    assert played(MENU, click("OK"))["OK"] is True
    assert not played(MENU, click("OK"), []).clicked
    assert not played(MENU, [to("OK"), MouseDown()], [to("Cancel"), MouseUp()]).clicked
    assert not played(MENU, [to("OK"), MouseDown()], [p3d.FocusLost()], [MouseUp()]).clicked
    assert not played(MENU, click("Continue")).clicked


def test_what_happens_within_one_slow_step_keeps_its_order():
    events = [*click("Name"), Text("ab"), *tap("backspace"), Text("c"), *click("Music"), to("Play")]
    menu = played(MENU, events)
    assert (menu["Name"], menu["Music"], menu.changed) == ("ac", False, {"Name", "Music"})


@pytest.mark.parametrize("down", [tap("down"), tap("tab"), pad("down", 2)])
def test_the_focus_visits_what_takes_input_and_wraps(down):
    assert [played(MENU, *[down] * k).focus for k in range(9)] == [*KEYS, "Play"]


@pytest.mark.parametrize("up", [tap("up"), chord("shift", "tab")])
def test_the_focus_goes_back_and_sideways_in_a_row(up):
    assert played(MENU, up).focus == "Cancel"
    assert played(MENU, up, tap("left"), tap("left")).focus == "OK"


@pytest.mark.parametrize(
    ("key", "events", "value"),
    [
        ("Volume", tap("right") * 4, 0.7),
        ("Volume", chord("shift", "left"), 0.49),
        ("Volume", tap("end") + tap("right"), 1),
        ("Volume", [PadAxis(0, "left_x", -1)], 0.45),
        ("Music", tap("enter"), False),
        ("Music", tap("left"), False),
        ("Music", pad("a"), False),
        ("Track", tap("left"), "moon"),
        ("Track", click("Track", 0.95), "canyon"),
        ("Track", click("Track", 0.47), "moon"),
        ("Jump", tap("enter") + tap("down"), "down"),
        ("Jump", tap("enter") + tap("escape") + tap("j"), "space"),
    ],
)
def test_a_value_changes(key, events, value):
    assert played(MENU.with_focus(key), events)[key] == value


def test_a_slider_follows_a_drag_beyond_the_panel_and_keeps_the_mouse_until_it_ends():
    menu = played(MENU, [to("Volume", 0.2), MouseDown()], [MouseMove(490, 300)])
    assert (menu["Volume"], menu.wants_mouse) == (1, True)
    assert not played(menu, [MouseMove(490, 300), MouseUp()], []).wants_mouse


def test_a_stepped_slider_gives_only_its_steps():
    panel = Panel([Slider("n", 3, 12, step=2), Slider("x", 0, 1, step=0.1)])
    values = {played(panel, click("n", k / 20, panel))["n"] for k in range(1, 20)}
    assert (values, set(map(type, values))) == ({3, 5, 7, 9, 11}, {int})
    assert played(panel, tap("down"), tap("right") * 3)["x"] == 0.3


def test_the_mouse_is_wanted_only_for_what_starts_on_the_panel():
    assert not played(MENU, []).wants_mouse
    assert played(MENU, [to("My game")], []).wants_mouse
    assert played(MENU, [*click("Play"), MouseMove(490, 0)]).wants_mouse
    assert not played(MENU, [MouseMove(490, 0), MouseDown()], [to("Play")]).wants_mouse


def test_the_keys_are_wanted_while_typing_up_to_the_escape_that_ends_it():
    typing = MENU.with_focus("Name")
    wanted = [each.wants_keyboard for each in (MENU, typing, played(typing, tap("escape")))]
    assert wanted == [False, True, True]
    assert not played(typing, tap("escape"), []).wants_keyboard


@pytest.mark.parametrize(
    ("value", "events", "result"),
    [
        ("ac", [*tap("left"), Text("b")], "abc"),
        ("abc", [*tap("home"), *tap("delete")], "bc"),
        ("abcd", [*chord("shift", "left", "left"), Text("x")], "abx"),
        ("abcd", [*chord("shift", "left", "left"), *tap("left"), Text("x")], "abxcd"),
        ("one two ", chord("ctrl", "backspace"), "one "),
        ("one two", [*chord("meta", "a"), Text("x")], "x"),
        ("one two", chord("ctrl", "a", "x"), ""),
        ("one", [KeyDown("ctrl"), *chord("right-alt", "a"), Text("ą")], "oneą"),
        ("ae\u0301", tap("backspace"), "a"),
        ("", [Text("a\r\nb")], "a b"),
        ("a", [p3d.Compose("e"), *tap("backspace"), Text("é")], "aé"),
    ],
)
def test_text_is_edited(value, events, result):
    assert edited(value, *events) == result


def test_the_limit_of_a_field_splits_no_character():
    assert edited("ab", Text("ce\u0301"), max_length=4) == "abc"


def test_a_held_backspace_repeats_after_four_tenths_of_a_second_and_is_pressed_once():
    def update(computer, model):
        return model[0].after(computer), model[1] + len(computer.keyboard.pressed)

    app = p3d.game3d(lambda c, m: ..., update, (Panel([TextField("t", "x" * 50)]), 0))
    events = {0: [KeyDown("backspace")], 30: [KeyDown("backspace")], 54: [KeyUp("backspace")]}
    ends = [p3d.simulate(app, steps, events) for steps in (24, 90)]
    assert [(len(panel["t"]), presses) for panel, presses in ends] == [(49, 1), (34, 1)]


def test_the_mouse_places_the_caret_drags_a_selection_and_double_clicks_a_word():
    panel = Panel([TextField("", "one two")])
    start, end = to("", 0.03, panel), to("", 0.9, panel)
    assert played(panel, [start, MouseDown(), MouseUp(), Text("x")])[""] == "xone two"
    assert played(panel, [start, MouseDown()], [end, MouseUp(), Text("x")])[""] == "x"
    assert played(panel, *[[end, MouseDown(), MouseUp()]] * 2, [Text("x")])[""] == "one x"


def test_a_gamepad_spells_a_name():
    presses = ["a", "up", "up", "right", "up", "right", "left", "a"]
    menu = played(MENU.with_focus("Name"), *map(pad, presses))
    assert (menu["Name"], menu.clicked) == ("Bb", {"Name"})


def test_each_view_of_a_split_screen_hears_its_own_mouse_pad_and_keys():
    panel, areas = Panel([Button("Go"), Toggle("On")]), p3d.split(2)

    def clicked(*steps):
        return [set(played(panel, *steps, area=area, gamepad=k).clicked) for k, area in enumerate(areas)]

    on = to("On", 0.5, panel, p3d.Screen(1000, 350))
    below = [MouseMove(on.x, on.y - 175), MouseDown(), MouseUp()]
    assert clicked(below) == clicked(below, tap("enter")) == [set(), {"On"}]
    assert clicked(pad("a", 1)) == [set(), {"Go"}]
    assert clicked(tap("enter")) == [{"Go"}, set()]


def test_a_stick_that_is_pushed_as_a_pause_menu_comes_up_leaves_its_focus_alone():
    def update(computer, menu):
        return menu if 5 < computer.step < 20 else menu.after(computer)

    app = p3d.game3d(lambda c, m: ..., update, Panel([Button("Resume"), Button("Quit")]))
    events = {step: [PadAxis(0, "left_y", 1 - step % 2 / 50)] for step in range(10, 70)}
    events |= {70: [PadAxis(0, "left_y", 0)], 71: [PadAxis(0, "left_y", -1)]}
    assert [p3d.simulate(app, steps, events).focus for steps in (21, 70, 72)] == ["Resume", "Resume", "Quit"]


def test_a_tall_panel_scrolls_by_wheel_by_finger_and_with_the_focus():
    screen = p3d.Screen(*PHONE)
    start, top = to("Volume", 0.2, MENU, screen), MENU.bounds(screen)[1][1]
    swiped = played(MENU, [start, MouseDown()], [MouseMove(start.x + 3, start.y + 90), MouseUp()], size=PHONE)
    assert (swiped.bounds(screen)[1][1] - top, swiped["Volume"], swiped.clicked) == (90, 0.5, set())
    assert not swiped.wants_mouse
    assert played(MENU, [start, MouseDown(), MouseUp()], size=PHONE)["Volume"] < 0.2
    assert -150 < played(MENU, [p3d.Wheel(-99)], size=PHONE).bounds(screen)[0][1] < -130
    for k, key in enumerate(KEYS):
        (_, low), (_, high) = played(MENU, tap("down") * k, size=PHONE).bounds(screen, key)
        assert -150 <= low < high <= 150


@pytest.mark.parametrize("width", [200, 320, 1000])
def test_controls_stay_inside_the_panel_and_apart_however_long_their_texts(width):
    long = "A very long name for such a small thing"
    kinds = [Button, Toggle, Slider, lambda text: TextField(text, long), lambda text: Choice(text, [long])]
    rows = [kind(f"{long} {k}") for k, kind in enumerate(kinds)]
    panel, screen = Panel([*rows, Row(Button(f"Button {k}") for k in range(7))]), p3d.Screen(width, 2000)
    assert np.ravel(panel.shape(screen).bounds()) == pytest.approx(np.ravel(panel.bounds(screen)))
    assert np.abs(panel.bounds(screen))[:, 0].max() <= width / 2
    boxes = [
        panel.bounds(screen, key) for key in [row.key for row in rows] + [f"Button {k}" for k in range(7)]
    ]
    for (low, high), (other_low, other_high) in itertools.combinations(boxes, 2):
        assert (np.minimum(high, other_high) <= np.maximum(low, other_low)).any()


@pytest.mark.parametrize(("anchor", "corner"), [("top-left", (-484, 334)), ("bottom-right", (484, -334))])
def test_an_anchor_puts_it_in_a_corner(anchor, corner):
    assert corner in itertools.product(*zip(*Panel(CONTROLS, anchor).bounds(SCREEN), strict=True))


def test_focus_hover_and_press_each_show():
    panel, size = Panel([Button("A"), Button("B")]), (200, 150)
    over = to("B", 0.5, panel, p3d.Screen(*size))
    states = [played(panel, events, size=size) for events in ([], [over], tap("down"), [over, MouseDown()])]
    shapes = [p3d.hud(state.shape(p3d.Screen(*size))) for state in states]
    assert len({p3d.render(shape, CAMERA, size=size, backend="software").tobytes() for shape in shapes}) == 4


def test_a_still_panel_is_an_equal_panel_with_the_same_shape():
    assert played(MENU, [], [MouseMove(490, 0)], tap("w")) == MENU
    assert MENU.shape(SCREEN) is Panel(CONTROLS).shape(SCREEN)


@pytest.mark.parametrize("seed", range(4))
def test_any_input_leaves_a_value_that_pickles_and_plays_again_alike(seed):
    rng, size = random.Random(seed), [(1000, 700), PHONE, (30, 20), (320, 600)][seed]
    keys = [
        "up",
        "down",
        "left",
        "right",
        "enter",
        "backspace",
        "shift",
        "ctrl",
        "a",
        "home",
        "escape",
        "tab",
    ]
    kinds = [kind(key) for key in keys for kind in (KeyDown, KeyUp)] + [MouseDown(), MouseUp()] * 4
    kinds += [kind(0, button) for button in ("a", "b", "up", "right") for kind in (PadDown, PadUp)]
    kinds += [MouseMove(rng.uniform(-170, 170), rng.uniform(-250, 250)) for _ in range(12)]
    kinds += [Text("wide e\u0301 text "), Text("\u0301"), p3d.Compose("x"), p3d.Wheel(-2), p3d.FocusLost()]
    steps = [rng.choices(kinds, k=3) for _ in range(150)]
    first, again = (played(panel.with_focus("Name"), *steps, size=size) for panel in (MENU, Panel(CONTROLS)))
    assert first == again == pickle.loads(pickle.dumps(first)) != MENU
    assert hash(first) == hash(again)
    assert first.shape(p3d.Screen(*size)).bounds()
    assert Panel(CONTROLS) == MENU


def test_a_program_sets_values_and_a_test_may_build_its_own_computer():
    menu = MENU.with_value("Health", 7).with_value("My game", "Paused").with_control("Continue", enabled=True)
    assert (menu["Health"], menu["My game"], played(menu, tap("down")).focus) == (1, "Paused", "Continue")
    assert MENU.after(p3d.Computer(SCREEN, keyboard=p3d.Keyboard(pressed={"enter"}))).clicked == {"Play"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: MENU["Volum"], "did you mean 'Volume'"),
        (lambda: MENU.with_value("Volume", 2), "from 0 to 1"),
        (lambda: MENU.shape(p3d.Computer(SCREEN)), "computer.screen"),
        (lambda: Panel([Button("A"), Toggle("A")]), "two controls are called 'A'"),
        (lambda: Panel(["Play"]), "list of controls"),
        (lambda: Panel([], anchor="top left"), "'top-left'"),
        (lambda: Choice("Track", "abc"), "must be a list"),
        (lambda: Slider("x", 1, 1), "more than low"),
        (lambda: KeyChoice("Jump", "esc"), "KeyChoice.*'escape'"),
        (lambda: Style(accent="blu"), "accent"),
        (lambda: explore(lambda r: ..., radius=(0, 1)), "arguments"),
        (lambda: explore(lambda r: ..., r=(2, 1)), "for r, high must be more"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError, KeyError), match=message):
        mistake()


def test_explore_calls_the_function_only_for_new_values_and_holds_the_camera_still():
    calls = []

    def ball(r, n, color="blue", *, shiny):
        calls.append((r, n, color, shiny))
        return p3d.sphere(color, r)

    app = explore(ball, r=(0.5, 1.5), n=(3, 12), color=["red", "blue"], shiny=True)
    larger, computer = p3d.simulate(app, 1, {0: tap("end")}), p3d.Computer(SCREEN)
    cameras = [app.view(computer, model)[0].camera for model in (app.model, larger)]
    count = len(calls)
    app.view(computer, larger)
    assert (calls[0], calls[count - 1 :]) == ((1, 7, "blue", True), [(1.5, 7, "blue", True)])
    assert cameras[0] == cameras[1]


def test_explore_turns_by_a_drag_on_the_scene_and_not_on_a_slider():
    app = explore(lambda r: p3d.cube("red", r), r=(1.0, 2.0))
    scene, slider = (
        p3d.simulate(app, 2, {0: [MouseMove(x, 290), MouseDown()], 1: [MouseMove(x + 300, 290, 300)]})
        for x in (0, -400)
    )
    assert (scene.yaw - app.model.yaw, scene["r"]) == (-120, 1.5)
    assert (slider.yaw, slider["r"]) == (app.model.yaw, 2)


def test_explore_shows_an_error_in_place_of_the_shapes_and_goes_on():
    calls = []

    def cube(n=1):
        calls.append(n)
        return p3d.cube("blue", 1 / n)

    app, size = explore(cube, n=(0, 2)), (400, 200)

    def has_blue_and_red(*keys):
        model = p3d.simulate(app, 1, {0: [event for key in keys for event in tap(key)]})
        views = app.view(p3d.Computer(p3d.Screen(*size)), model)
        red, _, blue = np.asarray(p3d.render(views, size=size, backend="software"), int)[:, 200:, :3].T
        return (blue > red + 50).any(), (red > blue + 50).any()

    assert has_blue_and_red("left") == has_blue_and_red("left") == (False, True)
    assert calls[-2:] == [1, 0]
    assert has_blue_and_red("left", "right") == (True, False)


def test_explore_raises_an_error_of_the_first_values_and_names_them():
    app = explore(lambda k: p3d.cube("red", 1 / k), k=(-2, 2))
    with pytest.raises(ZeroDivisionError, match=r"started with.*'k': 0"):
        app.view(p3d.Computer(SCREEN), app.model)


def test_explore_passes_over_a_default_that_is_not_offered_and_names_functions():
    model = explore(lambda r=9, f=abs: [], r=(0.0, 1.0), f=[math.sin, math.cos]).model
    assert (model["r"], model["f"]) == (0.5, math.sin)
    functions, names = (Panel([Choice("f", [each])]).shape(SCREEN) for each in (math.sin, "sin"))
    assert p3d.render(p3d.hud(functions), CAMERA, size=(300, 60), backend="software").tobytes() == (
        p3d.render(p3d.hud(names), CAMERA, size=(300, 60), backend="software").tobytes()
    )


def test_a_pinch_zooms_an_exploration_without_turning_it():
    app = explore(lambda r: p3d.cube("red", r), r=(1.0, 2.0))
    model = p3d.simulate(
        app, 2, {0: [MouseMove(99, 0), MouseDown()], 1: [MouseMove(79, 0, -20), p3d.Wheel(1)]}
    )
    assert (model.yaw, model.zoom) == (app.model.yaw, 0.87)


def _stepped(panel, steps, events):
    app = p3d.game3d(lambda computer, menu: None, lambda computer, menu: menu.after(computer), panel)
    return p3d.simulate(app, steps, events)


@pytest.mark.parametrize("press", [p3d.KeyDown("enter"), p3d.PadDown(0, "a")])
def test_enter_on_a_choice_clicks_the_default_button_if_that_is_enabled(press):
    panel = Panel([Choice("Laps", [1, 2]), Button("Play"), Button("Quit")], default="Play")
    for before, clicked, laps in [
        (panel, "Play", 1),
        (panel.with_focus("Quit"), "Quit", 1),
        (panel.with_control("Play", enabled=False), "Laps", 2),
    ]:
        after = _stepped(before, 1, {0: [press]})
        assert (after.clicked, after["Laps"]) == ({clicked}, laps)
    with pytest.raises(ValueError, match="default must be one of its buttons"):
        Panel([Choice("Laps", [1, 2])], default="Laps")


def test_without_repeat_a_held_key_acts_once_except_on_a_slider():
    panel = Panel([Choice("Laps", range(50)), Slider("Volume")], repeat=False)
    held = {0: [p3d.KeyDown("right")]}
    assert _stepped(panel, 90, held)["Laps"] == 1
    assert _stepped(panel.with_focus("Volume"), 90, held)["Volume"] == 1
