"""Which of a game's files are published."""

import json
import os
import sys
import zipfile

import pytest

from p3d_build.errors import BuildError
from p3d_build.game.contents import find_game
from p3d_build.game.naming import storage_name
from p3d_build.output import replacing_output

needs_links = pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "my game"


@pytest.fixture
def game(folder):
    """Writes files, as names or as a dict of their text, and finds the game of game.py."""

    def find(*names, code="", files=(), **patterns):
        for name, text in ({"game.py": code} | dict.fromkeys(names, "") | dict(files)).items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        return find_game(str(folder / "game.py"), **patterns)

    return find


def test_modules_are_those_that_are_imported_in_any_way(game):
    code = "import a, pack.b\nfrom loose import c\ndef f():\n importlib.import_module('late')"
    files = {
        "pack/__init__.py": "from . import d",
        "pack/b.py": "from .inner.e import x",
        "a.py": "import game",
    }
    files["pack/inner/e.py"] = "from ..f import *"
    wanted = ["loose/c.py", "late.py", "pack/d.py", "pack/f.py"]
    found = game(*wanted, "secrets_of_mine.py", "pack/unused.py", "loose/unused.py", code=code, files=files)
    assert set(found.modules) == {"game.py", *wanted, *files}
    assert not found.libraries


@pytest.mark.parametrize(
    ("code", "store"),
    [
        ("p3d.game3d(v, u, m, title='Tower')", "Tower"),
        ("p3d.game3d(v, u, m, title='Tower 2', store='Tower')", "Tower"),
        ("TITLE: str = 'Tower'\ndef main(): split3d(v, u, m, title=TITLE)", "Tower"),
        ("import names\ngame3d(v, u, m, title=names.TITLE)", "Named"),
        ("import names\nTITLE = 'Own'\ngame3d(v, u, m, title=TITLE)", "Own"),
        ("from p3d import game3d as game\ngame(v, u, m, title='Tower')", "Tower"),
        ("animation3d(v, title='Intro')\ngame3d(v, u, m, title='Tower')", "Tower"),
        ("game3d(v, u, m, title='Menu')\ngame3d(v, u, m, title='Tower', keep=['best'])", "Tower"),
        ("Panel([], title='Pause')\nbig_bang3d(0, name='Bang')", "Bang"),
        ("game3d(v, u, m, title='Tower 2', store=chosen())", None),
        ("game3d(v, u, m)", None),
    ],
)
def test_a_game_is_named_by_its_store_or_title(game, code, store):
    assert game(code=code, files={"names.py": "TITLE = 'Named'"}).store == store


def test_saves_follow_a_named_game_and_games_with_no_name_stay_apart(tmp_path):
    here, there = tmp_path / "a" / "game", tmp_path / "b" / "game"
    assert storage_name("Tower", "game.py", here) == storage_name("Tower", "game.py", there)
    assert storage_name("Tower", "game.py", here) == "p3d game.py Tower"
    assert storage_name(None, "game.py", here) != storage_name(None, "game.py", there)


def test_a_table_of_module_names_is_followed(game):
    code = "for name in ['levels.one', 'levels.two']: importlib.import_module(name)"
    found = game("levels/one.py", "levels/two.py", "levels/draft.py", code=code)
    assert set(found.modules) == {"game.py", "levels/one.py", "levels/two.py"}


def test_libraries_have_their_place_and_whether_the_game_needs_them(game):
    code = (
        "import numpy.linalg\n"
        "try: import fast, extra\n"
        "except ImportError: pass\n"
        "if sys.platform == 'win32': import winsound\n"
        "if TYPE_CHECKING: import stubs\n"
        "import needed\n"
    )
    files = {"extra.py": "import inherited, twice", "needed.py": "\nimport twice", "numpy/notes.png": ""}
    assert game(code=code, files=files).libraries == {
        "numpy": ("game.py, line 1", False),
        "fast": ("game.py, line 2", True),
        "winsound": ("game.py, line 4", True),
        "inherited": ("extra.py, line 1", True),
        "twice": ("needed.py, line 2", False),
    }


def test_assets_are_taken_and_nothing_else(game, folder):
    for output in ("site", "old.zip"):
        with replacing_output(folder / output) as built:
            (built / "icon.png").touch()
    assets = ["a.PNG", "art/b.jpg", "art/deep/é.glb", "m.obj", "m.mtl", "s.ogg", "f.ttf", "sky.hdr"]
    others = [
        "keys.json",
        "notes.txt",
        "id_rsa",
        "dump.bin",
        "tool.py",
        "env/pyvenv.cfg",
        "dist/g/base_library.zip",
    ]
    private = [
        ".a.png",
        ".git/a.png",
        "env/a.png",
        "node_modules/a.png",
        "dist/g/a.png",
        "c/conda-meta/a",
        "c/a.png",
    ]
    found = game(*assets, *others, *private)
    assert set(found.assets) == set(assets)
    assert all(name in found.listing() for name in ["game.py", *assets])
    assert set(game(include=["*"]).assets) == {*assets, "keys.json", "notes.txt", "id_rsa", "dump.bin"}


def test_a_gltf_file_brings_its_buffers_but_no_other_file_that_it_names(game, folder):
    uris = ["my%20mesh.bin", "../keys.json", "../../outside.bin", ".hidden.bin", "data:,x"]
    model = json.dumps({"buffers": [{"uri": uri} for uri in uris] + [{}]})
    names = ["m/my mesh.bin", "m/other.bin", "keys.json", "../outside.bin", "m/.hidden.bin"]
    found = game(*names, files={"m/a.gltf": model, "broken.gltf": "[1"})
    assert set(found.assets) == {"m/a.gltf", "m/my mesh.bin", "broken.gltf"}


@needs_links
def test_a_link_is_followed_only_to_what_is_published_anyway(game, folder):
    game("art/a.png", "../photos/me.png", ".private/b.png", "keys.json")
    links = {
        "same.png": "art/a.png",
        "also": "art",
        "art/loop": "..",
        "gone.png": "nowhere",
        "self.png": "self.png",
    }
    links |= {
        "me.png": "../photos/me.png",
        "out": "../photos",
        "b.png": ".private/b.png",
        "k.png": "keys.json",
    }
    for name, target in links.items():
        (folder / name).symlink_to(target)
    assert set(game().assets) == {"art/a.png", "same.png", "also/a.png"}
    assert "out/me.png" in game(include=["out"]).assets


@pytest.mark.parametrize(
    ("pattern", "taken"),
    [
        ("levels", {"levels/1.json", "levels/2.txt"}),
        (".\\levels\\", {"levels/1.json", "levels/2.txt"}),
        ("*.JSON", {"levels/1.json", "top.json"}),
        ("./*.json", {"top.json"}),
        ("levels/*.txt", {"levels/2.txt"}),
        ("odd[1].csv", {"odd[1].csv"}),
        (".settings.json", {".settings.json"}),
    ],
)
def test_include_adds_files_and_hidden_ones_only_by_name(game, pattern, taken):
    names = ["levels/1.json", "levels/2.txt", "levels/.key", "top.json", ".settings.json", "odd[1].csv"]
    assert set(game(*names, include=[pattern]).assets) == taken


def test_an_included_module_brings_its_imports_and_an_excluded_one_does_not(game):
    files = {
        "lib/level.py": "import shared",
        "lib/debug.py": "import private",
        "plot.py": "import matplotlib",
    }
    patterns = {"include": ["lib"], "exclude": ["debug.py", "plot.py", "drafts", "tkinter"]}
    code = "import level, plot, tkinter"
    found = game("shared.py", "private.py", "drafts/a.png", "b.png", code=code, files=files, **patterns)
    assert ({*found.modules}, {*found.assets}) == ({"game.py", "lib/level.py", "shared.py"}, {"b.png"})
    assert not found.libraries


def test_what_only_an_excluded_module_imports_is_left_out(game):
    files = {"admin.py": "import passwords, shared, tkinter, csv", "rules.py": "import shared, csv"}
    found = game("passwords.py", "shared.py", code="import admin, rules", files=files, exclude=["admin.py"])
    assert (set(found.modules), set(found.libraries)) == ({"game.py", "rules.py", "shared.py"}, {"csv"})


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        ({"include": ["levles"]}, "--include levles matches no file"),
        ({"exclude": ["privat"]}, "--exclude privat matches no"),
        ({"include": ["../x.png"]}, "outside the game's folder"),
        ({"include": [""]}, "is no pattern"),
        ({"exclude": ["*.py"]}, "the game itself"),
    ],
)
def test_a_pattern_that_must_be_a_mistake_is_refused(game, patterns, cause):
    with pytest.raises(BuildError, match=cause):
        game("levels/1.txt", "private/a.png", "../x.png", **patterns)


def test_the_user_hears_of_files_that_the_game_will_miss(game):
    code = "open('words.txt')\nf('Art/A.png')\nf('art\\\\a.png')\nf('../up.png')\nf('art/a.png', 'new.txt', '\\0.a')"
    notes = game("words.txt", "art/a.png", "../up.png", code=code).notes
    assert [note.partition(" names ")[0] for note in notes] == [f"game.py, line {k}" for k in (1, 2, 3, 4)]
    assert notes[0].endswith("--include words.txt")
    assert notes[1].endswith("write art/a.png") and notes[2].endswith("write art/a.png")


def test_a_script_in_the_home_folder_takes_only_what_it_names(game, folder, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(folder))
    names = ["hero.png", "Pictures/passport.jpg", "m.bin", ".a.png", "keys.json"]
    files = {"m.gltf": '{"buffers": [{"uri": "m.bin"}]}'}
    found = game(*names, code="f('hero.png', 'm.gltf', '.a.png', 'keys.json')", files=files)
    assert set(found.assets) == {"hero.png", "m.gltf", "m.bin"}
    assert "a folder of its own" in found.notes[-1]


def test_targets_are_given_from_the_games_folder(game, folder, monkeypatch):
    game("pack/__init__.py", "pack/main.py", "a.png")
    assert find_game(f"{folder / 'game.py'}:other").target == "game.py:other"
    monkeypatch.chdir(folder)
    found = find_game("pack.main:app")
    assert (found.target, found.name) == ("pack.main:app", "main")
    assert {*found.modules, *found.assets} == {"pack/__init__.py", "pack/main.py", "a.png"}
    for target, cause in [("pack.no:app", "no module"), ("no.py", "can't read"), ("a.glb", "is no target")]:
        with pytest.raises(BuildError, match=cause):
            find_game(target)


def test_an_installed_game_takes_its_own_assets_and_none_of_the_working_folder(game, folder, monkeypatch):
    game("photo.png", "env/site-packages/sold/__init__.py", "env/site-packages/sold/a.png")
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", [str(folder / "env/site-packages"), *sys.path])
    found = find_game("sold:app")
    assert {*found.modules, *found.assets} == {"sold/__init__.py", "sold/a.png"}


def test_a_zip_of_the_users_own_can_be_included(game, folder):
    game()
    zipfile.ZipFile(folder / "levels.zip", "w").close()
    assert set(game(include=["*.zip"]).assets) == {"levels.zip"}
