"""A beginner's slips, as whole scripts: what works, and what the console says of the rest."""

import os
import subprocess
import sys
from dataclasses import dataclass

import pytest

import p3d

START = """import p3d
def view(computer, model):
    return p3d.camera((0, 0, 4), (0, 0, 0)), []
def step(computer, model):
    model + 1
"""


def run(folder, last_lines, *before):
    (folder / "lesson.py").write_text(START + last_lines + "\n")
    environment = os.environ | {"PYTHON_COLORS": "0"}
    command = [sys.executable, *before, "lesson.py"]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("p3d.cube(1)", "the colour comes first"),
        ("p3d.cube(1, p3d.red)", "the colour comes first"),
        ("p3d.simulate(p3d.game3d(view, step, 0), 1)", 'lesson.py", line 4)'),
        ("p3d.render(p3d.game3d(step, step, 0))", "is `return` missing? (see step in"),
        ("pos = p3d.Vec3(0, 0, 0); pos.y += 1", "position += (0, 1, 0)"),
        ("p3d.pink", 'in quotes, "pink"'),
        ("p3d.Cube", "write p3d.cube"),
        ("p3d.run", "write p3d.run_app3d"),
        ("p3d.game3d(view, step, dict)", "writing dict(...)"),
        ("p3d.cube('red', 1).x = 3", "keep those in your model"),
        ("[p3d.cube('red', 1)].move(1, 0, 0)", "p3d.group3d(shapes)"),
        ("p3d.cube('red', 1) + p3d.cube('red', 2)", "in one list"),
        ("p3d.game3d(view, step, 0).run()", "p3d.run_app3d(app)"),
        ("p3d.tone(440, 1).play()", "p3d.speaker(sound, since)"),
        ("from p3d_kits import Button; Button('Play', on_click=print)", "in menu.clicked"),
        ("p3d.Computer(p3d.Screen(1, 1)).keys", "write computer.keyboard.keys"),
    ],
)
def test_a_slip_is_one_short_error_with_its_line_and_fix(tmp_path, line, fix):
    done = run(tmp_path, line)
    assert done.returncode == 1
    assert fix in done.stderr
    assert [each for each in done.stderr.splitlines() if each.startswith("  File")] == [
        f'  File "{tmp_path / "lesson.py"}", line 6, in <module>'
    ]
    assert len(done.stderr.splitlines()) <= 6


def test_a_fault_within_p3d_keeps_its_whole_traceback(tmp_path):
    assert "shape3d.py" in run(tmp_path, "p3d.Shape3d().move(1, 2, 3)").stderr


def test_ctrl_c_shows_only_the_lines_of_the_program(tmp_path):
    # The interrupt arrives in a frame of a backend's, below p3d's own.
    backend = "drawing = eval('lambda *_: signal.raise_signal(2)', {'__name__': 'p3d_gl', 'signal': signal})"
    done = run(tmp_path, f"import signal; {backend}; p3d.simulate(p3d.game3d(view, drawing, 0), 1)")
    assert done.stderr.count("  File") == 1
    assert "KeyboardInterrupt" in done.stderr


@pytest.mark.parametrize("line", ["p3d.game3d(view, step, 0)", "app = p3d.animation3d(print)"])
def test_a_script_is_told_of_an_app_that_it_never_used(tmp_path, line):
    done = run(tmp_path, line)
    assert done.returncode == 0
    assert 'lesson.py", line 6, was never played' in done.stderr
    assert "p3d.run_app3d(app)" in done.stderr


@pytest.mark.parametrize(
    "lines", ["p3d.simulate(p3d.game3d(view, view, None), 0)", "import p3d_apps.isometric", "pass"]
)
def test_no_other_script_is_told(tmp_path, lines):
    assert run(tmp_path, lines).stderr == ""


@pytest.mark.parametrize(
    "ask",
    [
        lambda keyboard: keyboard.pressed("w"),
        lambda keyboard: keyboard.keys["w"],
        lambda keyboard: keyboard["w"],
        lambda keyboard: "w" in keyboard,
    ],
)
def test_the_ways_of_other_libraries_to_ask_for_a_key_work(ask):
    app = p3d.game3d(lambda computer, model: ..., lambda computer, seen: [*seen, ask(computer.keyboard)], [])
    assert p3d.simulate(app, 3, {1: p3d.KeyDown("w"), 2: p3d.KeyUp("w")}) == [False, True, False]


def test_comparing_the_keys_with_one_key_warns():
    app = p3d.game3d(lambda computer, model: ..., lambda computer, _: computer.keyboard.pressed == "w", False)
    with pytest.warns(p3d.P3dWarning, match="'w' in") as caught:
        p3d.simulate(app, 1)
    assert caught[0].filename == __file__


def test_a_class_is_no_model():
    @dataclass
    class State:
        x: int = 0

    with pytest.raises(TypeError, match=r"split3d: model is the class State itself.*State\(\.\.\.\)"):
        p3d.split3d(lambda computer, model: [], lambda computer, model: model, State)


def test_the_command_is_as_short_and_places_a_warning(tmp_path):
    lines = "p3d.cube((1, 0, 0), 1)\np3d.cube(1, p3d.red)"
    said = run(tmp_path, lines, "-m", "p3d", "render", "-o", "a.png").stderr.splitlines()
    assert said[0].endswith('lesson.py", line 6)')
    assert [each for each in said if each.startswith("  File")] == [
        f'  File "{tmp_path / "lesson.py"}", line 7, in <module>'
    ]
