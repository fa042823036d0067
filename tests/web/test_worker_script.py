"""The Python of a built game's worker, under a page that is played from a list."""

import json
import math
import os
import sys
import textwrap

import pytest

from p3d_build.browser.script import Script

GAME = """
import p3d
def view(computer, model):
    return p3d.camera((0, 0, 5), (0, 0, 0)), p3d.cube(p3d.red, 1)
def update(computer, model):
    return [*model, *sorted(computer.keyboard.pressed)]
def game(first=()):
    return p3d.game3d(view, update, list(first), stop=lambda model: "q" in model)
"""


class Page:
    """It presses a key after each frame, and calls what is no key."""

    hidden = leaving = stopping = touch = False

    def __init__(self, keys):
        self.keys, self.inbox, self.warnings, self.waits, self.stores = list(keys), [], [], [], 0

    def begin(self, greeting):
        self.inbox = [[["size", 40, 30, 40, 30]]]

    def send(self, message):
        if isinstance(message, bytes):
            self.inbox.append([["drawn", 1]])
            key = self.keys.pop(0) if self.keys else None
            if isinstance(key, str):
                self.inbox.append([["key", key, True], ["key", key, False]])
            elif key:
                key(self)

    def take(self):
        return json.dumps(self.inbox.pop(0)) if self.inbox else ""

    def store(self):
        self.stores += 1

    def warn(self, text):
        self.warnings.append(text)

    def wait(self, seconds):
        self.waits.append(seconds)
        self.hidden &= seconds != math.inf


@pytest.fixture(params=["with JSPI", "without JSPI"])
def play(request, tmp_path, monkeypatch):
    """Returns the result of the script, and the page."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("P3D_KEEP_DIR", str(tmp_path / "kept"))
    for name in ("path", "argv"):
        monkeypatch.setattr(sys, name, list(getattr(sys, name)))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    (tmp_path / "parts.py").write_text(GAME)

    def play(source, keys=(), target="game.py"):
        (tmp_path / "game.py").write_text(textwrap.dedent(source).lstrip("\n"))
        page = Page(keys)
        steps = Script(page, str(tmp_path), page.wait if request.param == "with JSPI" else None).run(target)
        while True:
            try:
                page.wait(next(steps))
            except StopIteration as ending:
                return json.loads(ending.value), page

    yield play
    for name, module in list(sys.modules.items()):
        if name != "__main__" and str(vars(module).get("__file__")).startswith(f"{tmp_path}{os.sep}"):
            del sys.modules[name]


def test_one_app_follows_another_with_the_script_running_once_and_in_order(play, capsys):
    source = """
    import contextlib, functools, parts, p3d

    @contextlib.contextmanager
    def held(name):
        print("open", name)
        yield
        print("close", name)

    def logged(function):
        @functools.wraps(function)
        def wrapper(*given, **named):
            return function(*given, **named)
        return wrapper

    class Base:
        def play(self, first):
            return p3d.run_app3d(parts.game(first), backend="gl", vsync=False)

    class Level(Base):
        __bonus = "!"

        @logged
        def play(self, first="", *, more="+"):
            with held(first):
                return "".join(super().play(first)) + self.__bonus + more

    def main():
        count = 0
        def level(name):
            nonlocal count
            count += 1
            return functools.partial(Level().play, name)()
        print([level(name) for name in "xy"], count)

    if __name__ == "__main__":
        main()
        print(p3d.big_bang3d("", on_key=lambda s, n, t, key: s + key, stop_state=lambda s, n, t: "q" in s))
    """
    result, _ = play(source, ["a", "q", "f8", "q", "b", "q"])
    assert result == {"played": True}
    lines = ["open x", "close x", "open y", "close y", "['xaq!+', 'yf8q!+'] 2", "bq"]
    assert capsys.readouterr().out.splitlines() == lines


def test_python_that_looks_at_its_caller_or_ends_an_iteration_works_as_ever(play, capsys):
    source = """
    import collections, dataclasses
    def first(items):
        return next(items)
    def names(a):
        b: int = abs(a)
        return sorted(locals()), eval("a + b")
    try:
        first(iter(()))
    except StopIteration:
        print("empty")
    print(names(-1), collections.namedtuple("Pair", "a b").__module__, sum(first(iter([k])) for k in range(4)))
    print(f"{len('abc')=}", [first(iter([k])) for k in range(300)][-1])
    """
    assert play(source)[0] == {"played": False}
    assert capsys.readouterr().out == "empty\n(['a', 'b'], 0) __main__ 6\nlen('abc')=3 299\n"


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("import parts, p3d\n(lambda: p3d.run_app3d(parts.game()))()", "game.py"),
        ("import parts\napp = parts.game()", "game.py"),
        ("import parts\nother = parts.game()", "game.py:other"),
        ("import parts\nother = parts.game()", "game:other"),
    ],
)
def test_each_way_to_name_a_game_plays_it_to_its_end(play, source, target):
    result, page = play(source, "abqz", target)
    assert (result, page.keys) == ({"played": True}, ["z"])


def test_an_error_in_a_step_has_its_file_and_line_and_only_the_games_frames(play):
    source = """
    import parts, p3d
    def update(computer, model):
        return p3d.cube(p3d.red, "large")
    def main():
        p3d.run_app3d(p3d.game3d(parts.view, update, 0))
    main()
    """
    result, _ = play(source)
    places = [line.strip() for line in result["error"].splitlines() if line.startswith("  File")]
    assert places == [
        f'File "game.py", line {n}, in {f}' for n, f in [(6, "<module>"), (5, "main"), (3, "update")]
    ]
    assert (result["file"], result["line"]) == ("game.py", 3)
    assert "--include" not in result["error"]


def test_a_syntax_error_has_its_line(play):
    result, _ = play("x = 1\nif x\n")
    assert (result["file"], result["line"]) == ("game.py", 2)
    assert "SyntaxError" in result["error"]


@pytest.mark.parametrize(
    "line",
    [
        "open('level.json')",
        "p3d.load_model('ship.obj')",
        "numpy.loadtxt('heights.txt')",
        "__import__('levels')",
        "print('no such file: a', file=sys.stderr); sys.exit(2)",
    ],
)
def test_a_game_that_misses_a_file_is_told_of_include(play, line):
    assert "--include" in play(f"import numpy, p3d, sys\n{line}")[0]["error"]


@pytest.mark.filterwarnings("default")
def test_a_missing_texture_is_shown_in_the_page_and_the_game_goes_on(play):
    source = """
    import p3d
    p3d.run_app3d(p3d.picture3d(p3d.camera((0, 0, 5), (0, 0, 0)), p3d.textured_cube("wall.png", 1)), frames=2)
    """
    result, page = play(source)
    (warning,) = page.warnings
    assert result == {"played": True}
    assert "wall.png" in warning
    assert "--include" in warning


def test_a_hidden_page_pauses_the_game_with_its_kept_data_written(play, tmp_path):
    source = """
    import parts, p3d
    update = lambda computer, model: {"steps": model["steps"] + 1}
    p3d.run_app3d(p3d.game3d(parts.view, update, {"steps": 0}, title="Steps", keep=["steps"]), frames=6)
    """
    seen = []

    def hide(page):
        page.hidden = True
        page.store = lambda: seen.extend(json.loads(f.read_text()) for f in tmp_path.glob("kept/*.json"))

    _, page = play(source, ["a", "a", "a", hide])
    assert page.waits.count(math.inf) == 1
    # Without the flush, the store would hold at most the first step for half a second.
    assert seen[0]["values"]["steps"] >= 3


def test_a_stop_passes_the_scripts_handlers_and_runs_its_finally(play, capsys):
    source = """
    import parts, p3d
    try:
        p3d.run_app3d(parts.game())
    except Exception:
        print("caught")
    finally:
        print("finally")
    """
    result, _ = play(source, ["a", lambda page: setattr(page, "stopping", True)])
    assert (result, capsys.readouterr().out) == ({"played": True, "stopped": True}, "finally\n")
