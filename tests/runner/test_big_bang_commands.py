"""A big bang as the TARGET of `p3d run`, `render` and `record`, with replay, rewind and reload."""

import json
import subprocess
import sys
from functools import partial

import pytest
from PIL import Image

from p3d import KeyDown, KeyUp, MouseDown, MouseMove, Wheel
from p3d._cli import main as command
from p3d._cli import reloader
from p3d._runner import loop
from p3d.backend import MouseCrossing
from support.scripted import Window, change, tap

# Each callback appends to the state in place. The screen's red is the frame number.
GAME = """import json, pathlib, random, p3d
def logged(name):
    return lambda log, *more: log.append([name, *more, random.random()]) or log
def on_draw(log, n, t):
    pathlib.Path("log.json").write_text(json.dumps(log))
    return p3d.camera((0, 0, 1), (0, 0, 0)), p3d.background(f"#{n:02x}0000")
if __name__ == "__main__":
    p3d.big_bang3d(
        [], on_frame=logged("frame"), on_key=logged("key"), on_release=logged("release"),
        on_mouse=logged("mouse"), on_draw=on_draw, width=40, height=30, frame_delay=20, cursor="hand",
    )
"""
SAVE, REPLAY = "run bang.py --save-input run.jsonl", "--replay run.jsonl"


@pytest.fixture
def p3d(tmp_path, monkeypatch):
    """Runs a command, and returns the state that was last drawn."""

    def run(line, window=None):
        if window:
            monkeypatch.setattr(loop, "open_window", window.open)
            monkeypatch.setattr(command, "run_window", partial(loop.run_window, clock=window.clock))
        assert command.main(line.split()) == 0
        sys.modules.pop("bang", None)
        return json.loads((tmp_path / "log.json").read_text())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(reloader, "_POLL_SECONDS", 0)
    (tmp_path / "bang.py").write_text(GAME)
    return run


def frames(log):
    return [(n, round(t, 3)) for name, n, t, *_ in log if name == "frame"]


def red(path):
    with Image.open(path) as image:
        return image.getpixel((0, 0))[0]


def test_run_opens_the_scripts_own_window(p3d):
    window = Window(frame_seconds=0)
    assert frames(p3d("run bang.py --frames 4 --size 50x20", window)) == [(1, 0), (2, 20), (3, 40)]
    spec = window.opened[1]
    assert (spec.title, spec.size, spec.crossings, spec.cursor) == ("World3D", (50, 20), True, "hand")


def test_with_no_window_frames_are_frame_delay_apart(p3d):
    log = p3d("render bang.py --at 0.1 -o a.png --backend software")
    assert (frames(log), red("a.png")) == ([(n, 20 * n) for n in range(1, 6)], 5)
    p3d("record bang.py --seconds 0.3 --fps 10 -o %d.png --backend software")
    assert [red(f"{number}.png") for number in range(3)] == [0, 5, 10]


@pytest.mark.parametrize("delay", [0, 20])
def test_a_replay_repeats_every_call_with_its_real_time(p3d, tmp_path, delay):
    (tmp_path / "bang.py").write_text(GAME.replace("frame_delay=20", f"frame_delay={delay}"))
    script = {1: [MouseCrossing(0, 0), MouseMove(3, 4), MouseDown(), KeyDown("a"), Wheel(0.6)]}
    script |= {3: change(size=(60, 50)), 4: [Wheel(0.6), MouseMove(1, 1)], 5: tap("f8")}
    script |= {6: [KeyUp("a"), MouseCrossing(1, 1, inside=False)], 9: tap("f8")}
    played = p3d(f"{SAVE} --frames 16", Window(script, lambda window: len(window.frames) % 4 / 301))
    heard = [entry[-2] for entry in played if entry[0] != "frame"]
    assert heard == ["enter", "move", "left-down", "a", "wheel-up", "drag", "leave", "a"]
    assert json.loads((tmp_path / "run.jsonl").read_text().splitlines()[0])["version"] == 2
    assert p3d(f"run bang.py {REPLAY} --size 9x9", Window({2: tap("q")}, 0.3)) == played
    assert p3d(f"render bang.py {REPLAY} -o a.png --backend software") == played
    assert red("a.png") == len(frames(played)) == 11


def test_a_replay_with_no_ticks_has_frames_frame_delay_apart(p3d, tmp_path):
    (tmp_path / "run.jsonl").write_text(
        '{"format": "p3d-input", "version": 2, "size": [40, 30], "kind": "big-bang"}\n'
        '{"step": 1, "events": [{"type": "KeyDown", "key": "d"}]}\n'
    )
    log = p3d(f"run bang.py {REPLAY}", Window())
    assert [entry[:-1] for entry in log] == [["frame", 1, 20], ["frame", 2, 40], ["key", 2, 40, "d"]]


def test_rewinding_takes_back_the_state_the_time_and_the_held_keys(p3d):
    script = {19: [KeyDown("a")], 25: [KeyUp("a")], 30: tap("f8"), 31: tap("left") * 8, 50: tap("f8")}
    log = p3d(f"{SAVE} --rewind --frames 54", Window(script, frame_seconds=0))
    assert frames(log) == [(n, 20 * (n - 1)) for n in range(1, 26)]
    assert [entry[:2] for entry in log if entry[0] != "frame"] == [["key", 20], ["release", 23]]
    assert p3d(f"run bang.py {REPLAY}", Window()) == log


def test_a_pause_does_not_stop_the_time(p3d):
    log = p3d("run bang.py --frames 63", Window({1: tap("f8"), 61: tap("f8")}, frame_seconds=0))
    (_, before), (n, after) = frames(log)
    assert (n, after - before) == (2, pytest.approx(1000, abs=60))


def test_a_save_brings_new_callbacks_and_an_error_loses_no_frame(p3d, tmp_path, capsys):
    def save(callback):
        return lambda _: (tmp_path / "bang.py").write_text(GAME.replace('logged("frame")', callback)) and None

    window = Window({3: save("lambda *_: 1 / 0"), 10: save('logged("new")')})
    log = p3d("run bang.py --watch --frames 16", window)
    assert [entry[:2] for entry in log] == [["frame" if n < 5 else "new", n] for n in range(1, 8)]
    assert capsys.readouterr().err.count("ZeroDivisionError") == 1


def test_the_main_block_runs_only_for_a_real_call_and_keeps_its_future_imports(tmp_path):
    start = "from __future__ import annotations\nimport p3d\nif __name__ == '__main__':\n    print('ran')\n"
    (tmp_path / "remark.py").write_text(start + "    # big_bang3d()\n")
    (tmp_path / "real.py").write_text(
        start + "    def d(s: Later, n, t): return []\n    p3d.big_bang3d(0, on_draw=d)\n"
    )
    results = []
    for name in ("remark.py", "real.py"):
        command = [sys.executable, "-m", "p3d", "render", name, "-o", "a.png", "--size", "8x8"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        results.append((done.returncode, done.stdout))
    assert results == [(2, ""), (0, "ran\n")]
