"""Saved input: its file, and playing it again."""

import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d import KeyDown, KeyUp, MouseMove
from p3d._cli.main import main
from p3d._devtools.rng_state import RngState, seed_generators
from p3d._formats.replays import Replay, ReplayWriter, read_replay
from p3d._runner.headless import self_playing
from p3d._runner.timeline import ReplayOptions
from support.scripted import CAMERA, CUBE, Window, change, logger, tap

HEADER = '{"format": "p3d-input", "version": 1, "size": [400, 300], "seed": 7}\n'
SAMPLE = HEADER + '{"step": 2, "events": [{"type": "KeyDown", "key": "d"}]}\n{"step": 11}\n'
MEANT = Replay((400, 300), 7, 12, {2: (KeyDown("d"),)})
EVERY_KIND = [
    *(KeyDown("w"), KeyUp("w"), p3d.Text('é"\n\u2028😀'), MouseMove(0.1, 1 / 3, -1e-9, 2), p3d.Wheel(-1)),
    *(p3d.MouseDown("right"), p3d.MouseUp("right"), p3d.FocusLost(), p3d.PadPlugged(1), p3d.PadDown(1, "a")),
    *(p3d.PadUp(1, "a"), p3d.PadAxis(1, "left_x", 2 / 7), p3d.PadPlugged(1, False)),
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.jsonl"


@pytest.mark.parametrize("seed", range(4))
def test_a_replay_tells_update_the_same_at_any_size_and_speed_whatever_is_pressed(run, path, seed):
    rng = random.Random(seed)
    script = {poll: rng.choices(EVERY_KIND, k=3) for poll in rng.sample(range(40), 25)}
    script |= {9: change(size=(320, 200)), 20: tap("f8"), 25: tap("right"), 30: tap("f8")}
    played = run(logger(), Window(script, 0.03), 45, replay_options=ReplayOptions(path))
    other = Window({3: [KeyDown("q")], 5: change(size=(90, 70))})
    assert (
        run(logger(), other, size=(50, 50), replay_options=ReplayOptions(replay=read_replay(path))) == played
    )
    assert {computer.screen.width for computer in played} == {400, 320}


def test_the_file_is_whole_after_every_step_and_holds_the_one_that_crashes(run, path):
    def update(computer, model):
        assert read_replay(path).steps == computer.step + 1
        return 1 / ("x" not in computer.keyboard.keys)

    app = p3d.game3d(lambda c, m: (CAMERA, CUBE), update, 0)
    with pytest.raises(ZeroDivisionError):
        run(app, Window({12: [KeyDown("x")]}), replay_options=ReplayOptions(path))
    assert len(path.read_text().splitlines()) == 2
    assert read_replay(path) == Replay((1000, 700), 0, 13, {12: (KeyDown("x"),)})


def test_random_numbers_repeat_though_view_draws_some_too(run, path):
    def view(computer, model):
        return CAMERA, CUBE.move_x(random.random() + np.random.random())  # noqa: NPY002

    app = p3d.game3d(view, lambda c, log: [*log, (random.random(), np.random.random())], [])  # noqa: NPY002
    seed_generators(5)
    log = run(
        app, Window(frame_seconds=0.05), 6, replay_options=ReplayOptions(path, seed=5, rng=RngState.capture())
    )
    python, numpy = random.Random(5), np.random.RandomState(5)
    assert len(log) > 6
    assert log == [(python.random(), numpy.random()) for _ in log]
    seed_generators(5)
    assert p3d.simulate(self_playing(app, read_replay(path))[0], len(log)).state.model == log


def test_held_keys_come_in_the_same_order_in_every_process():
    events = {0: [KeyDown(key) for key in "wasdqezx"]}
    assert "".join(p3d.simulate(logger(), 1, events)[0].keyboard.keys) == "adeqswxz"


@pytest.mark.parametrize(
    "text",
    [SAMPLE, "\ufeff" + SAMPLE, SAMPLE.replace("\n", "\r\n"), SAMPLE.replace("\n", "\n \n"), SAMPLE[:-1]],
)
def test_a_file_reads_the_same_however_it_was_saved(path, text):
    path.write_bytes(text.encode())
    assert read_replay(path) == MEANT


def test_a_file_cut_anywhere_in_its_last_line_replays_the_rest(path):
    for cut in range(2, len('{"step": 11}\n')):
        path.write_text(SAMPLE[:-cut])
        with pytest.warns(p3d.P3dWarning, match="line 3 is cut off"):
            assert read_replay(path) == MEANT._replace(steps=3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"step": 3', "not JSON"),
        ("[]", "object"),
        ('{"step": 2}', "2 follows 2"),
        ('{"step": "3"}', "step must be"),
        ('{"step": 3, "event": []}', '"event"'),
        ('{"step": 3, "events": [{"type": "Jump"}]}', "'Jump'"),
        ('{"step": 3, "events": [{"type": "KeyDown"}]}', '["key"]'),
        ('{"step": 3, "events": [{"type": "KeyDown", "key": "esc"}]}', "'escape'"),
        ('{"step": 3, "events": [{"type": "Wheel", "amount": NaN}]}', "amount"),
        ("\udcff", "UTF-8"),
    ],
)
def test_a_damaged_line_is_named(path, line, cause):
    text = SAMPLE.replace('{"step": 11}', f'\n{line}\n{{"step": 11}}')
    path.write_bytes(text.encode(errors="surrogateescape"))
    with pytest.raises(p3d.AssetError, match=r"run\.jsonl, line 4: ") as caught:
        read_replay(path)
    assert cause in str(caught.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "is empty"), ("{}", "not saved input"), (HEADER.replace(": 1,", ": 3,"), "version 3.*upgrade p3d")],
)
def test_another_kind_of_file_is_refused(path, text, cause):
    path.write_text(text)
    with pytest.raises(p3d.AssetError, match=cause):
        read_replay(path)


def test_the_writer_makes_the_documented_lines(path):
    writer = ReplayWriter(path, (400, 300), 7)
    for step in range(12):
        writer.write(step, MEANT.events.get(step, ()))
    writer.close()
    assert list(map(json.loads, path.read_text().splitlines())) == list(map(json.loads, SAMPLE.splitlines()))


@pytest.fixture
def script(tmp_path, monkeypatch):
    """The screen's red is 10 for each step in which D was held."""
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [*sys.argv])
    file = tmp_path / "replayed.game.py"
    file.write_text(
        "import p3d\n"
        "def view(c, n): return p3d.camera((0, 0, 1), (0, 0, 0)), p3d.background(f'#{10 * n:02x}0000')\n"
        "app = p3d.game3d(view, lambda c, n: n + c.keyboard.x * (c.screen.width == 400), 0)\n"
    )
    return str(file)


@pytest.mark.parametrize(
    ("flags", "size", "red"), [([], (400, 300), 100), (["--at", "0.1", "--size", "8x6"], (8, 6), 40)]
)
def test_render_shows_the_end_of_a_replay_or_a_time_in_it(script, path, flags, size, red):
    path.write_text(SAMPLE)
    out = path.with_suffix(".png")
    assert main(["render", script, "--replay", str(path), "-o", str(out), "--backend=software", *flags]) == 0
    with Image.open(out) as image:
        assert (image.size, image.getpixel((0, 0))[0]) == (size, red)


def test_record_makes_a_clip_as_long_as_the_replay(script, path):
    path.write_text(SAMPLE)
    flags = ["-o", str(path.with_name("%d.png")), "--backend=software", "--size=8x6"]
    assert main(["record", script, "--replay", str(path), *flags]) == 0
    reds = []
    for file in sorted(path.parent.glob("*.png")):
        with Image.open(file) as image:
            reds.append(image.getpixel((0, 0))[0])
    assert reds == [0, 0, 20, 40, 60, 80]


SETS = """
import p3d
from loot import LOOT
from p3d._runner import loop
from support.scripted import CAMERA, Window

window = Window()
window.size = 8, 6
loop.open_window = lambda *_: window

def update(computer, names):
    if computer.step == 0:
        print(*names, *LOOT)
    return names

app = p3d.game3d(lambda c, m: (CAMERA, []), update, {f"name {k}" for k in range(70)})
"""


@pytest.mark.slow
def test_sets_of_strings_keep_their_order_from_a_run_to_each_replay(tmp_path):
    (tmp_path / "sets.py").write_text(SETS)
    # The first run compiles this module, and the others read its .pyc file.
    (tmp_path / "loot.py").write_text(f"LOOT = {set(map(str, range(70)))}")
    commands = [
        "run sets.py --save-input run.jsonl --frames 9",
        "run sets.py --replay run.jsonl",
        "render sets.py --replay run.jsonl -o a.svg",
        "record sets.py --replay run.jsonl -o a.gif --backend software --jobs 2",
    ]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "PYTHONDONTWRITEBYTECODE": ""}
    orders = {
        subprocess.check_output(
            [sys.executable, "-m", "p3d", *command.split()],
            cwd=tmp_path,
            env=environment | {"PYTHONHASHSEED": str(salt)},
        )
        for salt, command in enumerate(commands, 1)
    }
    assert [order.count(b"name") for order in orders] == [70]


@pytest.mark.parametrize(("flags", "warns"), [([], False), (["-R"], True)])
def test_a_replay_that_starts_python_again_keeps_its_exit_status(path, flags, warns):
    command = [sys.executable, *flags, "-m", "p3d", "run", "a.py", "--replay", str(path)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=100)
    assert (result.returncode, result.stderr.count("can't read"), "-R" in result.stderr) == (2, 1, warns)


def test_saving_never_writes_over_a_file(script, path, capsys):
    path.write_text(SAMPLE)
    assert main(["run", script, "--save-input", str(path), "--replay", str(path)]) == 2
    assert "already exists" in capsys.readouterr().err
    assert path.read_text() == SAMPLE


@pytest.mark.parametrize("command", ["render", "record"])
def test_a_run_of_no_steps_is_written_where_asked_though_the_script_moves(script, path, monkeypatch, command):
    path.write_text(HEADER)
    (path.parent / "assets").mkdir()
    monkeypatch.chdir(path.parent)
    with (path.parent / script).open("a") as file:
        file.write("import os; os.chdir('assets')\n")
    flags = ["--replay", path.name, "-o", "out.png", "--backend=software", "--size=8x6"]
    assert main([command, script, *flags]) == 0
    assert list(path.parent.rglob("out.png")) == [path.with_name("out.png")]
