"""Reloading a watched script, with no window."""

import os
import random
import sys
from contextlib import ExitStack

import pytest

import p3d
from p3d._cli import watching
from p3d._cli.main import main
from p3d._cli.report import Mistake
from p3d._formats.replays import read_replay
from p3d._runner import loop
from p3d_core._app.simulation import Moment, play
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


class Session:
    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack

    def start(self, text, target="toy.py"):
        (self.folder / "toy.py").write_text(text)
        self.watch = self._stack.enter_context(watching.watching(target))
        app = self.watch.start()
        self.moment = Moment(app, p3d.Computer(p3d.Screen(100, 100)), app.model)

    def poll(self):
        self.moment = self.watch.refreshed(self.moment) or self.moment

    def save(self, text, name="toy.py"):
        (self.folder / "new").write_text(text)
        os.utime(self.folder / "new", (1e9, 1e9))
        (self.folder / "new").replace(self.folder / name)
        self.poll()
        self.poll()

    def play(self, steps):
        assert self.watch.failure is None
        self.moment = play(self.moment, steps, {})
        return self.moment.model


@pytest.fixture
def session(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(watching, "_POLL_SECONDS", 0)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [])
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    with ExitStack() as stack:
        yield Session(tmp_path, stack)
    for name in ("toy", "rules", "parts", "parts.rules"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("target", ["toy.py", "toy.py:app", "toy:app"])
def test_a_save_brings_new_code_and_keeps_model_and_time(session, target):
    session.start(game(0, "m + 1"), target)
    session.play(3)
    session.save(game(0, "m + 100"))
    assert session.play(2) == 203
    assert session.moment.computer.step == 5


@pytest.mark.parametrize("module", ["rules", "parts.rules"])
def test_a_neighbour_is_reloaded_though_its_length_and_date_are_the_same(session, module):
    (session.folder / "parts").mkdir()
    file = module.replace(".", "/") + ".py"
    session.start(game(0, "m + rules.SPEED", "from parts import rules" if "." in module else "import rules"))
    assert "rules" in session.watch.failure.message
    for speed, total in [(1, 1), (2, 3), (3, 6)]:
        session.save(f"SPEED = {speed}", file)
        assert session.play(1) == total


def test_a_save_in_several_steps_counts_once_it_is_whole(session, capsys):
    session.start(game(0, "m + 1"))
    script = session.folder / "toy.py"
    script.rename("toy.py~")
    for text in ["", "def (", game(0, "m + 7")]:
        session.poll()
        script.write_text(text)
    session.poll()
    session.poll()
    assert session.play(1) == 7
    assert capsys.readouterr().err == "p3d: reloaded toy.py\n"


@pytest.mark.parametrize(
    ("top", "message"),
    [("def (", "SyntaxError: invalid syntax"), ("1 / 0", "ZeroDivisionError: division by zero")],
)
def test_an_error_is_placed_and_loses_nothing(session, capsys, top, message):
    session.start(game(0, "m + 1"))
    session.play(3)
    session.save(game(0, top=top))
    assert session.watch.failure == ("toy.py, line 5", top, message)
    session.poll()
    assert capsys.readouterr().err.count(message) == 1
    session.save(game(0, "m + 1"))
    assert session.play(1) == 4


def test_a_script_may_start_broken_but_not_missing(session):
    with pytest.raises(Mistake, match="can't read"), watching.watching("typo.py") as watch:
        watch.start()
    session.start("def (")
    assert session.watch.failure.place == "toy.py, line 1"
    session.save(game(10, "m + 1"))
    assert session.play(1) == 11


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


def test_the_model_gets_the_new_classes_and_their_new_fields(session):
    grown = "World([Spot(7)], {Mood.GLAD: Spot}, m.pets * 2)"
    session.start(game("World([], {}, (Pet(),))", grown, OLD))
    session.play(1)
    new = CLASSES.format(
        moods="GLAD = auto(); CALM = auto()",
        spot="y: int = 4",
        pet="self.legs = 6",
        world="lives: int; bag: list = field(default_factory=list)",
    )
    session.save(game("World([], {}, (Pet(),), 3)", top=new))
    model, toy = session.play(1), sys.modules["toy"]
    pet = model.pets[0]
    assert model == toy.World([(7, 4)], {toy.Mood.GLAD: toy.Spot}, (pet, pet), 3, [])
    assert (type(model.spots[0]), type(pet), pet.friend, pet.legs) == (toy.Spot, toy.Pet, pet, 6)


def test_a_field_that_cannot_be_filled_is_named_and_loses_nothing(session):
    top = "class Spot(NamedTuple): x: int"
    session.start(game("[]", "[*m, Spot(1)]", top))
    session.play(1)
    session.save(game("[]", top=top + "; y: int"))
    assert "Spot without the new field `y`" in session.watch.failure.message
    session.save(game("[]", top=top + "; y: int = 2"))
    assert session.play(0) == [(1, 2)]


def test_a_dict_gains_new_keys_but_not_those_the_game_removed(session):
    session.start(game({"coin": 1, "x": 0}, "m.update(x=m.pop('coin')) or m"))
    session.play(1)
    session.save(game({"coin": 1, "x": 0, "y": 5}))
    assert session.play(0) == {"x": 1, "y": 5}


def test_a_model_of_another_kind_starts_anew(session, capsys):
    session.start(game(0, "m + 1"))
    session.play(1)
    session.save(game((5, 6)))
    assert session.play(0) == (5, 6)
    assert "starts anew" in capsys.readouterr().err


def test_a_model_file_is_read_again(session):
    ply = (
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n{} 0 0\n0 1 0\n3 0 1 2\n"
    )
    (session.folder / "sail.ply").write_text(ply.format(1))
    session.start(
        game(0, "max(x for x, _, _ in sail.polygons()[0].points)", "sail = p3d.load_model('sail.ply')")
    )
    session.save(ply.format(5), "sail.ply")
    assert session.play(1) == 5


def test_a_script_that_writes_its_own_files_is_not_run_without_end(session, capsys):
    top = """import PIL.Image
PIL.Image.new("RGB", (1, 1)).save("dot.png")
p3d.preload_texture("dot.png")
open("bad.ply", "w").close()
p3d.load_model("bad.ply")"""
    session.start(game(0, top=top))
    session.save(game(1, top=top))
    for _ in range(6):
        session.poll()
    assert capsys.readouterr().err.count("the file is empty") == 2


def test_a_save_deals_the_same_level_and_the_game_draws_on(session):
    text = game([], "[*m, (LEVEL, random.random())]", "import random; LEVEL = random.random()")
    random.seed(3)
    session.start(text)
    session.play(1)
    session.save(text + "# saved")
    wanted = random.Random(3)
    level = wanted.random()
    assert session.play(1) == [(level, wanted.random()), (level, wanted.random())]


def test_input_saved_from_a_script_that_began_broken_replays(session, monkeypatch, capsys):
    text = game("[random.random()]", "print(*m, random.random()) or m", "import random")
    text = text.replace("...", "(p3d.camera((0, 0, 1), (0, 0, 0)), [])")
    script = session.folder / "toy.py"
    script.write_text("import random; random.random(); 1 / 0")
    window = Window({0: lambda _: script.write_text(text) and None})
    window.size = 40, 30
    monkeypatch.setattr(loop, "open_window", lambda *_: window)
    assert main(["run", "toy.py", "--watch", "--save-input", "run.jsonl", "--frames", "8"]) == 0
    wanted = random.Random(read_replay(session.folder / "run.jsonl").seed)
    assert capsys.readouterr().out.split()[:2] == [str(wanted.random()), str(wanted.random())]
