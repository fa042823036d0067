"""An old world has the same future, however it is come back to."""

import copy
import enum
import multiprocessing
import pickle
import random
import sys
import types

import pytest

import p3d
from p3d._devtools.model_migration import migrate_model
from p3d._devtools.model_size import deep_size
from p3d._runner.timeline import ReplayOptions, Timeline
from p3d_core._app.simulation import AppState
from p3d_physics import Body, Hinge, Physics, Rope, Spring, _history
from support.scripted import CAMERA, Clock
from support.worlds import BALL, CUBE, DT, FLOOR, bowl, down, fingerprint, history


def fair():
    return Physics(
        [
            Body(bowl(), fixed=True, tag="bowl"),
            Body(p3d.box("gray", 2, 0.2, 2), (2, 1, 2), fixed=True, tag="lift"),
            Body(p3d.cube("gold", 2), (0, 3, 0), sensor=True, tag="gate"),
            [Body(CUBE, (k % 3 - 1, 1 + 1.1 * k, 0), tag=-1 - k) for k in range(6)],
            Hinge(-6, axis=(0, 0, 1), motor=90, tag="axle"),
            Rope(-5, -6),
            Spring(-4, -5),
        ]
    )


def update(world, step):
    dice, loose = random.Random(step), [t for t in world if isinstance(t, int) and t > -6]
    if step < 150:
        if step % 7 == 0:
            shape = dice.choice([BALL, CUBE, p3d.cone("red", 0.2, 0.3)])
            world = world.added(
                Body(shape, (dice.random(), 9, 1), velocity=(0, -dice.choice([9, 250]), 0), tag=step)
            )
        if step % 11 == 0:
            world = world.removed(dice.choice(loose))
        elif step % 5 == 0:
            world = world.pushed(dice.choice(loose), (0.1, 0.2, 0), at=(0, 1, 0)).driven("axle", step)
        if step > 40:
            world = world.placed("lift", (2, 1 + (step - 40) / 200, 2))
    return world.after(DT)


@pytest.fixture(scope="module")
def straight():
    """The fingerprint of each step of a run that never restored or took a checkpoint."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_history, "_PATIENCE", 1e9)
        world = fair()
        return [fingerprint(world)] + [fingerprint(world := update(world, step)) for step in range(240)]


@pytest.mark.parametrize("via", [lambda w: w, copy.deepcopy, lambda w: pickle.loads(pickle.dumps(w))])
def test_an_old_world_has_the_same_future(straight, via):
    worlds = [fair()]
    for step in range(200):
        worlds[-1].cast(down())
        worlds.append(update(worlds[-1], step))
    assert [fingerprint(world) for world in worlds] == straight[:201]
    for first in range(0, 200, 17):
        world = via(worlds[first])
        for step in range(first, first + 30):
            world = update(world, step)
        assert fingerprint(world) == straight[first + 30]


def test_the_states_of_a_body_are_equal_until_it_moves():
    world = Physics([FLOOR, Body(CUBE, (0, 5, 0), tag="crate")])
    later = world.after(DT)
    assert {world["crate"], world["floor"]} == {copy.deepcopy(world["crate"]), later["floor"]}
    assert world["crate"] != later["crate"]


def test_looking_ahead_in_every_step_changes_nothing(straight):
    world = fair()
    for step in range(160):
        world.pushed(-6, (9, 9, 9)).after(2 * DT)
        world = update(world, step)
    assert fingerprint(world) == straight[160]


def test_any_walk_through_a_rewind_finds_the_world_as_it_was(straight):
    app = p3d.game3d(lambda c, w: (CAMERA, w.shape()), lambda c, w: update(w, c.step), fair())
    state = AppState(app, p3d.Computer(p3d.Screen(8, 8)), app.model)
    timeline = Timeline(state, ReplayOptions(rewind=True), Clock(), 0)
    for _ in range(120):
        timeline.step(0)
    for step in [*range(119, 70, -1), 3, 100, 90, 91, 40]:
        timeline.go_to(step)
        assert fingerprint(timeline.state.model) == straight[step]
        assert len(_history._engines) <= 1
    for _ in range(100):
        timeline.step(0)
    assert fingerprint(timeline.state.model) == straight[140]


def test_another_process_finds_the_same_future():
    world = fair().after(0.5)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        theirs = pool.apply(Physics.after, (world, 1))
    assert fingerprint(theirs.after(0.5)) == fingerprint(world.after(1).after(0.5))


def test_a_reload_renews_the_tags_and_keeps_the_future(monkeypatch):
    old, new = (enum.Enum("Kind", "BALL", module="game") for _ in range(2))
    monkeypatch.setitem(sys.modules, "game", types.SimpleNamespace(Kind=new))
    world = Physics([FLOOR, Body(BALL, (0, 1, 0), bounce=0.5, tag=old.BALL)]).after(0.5)
    migrated = migrate_model({"world": world}, {}, {}, {"game"})["world"]
    assert migrated.contacts[0].other("floor") is new.BALL
    assert migrated.after(0.2)[new.BALL].position == world.after(0.2)[old.BALL].position


def test_kept_worlds_share_the_level(monkeypatch):
    monkeypatch.setattr(_history, "_PATIENCE", 0)
    worlds = history(Physics([Body(bowl(50), fixed=True), Body(BALL, (2, 4, 0))]), 30)
    assert len({id(world._state.history.past.checkpoint) for world in worlds}) > 10
    assert deep_size(worlds, ()).size < 2 * deep_size(worlds[:1], ()).size


def test_a_world_kept_for_rewind_is_packed_and_has_the_same_future(monkeypatch):
    monkeypatch.setattr(_history, "_PATIENCE", 1e9)
    boxes = [Body(CUBE, (k % 5 - 2, 1 + 1.1 * (k // 5), 0), tag=k) for k in range(30)]
    world = Physics([Body(bowl(50), fixed=True), boxes]).after(2)
    past = copy.deepcopy(world, {"p3d.resumable": True})._state.history.past
    assert sum(map(len, past.checkpoint[::2])) < past.own_bytes / 2
    future = fingerprint(world.after(0.5))
    assert fingerprint(world.after(0.5)) == future
    assert fingerprint(pickle.loads(pickle.dumps(world)).after(0.5)) == future
