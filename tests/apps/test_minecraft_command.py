"""`p3d-minecraft`: which world it opens, and that every way out saves it."""

import signal
import subprocess
import sys

import platformdirs
import pytest

import p3d
from p3d_apps.minecraft import _main
from p3d_apps.minecraft._saves import _read, open_world
from support.display import PATIENCE, headless_environment, wait_for

COMMAND = [sys.executable, "-m", "p3d_apps.minecraft._main", "--size", "320x200"]


@pytest.fixture
def play(monkeypatch, tmp_path):
    """Runs the command on a stand-in for the window, which shows a frame, chooses slot 4 and calls `ending`."""
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name, appauthor: tmp_path / name)
    made = _main.new_game
    monkeypatch.setattr(_main, "new_game", lambda seed: made(seed, distance=16))
    app_of = _main.app_of
    monkeypatch.setattr(
        _main, "app_of", lambda game: p3d.game3d(lambda c, g: None, app_of(game).update, game)
    )

    def run(*flags, ending=lambda: None):
        def window(app, **options):
            app.view(None, app.model)
            app.model.slot = 4
            ending()

        monkeypatch.setattr(p3d, "run_app3d", window)
        return _main.main([str(flag) for flag in flags])

    return run


def test_each_seed_has_its_own_world_in_the_data_folder(play, tmp_path, capsys):
    assert play() == play("--seed", -5) == 0
    folder = tmp_path / "p3d" / "minecraft"
    assert str(folder / "default.world") in capsys.readouterr().out
    seed = _read(folder / "default.world").seed
    assert play() == 0
    assert (_read(folder / "default.world").seed, _read(folder / "seed--5.world").seed) == (seed, -5)


def test_another_seed_or_a_second_game_gets_one_line(play, tmp_path, capsys):
    path = tmp_path / "a"
    assert play("--world", path, "--seed", 0) == 0
    before = path.read_bytes()
    assert play("--world", path, "--seed", 2) == 2
    with open_world(path):
        assert play("--world", path) == 2
    seed, second = capsys.readouterr().err.splitlines()
    assert "has the seed 0, not 2" in seed and "open in another game" in second
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_saves(play, tmp_path, name):
    number = getattr(signal, name)
    before = signal.signal(number, signal.default_int_handler)
    try:
        with pytest.raises(SystemExit) as ended:
            play("--world", tmp_path / "a", ending=lambda: signal.raise_signal(number))
    finally:
        signal.signal(number, before)
    assert (ended.value.code, _read(tmp_path / "a").slot) == (128 + number, 4)


def test_a_crash_saves(play, tmp_path):
    with pytest.raises(ZeroDivisionError):
        play("--world", tmp_path / "a", ending=lambda: 1 / 0)
    assert _read(tmp_path / "a").slot == 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can hide its display")
def test_with_no_display_it_says_so_and_makes_no_world(tmp_path):
    done = subprocess.run(
        [*COMMAND, "--world", tmp_path / "a"], env=headless_environment(), capture_output=True, text=True
    )
    [line] = done.stderr.splitlines()
    assert done.returncode == 2 and "needs a window" in line and not (tmp_path / "a").exists()


@pytest.mark.slow
def test_in_a_window_q_saves_what_was_played(display, tmp_path):
    path = tmp_path / "a"
    with subprocess.Popen([*COMMAND, "--world", path, "--seed", "3"], env=display.environment) as game:
        try:
            window = wait_for(lambda: display.find_window("TinyMinecraft"), "the window")
            wait_for(lambda: window.screenshot().std() > 10 and path.exists(), "the first frame")
            window.focus()

            def left():
                # Keys that reach one step together may do nothing, so they are pressed until they work.
                display.xdotool("key", "--delay", 200, "5", "Escape", "q")
                return game.poll() is not None

            wait_for(left, "the end")
            assert game.wait(PATIENCE) == 0
        finally:
            game.kill()
    assert (_read(path).seed, _read(path).slot) == (3, 4)
