"""TinyMinecraft's worlds on disk: what is kept, and what can't harm them."""

import errno
import hashlib
import math
import os
import random
import struct
import subprocess
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path

import pytest

import p3d
from p3d_apps.minecraft import _saves
from p3d_apps.minecraft._app import app_of
from p3d_apps.minecraft._blocks import AIR, BRICKS, LAMP, WET
from p3d_apps.minecraft._format import Save, SaveEncoder, SaveError
from p3d_apps.minecraft._game import new_game
from p3d_apps.minecraft._menu import pause_menu
from p3d_apps.minecraft._saves import Autosave, open_world
from support.disk import full_after
from support.display import PATIENCE, wait_for

# Players have files like this one: it must open for good.
VERSION_1 = bytes.fromhex(
    "54696e794d696e6563726166740a01000700000000000000000000000000e03f00000000008051400000000000000ac0"
    "00000000008056400000000000003ec00000000000e05e400106020000000100000044fcffffff0aefffffff05280000"
    "00007fa413b44205e9b63fe8c0fcfc70955cd9d7e024988c4dfd54e77f704174d410"
)
# Played and saved by the first release: a shaft by the sea with a wall of still water, and two lamps.
BY_THE_SEA = bytes.fromhex(
    "54696e794d696e6563726166740a010001000000000000000000000000a054c00000000000003d400000000000a05240"
    "000000000000000000000000008056c0dcdddddddd1d4e40010807000000adffffff174d00000000adffffff164d0000"
    "0000adffffff174e00000006adffffff184b0000000cadffffff194a0000000aadffffff1a4a0000000badffffff1b4a"
    "0000000ccbed03e88c35d359fb8c04f42ea26dfe49dd292e92039db4fe934f8a946c1953"
)
SAMPLE = Save(
    7, (0.5, 70, -3.25), 90, -30, 123.5, 1, 6, {(0, -1): {(1, 68, -4): 10}, (-2, 2): {(-17, 5, 40): 0}}
)


def written(state=(7, 0.5, 70, -3.25, 90, -30, 123.5, 1, 6, 2), edit=(1, 68, -4, 10), version=1, water=b""):
    """By the manual alone."""
    content = b"TinyMinecraft\n" + struct.pack("<Hq6dBBI", version, *state)
    content += struct.pack("<iBiB", *edit) + struct.pack("<iBiB", -17, 5, 40, 0) + water
    return content + hashlib.sha256(content).digest()


def with_field(index, value):
    state = [7, 0.5, 70, -3.25, 90, -30, 123.5, 1, 6, 2]
    state[index] = value
    return written(state)


def read(path):
    with open_world(path) as world:
        return world.saved


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my wörld").write_bytes(VERSION_1)
    return tmp_path / "my wörld"


def test_version_1_opens_and_version_2_is_written_as_the_manual_says(path):
    assert read(path) == SAMPLE
    assert SaveEncoder().pack(SAMPLE) == written(version=2)
    flowing = replace(SAMPLE, flowing=((-3, 9, 70000),))
    path.write_bytes(written(version=2, water=struct.pack("<iBi", -3, 9, 70000)))
    assert read(path) == flowing and SaveEncoder().pack(flowing) == path.read_bytes()
    game = SAMPLE.game(distance=16)
    assert (game.land.voxels[1, 68, -4], game.player.flying, game.slot) == (BRICKS, True, 6)


def test_a_world_of_the_first_release_stays_as_it_was_until_its_water_is_disturbed(path):
    path.write_bytes(BY_THE_SEA)
    game = p3d.simulate(app_of(read(path).game(distance=32)), 60)
    land, shaft = game.land, (-83, 22, 77)
    # As that release had these blocks.
    around = land.voxels.read((-107, 0, 55), (-59, 96, 103))
    assert hashlib.sha256(around.tobytes()).hexdigest()[:16] == "f83d15495f44479f"
    assert land.voxels[-83, 24, 75] == LAMP and land.voxels.light_at((-83, 25, 75))[1] == 12
    with open_world(path) as world:
        edits = world.saved.edits
        world.write(Save.of(game))
    assert read(path).edits == edits and path.read_bytes()[14] == 2
    for cell, block, floods in (((-83, 24, 77), BRICKS, False), ((-83, 23, 77), AIR, True)):
        land.put(cell, block)
        for _ in range(60):
            land.run_water()
        assert (land.voxels[shaft] in WET) == floods


def test_walk_dig_build_save_and_reload(tmp_path):
    start = new_game(3, distance=16)
    start.player = replace(start.player, pitch=-40)
    script = {
        0: [p3d.KeyDown("w"), p3d.KeyDown("7")],
        20: p3d.KeyUp("w"),
        60: [p3d.MouseDown("left"), p3d.MouseUp("left")],
        65: p3d.KeyDown("s"),
        105: p3d.KeyUp("s"),
        140: [p3d.MouseDown("right"), p3d.MouseUp("right")],
    }
    played = p3d.simulate(app_of(start), 150, script)
    edits = {cell: block for column in played.land.edits.values() for cell, block in column.items()}
    assert sorted(edits.values()) == [AIR, BRICKS] and played.player.position != start.player.position
    with open_world(tmp_path / "new" / "a.world") as world:
        world.write(Save.of(played))
    again = read(tmp_path / "new" / "a.world").game(distance=16)
    assert all(again.land.voxels[cell] == block != start.land.voxels[cell] for cell, block in edits.items())
    assert again.player.ray() == played.player.ray()
    assert (again.clock, again.slot) == (played.clock, 6)


def test_every_save_of_a_changing_world_reads_back(path):
    chance, game = random.Random(1), SAMPLE.game(distance=16)
    with open_world(path) as world:
        for _ in range(20):
            game.land.put((chance.randint(-9, 9), chance.randint(1, 95), -4), chance.randint(0, 14))
            world.write(Save.of(game))
            assert _saves._read(path).edits == game.land.edits


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b"Dear diary,\n" * 9, "not a TinyMinecraft world"),
        (written(version=3), "newer TinyMinecraft"),
        (written(version=0), "damaged"),
        (VERSION_1 + b"\n", "damaged"),
        *[
            (with_field(k, bad), "damaged: the player")
            for k in range(1, 7)
            for bad in (math.nan, math.inf, -1e30)
        ],
        (with_field(7, 2), "flight is 2"),
        (with_field(8, 10), "slot is 10"),
        (written(water=bytes(9)), "does not match"),
        (written(version=2, water=bytes(8)), "does not match"),
        (written(version=2, water=struct.pack("<iBi", 0, 96, 0)), "above the top"),
        (with_field(9, 2**32 - 1), "does not match"),
        (written(edit=(0, 96, 0, 1)), r"at \(0, 96, 0\)"),
        (written(edit=(0, 9, 0, 200)), "of kind 200"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_left_alone(path, content, words):
    path.write_bytes(content)
    with pytest.raises(SaveError, match=f"{path.name} .*{words}"):
        read(path)
    assert path.read_bytes() == content and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    "whole", [VERSION_1, written(version=2, water=struct.pack("<iBi", 1, 2, 3) * 2)], ids=["1", "2"]
)
def test_any_cut_and_any_changed_byte_is_noticed(path, whole):
    path.write_bytes(whole)
    assert read(path).edits == SAMPLE.edits
    for k, byte in enumerate(whole):
        for content in (whole[:k], whole[:k] + bytes([byte ^ 1 << k % 8]) + whole[k + 1 :]):
            path.write_bytes(content)
            with pytest.raises(SaveError):
                read(path)


def test_a_folder_is_no_world_and_a_file_no_folder(path):
    with pytest.raises(SaveError, match="is a folder"):
        read(path.parent)
    with pytest.raises(SaveError, match="can't open"):
        read(path / "inside")


def test_what_could_not_be_read_is_not_written(path):
    with open_world(path) as world, pytest.raises(SaveError, match="yaw is nan"):
        world.write(replace(SAMPLE, yaw=math.nan))
    assert path.read_bytes() == VERSION_1


def test_a_file_put_there_during_the_game_is_not_overwritten(path):
    with open_world(path) as world, pytest.raises(SaveError, match="another program"):
        path.write_bytes(b"mine")
        world.write(replace(SAMPLE, slot=0))
    assert path.read_bytes() == b"mine" and read(path.with_name("my wörld (2)")).slot == 0


@pytest.mark.parametrize("room", [1, len(VERSION_1) // 2, len(VERSION_1) - 1])
def test_a_short_write_leaves_the_last_save(path, room):
    with open_world(path) as world, pytest.raises(OSError, match="too large"), full_after(room):
        world.write(replace(SAMPLE, slot=0))
    assert path.read_bytes() == VERSION_1 and visible(path) == [path.name]


def visible(path):
    return sorted(each.name for each in path.parent.iterdir() if not each.name.endswith("lock"))


def deny(patch, method, path):
    """As Windows does while another program has the file open."""
    original = getattr(Path, method)

    def denying(self, argument):
        if argument == path or (self, argument) == (path, "r+b"):
            raise PermissionError(errno.EACCES, "Access is denied")
        return original(self, argument)

    patch.setattr(Path, method, denying)
    patch.setattr(_saves, "_PAUSES", (0,))


def test_a_world_that_a_reader_has_open_is_saved(path, monkeypatch):
    if os.name != "nt":
        deny(monkeypatch, "replace", path)
    with open_world(path) as world, path.open("rb"):
        for save in replace(SAMPLE, edits={}), replace(SAMPLE, slot=1):
            world.write(save)
            assert _saves._read(path) == save and visible(path) == [path.name]


def test_a_world_that_is_locked_is_kept_beside_it_until_it_is_free(path, monkeypatch):
    path.with_name("my wörld (2)").write_bytes(b"an earlier game's")
    with open_world(path) as world:
        game, autosave, frame = shown(world)
        with monkeypatch.context() as lock:
            deny(lock, "replace", path)
            deny(lock, "open", path)
            game.slot = 1
            frame()
            game.slot = 2
            with pytest.raises(SaveError, match=r"denied\. The world is kept as .*my wörld \(3\)"):
                autosave.close()
        assert path.read_bytes() == VERSION_1 and _saves._read(world.rescued).slot == 2
        world.write(Save.of(game))
    assert read(path).slot == 2 and visible(path) == [path.name, "my wörld (2)"]


@pytest.mark.skipif(os.name == "nt", reason="links need rights, and modes are POSIX")
def test_a_link_shares_the_lock_and_stays_a_link(path):
    link = path.with_name("link")
    link.symlink_to(path.name)
    path.chmod(0o600)
    with open_world(link) as world:
        with pytest.raises(SaveError, match="open in another game"):
            read(path)
        world.write(replace(SAMPLE, slot=0))
    assert link.is_symlink() and read(path).slot == 0 and path.stat().st_mode & 0o777 == 0o600


SAVING_WITHOUT_END = """
import dataclasses, pathlib, sys
from p3d_apps.minecraft._saves import open_world
with open_world(pathlib.Path(sys.argv[1])) as world:
    edits = {(0, 0): {(x, y, z): 4 for x in range(16) for y in range(40) for z in range(16)}}
    while True:
        world.write(dataclasses.replace(world.saved, clock=world.saved.clock + 1, edits=edits))
        print(world.saved.clock, flush=True)
"""


@pytest.mark.slow
def test_a_kill_at_any_moment_leaves_a_whole_save_and_no_lock(path):
    chance = random.Random(1)
    for _ in range(5):
        with subprocess.Popen(
            [sys.executable, "-c", SAVING_WITHOUT_END, path], stdout=subprocess.PIPE
        ) as game:
            try:
                first = game.stdout.readline()
                with pytest.raises(SaveError, match="open in another game"):
                    read(path)
                time.sleep(chance.uniform(0, 0.03))
            finally:
                game.kill()
            last = float((first + game.stdout.read()).split()[-1])
        save = read(path)
        assert save.clock in (last, last + 1) and len(save.edits[0, 0]) == 16 * 40 * 16
    assert len(list(path.parent.iterdir())) <= 3


def shown(world):
    """An autosave, and a function that draws a frame and gives the notice in it."""
    game = SAMPLE.game(distance=16)
    autosave = Autosave(replace(app_of(game), view=lambda computer, game: game.notice), world)
    return game, autosave, lambda: autosave.app.view(None, game)


def test_a_pause_saves_at_once(path, monkeypatch):
    monkeypatch.setattr(_saves, "EVERY", math.inf)
    monkeypatch.setattr(_saves, "_IN_BROWSER", True)
    with open_world(path) as world:
        game, _, frame = shown(world)
        frame()
        game.slot = 2
        frame()
        assert read(path).slot == SAMPLE.slot
        game.menu = pause_menu(1)
        frame()
        game.slot = 3
        frame()
    assert read(path).slot == 2


def full(descriptor):
    os.ftruncate(descriptor, 20)
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_full_disk_is_told_and_the_game_goes_on_and_saves_later(path, monkeypatch):
    monkeypatch.setattr(_saves, "EVERY", 0)
    with open_world(path) as world:
        game, autosave, frame = shown(world)
        game.slot = 2
        with monkeypatch.context() as disk:
            disk.setattr(os, "fsync", full)
            assert wait_for(frame, "the notice") == "Can't save the world: No space left on device"
            assert path.read_bytes() == VERSION_1 and game.notice == ""
        wait_for(lambda: not frame(), "the notice to go")
        assert world.saved.slot == 2
        game.slot = 3
        monkeypatch.setattr(os, "fsync", full)
        with pytest.raises(SaveError, match=r"No space left on device\. Its last save is whole"):
            autosave.close()
    assert read(path).slot == 2 and not list(path.parent.glob("*part"))


def test_frames_go_on_while_the_disk_is_slow(path, monkeypatch):
    free, waits = threading.Event(), []
    monkeypatch.setattr(os, "fsync", lambda descriptor: waits.append(free.wait(PATIENCE)))
    monkeypatch.setattr(_saves, "EVERY", 0)
    with open_world(path) as world:
        game, autosave, frame = shown(world)
        for game.slot in range(5):
            frame()
        free.set()
        autosave.close()
    assert waits == [True, True] and read(path).slot == 4
