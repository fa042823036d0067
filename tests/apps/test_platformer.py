"""The platformer demo. A bot plays the levels with a gamepad, and a test of one rule starts the hero beside it."""

import math
import runpy
import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d import KeyDown, KeyUp
from p3d_apps.platformer._app import app_of
from p3d_apps.platformer._game import menu_area
from p3d_apps.platformer._hud import hud
from p3d_apps.platformer._levels import LEVELS
from p3d_apps.platformer._robot import pose_of
from p3d_apps.platformer._view import view
from p3d_core._app.simulation import start_on_copy
from p3d_kits import Orbit
from support.scripted import CAMERA, Window, tap

BOT = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks/programs/platformer_bot.py"))
JUMPING, PLATFORMS, CRATES, SEESAWS = range(4)


def app_at(level, place=None, **bodies):
    app = app_of(level)
    world = app.model.run.world
    for tag, at in [("hero", place)] * bool(place) + [
        (("crate", int(k[-1])), at) for k, at in bodies.items()
    ]:
        world = world.placed(tag, at)
    return replace(app, model=replace(app.model, run=replace(app.model.run, world=world)))


def states(app, steps, events=None, size=(1280, 720)):
    state = start_on_copy(app, size)
    return [state := state.step((events or {}).get(k, [])) for k in range(steps)]


def runs(app, steps, events=None):
    return [state.model.run for state in states(app, steps, events)]


def kinds(run):
    return [event.kind for event in run.events]


@pytest.mark.parametrize(
    "level", [0, *(pytest.param(k, marks=pytest.mark.slow) for k in range(1, len(LEVELS)))]
)
def test_a_level_can_be_finished_with_a_gamepad_in_time_for_a_star(level):
    bot = BOT["Bot"](start_on_copy(app_of(level), (1280, 720)))
    steps = [state.model.run.is_lost for state in bot.play(BOT["to_the_gate"](bot))]
    run = bot.run
    assert not any(steps) and run.flags == set(range(len(run.level.flags)))
    assert run.finished == pytest.approx(len(steps) / 60) and run.finished < run.level.par
    assert bot.state.model.level_times == {run.level.name: run.finished}
    assert bot.state.model.level_cogs == {run.level.name: len(run.cogs)} and len(run.cogs) > 9


@pytest.mark.slow
@pytest.mark.parametrize("level", range(len(LEVELS)))
def test_every_cog_can_be_gathered_without_a_fall(level):
    bot = BOT["Bot"](start_on_copy(app_of(level), (1280, 720)), greedy=True)
    assert not any(state.model.run.is_lost for state in bot.play(BOT["to_the_gate"](bot)))
    assert bot.run.finished and bot.run.cogs == set(range(len(LEVELS[level].cogs)))


def test_a_held_jump_is_as_high_as_its_speed_allows_and_a_tap_is_lower():
    held, tapped = (runs(app_of(0), 30, {2: events}) for events in ([KeyDown("space")], tap("space")))
    assert max(run.feet.y for run in held) == pytest.approx(10**2 / (2 * 26), abs=0.03)
    assert 0.5 < max(run.feet.y for run in tapped) < 1.1
    assert kinds(held[-1]) == ["jump"]


def test_the_hero_blends_from_pose_to_pose():
    way = runs(app_of(0), 90, {5: [KeyDown("w")], 25: [KeyDown("space")]})
    arms = [pose_of(run.hero, 0).left_arm for run in way]
    assert abs(arms[0]) < 1 and min(arms[5:25]) < -30 and max(arms[25:45]) > 100
    assert np.abs(np.diff(arms)).max() < 35


def test_running_up_the_slope_gathers_each_cog_once():
    end = runs(app_at(JUMPING, (0, 0, -5)), 100, {0: [KeyDown("up")]})[-1]
    assert end.feet.y == pytest.approx(2, abs=0.03)
    assert end.cogs == {2, 3, 4} and kinds(end).count("cog") == 3


@pytest.mark.parametrize(
    "events",
    [[KeyDown("e")], [p3d.PadAxis(0, "right_x", 1)], [p3d.MouseDown("right"), p3d.MouseMove(280, 0, 280, 0)]],
    ids=["key", "stick", "drag"],
)
def test_the_camera_turns_right_and_ahead_follows_it(events):
    end = runs(app_of(0), 30, {0: events, 20: [KeyDown("w")]})[-1]
    assert end.orbit.yaw == pytest.approx(-70) and end.feet.x > 0.4


def test_the_hero_is_left_out_when_a_cliff_presses_the_camera_into_its_head():
    game, computer = app_at(CRATES, (3, 0, -7.6)).model, p3d.Computer(p3d.Screen(1280, 720))

    def shown(yaw):
        run = replace(game.run, orbit=Orbit(yaw))
        run = runs(replace(app_of(CRATES), model=replace(game, run=run)), 2)[-1]
        return len(view(computer, replace(game, run=run))[1])

    assert shown(180) == shown(0) - 1


@pytest.mark.parametrize("width", [320, 360, 1280])
def test_the_score_and_the_clock_are_apart_and_on_the_screen(width):
    tally, clock = (shape.bounds() for shape in hud(app_of(0).model, p3d.Screen(width, 640), 0)[:2])
    assert -width / 2 < tally[0][0] < tally[1][0] < clock[0][0] < clock[1][0] < width / 2


def test_a_fall_leads_back_to_the_last_flag():
    way = runs(app_at(JUMPING, (8, 3, -39)), 130, {0: [KeyDown("d")], 60: [KeyUp("d")]})
    assert any(run.is_lost for run in way) and way[-1].hearts == 3
    assert way[-1].feet.distance(LEVELS[0].flags[0]) < 2.5


def test_a_fall_onto_a_bridge_that_is_down_leads_back_too():
    way = runs(app_at(CRATES, (2, -1, -24.5)), 80)
    assert any(run.is_lost for run in way) and way[-1].feet.distance(LEVELS[CRATES].start) < 2


def test_a_beetle_bites_once_from_the_side_and_is_squashed_from_above():
    x, y, z = LEVELS[0].beetles[0].start
    bitten = runs(app_at(JUMPING, (x + 0.6, y, z)), 30)[-1]
    assert bitten.hearts == 2 and not bitten.squashed and bitten.feet.x > x + 1.5
    landed = runs(app_at(JUMPING, (x, y + 1.5, z)), 30)[-1]
    assert landed.hearts == 3 and landed.squashed == {0} and landed.feet.y > y + 2


def test_a_spring_throws_the_hero_over_the_cliff():
    assert max(run.feet.y for run in runs(app_at(JUMPING, LEVELS[0].springs[0]), 45)) > 8.5


def test_a_platform_carries_the_hero():
    end = runs(app_at(PLATFORMS, (12, 0, -44)), 165)[-1]
    assert end.feet == pytest.approx((12, 6, -44), abs=0.03)


def test_the_cliff_is_too_high_without_the_crate():
    def end(**crates):
        events = {2: [KeyDown("w"), KeyDown("space")]}
        return runs(app_at(CRATES, (0, 1.3 * len(crates), -7.2), **crates), 50, events)[-1].feet.y

    assert end() < 0.1 and end(crate0=(0, 0.65, -7.3)) == pytest.approx(2.7, abs=0.03)


def test_a_crate_that_is_pushed_onto_the_plate_raises_the_bridge():
    way = runs(
        app_at(CRATES, (-3, 2.7, -13.8), crate1=(-3, 3.35, -15)), 100, {0: [KeyDown("w")], 35: [KeyUp("w")]}
    )
    assert [run.world["bridge", 0].position.y for run in (way[0], way[-1])] == pytest.approx([-2.3, 2.7])
    assert way[-1].raised[1] == 0 and max(run.hero.pushing for run in way) > 0.9


@pytest.mark.parametrize("place", [(4, 2, -5), (0, 2, -2)], ids=["on the ground", "on a crate"])
def test_a_crate_that_falls_to_where_it_is_useless_comes_back(place):
    end = runs(app_at(CRATES, crate1=place), 60)[-1]
    assert end.world["crate", 1].position == pytest.approx((-3, 3.35, -12.5), abs=0.05)


def test_a_see_saw_tips_to_its_limit_under_the_hero():
    end = runs(app_at(SEESAWS, (0, 0, -6.5)), 100)[-1]
    assert end.feet.y == pytest.approx(-4 * math.sin(math.radians(12)), abs=0.08)


def test_an_old_model_has_the_same_future():
    events = {0: [KeyDown("w")], 50: [KeyDown("space")]}
    way = states(app_of(CRATES), 70, events)
    again = way[39]
    for k in range(40, 70):
        again = again.step(events.get(k, []))
    ends = [
        (run.feet, run.world["crate", 0].position, run.events) for run in (again.model.run, way[-1].model.run)
    ]
    assert ends[0] == ends[1]


@pytest.mark.parametrize("pause", [KeyDown("escape"), p3d.PadDown(0, "start"), p3d.FocusLost()])
def test_a_pause_stops_the_clock(pause):
    games = [state.model for state in states(app_of(0), 12, {3: [pause], 10: tap("enter")})]
    assert games[9].screen == "pause" and games[9].run is games[2].run
    assert games[11].screen == "play" and games[11].run.clock == pytest.approx(4 / 60)


@pytest.mark.parametrize("size", [(1280, 720), (390, 760), (760, 360), (480, 320)])
def test_the_mouse_leads_through_the_menus(size):
    state, screen = start_on_copy(app_of(), size), p3d.Screen(*size)
    for key, leads_to in [("controls", "controls"), ("back", "title"), ("levels", "levels"), (2, "play")]:
        menu, area = state.model.menu, menu_area(state.model, screen)
        middle = np.multiply(size, (area.x + area.w / 2 - 0.5, area.y + area.h / 2 - 0.5))
        x, y = middle + np.mean(menu.bounds(screen, key, area=area), axis=0)
        state = state.step([p3d.MouseMove(x, y, 0, 0), p3d.MouseDown(), p3d.MouseUp()])
        assert state.model.screen == leads_to and state.views()
    assert state.model.run.number == 2


def test_the_best_time_and_the_settings_are_kept(run, tmp_path, monkeypatch):
    monkeypatch.setenv("P3D_KEEP_DIR", str(tmp_path))

    def played(app, script, frames):
        return run(replace(app, view=lambda *_: (CAMERA, [])), Window(script), frames)

    def finish(wait):
        return played(app_at(0, p3d.Vec3(0, 0, 1.6) + LEVELS[0].gate), {wait: [KeyDown("w")]}, wait + 12)

    first, slower, faster = (finish(wait).run.finished for wait in (10, 20, 1))
    assert faster < first < slower
    assert finish(20).old_best == faster
    keys = ["down", "right", "enter", "left", "down", "home", "escape"]
    played(app_of(), {2 * k + 1: tap(key) for k, key in enumerate(keys)}, 16)
    game = played(app_of(), {3: tap("enter")}, 6)
    assert game.level_times == {"First Steps": faster} and (game.screen, game.run.number) == ("play", 1)
    assert (game.volume, game.preferences["Music"]) == (pytest.approx(0.65), 0)


def test_a_worse_run_leaves_the_records_alone():
    app = app_at(0, LEVELS[0].gate)
    records = {"level_times": {"First Steps": 0.01}, "level_cogs": {"First Steps": 5}}
    game = states(replace(app, model=replace(app.model, **records)), 80)[-1].model
    assert game.screen == "result" and {name: getattr(game, name) for name in records} == records


def test_the_title_has_music_that_the_volume_silences(tmp_path):
    def peak(volume):
        app = app_of()
        p3d.record(
            tmp_path / "title.wav", replace(app, model=replace(app.model, volume=volume)), seconds=0.25
        )
        with wave.open(str(tmp_path / "title.wav")) as file:
            return np.abs(np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768).max()

    assert peak(0) == 0 and 0.05 < peak(1) < 0.5
