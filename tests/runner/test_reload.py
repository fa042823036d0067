"""Reloading a watched script, with no window."""

import os
import random
import sys
from contextlib import ExitStack

import pytest

import p3d
from p3d._cli import reloader
from p3d._cli.main import main
from p3d._cli.report import UsageError
from p3d._formats.replays import read_replay
from p3d._runner import loop
from p3d_core._app.simulation import AppState, play
from support.scripted import Window


def game(model, update="m", top=""):
    return f"""import p3d
from dataclasses import dataclass, field
from enum import Enum, Flag, auto
from typing import NamedTuple
{top}
def update(computer, m):
    return {update}
app = p3d.game3d(lambda computer, m: ..., update, {model})
"""


class Editor:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack

    def start(self, text, target="toy.py"):
        (self.folder / "toy.py").write_text(text)
        self.watch = self._stack.enter_context(reloader.watching(target))
        app = self.watch.start()
        self.state = AppState(app, p3d.Computer(p3d.Screen(100, 100)), app.model)

    def poll(self):
        self.state = self.watch.reloaded(self.state) or self.state

    def save(self, text, name="toy.py"):
        (self.folder / "new").write_text(text)
        os.utime(self.folder / "new", (1e9, 1e9))
        (self.folder / "new").replace(self.folder / name)
        self.poll()
        self.poll()

    def play(self, steps):
        assert self.watch.failure is None
        self.state = play(self.state, steps, {})
        return self.state.model


@pytest.fixture
def editor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reloader, "_POLL_SECONDS", 0)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    with ExitStack() as stack:
        yield Editor(tmp_path, stack)
    for name in ("toy", "rules", "parts", "parts.rules"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("target", ["toy.py", "toy.py:app", "toy:app"])
def test_a_save_brings_new_code_and_keeps_model_and_time(editor, target):
    editor.start(game(0, "m + 1"), target)
    editor.play(3)
    editor.save(game(0, "m + 100"))
    assert editor.play(2) == 203
    assert editor.state.computer.step == 5


@pytest.mark.parametrize("module", ["rules", "parts.rules"])
def test_a_neighbour_is_reloaded_though_its_length_and_date_are_the_same(editor, module):
    (editor.folder / "parts").mkdir()
    file = module.replace(".", "/") + ".py"
    editor.start(game(0, "m + rules.SPEED", "from parts import rules" if "." in module else "import rules"))
    assert "rules" in editor.watch.failure.message
    for speed, total in [(1, 1), (2, 3), (3, 6)]:
        editor.save(f"SPEED = {speed}", file)
        assert editor.play(1) == total


def test_a_save_in_several_steps_counts_once_it_is_whole(editor, capsys):
    editor.start(game(0, "m + 1"))
    script = editor.folder / "toy.py"
    script.rename("toy.py~")
    for text in ["", "def (", game(0, "m + 7")]:
        editor.poll()
        script.write_text(text)
    editor.poll()
    editor.poll()
    assert editor.play(1) == 7
    assert capsys.readouterr().err == "p3d: reloaded toy.py\n"


@pytest.mark.parametrize(
    ("top", "message"),
    [("def (", "SyntaxError: invalid syntax"), ("1 / 0", "ZeroDivisionError: division by zero")],
)
def test_an_error_is_placed_and_loses_nothing(editor, capsys, top, message):
    editor.start(game(0, "m + 1"))
    editor.play(3)
    editor.save(game(0, top=top))
    assert editor.watch.failure == ("toy.py, line 5", top, message)
    editor.poll()
    assert capsys.readouterr().err.count(message) == 1
    editor.save(game(0, "m + 1"))
    assert editor.play(1) == 4


def test_a_script_may_start_broken_but_not_missing(editor):
    with pytest.raises(UsageError, match="can't read"), reloader.watching("typo.py") as watch:
        watch.start()
    editor.start("def (")
    assert editor.watch.failure.place == "toy.py, line 1"
    editor.save(game(10, "m + 1"))
    assert editor.play(1) == 11


CLASSES = """
class Mood(Enum):
    {moods}
class Spot(NamedTuple):
    x: int
    {spot}
class Pet:
    def __init__(self):
        self.friend = self
        {pet}
@dataclass(frozen=True, slots=True)
class World:
    spots: list
    moods: dict
    pets: tuple
    {world}
"""
OLD = CLASSES.format(moods="SAD = auto(); GLAD = auto()", spot="", pet="", world="gone: int = 0")


def test_the_model_gets_the_new_classes_and_their_new_fields(editor):
    grown = "World([Spot(7)], {Mood.GLAD: Spot}, m.pets * 2)"
    editor.start(game("World([], {}, (Pet(),))", grown, OLD))
    editor.play(1)
    new = CLASSES.format(
        moods="GLAD = auto(); CALM = auto()",
        spot="y: int = 4",
        pet="self.legs = 6",
        world="lives: int; bag: list = field(default_factory=list)",
    )
    editor.save(game("World([], {}, (Pet(),), 3)", top=new))
    model, toy = editor.play(1), sys.modules["toy"]
    pet = model.pets[0]
    assert model == toy.World([(7, 4)], {toy.Mood.GLAD: toy.Spot}, (pet, pet), 3, [])
    assert (type(model.spots[0]), type(pet), pet.friend, pet.legs) == (toy.Spot, toy.Pet, pet, 6)


def test_a_field_that_cannot_be_filled_is_named_and_loses_nothing(editor):
    top = "class Spot(NamedTuple): x: int"
    editor.start(game("[]", "[*m, Spot(1)]", top))
    editor.play(1)
    editor.save(game("[]", top=top + "; y: int"))
    assert "Spot without the new field `y`" in editor.watch.failure.message
    editor.save(game("[]", top=top + "; y: int = 2"))
    assert editor.play(0) == [(1, 2)]


def test_a_dict_gains_new_keys_but_not_those_the_game_removed(editor):
    editor.start(game({"coin": 1, "x": 0}, "m.update(x=m.pop('coin')) or m"))
    editor.play(1)
    editor.save(game({"coin": 1, "x": 0, "y": 5}))
    assert editor.play(0) == {"x": 1, "y": 5}


def test_a_model_of_another_kind_starts_anew(editor, capsys):
    editor.start(game(0, "m + 1"))
    editor.play(1)
    editor.save(game((5, 6)))
    assert editor.play(0) == (5, 6)
    assert "starts anew" in capsys.readouterr().err


def test_a_model_file_is_read_again(editor):
    ply = (
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n{} 0 0\n0 1 0\n3 0 1 2\n"
    )
    (editor.folder / "sail.ply").write_text(ply.format(1))
    editor.start(
        game(0, "max(x for x, _, _ in sail.polygons()[0].points)", "sail = p3d.load_model('sail.ply')")
    )
    editor.save(ply.format(5), "sail.ply")
    assert editor.play(1) == 5


def test_a_script_that_writes_its_own_files_is_not_run_without_end(editor, capsys):
    top = """import PIL.Image
PIL.Image.new("RGB", (1, 1)).save("dot.png")
p3d.preload_texture("dot.png")
open("bad.ply", "w").close()
p3d.load_model("bad.ply")"""
    editor.start(game(0, top=top))
    editor.save(game(1, top=top))
    for _ in range(6):
        editor.poll()
    assert capsys.readouterr().err.count("the file is empty") == 2


def test_a_save_deals_the_same_level_and_the_game_draws_on(editor):
    text = game([], "[*m, (LEVEL, random.random())]", "import random; LEVEL = random.random()")
    random.seed(3)
    editor.start(text)
    editor.play(1)
    editor.save(text + "# saved")
    wanted = random.Random(3)
    level = wanted.random()
    assert editor.play(1) == [(level, wanted.random()), (level, wanted.random())]


def test_input_saved_from_a_script_that_began_broken_replays(editor, monkeypatch, capsys):
    text = game("[random.random()]", "print(*m, random.random()) or m", "import random")
    text = text.replace("...", "(p3d.camera((0, 0, 1), (0, 0, 0)), [])")
    script = editor.folder / "toy.py"
    script.write_text("import random; random.random(); 1 / 0")
    window = Window({0: lambda _: script.write_text(text) and None})
    window.size = 40, 30
    monkeypatch.setattr(loop, "open_window", lambda *_: window)
    assert main(["run", "toy.py", "--watch", "--save-input", "run.jsonl", "--frames", "8"]) == 0
    wanted = random.Random(read_replay(editor.folder / "run.jsonl").seed)
    assert capsys.readouterr().out.split()[:2] == [str(wanted.random()), str(wanted.random())]


def test_an_error_is_shown_when_a_window_fails_a_frame_late(editor, monkeypatch):
    class Late(Window):
        drawing = None

        def show(self, frame):
            last, self.drawing = self.drawing, None
            if last and last.views[0].batches:
                raise p3d.LimitExceeded("too much to draw")
            self.drawing = frame
            super().show(frame)

    text = game(0).replace("...", "(p3d.camera((0, 0, 3), (0, 0, 0)), p3d.cube('red', 1))")
    (editor.folder / "toy.py").write_text(text)
    window = Late()
    window.size = 400, 300
    monkeypatch.setattr(loop, "open_window", lambda *_: window)
    assert main(["run", "toy.py", "--watch", "--frames", "8"]) == 0
    [view] = window.frames[-1].views
    assert view.hud
    assert not view.batches
