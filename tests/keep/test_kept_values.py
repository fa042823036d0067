"""What `keep=` accepts, and that it comes back as it was, also in a changed program."""

import enum
import json
import math
import random
import re
import runpy
import sys
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import p3d
from p3d._keep.store_file import store_path
from support.kept import files, game, store, stored
from support.scripted import CAMERA, Window, tap

ROOT = Path(__file__).parents[2]
ATOMS = [
    None,
    True,
    0,
    1,
    1.0,
    -0.0,
    0.1,
    5e-324,
    math.inf,
    -math.inf,
    2**64,
    -(7**90),
    "",
    "$set",
    "é\n\ud800😀",
]
ATOMS += [p3d.Vec3(1, 2.5, math.inf), p3d.red]


def anything(rng, depth, hashable=False):
    kind = rng.choice([tuple, frozenset, *([] if hashable else [list, set, dict])])
    if not depth:
        return rng.choice(ATOMS)
    frozen = hashable or kind in (set, frozenset)
    items = [anything(rng, rng.randrange(depth), frozen) for _ in range(rng.randrange(4))]
    return {anything(rng, rng.randrange(2), True): item for item in items} if kind is dict else kind(items)


def typed(value):
    if isinstance(value, dict):
        return dict, [typed(pair) for pair in value.items()]
    if isinstance(value, list | tuple | set | frozenset):
        items = [typed(item) for item in value]
        return type(value), items if isinstance(value, list | tuple) else sorted(items, key=repr)
    return type(value), repr(value)


def test_random_values_come_back_with_their_types(play):
    rng = random.Random(18)
    values = {f"field {k}": anything(rng, k % 5) for k in range(300)} | {"$nan": math.nan, "a": {"$set": [1]}}
    play(dict.fromkeys(values), {1: values})
    assert typed(play(dict.fromkeys(values))) == typed(values)
    json.loads(store().read_bytes(), parse_constant=pytest.fail)


@pytest.mark.parametrize("first", [[1], {"a": 1}, [[1], 1], {"a": 1, "b": {}}], ids=repr)
def test_a_change_in_place_to_an_equal_value_of_another_type_is_kept(play, first):
    key = "a" if isinstance(first, dict) else -1
    play({"x": first}, {1: lambda model: model["x"].__setitem__(key, True)})
    assert play({"x": None})["x"][key] is True


def test_huge_integers_and_numpy_scalars_come_back_as_plain_numbers(play):
    numpy = [
        np.float32(0.5),
        np.int8(3),
        np.True_,
        {np.str_("a"): np.float64(2), np.int64(1): np.longdouble(1)},
    ]
    play({"big": 0, "np": []}, {0: {"big": 10**5000, "np": numpy}})
    model = play({"big": 0, "np": []})
    assert model["big"] - 10**5000 == 0
    assert typed(model["np"]) == typed([0.5, 3, True, {"a": 2.0, 1: 1.0}])


class Pair(NamedTuple):
    best: int = 0
    score: int = 0


@dataclass(frozen=True, slots=True)
class Frozen:
    best: int = 0
    score: int = 0


@dataclass
class Plain:
    best: int = field(default=0, init=False)
    score: int = 0


@pytest.mark.parametrize("model", [Pair(), Frozen(), Plain(), {"best": 0, "score": 0}], ids=repr)
def test_each_kind_of_model_gets_its_kept_fields_and_stays_as_given(play, model):
    play({"best": 0, "score": 0}, {0: {"best": 7, "score": 5}})
    given = repr(model)
    last = play(model, keep=["best"])
    assert (repr(last), repr(model)) == (given.replace("0", "7", 1), given)


def test_a_split_screen_keeps_too(play, run):
    play({"best": 0}, {0: {"best": 7}})
    app = p3d.split3d(lambda *_: [], lambda _, model: model, Pair(), store="Test", keep=["best"])
    assert run(app, Window(), 2).best == 7


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    "value",
    [np.zeros(3), p3d.cube("red", 1), Pair(), Counter(), enum.IntEnum("Level", "EASY").EASY, b"", 1j, LOOP],
    ids=type,
)
def test_a_field_that_would_not_come_back_is_refused_by_name(value):
    with pytest.raises(TypeError, match="can't keep 'loot': it holds"):
        game({"best": 0, "loot": {"deep": [value]}})


@pytest.mark.parametrize(
    ("model", "keywords", "error", "message"),
    [
        (Pair(), {"keep": ["bset"]}, ValueError, "did you mean 'best'"),
        (Pair(), {"keep": ["count"]}, ValueError, "no such field"),
        (Pair(), {"keep": "best"}, TypeError, r"such as \['best'\]"),
        (Pair(), {"keep": [0]}, TypeError, "each name in keep"),
        (3, {"keep": ["real"]}, TypeError, "dataclass, a named tuple or a dict"),
        ({"best": 0}, {"title": "p3d"}, ValueError, "give title="),
        ({"best": 0}, {"store": " "}, ValueError, "give title="),
        ({"best": 0}, {"store": Path("a")}, TypeError, "store must be a name"),
    ],
)
def test_a_wrong_argument_is_explained(model, keywords, error, message):
    with pytest.raises(error, match=message):
        game(model, **keywords)


def test_an_update_that_goes_on_from_a_global_is_stopped_before_it_resets_the_store(play):
    model = {"best": 0}
    play(model, {0: {"best": 7}})
    with pytest.raises(TypeError, match="lacks the kept values"):
        play(model, {0: lambda _: model})
    assert stored() == {"best": 7}


@pytest.mark.parametrize("bad", [np.zeros(2), [lambda: 0], Frozen(), LOOP], ids=type)
def test_a_value_that_goes_bad_in_play_costs_no_other(play, bad):
    with pytest.warns(p3d.P3dWarning, match="can't keep 'a'") as caught:
        play({"a": 1, "b": 1}, {0: {"a": bad}, 2: {"b": 2}})
    assert (stored(), len(caught)) == ({"a": 1, "b": 2}, 1)


def test_a_field_that_leaves_the_model_in_play_keeps_its_last_value(play):
    with pytest.warns(p3d.P3dWarning, match="can't keep 'a'"):
        play({"a": 1}, {0: {"a": 2}, 1: lambda _: "game over"})
    assert stored() == {"a": 2}


def test_fields_come_and_go_and_come_back(play):
    play({"a": 0, "b": 0, "id": "random"}, {0: {"a": 1, "b": 2}})
    assert play({"b": 0, "c": 5, "id": "other"}, {0: {"c": 6}}) == {"b": 2, "c": 6, "id": "random"}
    assert play({"a": 0, "c": 0}) == {"a": 1, "c": 6}


@pytest.mark.parametrize(
    ("first", "held", "new_first", "expected"),
    [
        (None, 5, None, 5),
        (None, 5, 0, 5),
        (0, 5, None, 5),
        (0, 5, 0.5, 5),
        (0, "retired", 0, "retired"),
        ((), [1], (), [1]),
        ([], [2, 1], (), (2, 1)),
        ([], [2, 1], set(), {1, 2}),
        ({"a": 0, "b": 0}, {"a": 1}, {"a": 0, "b": 0, "c": 3}, {"a": 1, "c": 3}),
        ({"a": {}}, {"a": {"x": 1}}, {"a": {"y": 2}}, {"a": {"x": 1, "y": 2}}),
    ],
)
def test_a_stored_value_is_fitted_to_the_program(play, first, held, new_first, expected):
    play({"x": first}, {0: {"x": held}})
    assert [typed(play({"x": new_first})["x"]) for _ in range(2)] == [typed(expected)] * 2


@pytest.mark.parametrize(("first", "held", "new"), [(0, 5, {"easy": 0}), ([], [1, 1], set()), ("", "a", 0)])
def test_a_field_of_a_new_type_starts_anew_and_its_old_value_is_not_lost(play, first, held, new):
    play({"x": first}, {0: {"x": held}})
    with pytest.warns(p3d.P3dWarning, match="'x' is of type"):
        assert play({"x": new}) == {"x": new}
    assert stored() == {"x": held}
    with pytest.warns(p3d.P3dWarning):
        play({"x": new}, {0: {"x": None}})
    assert [stored(), *map(stored, files("*.replaced-1.json"))] == [{"x": None}, {"x": held}]


def test_every_name_has_a_file_of_its_own_that_any_system_can_hold(play):
    names = [
        "Tower",
        "tower",
        "tower.",
        "a/b",
        "a:b",
        "../a",
        "CON",
        "nul.txt",
        "塔",
        "猫",
        "x" * 300,
        "\0\ud800",
    ]
    for name in names:
        assert play({"name": name}, title=name) == {"name": name}
    assert len({path.name.casefold() for path in files()}) == len(names)
    assert all(re.fullmatch(r"[a-z0-9-]{1,40}-[0-9a-f]{16}\.json", path.name) for path in files())
    assert store_path("Caf\u00e9") == store_path("Cafe\u0301")


def test_the_store_is_found_from_another_folder_and_under_another_title(play, run, tmp_path, monkeypatch):
    play({"best": 0}, {0: {"best": 7}})
    monkeypatch.chdir(tmp_path)
    assert run(replace(game({"best": 0}), title="Paused"), Window()) == {"best": 7}
    assert play({"best": 0}, title="Test 2", store="Test") == {"best": 7}


@pytest.mark.skipif(sys.platform != "linux", reason="names the data folder as Linux does")
def test_the_documented_store_opens_from_the_documented_place(play, tmp_path, monkeypatch):
    monkeypatch.delenv("P3D_KEEP_DIR")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    # printf Tower | sha256sum
    path = tmp_path / "p3d" / "kept" / "tower-aeb11001d7769761.json"
    path.parent.mkdir(parents=True)
    text = re.search(
        r'\{"format": "p3d-store".*?(?=```)', (ROOT / "docs/formats.md").read_text("utf-8"), re.S
    )[0]
    path.write_text(text, "utf-8-sig", newline="\r\n")
    model = play({"best": 0, "settings": {}}, title="Tower")
    assert model == {"best": 12, "settings": {"volume": 0.5, "window": (800, 600)}}


def test_only_a_real_run_uses_the_store(play, tmp_path):
    play({"best": 0}, {0: {"best": 7}})
    seen, before = [], store().read_bytes()
    app = game({"best": 0}, {0: lambda model: seen.append(model["best"]) or {"best": 1}}, last=None)
    p3d.simulate(app, 2)
    p3d.save(tmp_path / "a.svg", app, at=0.1)
    p3d.record(tmp_path / "a.html", app, seconds=0.1, size=(8, 8))
    assert (seen, store().read_bytes()) == ([0, 0, 0], before)


def test_the_example_remembers_the_best_tower_through_a_new_round(run):
    app = runpy.run_path(str(ROOT / "apps/examples/29_kept_score.py"))["app"]
    app = replace(app, view=lambda *_: (CAMERA, []))
    # The slab is over the tower after 45 steps, and far beside it after 90.
    last = run(app, Window({step: tap("space") for step in (44, 46, 88, 90, 92)}), 95)
    assert (len(last.slabs), last.best) == (1, 3)
    assert run(app, Window(), 2).best == 3
