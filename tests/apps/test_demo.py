"""`p3d-demo`, with a display and with none."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

import p3d
from p3d_apps import _menu, demo
from p3d_apps._island import land
from support.display import PATIENCE, headless_environment, wait_for
from support.listening import loudness, phone_controls

COMMAND = [sys.executable, "-m", "p3d_apps.demo", "--size", "320x200"]


def is_a_sunset(pixels):
    """Blue overhead and in the near water, with a red horizon between."""
    warmth = (pixels[..., 0] - pixels[..., 2]).mean(axis=1)
    return warmth[0] < -10 and warmth[-1] < -10 and warmth.max() > 30


def run(folder, environment, *flags):
    return subprocess.run(
        [*COMMAND, *flags],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE,
        check=True,
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can hide its display")
def test_with_no_display_it_records_four_moving_views_and_says_where(tmp_path):
    assert str(tmp_path / "p3d-demo.gif") in run(tmp_path, headless_environment(), "--frames", "3").stdout
    with Image.open(tmp_path / "p3d-demo.gif") as clip:
        assert (clip.size, clip.n_frames) == ((320, 200), 3)
        first, _, last = (np.asarray(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(clip))
    moved = (abs(last - first).max(axis=-1) > 16).reshape(2, 100, 2, 160).mean(axis=(1, 3))
    assert moved.min() > 0.02


def test_the_app_is_the_sunset():
    assert is_a_sunset(np.asarray(p3d.render(demo.app, size=(160, 100), backend="software"), int))


def test_sails_and_wings_have_a_front_on_each_side():
    for shape in (land.boat(0), land.gulls(0)):
        corners = np.array([face.points for face in shape.polygons() if face.material.glow])
        areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        assert np.allclose(areas[::2], -areas[1::2])


def tap(key):
    return [p3d.KeyDown(key), p3d.KeyUp(key)]


@pytest.mark.parametrize(
    ("events", "row"),
    [
        ({0: tap("enter")}, 0),
        ({0: tap("up"), 1: tap("space")}, 4),
        ({0: tap("4")}, 3),
        ({0: tap("5")}, 4),
        ({0: tap("3")}, 2),
        ({0: p3d.PadDown(2, "down"), 1: p3d.PadDown(2, "a")}, 1),
        ({0: p3d.PadAxis(0, "left_y", -1), 6: p3d.PadDown(0, "a")}, 1),
        ({0: p3d.MouseMove(-300, -30), 1: p3d.MouseDown("left")}, 2),
        ({0: p3d.MouseMove(-300, 50, 5, 0), 1: tap("down"), 5: tap("enter")}, 2),
        ({0: p3d.MouseMove(200, -70), 1: p3d.MouseDown("left")}, None),
        ({0: tap("escape"), 1: tap("enter")}, None),
    ],
)
def test_keys_mouse_and_pads_choose(events, row):
    menu = p3d.simulate(_menu.app_of(_menu.Menu()), 9, events)
    assert (menu.row if menu.chosen else None) == row


@pytest.mark.parametrize("size", [(390, 844), (390, 500), (844, 390), (600, 600), (1920, 1080)])
def test_every_card_can_be_tapped_and_none_is_under_the_slider(size):
    screen, app = p3d.Screen(*size), replace(_menu.app_of(_menu.Menu()), size=size)
    (left, _), (_, top) = app.model.slider.bounds(screen)
    for row in range(len(_menu.DEMOS)):
        x, y = _menu.card_place(screen, row)
        assert screen.left < x - 110 and screen.bottom < y - 20 and (x + 110 < left or y - 20 > top)
        for dx, dy in [(-110, -20), (110, 20)]:
            menu = p3d.simulate(app, 1, {0: [p3d.MouseMove(x + dx, y + dy), p3d.MouseDown()]})
            assert (menu.row, menu.chosen) == (row, True)


@pytest.mark.parametrize("app", [_menu.app_of(_menu.Menu()), demo.app], ids=["menu", "lighthouse"])
def test_it_sounds_at_once_as_loud_as_the_volume_that_all_demos_keep(app, tmp_path):
    quieter = p3d.simulate(app, 9, {k: tap("left") for k in range(7)})
    assert quieter.volume == pytest.approx(0.35)
    assert (app.store, app.keep) == ("p3d demos", ("volume",))
    half = replace(app, model=replace(app.model, volume=quieter.volume))
    assert loudness(app, tmp_path) == pytest.approx(2 * loudness(half, tmp_path), rel=0.01)
    assert loudness(app, tmp_path) > 0.02
    assert phone_controls(app) == ["Esc"]


def test_a_demo_that_cannot_start_leads_back_to_a_menu_that_says_why(monkeypatch, tmp_path):
    shown = []

    def window(app, **_):
        shown.append(app.model)
        return p3d.simulate(app, 40, {30: tap("5" if len(shown) == 1 else "escape")})

    monkeypatch.setattr(p3d, "run_app3d", window)
    monkeypatch.setitem(sys.modules, "p3d_apps.platformer._main", None)
    assert demo.main([]) == 0
    p3d.save(tmp_path / "menu.svg", _menu.app_of(shown[1]), size=(600, 200))
    assert "p3d_apps.platformer._main" in (tmp_path / "menu.svg").read_text("utf-8")


def test_each_demo_gets_the_flags_and_leads_back_to_the_menu(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_data_path", lambda *names, **options: tmp_path)
    keys, opened = iter(["1", "2", "3", "4", "5", "escape"]), []

    def window(app, *, backend, size, debug_keys, frames):
        assert (backend, size) == ("software", (320, 200))
        opened.append(app.title)
        return p3d.simulate(app, 40, {30: tap(next(keys))}) if app.title == "p3d demos" else app.model

    monkeypatch.setattr(p3d, "run_app3d", window)
    assert demo.main(["--backend", "software", "--size", "320x200"]) == 0
    assert opened[::2] == ["p3d demos"] * 6
    assert opened[1::2] == ["p3d Kart", "TinyMinecraft", "Lantern Isles", "The lighthouse", "Sprocket"]


@pytest.mark.slow
def test_in_a_window_the_menu_comes_back_after_a_game(display, tmp_path):
    def press(title, *keys):
        window = wait_for(lambda: display.find_window(title), title)
        window.focus()
        for key in keys:
            # Some frames apart, or a busy machine would take two keys in one step.
            for _ in range(3):
                before = window.screenshot()
                wait_for(lambda before=before: (window.screenshot() != before).any(), "a new frame")
            display.xdotool("key", key)

    with subprocess.Popen(COMMAND, cwd=tmp_path, env=display.environment) as process:
        try:
            press("p3d demos", "1")
            # Escape goes to the game's last row, which quits.
            press("p3d Kart", "Escape", "Return")
            window = wait_for(lambda: display.find_window("p3d demos"), "the menu again")
            wait_for(lambda: is_a_sunset(window.screenshot()[:, 160:]), "the sunset")
        finally:
            process.kill()


def test_it_ends_after_its_frames_and_writes_nothing(display, tmp_path):
    run(tmp_path, display.environment, "--frames", "3")
    assert list(tmp_path.iterdir()) == []


def test_an_unknown_backend_gets_one_line(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert demo.main(["--backend", "softwear"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "'softwear'" in line
