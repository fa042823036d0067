"""TinyMinecraft, played by scripted input."""

import hashlib
import math
import random
import wave
from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d import KeyDown, KeyUp, MouseDown, MouseMove, MouseUp, Wheel
from p3d_apps.minecraft import _blocks as b
from p3d_apps.minecraft import _terrain
from p3d_apps.minecraft._app import app_of
from p3d_apps.minecraft._controls import Hints
from p3d_apps.minecraft._game import DAY, new_game
from p3d_apps.minecraft._land import Land
from p3d_apps.minecraft._landing import landing
from p3d_kits import Character

# The top of a stone platform, above all land.
FLOOR = 88


def platform(pitch=0, **fields):
    game = new_game(1, 32, player=Character((0.5, FLOOR, 0.5), pitch=pitch))
    game.land.voxels.fill((-12, FLOOR - 5, -12), (12, FLOOR, 12), b.STONE)
    return replace(game, **fields)


def play(game, steps, events=None):
    return p3d.simulate(app_of(game), steps, events or {})


def tap(key):
    return [KeyDown(key), KeyUp(key)]


def click(button="left"):
    return [MouseDown(button), MouseUp(button)]


def picture(game, size=(160, 90)):
    return np.asarray(p3d.render(app_of(game), size=size, backend="software", antialias=False), int)[..., :3]


@pytest.mark.parametrize(("keys", "speed"), [(["w"], 4.5), (["w", "shift"], 7)])
def test_walking_and_sprinting(keys, speed):
    game = play(platform(), 60, {0: [KeyDown(key) for key in keys]})
    assert tuple(game.player.position) == pytest.approx((0.5, FLOOR, 0.5 - speed), abs=0.1 * speed)


def test_a_click_digs_one_block_and_leaves_debris():
    game = play(platform(-90), 5, {0: click()})
    assert game.land.edits == {(0, 0): {(0, FLOOR - 1, 0): b.AIR}}
    assert game.debris.alive
    game = play(game, 60)
    assert (game.player.position.y, game.debris.alive) == (FLOOR - 1, 0)


@pytest.mark.parametrize(
    ("block", "z", "breaks"), [(b.LOG, -6, True), (b.LOG, -7, False), (b.BEDROCK, -2, False)]
)
def test_what_can_be_broken(block, z, breaks):
    game = platform()
    game.land.voxels[0, FLOOR + 1, z] = block
    assert play(game, 1, {0: click()}).land.voxels[0, FLOOR + 1, z] == (b.AIR if breaks else block)


@pytest.mark.parametrize(
    ("choice", "block"),
    [(tap("7"), b.BRICKS), ([Wheel(-2)], b.STONE), ([Wheel(2)], b.LAMP), (tap("0"), b.WATER)],
)
def test_building_with_the_chosen_block(choice, block):
    game = play(platform(-45), 3, {0: choice, 1: click("right")})
    assert game.land.edits == {(0, -1): {(0, FLOOR, -2): block}}


@pytest.mark.parametrize(
    ("turns", "slot"), [([-0.1] * 8, 0), ([-0.1] * 10, 1), ([-0.3] * 7, 2), ([-0.9, 0.5, 0, 0.5], 9)]
)
def test_parts_of_a_notch_add_up_to_one_slot(turns, slot):
    events = {step: [Wheel(turn)] for step, turn in enumerate(turns)}
    assert play(platform(), len(turns), events).slot == slot


def test_no_block_is_ever_built_inside_the_player():
    game, chance = play(platform(-70), 1), random.Random(1)
    for _ in range(200):
        keys = [KeyDown(key) for key in chance.sample(["w", "a", "s", "d", "space"], 2)]
        game = play(game, 4, {0: [*keys, MouseMove(0, 0, chance.uniform(-300, 300), 0)], 3: click("right")})
        x, y, z = game.player.position
        body = np.floor([(x - 0.299, y + 0.001, z - 0.299), (x + 0.299, y + 1.799, z + 0.299)]).astype(int)
        assert not game.land.voxels.read(body[0], body[1] + 1).any()
    assert sum(map(len, game.land.edits.values())) > 10


def test_flying_holds_its_height_and_ends_on_the_ground():
    game = play(platform(), 90, {0: tap("space"), 8: [KeyDown("space")], 30: [KeyUp("space")]})
    assert game.player.position.y > FLOOR + 3
    assert play(game, 60).player.position.y == pytest.approx(game.player.position.y, abs=0.01)
    landed = play(game, 90, {0: [KeyDown("c")]}).player
    assert (landed.position.y, landed.flying) == (FLOOR, False)


def test_a_swimmer_sinks_slowly_and_can_climb_out():
    game = platform()
    game.land.voxels.fill((-2, FLOOR - 4, -2), (3, FLOOR, 3), b.WATER)
    game = play(game, 90)
    assert FLOOR - 4 < game.player.position.y < FLOOR - 1
    ashore = play(game, 180, {0: [KeyDown("w"), KeyDown("space")], 120: [KeyUp("w"), KeyUp("space")]}).player
    assert ashore.position.y == FLOOR
    assert ashore.position.z < -2


def test_a_pause_frees_the_mouse_and_holds_the_world():
    start = platform(-90)
    app, paused = app_of(start), play(start, 30, {0: tap("escape"), 1: [KeyDown("w")]})
    assert (paused.player, paused.clock) == (start.player, start.clock)
    assert not app.capture_mouse(paused)
    assert app.stop(play(paused, 1, {0: tap("q")}))
    assert not app.stop(play(start, 1, {0: tap("q")}))
    resumed = play(paused, 20, {0: [MouseMove(500, 0, 0, 0), MouseDown()], 10: [MouseUp()]})
    assert app.capture_mouse(resumed)
    assert not resumed.land.edits


def test_the_menu_sets_the_volume_lists_the_controls_and_quits():
    paused = play(platform(), 1, {0: tap("escape")})

    def pressed(*keys):
        return play(paused, len(keys), dict(enumerate(map(tap, keys))))

    def clicked(name):
        x, y = np.mean(paused.menu.bounds(p3d.Screen(1280, 720), name), axis=0).tolist()
        return play(paused, 2, {0: [MouseMove(x, y, 0, 0), MouseDown()], 1: [MouseUp()]})

    assert pressed("down", "left", "escape", "escape").menu["Volume"] == pytest.approx(paused.volume - 0.05)
    assert "volume" in app_of(paused).keep
    assert "Sprint" in clicked("Controls").menu
    assert "Resume" in pressed("down", "down", "enter", "escape").menu
    assert not clicked("Resume").paused and clicked("Quit").over


def test_each_hint_shows_until_it_is_tried_and_the_rest_go_later():
    start = platform(89)
    walked = play(start, 2, {0: [KeyDown("w")], 1: [KeyUp("w")]})
    assert set(start.hints.actions) - set(walked.hints.actions) == {"Walk"}
    hints, waiting = walked.hints, start.hints
    for _ in range(21 * 60):
        hints, waiting = (each.after(p3d.Computer(p3d.Screen(9, 9))) for each in (hints, waiting))
    assert waiting.actions == start.hints.actions
    assert picture(start)[5:30, 5:40].mean() < 0.7 * picture(replace(start, hints=hints))[5:30, 5:40].mean()


def test_what_is_done_in_the_menu_takes_no_hint_away():
    start = platform()
    browsing = [KeyDown("down"), MouseMove(500, 0, 9, 9)]
    browsed = play(start, 4, {0: tap("escape"), 1: browsing, 2: [KeyUp("down"), *click()]})
    assert not browsed.paused and set(start.hints.actions) - set(browsed.hints.actions) == {"Menu"}


@pytest.mark.parametrize(
    ("ground", "events", "names"),
    [
        (b.SAND, {0: [KeyDown("w")]}, {"step sand"}),
        (b.LOG, {0: tap("space")}, {"step wood"}),
        (b.GRASS, {30: click()}, {"dig grass"}),
        (b.GRASS, {30: [*tap("8"), *click("right")]}, {"place glass"}),
        (b.WATER, {0: [KeyDown("w")]}, {"step water"}),
    ],
)
def test_what_is_heard(ground, events, names):
    game = play(platform(-40), 1)
    game.land.voxels.fill((-6, FLOOR - 1, -6), (6, FLOOR, 6), ground)
    game = play(game, 40, events)
    assert {cue.name for cue in game.cues} - {"splash"} == names
    assert (game.water.surf > 0.5) == (ground == b.WATER)


def test_music_plays_from_the_start_and_a_splash_over_it_at_the_chosen_volume(tmp_path):
    def recorded(volume):
        game = new_game(1, 16, player=Character((0.5, FLOOR + 1.5, 0.5)))
        game.land.voxels.fill((-1, FLOOR - 3, -1), (2, FLOOR, 2), b.WATER)
        p3d.record(tmp_path / "a.wav", app_of(replace(game, volume=volume)), seconds=0.6)
        with wave.open(str(tmp_path / "a.wav")) as file:
            return np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768

    loud = recorded(1)
    music, splash = np.diff(loud[::2], prepend=0).reshape(2, -1).std(axis=1)
    assert 0 < 3 * music < splash
    assert recorded(0.5) == pytest.approx(loud / 2, abs=1e-3)


def test_edits_survive_streaming_out_and_in():
    land, home = Land(1, {}, 32), p3d.Vec3(0, 50, 0)
    land.stream(home, math.inf)
    land.put((-1, 80, 3), b.LAMP)
    land.put((5, 2, -9), b.AIR)
    before = land.voxels.read((-16, 0, -16), (16, 96, 16))
    land.stream(p3d.Vec3(500, 50, 0), math.inf)
    assert (-1, 0, 0) not in land.voxels.chunks
    land.stream(home, math.inf)
    assert np.array_equal(land.voxels.read((-16, 0, -16), (16, 96, 16)), before)
    assert land.voxels.light_at((0, 80, 3)) == (15, 12)


def test_a_long_flight_keeps_the_chunks_level_and_the_land_ahead():
    game = new_game(1, 32, player=Character((0, 90, 0), flying=True))
    counts = []
    for _ in range(6):
        game = play(game, 240, {0: [KeyDown("w"), KeyDown("shift")]})
        counts.append(len(game.land.voxels.chunks))
        assert game.land.voxels[game.player.position.x, 0, game.player.position.z - 32] == b.BEDROCK
    assert game.player.position.z < -400
    assert max(counts[3:]) <= 1.1 * max(counts[:3])


def test_a_seed_keeps_its_land_for_good():
    # Saves hold only edits, so other land would put every saved building in the wrong place.
    places = [(seed, (x, 3 - 2 * x)) for seed in (0, 1, -7, 2**40 + 5) for x in range(-20, 20, 3)]
    chunks = np.array([_terrain.chunk(*place) for place in places])
    assert {b.GRASS, b.SAND, b.WATER, b.LOG, b.LEAVES, b.SNOW, b.GOLD} <= set(np.unique(chunks))
    assert hashlib.sha256(chunks.tobytes()).hexdigest()[:16] == "698fe581fc5ccf92"


@pytest.mark.parametrize("seed", [0, 3, -7])
def test_a_new_player_stands_on_grass_with_an_open_view(seed):
    game = new_game(seed, 16)
    assert game.land.voxels[game.player.position - p3d.Vec3(0, 0.5, 0)] == b.GRASS
    assert game.target() is None
    assert play(game, 30).player.position == landing(seed).position


def test_the_sun_is_overhead_at_noon_and_the_night_is_dark():
    # The sun's path leans 20° towards +Z.
    game = platform(clock=DAY / 4, hints=Hints(()))
    game.player = replace(game.player, yaw=180, pitch=70)
    assert picture(game)[43, 78].min() > 200
    assert picture(game)[20, 20, 2] > 200
    assert np.median(picture(replace(game, clock=0.75 * DAY))) < 40


def test_a_lamp_lights_the_ground_at_night_and_not_at_noon():
    game = platform(-60, clock=0.75 * DAY)
    noon = picture(replace(game, clock=DAY / 4))
    dark = picture(game)
    game.land.put((0, FLOOR + 1, 1), b.LAMP)
    assert (picture(replace(game, clock=DAY / 4)) <= noon + 1).all()
    assert picture(game)[30:60, :, 0].mean() > 1.5 * dark[30:60, :, 0].mean()


@pytest.mark.parametrize("size", [(320, 180), (150, 400), (600, 150)])
def test_a_long_notice_and_the_hotbar_fit_any_window(size):
    game = platform(89, clock=0.1 * DAY, hints=Hints(()))
    plain = picture(game, size)
    for other in (replace(game, notice="The disk is full. " * 12), replace(game, slot=9), platform(89)):
        changed = (picture(other, size) != plain).any(axis=2)
        assert changed.any()
        assert not changed[[0, -1]].any()
        assert not changed[:, [0, -1]].any()
