"""Kept data under replay, rewind and reload, and replays of the wrong kind of program."""

import json
import os
import sys

import pytest

import p3d
from p3d._cli import reloader
from p3d._cli.main import main
from p3d._devtools.app_capture import capture_program
from p3d._formats.replays import read_replay
from p3d._runner import loop
from p3d._runner.headless import self_playing
from p3d._runner.timeline import ReplayOptions
from support.kept import files, game, store, stored
from support.scripted import Window, logger, tap

REWIND = ReplayOptions(rewind=True)


def doubling():
    return game({"best": 1, "at": (0, 0)}, {1: lambda model: {**model, "best": 2 * model["best"]}})


def test_a_replay_starts_from_what_its_run_began_with_and_writes_nothing(play, run, tmp_path):
    play({"best": 5, "at": (1, 2)})
    path, again = tmp_path / "run.jsonl", tmp_path / "again.jsonl"
    played = run(doubling(), Window(), replay_options=ReplayOptions(path))
    assert (played, stored()["best"]) == ({"best": 10, "at": (1, 2)}, 10)
    assert json.loads(path.read_text().splitlines()[0])["version"] == 2
    store().write_text("not even read")
    assert run(doubling(), Window(), replay_options=ReplayOptions(again, read_replay(path))) == played
    assert p3d.simulate(self_playing(doubling(), read_replay(again))[0], 9).state.model == played
    assert [file.read_text() for file in files()] == ["not even read"]


def test_a_replay_of_version_1_starts_from_the_model_as_given(play, run, tmp_path):
    play({"best": 5})
    path = tmp_path / "run.jsonl"
    path.write_text('{"format": "p3d-input", "version": 1, "size": [8, 8]}\n{"step": 3}\n')
    assert run(doubling(), Window(), replay_options=ReplayOptions(replay=read_replay(path)))["best"] == 2
    assert stored() == {"best": 5}


@pytest.mark.parametrize(
    "extra", ['"kept": []', '"kept": {"a": {"$set": [[]]}}', '"kind": "game"', '"kind": []']
)
def test_a_damaged_header_is_named(tmp_path, extra):
    (tmp_path / "run.jsonl").write_text(f'{{"format": "p3d-input", "version": 2, "size": [8, 8], {extra}}}\n')
    with pytest.raises(p3d.AssetError, match=r"line 1: .*(kept|'a'|kind)"):
        read_replay(tmp_path / "run.jsonl")


@pytest.mark.parametrize("frames", [1, 5])
def test_a_replay_of_the_other_kind_of_program_is_refused(run, tmp_path, frames):
    programs = {"an app": logger(), "a big bang": capture_program(lambda: p3d.big_bang3d(0))}
    for (saved, saver), (other, player) in zip(programs.items(), reversed(programs.items()), strict=True):
        run(saver, Window(), frames, replay_options=ReplayOptions(tmp_path / saved))
        replay, message = read_replay(tmp_path / saved), f"saved from {saved}, and this program is {other}"
        with pytest.raises(p3d.AssetError, match=message):
            run(player, Window(), replay_options=ReplayOptions(replay=replay))
        with pytest.raises(p3d.AssetError, match=message):
            self_playing(player, replay)


@pytest.mark.parametrize("plays_on", [False, True])
def test_rewinding_to_before_a_best_score_and_quitting_keeps_it(run, plays_on):
    app = game({"best": 0, "n": 0}, {1: {"n": 1}, 8: {"best": 9}}, last=None)
    script = {10: tap("f8"), 11: tap("home"), 12: tap("f8") if plays_on else []}
    last = run(app, Window(script), 16, replay_options=REWIND)
    assert (last, stored()) == ({"best": 0, "n": plays_on}, {"best": 9, "n": 1})


def test_what_the_game_changes_after_a_rewind_is_kept_and_what_it_replaces_too(run):
    scores = iter([9, 4])
    app = game({"best": 0}, {5: lambda _: {"best": next(scores)}}, last=None)
    with pytest.warns(p3d.P3dWarning, match="rewind"):
        run(app, Window({10: tap("f8"), 11: tap("home"), 12: tap("f8")}), 25, replay_options=REWIND)
    assert [stored(), *map(stored, files("*.replaced-*"))] == [{"best": 4}, {"best": 9}]


def script(model, keep, update="m", title="Test"):
    return f"""import p3d, collections
Game = collections.namedtuple("Game", "a b")
def view(computer, m):
    print(m)
    return p3d.camera((0, 0, 1), (0, 0, 0)), []
app = p3d.game3d(view, lambda computer, m: {update}, {model}, title={title!r}, keep={list(keep)})
"""


@pytest.fixture
def watch(tmp_path, monkeypatch, capsys):
    """Runs the first script with `--watch`, saves each of the others, and returns the last model shown."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(reloader, "_POLL_SECONDS", 0)
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [])

    def save(text):
        (tmp_path / "new").write_text(text)
        os.utime(tmp_path / "new", (1e9, 1e9))
        (tmp_path / "new").replace("kept_toy.py")

    def watch(first, *saves):
        save(first)
        window = Window({5 * k: lambda _, text=text: save(text) for k, text in enumerate(saves, 1)})
        monkeypatch.setattr("p3d._cli.main.run_window", lambda app, **keywords: run(app, window, keywords))
        assert main(["run", "kept_toy.py", "--watch", "--frames", str(5 * len(saves) + 7)]) == 0
        return capsys.readouterr().out.splitlines()[-1]

    def run(app, window, keywords):
        monkeypatch.setattr(loop, "open_window", window.open)
        loop.run_window(app, clock=window.clock, **keywords)

    yield watch
    sys.modules.pop("kept_toy", None)


BOTH = "{'a': 0, 'b': 0}"


@pytest.mark.parametrize(
    ("scripts", "shown", "kept"),
    [
        ([script(BOTH, "a", "m | {'a': 8}"), script(BOTH, "ab")], "{'a': 8, 'b': 7}", {"a": 8, "b": 7}),
        (["a syntax error", script(BOTH, "ab")], "{'a': 7, 'b': 7}", {"a": 7, "b": 7}),
        ([script(BOTH, "ab"), script("Game(0, 0)", "ab")], "Game(a=7, b=7)", {"a": 7, "b": 7}),
        (
            [script(BOTH, "ab"), script("{'a': 0}", "a"), script(BOTH, "ab")],
            "{'a': 7, 'b': 7}",
            {"a": 7, "b": 7},
        ),
        ([script(BOTH, "ab"), script(BOTH, "", "m | {'a': 1}")], "{'a': 1, 'b': 7}", {"a": 7, "b": 7}),
        (
            [script(BOTH, "ab", "1 / 0"), script(BOTH, "ab", "m | {'a': 8}")],
            "{'a': 8, 'b': 7}",
            {"a": 8, "b": 7},
        ),
    ],
    ids=[
        "newly kept",
        "first load fails",
        "new kind of model",
        "removed and back",
        "no longer kept",
        "crash",
    ],
)
def test_a_reload_loses_no_kept_value(play, watch, scripts, shown, kept):
    play({"a": 7, "b": 7})
    assert (watch(*scripts), stored()) == (shown, kept)


def test_a_reload_under_another_name_takes_up_that_store_and_leaves_the_first(play, watch):
    play({"a": 7})
    play({"a": 3}, title="Other")
    assert watch(script("{'a': 0}", "a"), script("{'a': 0}", "a", title="Other")) == "{'a': 3}"
    assert list(map(stored, files())) == [{"a": 3}, {"a": 7}]
