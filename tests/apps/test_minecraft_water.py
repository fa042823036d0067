"""TinyMinecraft's flowing water."""

import copy
import io
import math
import random

import numpy as np
import pytest

import p3d
from p3d_apps.minecraft import _water
from p3d_apps.minecraft._blocks import AIR, FALLING, FLOWING, STONE, WATER, WET
from p3d_apps.minecraft._format import Save, SaveEncoder, unpack
from p3d_apps.minecraft._game import Game
from p3d_apps.minecraft._land import Land
from p3d_kits import Character

# The top of a stone platform, above all land.
FLOOR = 84
BOX = (-12, FLOOR - 1, -12), (13, FLOOR + 8, 13)


@pytest.fixture(scope="module")
def platform():
    cells = [(x, FLOOR - 1, z) for x in range(-16, 16) for z in range(-16, 16)]
    edits = {}
    for x, y, z in cells:
        edits.setdefault((x // 16, z // 16), {})[x, y, z] = STONE
    land = Land(1, edits, 16)
    land.stream(p3d.Vec3(0, 0, 0), math.inf)
    return land


@pytest.fixture
def land(platform):
    return copy.deepcopy(platform)


def run(land, steps=3000):
    for _ in range(steps):
        if not land.flow.cells:
            break
        land.run_water()
    return land.voxels.read(*BOX)


def test_a_spring_spreads_seven_blocks_with_a_falling_level_and_drains_without_a_trace(land, platform):
    land.put((0, FLOOR, 0), WATER)
    # Five blocks a second.
    assert np.count_nonzero(run(land, 45)[13:, 1, 12]) == 3
    away = np.abs(np.mgrid[-12:13, -12:13]).sum(axis=0)
    assert (run(land)[:, 1] == np.array([WATER, *FLOWING[::-1], AIR])[away.clip(0, 8)]).all()
    land.put((0, FLOOR, 0), STONE)
    assert np.isin(run(land, 30), FLOWING).any()
    assert np.count_nonzero(run(land)[:, 1:]) == 1
    assert land.edits == {**platform.edits, (0, 0): {**platform.edits[0, 0], (0, FLOOR, 0): STONE}}


def test_water_falls_before_it_spreads(land):
    land.put((0, FLOOR + 5, 0), WATER)
    blocks = run(land)
    assert blocks[12, 1:7, 12].tolist() == [FALLING] * 5 + [WATER]
    assert np.count_nonzero(blocks[:, 2:]) == 5
    assert blocks[13:18, 1, 12].tolist() == [*FLOWING[3::-1], AIR]


def test_the_gap_between_two_springs_becomes_one(land):
    land.put((0, FLOOR, 0), WATER)
    land.put((2, FLOOR, 0), WATER)
    assert np.count_nonzero(run(land) == WATER) == 3


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_it_comes_to_rest_by_its_rules_with_little_work_in_a_step(land, seed, monkeypatch):
    chance, rule, looked_at = random.Random(seed), _water._next, []
    monkeypatch.setattr(_water, "_next", lambda voxels, cell: looked_at.append(cell) or rule(voxels, cell))
    for _ in range(60):
        cell = chance.randint(-2, 2), FLOOR + chance.randint(0, 2), chance.randint(-2, 2)
        land.put(cell, chance.choice([STONE] * 4 + [AIR] * 3 + [WATER]))
        for _ in range(8):
            looked_at.clear()
            land.run_water()
            assert len(looked_at) <= 32
    blocks = run(land)
    assert not land.flow.cells and np.isin(blocks, FLOWING).any()
    cells = [tuple(cell) for cell in (np.argwhere(blocks[:, :5] != STONE) + BOX[0]).tolist()]
    assert [rule(land.voxels, cell) for cell in cells] == [land.voxels[cell] for cell in cells]


def test_a_copy_flows_alike_and_a_save_flows_on(land):
    land.put((0, FLOOR + 2, 0), WATER)
    early = run(land, 40)
    twin = copy.deepcopy(land)
    content = SaveEncoder().pack(Save.of(Game(land, Character((0, FLOOR, 0)))))
    opened = unpack(io.BytesIO(content)).game(distance=16).land
    assert (run(land, 20) == run(twin, 20)).all()
    assert (run(opened) == run(land)).all()
    assert np.isin(run(opened), [*WET]).sum() > np.isin(early, [*WET]).sum()


def test_water_waits_while_its_land_is_away(land):
    land.put((0, FLOOR, 0), WATER)
    land.stream(p3d.Vec3(500, 0, 0))
    assert not run(land, 60).any()
    land.stream(p3d.Vec3(0, 0, 0), math.inf)
    assert run(land)[19, 1, 12] == FLOWING[0]
