"""The ways in which a player's data could be lost, and is not."""

import errno
import os
import subprocess
import sys
import threading
from pathlib import Path

import filelock
import pytest

import p3d
from p3d._keep import store_file
from p3d._keep.store import Store
from p3d._system import atomic
from support.disk import full_after
from support.kept import files, game, store, stored
from support.scripted import Window, tap


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(atomic, "_PAUSES", (0,))


def fail(error):
    def raising(*_):
        raise error

    return raising


@pytest.mark.usefixtures("no_threads")
def test_a_change_is_written_in_the_next_frame_and_a_stream_of_them_twice_a_second(play):
    seen = []
    changes = dict.fromkeys(range(100), lambda model: seen.append(stored()["n"]) or {"n": model["n"] + 1})
    play({"n": 0}, changes, last=99)
    assert (seen[:2], len(set(seen)), stored()) == ([0, 1], 5, {"n": 100})


@pytest.mark.usefixtures("no_threads")
@pytest.mark.parametrize("size", [0, 10_000])
def test_a_change_in_place_is_written_though_the_game_is_paused(run, size):
    seen = []
    app = game({"log": [0] * size}, dict.fromkeys((0, 1), lambda model: model["log"].append(1)))
    run(app, Window({2: tap("f8"), 40: lambda _: seen.append(sum(stored()["log"]))}), 42)
    assert seen == [2]


def test_nothing_is_written_while_nothing_changes(play, monkeypatch):
    play({"a": 0.5, "b": {1, 2}})
    monkeypatch.setattr(os, "fsync", fail(AssertionError()))
    assert play({"a": 0, "b": set()}, {1: {"a": 1 / 2, "b": {2, 1}}}) == {"a": 0.5, "b": {1, 2}}


def test_frames_go_on_while_the_disk_hangs(play, monkeypatch):
    play({"n": 0})
    hanging, free, waits = threading.Event(), threading.Event(), []
    monkeypatch.setattr(os, "fsync", lambda _: (hanging.set(), waits.append(free.wait(20))))
    play({"n": 0}, {0: {"n": 1}, 2: lambda _: {"n": 1 + hanging.wait(20)}, 60: lambda _: free.set()}, last=60)
    assert (waits, stored()) == ([True, True], {"n": 2})


@pytest.mark.parametrize("error", [ZeroDivisionError, KeyboardInterrupt, SystemExit])
def test_an_ending_keeps_every_finished_step_and_no_half_one(run, error):
    def sort_scores(model):
        model["scores"].clear()
        raise error

    changes = {step: lambda model: model["scores"].append(1) for step in range(7)} | {7: sort_scores}
    with pytest.raises(error):
        run(game({"scores": []}, changes, last=None), Window(frame_seconds=0.08))
    # `sys.exit` is the game's own way to end, after what it meant to change.
    assert stored() == {"scores": [] if error is SystemExit else [1] * 7}


def test_ctrl_c_between_frames_keeps_the_last_step(run):
    with pytest.raises(KeyboardInterrupt):
        run(game({"n": 0}, {0: {"n": 1}, 1: {"n": 2}}), Window({2: fail(KeyboardInterrupt)}))
    assert stored() == {"n": 2}


def test_a_full_disk_leaves_the_last_store_and_says_so(play):
    play({"log": "old"})
    with full_after(200), pytest.warns(p3d.P3dWarning) as caught:
        assert play({"log": ""}, {0: {"log": "x" * 500}}) == {"log": "x" * 500}
    assert [str(one.message).split()[:2] for one in caught] == [["can't", "write"], ["the", "latest"]]
    assert (stored(), files("*.tmp")) == ({"log": "old"}, [])


@pytest.mark.usefixtures("no_threads")
def test_a_failed_write_is_tried_again_with_no_further_change(play, monkeypatch):
    play({"n": 0})
    seen, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", fail(OSError(errno.ENOSPC, "No space")))
    changes = {0: {"n": 1}, 5: lambda _: monkeypatch.setattr(os, "fsync", fsync)}
    with pytest.warns(p3d.P3dWarning, match="No space"):
        play({"n": 0}, changes | {40: lambda _: seen.append(stored())}, last=40)
    assert seen == [{"n": 1}]


def test_a_folder_that_can_not_be_made_does_not_stop_the_game(play, folder):
    folder.parent.write_text("a file")
    with pytest.warns(p3d.P3dWarning, match="can't write|not kept"):
        assert play({"n": 0}, {0: {"n": 1}}) == {"n": 1}


def test_a_store_in_a_read_only_folder_is_still_read(play, monkeypatch):
    play({"n": 7})
    monkeypatch.setattr(
        filelock.FileLock, "acquire", fail(PermissionError(errno.EACCES, "Permission denied"))
    )
    assert play({"n": 0}) == {"n": 7}
    with pytest.warns(p3d.P3dWarning, match="Permission denied"):
        play({"n": 0}, {0: {"n": 8}})
    assert stored() == {"n": 7}


@pytest.mark.usefixtures("no_threads")
def test_a_store_that_can_not_be_read_at_the_start_is_not_overwritten_with_first_values(play, monkeypatch):
    play({"a": 7, "b": 7})
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", fail(PermissionError(errno.EACCES, "Permission denied")))
    with pytest.warns(p3d.P3dWarning, match="Permission denied"):
        play({"a": 0, "b": 0}, {0: lambda _: monkeypatch.setattr(Path, "read_bytes", read)})
    assert stored() == {"a": 7, "b": 7}


def test_a_store_that_is_damaged_in_any_way_is_set_aside(play):
    play({"best": (7,)})
    path, whole = store(), store().read_bytes()
    damages = [b"", whole[:40], whole[:-3], bytes(len(whole)), b"\xff" + whole, b"[]", b"[" * 100_000]
    damages += [
        whole.replace(b"$tuple", b"$tupel"),
        whole.replace(b"[7]", b"7"),
        whole.replace(b"values", b"x"),
    ]
    for number, damage in enumerate(damages, 1):
        path.write_bytes(damage)
        with pytest.warns(p3d.P3dWarning, match=f"is damaged .* set aside as .*damaged-{number}.json"):
            assert play({"best": 0}) == stored() == {"best": 0}
    assert sorted(file.read_bytes() for file in files("*.damaged-*")) == sorted(damages)


def test_a_store_of_a_later_version_is_refused_and_left_also_when_it_comes_in_play(play):
    later = '{"format": "p3d-store", "version": 2}'
    with pytest.warns(p3d.P3dWarning, match="version 2"):
        play({"n": 0}, {0: lambda _: store().write_text(later) and {"n": 1}})
    with pytest.raises(p3d.AssetError, match="version 2, and this p3d reads up to 1"):
        play({"n": 0})
    assert [path.read_text() for path in files()] == [later]


def test_a_store_that_can_not_be_replaced_is_succeeded_by_one_beside_it(play, monkeypatch):
    play({"n": 1})
    path, rename = store(), Path.replace
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda a, b: fail(PermissionError())() if b == path else rename(a, b))
        play({"n": 0}, {0: {"n": 2}})
        assert (play({"n": 0}), stored()) == ({"n": 2}, {"n": 1})
    play({"n": 0}, {0: {"n": 3}})
    assert list(map(stored, files())) == [{"n": 3}]


def copies(**first):
    pair = Store("Test"), Store("Test")
    for one in pair:
        one.load(first)
        one.save(first)
    return pair


def test_two_copies_keep_each_others_fields_keys_and_members():
    one, two = copies(best=0, volume=1, times={"a": 9, "b": 9}, found={"map"})
    one.save({"best": 7, "times": {"a": 5, "b": 9, "c": 1}, "found": {"map", "key"}})
    two.save({"volume": 0, "times": {"a": 9}, "found": {"gem"}})
    one.save({"best": 8})
    assert stored() == {"best": 8, "volume": 0, "times": {"a": 5, "c": 1}, "found": {"$set": ["gem", "key"]}}
    assert (len(files()), [*one.messages, *two.messages]) == (1, [])


def test_a_value_that_a_second_copy_replaces_is_kept_beside_the_store():
    one, two = copies(best=0, volume=1)
    one.save({"best": 100})
    for best in (5, 6, 7):
        two.save({"best": best})
    [backup] = files("*.replaced-*")
    assert (stored()["best"], stored(backup)) == (7, {"best": 100, "volume": 1})
    assert [backup.name in message for message in two.messages] == [True]


def test_a_copy_that_hangs_with_the_lock_does_not_hang_the_other(play, monkeypatch):
    play({"n": 1})
    monkeypatch.setattr(store_file, "_LOCK_SECONDS", 0)
    with filelock.FileLock(store().with_suffix(".lock")), pytest.warns(p3d.P3dWarning, match="another copy"):
        play({"n": 0}, {0: {"n": 2}})
    assert stored() == {"n": 1}


WRITER = """
import sys
from p3d._keep.store import Store
name, store = sys.argv[1], Store("Test")
store.load({name: []})
for count in range(1, 10**6):
    store.save({name: [count] * 3000})
    if not store.failure:
        print(count, flush=True)
"""


def test_copies_that_write_at_once_and_are_killed_lose_nothing_that_was_written():
    games = {
        name: subprocess.Popen([sys.executable, "-c", WRITER, name], stdout=subprocess.PIPE) for name in "ab"
    }
    try:
        written = {name: [one.stdout.readline() for _ in range(15)] for name, one in games.items()}
    finally:
        for one in games.values():
            one.kill()
    values = store_file.StoreFile("Test").read().values
    for name, one in games.items():
        count = int([*written[name], *one.communicate()[0].split()][-1])
        assert values[name] in (str([count] * 3000), str([count + 1] * 3000))
    assert files("*.damaged-*") == files("*.replaced-*") == []
