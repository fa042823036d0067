"""The one-file platformer can be won, lost and played again with the keyboard alone."""

import math
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import p3d
from p3d_kits import steering

FILE = Path(__file__).parents[2] / "apps" / "examples" / "36_platformer.py"
ENTER = [p3d.KeyDown("enter"), p3d.KeyUp("enter")]


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(FILE))


def keys_towards_the_star(example, game, goal):
    """What a player would press who runs at the platform `goal`, and jumps once it is within reach."""
    hero = game.world["hero"]
    way = game.world[goal].position - hero.position
    keys = set()
    for stick, less, more in [((1, 0), "left", "right"), ((0, 1), "down", "up")]:
        along = way.dot(steering(example["camera"](game), stick))
        if abs(along) > 0.3:
            keys.add(more if along > 0 else less)
    return keys | ({"space"} if hero.on_ground and 2 < math.hypot(way.x, way.z) < 4.2 else set())


def winning_events(example):
    """The key presses of a whole round, by step."""
    app, events, held, goal = example["app"], {0: ENTER}, set(), 1
    game = p3d.simulate(app, 1, events)
    while game.seconds > 0:
        step = len(events)
        if (hero := game.world["hero"]).on_ground:
            goal = 1 + min(range(24), key=lambda k: hero.position.distance(example["PLACES"][k]))
        keys = keys_towards_the_star(example, game, goal)
        events[step] = [*map(p3d.KeyDown, keys - held), *map(p3d.KeyUp, held - keys)]
        keyboard, held = p3d.Keyboard(frozenset(keys), frozenset(keys - held)), keys
        game = app.update(p3d.Computer(p3d.Screen(*app.size), step, keyboard), game)
    return events


def test_it_has_at_most_100_lines():
    assert len(FILE.read_text("utf-8").splitlines()) <= 100


def test_keys_alone_win_it_and_the_next_round_keeps_the_best_score(example):
    app, events = example["app"], winning_events(example)
    won = p3d.simulate(app, len(events), events)
    seconds_left = 60 - (len(events) - 1) / 60
    assert won.best == pytest.approx(10 * len(won.taken) + 10 * seconds_left, abs=0.5)
    assert won.menu["news"] == f"You won! You scored {won.best}."
    assert {"jump", "coin", "star"} <= won.heard.keys()
    again = p3d.simulate(replace(app, model=won), 1, {0: ENTER})
    assert (again.seconds, again.taken, again.best) == (60, set(), won.best)


def test_a_fall_leads_back_to_the_island(example):
    events = {0: ENTER, 1: [p3d.KeyDown("down")], 30: [p3d.KeyUp("down")]}
    game = p3d.simulate(example["app"], 120, events)
    assert "fall" in game.heard
    assert game.world["hero"].position == pytest.approx((0, 0.15, 11), abs=0.05)


def test_the_round_is_lost_when_the_time_is_up(example):
    app = example["app"]
    game = p3d.simulate(replace(app, model=replace(app.model, seconds=0.5, best=70)), 40)
    assert (game.seconds, game.best, game.menu["news"]) == (0, 70, "Game over. You scored 0.")
