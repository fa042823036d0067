import subprocess
import sys
from importlib import metadata
from pathlib import Path
from unittest.mock import Mock

import pytest
from PIL import Image

from p3d import BackendUnavailable
from p3d._cli.main import main
from support.plugins import Painter, filled, painting

SCRIPT = """
import p3d

def view(time):
    return p3d.camera((time, 0, 5), (0, 0, 0)), p3d.cube(p3d.red, 1)

app = other = p3d.animation3d(view, size=(8, 6), title="Mine")

if __name__ == "__main__":
    raise AssertionError("this would open a window")
"""
TRIANGLE = """ply
format ascii 1.0
element vertex 3
property float x
property float y
property float z
element face 1
property list uchar int vertex_indices
end_header
0 0 0
1 0 0
0 1 0
3 0 1 2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """A working folder. Targets change the interpreter as scripts do, which is undone afterwards."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "argv", sys.argv[:])
    Path("game.py").write_text(SCRIPT)
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(getattr(sys.modules[name], "__file__", "")).startswith(str(tmp_path)):
            del sys.modules[name]


@pytest.fixture
def fake(site):
    return site.install("fake", painting((9, 8, 7, 255), priority=1))


def picture_size():
    with Image.open("out.png") as image:
        return image.size


@pytest.mark.parametrize("target", ["game.py", "game.py:other", "game:other"])
def test_render_takes_the_picture_of_an_app(fake, target, capsys):
    assert main(["render", target, "-o", "out.png", "--at", "2"]) == 0
    assert (picture_size(), fake.made[0].frames[0].views[0].camera.eye) == ((8, 6), (2, 0, 5))
    assert capsys.readouterr().err == ""


def test_a_script_imports_its_neighbours_and_sees_no_flags(fake):
    Path("é 猫").mkdir()
    Path("game.py").rename("é 猫/neighbour.py")
    Path("é 猫/my-game.py").write_text("import sys\nfrom neighbour import app\nassert len(sys.argv) == 1")
    assert main(["render", "é 猫/my-game.py", "-o", "out.png", "--size", "5x4"]) == 0
    assert picture_size() == (5, 4)


def test_a_model_is_shown_with_a_camera_that_looks_at_it(fake):
    Path("model.PLY").write_text(TRIANGLE)
    assert main(["render", "model.PLY", "-o", "out.png", "--size", "5x4"]) == 0
    assert fake.made[0].frames[0].views[0].camera.target == pytest.approx((0.5, 0.5, 0))


def test_options_arrive_as_numbers_flags_and_text(site):
    given = {}

    def renderer(**options):
        given.update(options)
        return Painter(lambda frame: filled(frame, 0))

    site.install("any", painting(0, renderer=renderer))
    flags = ["--backend", "any", "-O", "a=2", "-O", "b=0.5", "-O", "c=false", "-O", "d=path", "-O", "e=x=1"]
    assert main(["render", "game.py", "-o", "out.png", *flags]) == 0
    assert given == {"a": 2, "b": 0.5, "c": False, "d": "path", "e": "x=1"}


def test_run_stops_after_the_frames_asked_for(site):
    window = Mock(size=(5, 4), pixel_size=(5, 4), closed=False, vsync=False, **{"poll.return_value": []})
    opened = []

    def open_window(spec, *, threads=1):
        opened.append((spec.title, spec.size, threads))
        return window

    site.install("fake", painting(0, priority=1, features={"compose"}, window=open_window))
    assert main(["run", "game.py", "--frames", "3", "--size", "5x4", "-O", "threads=2"]) == 0
    assert (opened, window.show.call_count, window.close.call_count) == ([("Mine", (5, 4), 2)], 3, 1)


def test_backends_lists_each_with_its_reason(site, fake, capsys):
    site.install("broken", "raise RuntimeError('two\\nlines')")
    assert main(["backends"]) == 0
    working, broken = capsys.readouterr().out.splitlines()
    assert working.split() == ["fake", "available"]
    assert broken.split()[:2] == ["broken", "unavailable:"]
    assert broken.endswith("RuntimeError: two lines")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "required"),
        ("draw game.py", "draw"),
        ("render game.py", "-o"),
        ("render missing.py -o out.png", "missing.py"),
        ("render missing.ply -o out.png", "missing.ply"),
        ("render missing.inner:app -o out.png", "no module 'missing.inner'"),
        ("render notes.txt -o out.png", "module:name"),
        ("render game:nothing -o out.png", "try game:app"),
        ("render game:view -o out.png", "must be an app"),
        ("render empty.py -o out.png", "no module-level `app`"),
        ("render empty.ply -o out.png", "empty"),
        ("render forgetful.py -o out.png --at 1", "None"),
        ("render game.py -o out.tiff", ".png"),
        ("render game.py -o nowhere/out.png", "nowhere"),
        ("render game.py -o out.png --size 800", "800x600"),
        ("render game.py -o out.png --size 0x5", "800x600"),
        ("render game.py -o out.png --size 99999x5", "16,384"),
        ("render game.py -o out.png --at nan", "seconds"),
        ("render game.py -o out.png --backend fak", "did you mean 'fake'"),
        ("render game.py -o out.png -O threads", "key=value"),
        ("render game.py -o out.png -O threads=2", "no option 'threads'"),
        ("render game.py -o out.png -O size=2", "--size"),
        ("render game.py -o out.png --at 1e308", "from 0 to 1e+12"),
        ("record game.py -o out.png --seconds 1e308", "from 0 to 1e+12"),
        ("record game.py -o out.png --seconds 1 --jobs 99999999999", "at most 4096"),
        ("record game.py -o out.png --seconds 1 -O executor=2", "--jobs"),
        ("render game.py -o out.png -O path=a.png", "--output"),
        ("game.py", "`p3d run game.py`"),
        ("render eager:app -o out.png", "importing eager plays an app"),
        ("run game.py --frames 0", "1 or more"),
        ("run game.py", "can open a window"),
    ],
)
def test_a_mistake_gets_one_line_and_status_2(fake, capsys, command, words):
    Path("empty.py").touch()
    Path("empty.ply").touch()
    Path("eager.py").write_text("import p3d, game\napp = game.app\np3d.run_app3d(app)")
    Path("forgetful.py").write_text("import p3d\napp = p3d.game3d(lambda c, m: 0, lambda c, m: None, 1)")
    assert main(command.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert not Path("out.png").exists()


@pytest.mark.parametrize("target", ["faulty.py", "faulty:app"])
@pytest.mark.parametrize(
    ("source", "last_line"),
    [
        ("app = 1 / 0", "ZeroDivisionError"),
        ("app = (", "SyntaxError"),
        ("import not_installed_anywhere", "ModuleNotFoundError"),
        ("app = p3d.cube('redd', 1)", "ValueError"),
        ("app = p3d.animation3d(lambda time: int('x'))", "ValueError"),
    ],
)
def test_an_exception_in_the_users_code_keeps_its_traceback(fake, capsys, target, source, last_line):
    Path("faulty.py").write_text(f"import p3d\n{source}\n")
    assert main(["render", target, "-o", "out.png"]) == 1
    told = capsys.readouterr().err
    assert 'faulty.py", line 2' in told
    assert told.splitlines()[-1].startswith(last_line)
    assert "targets.py" not in told


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(fake, capsys):
    Path("game.py").write_text(f"import warnings\nwarnings.warn('mind the gap')\n{SCRIPT}")
    assert main(["render", "game.py", "-o", "out.png"]) == 0
    assert (
        capsys.readouterr().err == f'p3d: warning: mind the gap (in "{Path("game.py").absolute()}", line 2)\n'
    )


def test_ctrl_c_is_quiet(fake, capsys):
    Path("game.py").write_text("raise KeyboardInterrupt")
    assert main(["run", "game.py"]) == 130
    assert capsys.readouterr() == ("", "")


def test_python_dash_m_is_the_same_command():
    done = subprocess.run(
        [sys.executable, "-m", "p3d", "--version"], capture_output=True, text=True, check=True
    )
    assert done.stdout == f"p3d {metadata.version('p3d-core')}\n"


EAGER = """
import p3d, game
other = p3d.picture3d(p3d.camera((0, 0, 1), (0, 0, 0)), [], size=(3, 2))
try:
    p3d.run_app3d(game.app, size=(7, 5))
except Exception:
    pass
raise AssertionError("this comes after the window has closed")
"""


def test_a_script_that_runs_its_app_unguarded_is_a_target(fake):
    Path("eager.py").write_text(EAGER)
    assert main(["render", "eager.py", "-o", "out.png", "--at", "2"]) == 0
    assert (picture_size(), fake.made[0].frames[0].views[0].camera.eye) == ((7, 5), (2, 0, 5))
    assert main(["render", "eager.py:other", "-o", "out.png"]) == 0
    assert picture_size() == (3, 2)


def test_a_script_that_shows_shapes_is_a_target(fake):
    Path("figure.py").write_text("import p3d\np3d.show(p3d.cube(p3d.red, 1).move_x(9), size=(7, 5))")
    assert main(["render", "figure.py", "-o", "out.png"]) == 0
    assert fake.made[0].frames[0].views[0].camera.target == pytest.approx((9, 0, 0), abs=0.5)


def test_an_unguarded_script_gets_one_window_and_the_flags(site):
    window = Mock(size=(5, 4), pixel_size=(5, 4), closed=False, vsync=False, **{"poll.return_value": []})
    site.install("fake", painting(0, priority=1, features={"compose"}, window=lambda spec: window))
    Path("eager.py").write_text(EAGER)
    assert main(["run", "eager.py", "--frames", "3"]) == 0
    assert (window.show.call_count, window.close.call_count) == (3, 1)


@pytest.mark.parametrize("has_page", [True, False])
def test_a_backend_with_no_window_to_borrow_points_to_the_browser(site, fake, capsys, has_page):
    def no_display(spec):
        raise BackendUnavailable("there is no display")

    window = Mock(size=(5, 4), pixel_size=(5, 4), closed=False, vsync=False, **{"poll.return_value": []})
    site.install("desktop", painting(0, features={"compose"}, window=no_display))
    if has_page:
        site.install("page", painting(0, features={"compose"}, page=(), window=lambda spec, port=0: window))
    command = ["run", "game.py", "--backend", "fake", "--frames", "1"]
    assert main(command) == 2
    assert ("-O port=0" in capsys.readouterr().err) == has_page
    assert (main([*command, "-O", "port=0"]), window.show_pixels.call_count) == (
        (0, 1) if has_page else (2, 0)
    )
