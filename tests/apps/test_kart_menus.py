"""The kart race's menus, its kept settings, and its sound."""

import itertools
import wave
from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d_apps import kart
from p3d_apps._music import CLICK
from p3d_apps.kart import _sounds
from p3d_apps.kart._app import app_of
from p3d_apps.kart._controls import KEYS, keys_in_use
from p3d_build.browser.asked_inputs import watching
from p3d_build.browser.touch_layout import layout
from p3d_core._scene.speakers import heard_in
from support.karts import alone, play, taps, views


def corners(game, key, menu):
    return np.add(menu.centre(game.screen), menu.panel.bounds(game.screen, key, area=menu.area))


def click(game, key, menu=None, share=0.5):
    (left, bottom), (right, top) = corners(game, key, menu or game.menu)
    x, y = left + share * (right - left), (bottom + top) / 2
    assert abs(x) < game.screen.right and abs(y) < game.screen.top
    return play(game, 1, {0: [p3d.MouseMove(x, y, 0, 0), p3d.MouseDown(), p3d.MouseUp()]})


def voices(game, sound):
    return {key: heard for (src, _, key, _), heard in heard_in(views(game)).items() if src == sound}


@pytest.mark.parametrize("size", [(1280, 720), (390, 720), (720, 390)])
def test_the_pointer_alone_works_the_menus_and_drives(size):
    game = p3d.simulate(replace(kart.app, size=size), 1)
    game = click(game, "Volume", game.corner)
    assert game.volume == 0.5
    game = click(click(click(click(game, "Controls"), "Back"), "Track", share=0.9), "Race")
    assert (game.phase, game.race.course.name) == ("race", "canyon")
    game.race.time = 0
    one = play(game, 10, {0: [p3d.MouseMove(-150, -50, 0, 0), p3d.MouseDown()]}).race.karts[0]
    assert one.speed > 1 and one.steer < -0.5
    game = click(game, "Pause", game.corner)
    assert [click(game, key).phase for key in ("Resume", "Title screen")] == ["race", "title"]


@pytest.mark.parametrize("size", [(390, 660), (360, 640), (412, 840), (844, 390)])
def test_the_menus_are_clear_of_each_other_and_of_a_phones_own_controls(size):
    title = p3d.simulate(replace(kart.app, size=size), 1)
    race = click(title, "Race")
    paused = click(race, "Pause", race.corner)
    race.race.time, race.race.karts[0].finish = 99, 90
    for game, menu_keys, corner_keys in [
        (title, ["Race", "Track", "Quit"], ["Volume"]),
        (click(title, "Controls"), ["Volume", "Reset keys", "Back"], []),
        (paused, ["Resume", "Title screen"], ["Volume"]),
        (play(race, 1), ["Race again", "Next track", "Title screen"], []),
    ]:
        boxes = [corners(game, key, game.menu) for key in menu_keys]
        boxes += [corners(game, key, game.corner) for key in corner_keys]
        for (low, high), (other_low, other_high) in itertools.combinations(boxes, 2):
            assert (high <= other_low).any() or (other_high <= low).any()
        # The page's stick and buttons take these squares in the lower corners.
        side = 195 if size[0] < size[1] else 250
        for (left, bottom), (right, _) in boxes:
            assert bottom > game.screen.bottom + 195 or max(-left, right) < game.screen.right - side


def test_a_phone_gets_one_stick_for_the_title():
    with watching() as asked:
        p3d.simulate(kart.app, 1)
    assert list(layout(asked, False)["sticks"]) == ["left"]


def test_a_tap_uses_the_item_but_not_the_tap_on_resume():
    game = set_fields(alone(1), by_pointer=True)
    game.race.karts[0].item = "banana"
    game = click(play(game, 1, taps("escape")), "Resume")
    assert (game.phase, game.race.karts[0].item) == ("race", "banana")
    assert play(game, 1, {0: [p3d.MouseDown(), p3d.MouseUp()]}).race.karts[0].item is None


def test_the_controls_stay_with_their_player_when_the_window_is_resized():
    game = p3d.simulate(kart.app, 5, taps("up", "up", "enter", "right", "down"))
    game = p3d.simulate(replace(kart.app, model=game, size=(900, 600)), 2, taps("enter", "z"))
    assert [keys.accelerate for keys in game.keys] == ["w", "z", "i", "t"]


@pytest.mark.parametrize(
    ("keys", "players", "track"),
    [
        ("down right enter", 2, "meadow"),
        ("up up up left up left enter", 4, "canyon"),
        ("s d d k l space down down down enter", 3, "canyon"),
    ],
)
def test_the_title_keeps_the_meaning_of_keys_in_saved_replays(keys, players, track):
    game = p3d.simulate(kart.app, 10, taps(*keys.split()))
    assert (game.phase, game.race.players, game.race.course.name, game.seed) == ("race", players, track, 2)


def test_a_pad_works_the_menu_and_a_held_stick_moves_it_once():
    events = {0: [p3d.PadAxis(2, "left_y", -1)], 39: [p3d.PadDown(2, "left")], 40: [p3d.PadDown(2, "a")]}
    game = p3d.simulate(kart.app, 41, events)
    assert (game.phase, game.race.players) == ("race", 4)


def test_keys_are_changed_and_swapped_but_the_menus_and_the_windows_are_refused():
    asking = p3d.simulate(kart.app, 5, taps("up", "up", "enter", "down", "enter"))
    for key, reason in [("f9", "window"), ("enter", "menus"), ("escape", "")]:
        refused = play(asking, 1, taps(key))
        assert (refused.phase, refused.keys, refused.menu.panel["Accelerate"]) == ("controls", KEYS, "w")
        assert reason in refused.menu.panel["note"] and len(views(refused)) == 1
    game = play(asking, 1, taps("i"))
    assert [keys.accelerate for keys in game.keys] == ["i", "up", "w", "t"] and game.kart_keys == game.keys
    assert click(game, "Reset keys").kart_keys == KEYS
    game = play(game, 4, taps("escape", "down", "down", "enter"))
    game.race.time = 0
    speeds = [play(game, 10, {0: [p3d.KeyDown(key)]}).race.karts[0].speed for key in "iw"]
    assert speeds[0] > 1 and speeds[1] == 0


def test_kept_keys_give_way_to_flags_and_a_spoilt_store_to_the_first_keys():
    assert set(kart.app.keep) == {"volume", "kart_keys"}
    kept, flag = tuple(map(tuple, (KEYS[0]._replace(item="q"), *KEYS[1:]))), KEYS[1]._replace(drift="m")
    app = app_of(keys={1: flag})
    game = play(set_fields(app.model, kart_keys=kept, volume=7), 1)
    assert (game.keys, game.kart_keys, game.volume) == ((kept[0], flag, *KEYS[2:]), kept, 1)
    assert keys_in_use(kept, {1: flag._replace(item="q")})[0] == KEYS[0]
    for spoilt in [(), [["w"]] * 4, [[1] * 6] * 4, [KEYS[0]] * 4]:
        assert keys_in_use(spoilt, {}) == KEYS


def test_minus_and_plus_change_the_volume_with_a_click_and_zero_is_silent():
    game = p3d.simulate(kart.app, 1, taps("="))
    assert game.volume == 0.8 and voices(game, CLICK)
    game = play(game, 9, taps(*"-" * 9))
    assert game.volume == 0 and {(each.left, each.right) for each in heard_in(views(game)).values()} == {
        (0, 0)
    }


def test_each_player_hears_their_own_engine_in_the_middle_and_rivals_to_their_side():
    game = alone(2)
    first, second, rival = game.race.karts[:3]
    second.speed, rival.x, rival.y, rival.z = 26, first.x - 3, first.y, first.z
    engines = voices(game, _sounds.ENGINE)
    assert set(engines) == {0, 1, 2} and engines[1].node.pitch > 2.5 * engines[0].node.pitch
    assert all(engines[k].left == pytest.approx(engines[k].right, rel=0.01) for k in (0, 1))
    assert engines[0].left > engines[2].left > 1.2 * engines[2].right
    assert not voices(play(game, 1, taps("escape")), _sounds.ENGINE)


@pytest.mark.parametrize(
    ("changes", "sound"),
    [
        ({"boost": 1}, _sounds.BOOST),
        ({"bump": 0.2}, _sounds.BUMP),
        ({"spin": 1}, _sounds.SPIN),
        ({"item": "banana"}, _sounds.BOX),
        ({"lap_times": (9,)}, _sounds.LAP),
        ({"lap_times": (7, 8, 9)}, _sounds.FINISH),
        ({"drift": 1, "speed": 20}, _sounds.SKID),
    ],
)
def test_what_happens_to_a_kart_is_heard(changes, sound):
    game = play(alone(1), 1)
    assert not voices(game, sound)
    set_fields(game.race.karts[0], **changes)
    assert set(voices(play(game, 1, {0: [p3d.KeyDown("space")]}), sound)) == {0}


def test_the_countdown_beeps_three_times_and_then_goes():
    cues = set()

    def update(computer, game):
        cues.update(kart.app.update(computer, game).audio.cues)
        return game

    p3d.simulate(replace(app_of(1), update=update), 185)
    heard = sorted((round(cue.since), cue.sound == _sounds.GO) for cue in cues)
    assert heard == [(0, False), (1, False), (2, False), (3, True)]


def test_the_title_is_never_silent_and_never_clips(tmp_path):
    p3d.record(tmp_path / "title.wav", kart.app, seconds=0.5)
    with wave.open(str(tmp_path / "title.wav")) as file:
        samples = np.frombuffer(file.readframes(24_000), "<i2").reshape(5, -1) / 32768
    assert samples.std(axis=1).min() > 0.01 and abs(samples).max() < 0.8


def set_fields(model, **changes):
    for name, value in changes.items():
        setattr(model, name, value)
    return model
