"""A program from `p3d build --app`, started as a player would: in another folder, with no Python on the path."""

import json
import shutil
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import p3d
from support.display import PATIENCE, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    shutil.copy(Path(__file__).with_name("app_game.py"), folder / "my game.py")
    (folder / "art").mkdir()
    Image.new("RGB", (4, 4), "blue").save(folder / "art" / "blue.png")
    p3d.save(folder / "art" / "ball.stl", p3d.sphere("white", 0.5))
    with wave.open(str(folder / "art" / "beep.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes((9000 * np.sin(np.arange(8000) / 3)).astype("<i2").tobytes())
    (folder / "level.txt").write_text("first")
    (folder / "diary.txt").write_text("private")
    return folder


@pytest.fixture(scope="module")
def program(game, tmp_path_factory):
    output = tmp_path_factory.mktemp("built") / "dist"
    command = ["-m", "p3d", "build", "my game.py", "--app", "--include", "level.txt", "-o", output]
    subprocess.run([sys.executable, *command], cwd=game, check=True)
    return output.rename(output.with_name("möved")) / "my game"


@pytest.fixture
def start(program, display, tmp_path):
    started = []

    def start(*arguments, stderr=None, **variables):
        environment = {"DISPLAY": display.name, "HOME": str(tmp_path), "PATH": "", **variables}
        settings = {"cwd": tmp_path, "env": environment, "stdout": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([program, *arguments], stderr=stderr or subprocess.PIPE, **settings))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def output_of(process):
    output, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, errors
    return output


def test_it_plays_with_sound_physics_and_kept_data_and_gives_the_game_the_debug_keys(start, display):
    first = start("f1")
    window = wait_for(lambda: first.poll() is not None or display.find_window("Shipped"), "the window")
    assert first.poll() is None, first.communicate()
    window.focus()
    wait_for(lambda: display.xdotool("key", "F1") or first.poll() is not None, "the game to get F1")
    found = json.loads(output_of(first))
    # In a second, it falls 4.9 m from a height of 3.
    assert found.pop("height") < -1.8
    assert found == {"level": "first", "mixer": True, "f1": True, "runs": 1, "compilers": []}
    assert json.loads(output_of(start(P3D_BACKEND="gl")))["runs"] == 2


@pytest.mark.parametrize("disabled", ["", "X86_V3"])
def test_it_draws_as_python_does_with_and_without_avx2(disabled, start, game, tmp_path):
    ours, theirs = tmp_path / "frozen.png", tmp_path / "python.png"
    output_of(start("picture", ours, P3D_BACKEND="software", NPY_DISABLE_CPU_FEATURES=disabled))
    subprocess.run([sys.executable, "my game.py", "picture", theirs], cwd=game, check=True)
    pictures = [np.asarray(Image.open(path).convert("RGB"), int) for path in (ours, theirs)]
    assert np.abs(pictures[0] - pictures[1]).mean() < 1
    assert not (tmp_path / ".cache" / "p3d").exists()


def test_a_crash_with_no_console_shows_a_dialog_and_is_logged(start, display, tmp_path):
    process = start("crash", stderr=subprocess.DEVNULL)
    wait_for(lambda: process.poll() is not None or display.find_window("my game has stopped"), "the dialog")
    assert process.poll() is None
    log = (tmp_path / ".local/state/p3d/log/my game.log").read_text()
    assert 'my game.py", line 16' in log and "RuntimeError: the dragon is missing" in log


def test_it_holds_the_licences_and_no_file_that_was_not_asked_for(program):
    licensed = {path.name.rpartition("-")[0] for path in (program.parent / "licenses").iterdir()}
    assert {"python", "numpy", "pygame", "rapier3d", "fontpkg-noto-sans"} <= licensed
    names = {path.name for path in program.parent.rglob("*")}
    assert not names & {"diary.txt", "direct_url.json", "imageio_ffmpeg", "llvmlite", "IPython"}


def test_it_holds_the_licences_of_the_libraries_that_it_took_from_the_system(program):
    # Some builds of Python have zlib inside them, and other systems name its package differently.
    taken = any(program.parent.glob("*/libz.so.1")) and Path("/usr/share/doc/zlib1g/copyright").exists()
    notices = program.parent.glob("licenses/zlib1g/copyright")
    assert any("Mark Adler" in notice.read_text() for notice in notices) == taken


def test_plain_pyinstaller_makes_a_program_that_finds_its_backend_and_assets(game, tmp_path):
    script = game / "plain.py"
    script.write_text("import p3d\np3d.save('cube.png', p3d.textured_cube('art/blue.png', 1), size=(40, 40))")
    # tqdm would bring the development tools, which takes minutes.
    command = ["-m", "PyInstaller", "--log-level=WARN", "--exclude-module=tqdm", script]
    subprocess.run([sys.executable, *command], cwd=tmp_path, check=True)
    environment = {"HOME": str(tmp_path), "P3D_BACKEND": "software"}
    subprocess.run([tmp_path / "dist/plain/plain"], cwd=tmp_path, env=environment, check=True)
    red, _, blue = Image.open(tmp_path / "cube.png").convert("RGB").getpixel((20, 20))
    assert blue > red + 60
    assert not (tmp_path / "dist/plain/_internal/llvmlite").exists()
