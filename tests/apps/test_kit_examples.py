"""The examples of the kits can be played."""

import math
import runpy
from pathlib import Path

import pytest

import p3d

EXAMPLES = Path(__file__).parents[2] / "apps" / "examples"
CLICK = [p3d.MouseDown(), p3d.MouseUp("left")]


def names(stem):
    return runpy.run_path(str(EXAMPLES / f"{stem}.py"))


def tap(key):
    return [p3d.KeyDown(key), p3d.KeyUp(key)]


def test_space_goes_round_six_different_cameras():
    app = names("21_cameras")["app"]
    games = [p3d.simulate(app, 7, {k: tap("space") for k in range(taps)}) for taps in range(7)]
    assert [game.choice for game in games] == [0, 1, 2, 3, 4, 5, 0]
    pictures = {p3d.render(p3d.game3d(app.view, app.update, game), size=(40, 30)).tobytes() for game in games}
    assert len(pictures) == 6


def test_the_chase_camera_stays_in_town_when_the_car_backs_into_the_wall():
    example = names("21_cameras")
    game = p3d.simulate(example["app"], 120, {0: [p3d.KeyDown("down")]})
    assert game.car.position.z == pytest.approx(25)
    assert game.chase.camera(example["TOWN"]).eye.z < 26 < game.chase.camera().eye.z


def test_seven_aimed_shots_win_the_gallery_and_enter_starts_again():
    example, events = names("22_shooting_gallery"), {}
    for k in range(7):
        game = p3d.simulate(example["app"], k, events)
        x, y, z = example["place"](game, k) - game.player.eye
        yaw, pitch = math.degrees(math.atan2(-x, -z)), math.degrees(math.atan2(y, math.hypot(x, z)))
        right, up = math.remainder(game.player.yaw - yaw, 360), pitch - game.player.pitch
        events[k] = [p3d.MouseMove(0, 0, right / 0.12, up / 0.12), *CLICK]
    won = p3d.simulate(example["app"], 7, events)
    assert (won.over, won.standing, won.score, won.sparks.alive) == (True, set(), 700 + 299, 600)
    again = p3d.simulate(example["app"], 8, {**events, 7: tap("enter")})
    assert (again.over, len(again.standing), again.score) == (False, 7, 0)


def test_the_gallery_is_lost_after_thirty_seconds_but_not_while_paused():
    app = names("22_shooting_gallery")["app"]
    lost = p3d.simulate(app, 1802)
    assert (lost.over, len(lost.standing)) == (True, 7)
    assert not p3d.simulate(app, 1802, {0: tap("escape")}).over


def test_clicks_dig_and_build_one_block_of_the_island():
    app = names("23_voxels")["app"]
    before, dug, built = (
        (p3d.simulate(app, 2, {0: events}).world.read((-12, 0, -12), (12, 14, 12)) > 0).sum()
        for events in ([], CLICK, [p3d.MouseDown("right")])
    )
    assert (dug, built) == (before - 1, before + 1)


def test_a_click_sets_off_one_more_firework():
    app = names("24_particles")["app"]
    assert p3d.simulate(app, 5, {2: CLICK}).alive == 2 * p3d.simulate(app, 5).alive > 0
