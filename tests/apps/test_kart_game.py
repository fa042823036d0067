"""The kart race as a game: screens, keys, gamepads, cameras and the command."""

import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d_apps import kart
from p3d_apps.kart import _main
from p3d_apps.kart._app import app_of
from p3d_apps.kart._cameras import Rig
from p3d_apps.kart._controls import KEYS, clash, controls_of
from p3d_apps.kart._game import GRACE
from p3d_apps.kart._hud import banner_of
from p3d_apps.kart._karts import rescue
from p3d_apps.kart._screens import rows_of
from p3d_apps.kart._signs import clock
from support.display import PATIENCE, wait_for
from support.karts import alone, play, taps, views

GO = 180
"""The step at which the countdown ends."""
# The karts stand far apart, so that what moves in a quarter is of its own player's doing.
_APART = """
from dataclasses import replace
from p3d_apps.kart._app import app_of
from p3d_apps.kart._cameras import Rig
from p3d_apps.kart._karts import on_the_grid

def line_up(game):
    race = game.race
    race.karts, race.drivers = [on_the_grid(race.course, k, 56 * k) for k in range(4)], race.drivers[:4]
    race.time, game.rigs = 5, [Rig().after(kart, 0) for kart in race.karts]
    return game

def update(computer, game):
    game.race.time = 5
    if computer.keyboard.released:
        print([(kart.x, kart.z, kart.speed) for kart in game.race.karts])
        line_up(game)
    return plain.update(computer, game)

plain = app_of(4)
app = replace(plain, update=update, model=line_up(plain.model), stop=lambda game: game.phase == "paused")
"""


def test_from_the_title_to_the_results_and_again():
    game = p3d.simulate(app_of(autopilot=True), 60)
    assert game.phase == "title" and len(views(game)) == 1 and game.race.karts[0].speed > 5
    game = play(game, 6, taps("down", "right", "right", "down", "right", "enter"))
    assert (game.phase, game.race.players, game.race.course.name) == ("race", 3, "canyon")
    assert [view.area for view in views(game)] == p3d.split(4)
    assert banner_of(game.race, game.race.karts[0]).text == "3"
    # As if on their last lap, just short of the line.
    for each in game.race.karts:
        each.laps, each.lap_times = (
            replace(each.laps, progress=each.laps.progress + 3 * each.laps.length),
            (0, 0),
        )
    game = p3d.simulate(replace(kart.app, model=game, stop=lambda game: game.phase == "results"), 60 * 300)
    finishes = [each.finish for each in game.race.karts[:3]]
    assert game.race.time == pytest.approx(max(finishes) + 3, abs=0.02) and len(views(game)) == 1
    assert {row.name: row.time for row in rows_of(game.race)}["Player 2"] == clock(finishes[1])
    assert play(game, 1, taps("enter")).phase == "results", "somebody may still be driving"
    for keys, phase, track in [
        (["enter"], "race", "canyon"),
        (["down", "enter"], "race", "meadow"),
        (["up", "enter"], "title", "canyon"),
    ]:
        after = play(game, 62, taps(*keys, at=60))
        assert (after.phase, after.players, after.race.course.name) == (phase, 3, track)
        assert after.race.time < 1
    assert play(after, 2, taps("escape", "enter")).quit


@pytest.mark.parametrize("finishers", [[0], range(2, 8)], ids=["a player", "every computer"])
def test_a_player_who_never_finishes_does_not_hold_up_the_race(finishers):
    game = app_of(2).model
    game.race.time = 100 + GRACE - 1
    for number in finishers:
        game.race.karts[number].finish = 100
    assert banner_of(game.race, game.race.karts[1]).note == "1 s left"
    assert (play(game, 55).phase, play(game, 65).phase) == ("race", "results")


@pytest.mark.parametrize("at", [30, GO + 30])
@pytest.mark.parametrize(
    "down,up",
    [(p3d.KeyDown("escape"), p3d.KeyUp("escape")), (p3d.PadDown(1, "start"), p3d.PadUp(1, "start"))],
)
def test_a_pause_changes_nothing(at, down, up):
    app = app_of(2, autopilot=True)
    paused = p3d.simulate(app, at + 50, {at: [down, up]})
    assert paused.phase == "paused" and len(views(paused)) == 3
    assert play(paused, 20, {0: [down, up]}).race.karts == p3d.simulate(app, at + 20).race.karts


@pytest.mark.parametrize("player", range(4))
@pytest.mark.parametrize("pad", [False, True])
def test_each_key_set_and_pad_drives_only_its_own_kart(player, pad):
    keys, game = KEYS[player], alone(4)
    for each in game.race.karts[:4]:
        each.item = "banana"
    events = [p3d.KeyDown(keys.accelerate), p3d.KeyDown(keys.right), p3d.KeyDown(keys.item)]
    if pad:
        events = [p3d.PadDown(player, "a"), p3d.PadAxis(player, "left_x", 1), p3d.PadDown(player, "x")]
    karts = play(game, 10, {0: events}).race.karts[:4]
    assert [(each.speed > 1, each.steer > 0.5, each.item is None) for each in karts] == [
        (k == player,) * 3 for k in range(4)
    ]


def test_sticks_and_triggers_are_gradual_with_a_dead_zone():
    def controls(**pad):
        return controls_of(p3d.Computer(p3d.Screen(1, 1), gamepads=(p3d.Gamepad(**pad),) * 4), 0, KEYS[0])

    stick = p3d.Gamepad().left_stick
    steers = [controls(left_stick=stick._replace(x=x)).steer for x in (-1, 0.1, 0.575)]
    assert steers == pytest.approx([-1, 0, 0.5])
    assert controls(right_trigger=0.5).throttle == 0.5
    assert controls(right_trigger=1, left_trigger=0.7).throttle == -0.7
    assert controls(buttons=frozenset({"right-bumper"})).drift


@pytest.mark.parametrize("players", [1, 2])
def test_only_a_lone_player_has_the_arrows_too(players):
    one = play(alone(players), 10, {0: [p3d.KeyDown("up"), p3d.KeyDown("left")]}).race.karts[0]
    assert (one.speed > 1, one.steer < -0.5) == (players == 1,) * 2


def test_an_arrow_that_a_lone_player_has_chosen_means_only_that():
    computer = p3d.Computer(p3d.Screen(1, 1), keyboard=p3d.Keyboard(frozenset({"down"})))
    assert controls_of(computer, 0, KEYS[0]._replace(drift="down"), alone=True) == (0, 0, True, False)


def test_the_key_sets_do_not_clash_or_need_a_number_pad():
    assert not any(clash(KEYS, player, action) for player in range(4) for action in range(6))
    assert len({key for keys in KEYS for key in keys if "numpad" not in key}) == 24


def test_the_flags(monkeypatch, capsys):
    games = []
    monkeypatch.setattr(p3d, "run_app3d", lambda app, **options: games.append(app.model))
    swap = ["--keys", "1", *KEYS[1], "--keys", "2", *KEYS[0]]
    assert _main.main(["--players", "2", "--track", "canyon", "--autopilot", "--seed", "7", *swap]) == 0
    [game] = games
    assert game.autopilot and game.keys == (KEYS[1], KEYS[0], *KEYS[2:])
    assert game.race.drivers == app_of(2, "canyon", seed=7).model.race.drivers
    for keys, reason in [
        ("1 w s a d space i", "player 3's key for accelerate"),
        ("1 w s a d spase e", "'space'"),
        ("1 w s a d f7 e", "window"),
        ("5 w s a d space e", "from 1 to 4"),
    ]:
        assert _main.main(["--keys", *keys.split()]) == 2
        [line] = capsys.readouterr().err.splitlines()
        assert reason in line


def test_an_unknown_backend_is_not_blamed_on_the_window(capsys):
    assert _main.main(["--backend", "nope"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("p3d-kart: the backend 'nope' is not installed") and "TARGET" not in line


def test_turning_round_brings_the_warning():
    game = alone(2)
    game.race.karts[1].yaw += 180
    race = play(game, 70).race
    assert [banner_of(race, each).text for each in race.karts[:2]] == ["", "WRONG WAY"]


def test_the_clock_carries():
    assert [clock(5.2, 1), clock(59.999), clock(83.456)] == ["0:05.2", "1:00.00", "1:23.46"]


@pytest.mark.parametrize("size", [(1280, 720), (1280, 360), (400, 700)])
def test_the_camera_keeps_the_kart_in_view_and_widens_with_speed(size):
    screen, one = p3d.Screen(*size), app_of(1).model.race.karts[0]
    course, rig = app_of(1).model.race.course, Rig().after(one, 0)
    cameras = [rig.camera(screen, 5)]
    one.speed, one.boost = 36, 1
    for _ in range(60):
        rig = rig.after(one, 1 / 60)
    cameras.append(rig.camera(screen, 5))
    assert cameras[1].fov > cameras[0].fov + 10
    for camera in cameras:
        x, y = p3d.project(camera, screen, one.position)
        assert abs(x) < 1 and 0.9 * screen.bottom < y < 0
        assert math.tan(math.radians(camera.fov / 2)) * size[0] / size[1] < math.tan(math.radians(62))
    one.y, one.yaw = one.y - 7, one.yaw + 150
    rig = rig.after(one, 5).after(one, 0)
    rescue(one, course)
    assert rig.after(one, 1 / 60).camera(screen, 5).eye.y > one.y + 2


def test_views_share_the_world_and_a_still_hud_is_reused():
    game = play(alone(4), 61)
    first, second = views(game), views(play(game, 1))
    assert all(a is b for view in first for a, b in zip(view.shapes[:6], first[0].shapes[:6], strict=True))
    assert all(a.shapes[-1] is b.shapes[-1] for a, b in zip(first, second, strict=True))


@pytest.mark.slow
def test_in_a_window_each_key_set_moves_its_own_quarter_and_the_input_replays(display, tmp_path):
    script = tmp_path / "race.py"
    script.write_text(_APART)
    small = ["--backend", "software", "--size", "480x320"]
    run = [sys.executable, "-m", "p3d", "run", script, *small]
    saved = tmp_path / "input.jsonl"
    options = {"env": display.environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*run, "--save-input", saved], **options) as game:
        try:
            window = wait_for(lambda: display.find_window("p3d Kart"), "the window")
            wait_for(lambda: window.screenshot().std() > 10, "the first frame")
            window.focus()

            def roads():
                picture = window.screenshot()
                return np.array(
                    [picture[y + 70 : y + 150, x + 70 : x + 160] for y in (0, 160) for x in (0, 240)]
                )

            def moved():
                return ((abs(roads() - before).max(axis=3) > 12).mean(axis=(1, 2)) > 0.03).tolist()

            before = wait_for(lambda: (seen := roads()).std(axis=(1, 2, 3)).all() and [seen], "four views")[0]
            for player, key in enumerate(["w", "Up", "i", "t"]):
                display.xdotool("keydown", key)
                assert wait_for(lambda: any(now := moved()) and now, "a kart") == [
                    k == player for k in range(4)
                ]
                display.xdotool("keyup", key)
                wait_for(lambda: not any(moved()), "the karts to be put back")
            display.xdotool("keydown", "Escape")
            played = game.communicate(timeout=PATIENCE)[0]
        finally:
            game.kill()
            display.xdotool("keyup", "Escape")
    replay = [sys.executable, "-m", "p3d", "render", script, "--replay", saved, "-o", tmp_path / "end.png"]
    replayed = subprocess.run([*replay, *small], timeout=PATIENCE, check=True, **options).stdout
    assert len(played.splitlines()) == 4 and replayed.splitlines()[:4] == played.splitlines()
