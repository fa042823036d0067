"""The window loop, with a scripted window and a clock that only moves when told."""

import random

import pytest
from PIL import Image

import p3d
from p3d import KeyDown, KeyUp, MouseDown, MouseMove, MouseUp
from p3d._devtools import debug_ui
from p3d._runner import loop
from support.scripted import CAMERA, CUBE, Window, change, logger, tap


@pytest.mark.parametrize("frame_seconds", [0.001, 0.016, 0.025, 0.05, 0.07])
def test_sixty_steps_are_taken_each_second_whatever_the_frame_rate(run, frame_seconds):
    window = Window(frame_seconds=frame_seconds)
    log = run(logger(), window, frames=100)
    # The first and the last frame are drawn outside the time that the steps cover.
    seconds = window.clock.now - 1000 - 2 * frame_seconds
    assert len(log) == pytest.approx(60 * seconds, abs=1.001)
    assert len(window.frames) == 100


def test_a_fast_game_sleeps_once_a_frame(run):
    window = Window(frame_seconds=0.004)
    assert len(run(logger(), window, frames=51)) == window.polls == 50
    assert window.clock.sleeps[1:] == pytest.approx([1 / 60 - 0.004] * 49)


def test_a_slow_game_takes_five_steps_a_frame_and_never_sleeps(run):
    window = Window(frame_seconds=0.5)
    assert len(run(logger(), window, frames=12)) == 1 + 5 * 10
    assert len(window.clock.sleeps) == 1


@pytest.mark.parametrize(("slow_frame", "steps"), [(1, 19), (5, 18 + 5)])
def test_time_lost_in_a_stall_is_not_made_up(run, slow_frame, steps):
    window = Window(frame_seconds=lambda window: 20 if len(window.frames) == slow_frame else 0.001)
    assert len(run(logger(), window, frames=20)) == steps


@pytest.mark.parametrize("seed", range(5))
def test_a_sixty_hertz_screen_with_jitter_gets_one_step_a_frame(run, seed):
    rng = random.Random(seed)

    def until_blank(window):
        return 1000 + len(window.frames) / 60 + rng.uniform(-0.002, 0.002) - window.clock.now

    window = Window(frame_seconds=until_blank, vsync=True)
    assert len(run(logger(), window, frames=201)) == 200


@pytest.mark.parametrize("frame_seconds", [0.001, 0.06])
def test_each_press_and_movement_reaches_exactly_one_step(run, frame_seconds):
    events = [*tap("space"), MouseDown("left"), MouseUp("left"), MouseMove(0, 0, 3, 0)]
    log = run(logger(), Window(dict.fromkeys(range(10), events), frame_seconds), frames=15)
    assert sum("space" in c.keyboard.pressed for c in log) == sum(c.mouse.click for c in log) == 10
    assert sum(c.mouse.dx for c in log) == 30


def test_stop_ends_the_game_in_the_middle_of_a_frames_steps(run):
    window = Window(frame_seconds=0.5)
    assert len(run(logger(stop=lambda log: len(log) >= 8), window)) == 8
    assert window.closed


def test_closing_the_window_returns_the_last_model(run):
    assert len(run(logger(), Window({6: change(closed=True)}))) == 6


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt])
def test_the_window_is_closed_whatever_goes_wrong(run, error):
    def fail(computer, model):
        raise error

    window = Window()
    with pytest.raises(error):
        run(p3d.game3d(lambda c, m: (CAMERA, CUBE), fail, 0), window)
    assert window.closed


def test_arguments_replace_the_apps_own_settings(monkeypatch):
    window, flat = Window(), p3d.Rendering(p3d.Shading.FLAT)
    keywords = {"title": "B", "size": (30, 20), "fullscreen": True, "rendering": flat}
    monkeypatch.setattr(loop, "open_window", window.open)
    p3d.run_app3d(logger(title="A", stop=len), backend="x", threads=1, **keywords)
    assert window.opened == ("x", loop.WindowSpec("B", (30, 20), True), {"threads": 1})
    assert window.frames[0].views[0].rendering == flat


def test_the_game_sees_the_size_that_the_window_really_has(run):
    window = Window({2: change(size=(50, 60))})
    window.size = (800, 600)
    assert [c.screen.width for c in run(logger(), window, frames=5)] == [800, 800, 50, 50]
    assert [frame.size for frame in window.frames] == [(800, 600)] * 3 + [(50, 60)] * 2


def test_a_hidpi_window_has_more_pixels_and_the_same_screen(run):
    window = Window(density=2)
    assert run(logger(), window, frames=2)[0].screen == p3d.Screen(400, 300)
    assert (window.frames[0].size, window.frames[0].scale) == ((800, 600), 2)


def test_a_minimised_game_goes_on_without_drawing(run):
    window = Window({2: change(size=(0, 0)), 7: change(size=(400, 300)), 9: change(closed=True)})
    assert [c.screen for c in run(logger(), window)] == [p3d.Screen(400, 300)] * 9
    assert len(window.frames) == 5


def test_the_mouse_is_captured_while_the_model_wants_it_and_the_game_runs(run):
    window = Window({3: tap("f8"), 5: tap("f8")})
    run(logger(capture_mouse=lambda log: 2 <= len(log) < 6), window, frames=12)
    assert window.captures == [(2, True), (4, False), (6, True), (8, False)]


def test_a_pause_stops_time_and_passes_on_only_what_is_still_held(run):
    during = [KeyUp("w"), KeyDown("d"), *tap("space"), MouseMove(7, 8, 100, 0)]
    window = Window({0: [KeyDown("w")], 1: [*tap("e"), *tap("f8")], 2: during, 50: tap("f8")})
    first, resumed, _ = run(logger(), window, frames=53)
    assert (first.keyboard.keys, resumed.time) == ({"w"}, 1 / 60)
    assert resumed.keyboard == p3d.Keyboard(keys={"d"}, pressed={"d", "e"}, released={"w", "e"})
    assert resumed.mouse == p3d.Mouse(x=7, y=8)


def test_debug_keys_switch_the_rendering_and_do_not_reach_the_game(run):
    window = Window(dict(enumerate(map(tap, ["f2", "f2", "f2", "f4", "f5", "f4", "f6"]))))
    log = run(logger(), window, frames=8)
    shading = p3d.Shading
    assert [frame.views[0].rendering for frame in window.frames[1:7]] == [
        p3d.Rendering(shading.FLAT),
        p3d.Rendering(shading.NO_LIGHTING),
        p3d.Rendering(shading.SMOOTH),
        p3d.Rendering(backface_culling=False),
        p3d.Rendering(backface_culling=False, smooth_textures=False),
        p3d.Rendering(smooth_textures=False),
    ]
    solid, wires = (frame.views[0].batches[0] for frame in window.frames[6:])
    assert solid.triangle_count == 12 != wires.triangle_count
    assert not any(c.keyboard.pressed for c in log)


def test_without_debug_keys_the_game_gets_them(run):
    window = Window({0: [*tap("f2"), *tap("f8")]})
    assert run(logger(), window, frames=2, debug_keys=False)[0].keyboard.pressed == {"f2", "f8"}
    assert window.frames[-1].views[0].rendering == p3d.default_rendering


@pytest.mark.parametrize("key", ["f1", "f3"])
def test_a_panel_is_one_more_view_until_its_key_is_pressed_again(run, key):
    window = Window({0: tap(key), 3: tap(key)})
    run(logger(), window, frames=5)
    assert [len(window.frames[n].views) for n in (0, 3, 4)] == [1, 2, 1]


def test_a_notice_goes_away_by_itself(run):
    window = Window({0: tap("f6")}, frame_seconds=0.5)
    run(logger(), window, frames=8)
    assert [len(window.frames[n].views) for n in (1, 7)] == [2, 1]


def test_the_statistics_show_what_was_measured(run, monkeypatch):
    shown = []
    monkeypatch.setattr(
        debug_ui, "figures", lambda screen, rows: shown.append(dict(rows)) or p3d.square(p3d.red, 9)
    )
    run(logger(), Window({0: tap("f3")}, frame_seconds=0.04), frames=40)
    rows = ("Frames a second", "Draw", "Triangles", "Draw calls")
    assert [shown[-1][row] for row in rows] == ["25", "40.0 ms", "12", "1"]


def test_screenshots_leave_out_the_overlay_and_overwrite_nothing(run, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "screenshot-001.png").write_text("mine")
    run(logger(), Window({0: tap("f1"), 1: tap("f12")}), frames=5)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["screenshot-001.png", "screenshot-002.png"]
    with Image.open("screenshot-002.png") as picture:
        assert (picture.size, picture.getpixel((0, 0))) == ((400, 300), (1, 1, 1, 1))
    assert "View 1, from (0, 0, 5) towards (0, 0, 0)" in capsys.readouterr().out


def test_a_screenshot_that_cannot_be_saved_does_not_end_the_game(run, tmp_path, monkeypatch, capsys):
    def disk_full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image.Image, "save", disk_full)
    assert len(run(logger(), Window({0: tap("f12")}), frames=5)) == 4
    assert "No space left" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_missing_texture_warns_once_and_the_game_goes_on(run, tmp_path):
    app = p3d.animation3d(lambda time: (CAMERA, p3d.textured_cube(tmp_path / "gone.png", 1)))
    with pytest.warns(UserWarning, match="gone.png") as caught:
        run(app, Window(), frames=4)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("app", "keywords", "message"),
    [
        (CUBE, {}, "use p3d.show"),
        (logger, {}, "app must be an app"),
        (logger(), {"size": "big"}, "size must be"),
    ],
)
def test_a_wrong_argument_is_refused_before_a_window_opens(app, keywords, message):
    with pytest.raises(TypeError, match=message):
        p3d.run_app3d(app, **keywords)


def test_run_app3d_hands_its_other_keywords_to_the_backend():
    with pytest.raises((TypeError, ValueError), match=r"msaa.*threads"):
        p3d.run_app3d(p3d.picture3d(CAMERA, CUBE), backend="software", msaa=4)
