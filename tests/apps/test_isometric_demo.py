"""Lantern Isles, played by clicks."""

import random
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

import p3d
from p3d_apps.isometric import _level as level
from p3d_apps.isometric import app
from p3d_apps.isometric._hud import _note, hud
from p3d_apps.isometric._main import main
from p3d_apps.isometric._rules import Game, buttons, camera, pointed, way_to
from support.listening import loudness, phone_controls

SCREEN = p3d.Screen(*app.size)


def click(x, y):
    return [p3d.MouseMove(x, y), p3d.MouseDown(), p3d.MouseUp()]


def spot(game, cell):
    return p3d.project(camera(SCREEN, game), SCREEN, level.EVERYWHERE.top(cell))


def shows(game, cell):
    return pointed(p3d.Computer(SCREEN, mouse=p3d.Mouse(*spot(game, cell))), game) == cell


def play(game, steps, events):
    return p3d.simulate(replace(app, model=game), steps, {0: events})


def visit(game, cell):
    """Turn until a tile shows and can be reached, by way of the bridge if need be, and click it."""
    for turn in range(8):
        if shows(game, cell) and (way := way_to(game, cell)):
            return play(game, 14 * len(way), click(*spot(game, cell)))
        if turn >= 3 and shows(game, level.PIVOT) and (way := way_to(game, level.PIVOT)):
            game = play(game, 14 * len(way), click(*spot(game, level.PIVOT)))
        game = play(game, 35, click(*buttons(SCREEN)[1]))
    raise AssertionError(f"no way to {cell}")


def test_clicks_alone_win_and_start_again():
    game = Game()
    for count, cell in enumerate(level.LIGHTS, 1):
        game = visit(game, cell)
        assert (game.cell, len(game.found), game.won_at) == (cell, count, None)
    game = visit(game, level.DOOR)
    assert game.won_at is not None
    won = replace(app, model=replace(game, won_at=-9))
    day, dusk = (p3d.render(shown, size=(300, 210)).getpixel((299, 0)) for shown in (app, won))
    assert sum(dusk[:3]) < sum(day[:3]) / 2
    assert play(replace(game, won_at=0), 1, click(0, 0)).won_at == 0
    assert play(replace(game, won_at=-9), 1, click(0, 0)) == Game()


def test_the_lighthouse_wants_every_light():
    game = visit(Game(), level.DOOR)
    assert (game.cell, game.won_at) == (level.DOOR, None)


def test_without_turning_some_lights_are_hidden_and_one_is_out_of_reach():
    assert [cell for cell in level.LIGHTS if not shows(Game(), cell)] == [(2, 1), (5, 0)]
    game = play(Game(), 30, click(*spot(Game(), (10, 11))))
    assert (game.cell, game.refused_at) == (level.START, 0)


def test_no_mashing_of_clicks_and_turns_leaves_the_keeper_in_the_air():
    chance, game, crossed = random.Random(3), Game(cell=level.PIVOT), set()
    for step in range(4000):
        near = spot(game, chance.choice([*sorted(level.ARMS), (8, 8), (12, 8), (10, 6), (10, 10)]))
        mouse = p3d.Mouse(*near, click=chance.random() < 0.04, right_click=chance.random() < 0.012)
        game = app.update(p3d.Computer(SCREEN, step, mouse=mouse), game)
        for cell in {game.cell, game.landing} & level.ARMS:
            assert game.bridge_turns % 2 == (cell[0] == level.PIVOT[0])
            crossed.add(cell)
    assert crossed == level.ARMS


def tap(key):
    return [p3d.KeyDown(key), p3d.KeyUp(key)]


def test_escape_pauses_and_its_menu_resumes_sets_the_volume_and_quits():
    walking = play(Game(), 5, click(*spot(Game(), level.LIGHTS[0])))
    paused = play(walking, 30, tap("escape"))
    assert walking.route and (paused.cell, paused.stride) == (walking.cell, walking.stride)
    for back in (tap("escape"), tap("enter"), [p3d.PadDown(0, "start")]):
        assert play(paused, 30, back).steps > walking.steps
    assert play(paused, 1, tap("down") + tap("left")).volume == pytest.approx(0.65)
    (left, bottom), _ = paused.menu.bounds(SCREEN, "Quit")
    assert app.stop(play(paused, 1, click(left + 9, bottom + 9))) and not app.stop(paused)
    assert play(Game(won_at=-9, volume=0.2), 1, click(0, 0)) == Game(volume=0.2)


@pytest.mark.parametrize(
    "change",
    [
        {"stepped_at": 0},
        {"turned_at": 0},
        {"refused_at": 0},
        {"won_at": 0},
        {"turns": 1},
        {"found": ((level.LIGHTS[0], 0),)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_each_event_is_heard_over_the_music_unless_the_volume_is_0(change, tmp_path):
    def after(**more):
        return loudness(replace(app, model=Game(**more)), tmp_path)

    assert abs(after(**change) - after()) > 1e-5
    assert after(**change, volume=0) == 0


def test_a_phone_gets_only_a_button_for_the_pause():
    assert phone_controls(app) == ["Esc"]


@pytest.mark.parametrize("size", [(320, 480), (390, 500), (390, 300), (600, 300), (1000, 300)])
def test_the_hint_is_clear_of_the_buttons(size):
    screen = p3d.Screen(*size)
    for text in ("Go on.", "Click to walk, and gather the six lost lights. Q and E turn the view."):
        shapes = [p3d.background("black"), p3d.hud(_note(screen, text))]
        picture = p3d.render(shapes, camera(screen, Game()), size=size, antialias=False)
        lit = np.asarray(picture.convert("L"))
        assert lit.any() and not lit[-83:, -155:].any()


def test_the_command_saves_an_svg(tmp_path):
    assert main(["--save", str(tmp_path / "isles.svg")]) == 0
    assert "Lantern Isles" in "".join(ElementTree.parse(tmp_path / "isles.svg").getroot().itertext())


def test_the_hud_is_made_anew_only_when_it_changes():
    first = hud(p3d.Computer(SCREEN, 0), Game())
    assert hud(p3d.Computer(SCREEN, 1), Game(steps=1)) is first
    assert hud(p3d.Computer(SCREEN, 2), Game(found=((level.LIGHTS[0], 0),))) is not first
