"""`Voxels` with `light=True`, and liquids."""

import copy
import heapq
import pickle
from unittest.mock import Mock

import numpy as np
import pytest

import p3d
from p3d_kits import Block, Voxels
from p3d_kits._voxels import grid, mesher

STONE, LAMP, GLASS, TORCH, WATER, PUDDLE = range(1, 7)
BLOCKS = [
    Block((200, 200, 200)),
    Block("yellow", glowing=True, light=15),
    Block("white", alpha=0.2),
    Block("orange", alpha=0.5, light=6),
    Block("blue", alpha=0.5, solid=False, level=0.75),
    Block("blue", alpha=0.5, solid=False, level=0.25),
]
NIGHT = (40, 50, 80)


def searched(blocks, sources):
    """Levels by Dijkstra's algorithm."""
    found, heap = {}, sorted((-level, cell) for cell, level in sources.items())
    while heap:
        level, cell = heapq.heappop(heap)
        if cell not in found and level < 0:
            found[cell] = -level
            for way in (*np.eye(3, dtype=int), *-np.eye(3, dtype=int)):
                other = tuple((way + cell).tolist())
                if other in blocks and blocks[other] not in (STONE, LAMP):
                    heapq.heappush(heap, (level + 1, other))
    return found


@pytest.mark.parametrize("seed", range(2))
def test_light_loses_a_level_for_each_cell_of_its_shortest_way(seed):
    rng = np.random.default_rng(seed)
    inner = rng.choice([0, STONE, LAMP, GLASS, TORCH], (12, 7, 6), p=[0.5, 0.42, 0.005, 0.065, 0.01])
    walled = np.pad(inner, ((1, 1), (1, 0), (1, 1)), constant_values=STONE)
    walled[3:, -1] = STONE
    blocks = dict(np.ndenumerate(np.pad(walled, ((0, 0), (0, 1), (0, 0)))))
    world = Voxels(BLOCKS, chunk=(8, 5, 6), light=True)
    world.paste((-5, -3, -2), walled)
    unroofed = [(x, y, z) for x, y, z in blocks if not np.isin(walled[x, y:, z], (STONE, LAMP)).any()]
    sky = searched(blocks, dict.fromkeys(unroofed, 15))
    lamps = searched(blocks, {cell: {LAMP: 15, TORCH: 6}.get(kind, 0) for cell, kind in blocks.items()})
    cells = [tuple(cell) for cell in rng.permutation(np.argwhere(walled != STONE))[:60].tolist()]
    wanted = [(sky.get(cell, 0), lamps.get(cell, 0)) for cell in cells]
    assert [world.light_at(np.add(cell, (-4.5, -3, -2))) for cell in cells] == wanted
    assert len(set(wanted)) > 15


def floor(chunk=(16, 16, 16)):
    world = Voxels(BLOCKS, chunk=chunk, light=True)
    world.fill((-16, 0, -4), (16, 1, 4), STONE)
    return world


def row(world, daylight=None, z=0.5):
    """The red of the floor from x = -16 to 16, at eight pixels to a block, seen from below any roof."""
    with p3d.Canvas((256, 1), "software") as canvas:
        camera = p3d.camera((0, 1.9, z), (0, 0, z), ortho=1 / 8)
        return canvas.draw(world.shape(daylight=daylight), camera)[0, :, 0].astype(int)


def test_a_lamp_fades_smoothly_over_chunk_borders_and_adds_nothing_at_noon():
    world = floor()
    assert row(world) == pytest.approx(200, abs=1)
    assert row(world, NIGHT) == pytest.approx(200 * 40 / 255, abs=1)
    world[-7, 3, 2] = LAMP
    lit = row(world, NIGHT)
    assert 150 < lit.max() <= 201
    assert lit[-1] == pytest.approx(200 * 40 / 255, abs=1)
    assert -4 <= np.diff(lit[80:]).min() <= np.diff(lit[80:]).max() <= 1
    assert row(world) == pytest.approx(200, abs=1)


def test_a_closed_room_is_dark_and_keeps_its_lamp_to_itself():
    world = floor()
    world.fill((-4, 1, -3), (4, 5, 4), STONE)
    world.fill((-3, 1, -2), (3, 4, 3), 0)
    assert row(world)[110:146].max() < 20
    outside = row(world, NIGHT)[:96]
    world[-3, 2, 1] = LAMP
    assert row(world, NIGHT)[:96] == pytest.approx(outside, abs=1)
    assert row(world, NIGHT)[110:146].min() > 100
    assert row(world)[110:146] == pytest.approx(row(world, NIGHT)[110:146], abs=16)


def test_a_roof_far_overhead_shades_the_ground_at_once():
    world = floor()
    world.shape()
    world.fill((-15, 200, -20), (15, 201, 20), STONE)
    assert row(world)[128] < 20 < 190 < row(world)[0]
    for key in [key for key in world.chunks if key[1]]:
        world.drop(key)
    assert row(world) == pytest.approx(200, abs=1)


def test_an_edited_world_is_lit_like_one_that_was_made_so():
    rng, world = np.random.default_rng(3), floor((12, 6, 8))
    world.fill((-16, 7, -8), (16, 8, 8), STONE)
    for turn in range(12):
        world.shape(list(world.chunks)[:: 1 + turn % 2], daylight=NIGHT)
        for block in (rng.choice([LAMP, TORCH]), STONE, 0):
            low = rng.integers((-16, 2, -3), (16, 8, 3))
            world.fill(low, low + (1 if block in (LAMP, TORCH) else 3), block)
    fresh = Voxels(BLOCKS, light=True)
    fresh.paste((-20, 0, -8), world.read((-20, 0, -8), (20, 12, 8)))
    for z in (-2.5, 0.5, 3.5):
        assert row(world, NIGHT, z) == pytest.approx(row(fresh, NIGHT, z), abs=1)


def test_dusk_meshes_only_chunks_with_lamps_and_one_at_a_time(monkeypatch):
    world, meshing = floor(), Mock(wraps=grid.chunk_shapes)
    world.fill((16, 0, 0), (90, 1, 4), STONE)
    world[0, 3, 2] = LAMP
    world.shape()
    monkeypatch.setattr(grid, "chunk_shapes", meshing)
    for level in (*range(255, 200, -1), *[200] * 4):
        meshing.reset_mock()
        world.shape(daylight=(level,) * 3)
        assert meshing.call_count <= 1
        assert not meshing.called or meshing.call_args.args[-1].daylight
    fresh = floor()
    fresh[0, 3, 2] = LAMP
    assert row(world, (200,) * 3) == pytest.approx(row(fresh, (200,) * 3), abs=3)


def test_moving_water_leaves_the_land_as_it_was_meshed(monkeypatch):
    world, meshing = floor(), Mock(wraps=mesher._textured_quads)
    world[0, 3, 2] = LAMP
    dry = row(world, NIGHT)
    monkeypatch.setattr(mesher, "_textured_quads", meshing)
    world.fill((-2, 1, -2), (2, 2, 2), PUDDLE)
    assert (row(world, NIGHT) != dry)[114:142].all()
    world.fill((-2, 1, -2), (2, 2, 2), 0)
    assert (row(world, NIGHT) == dry).all() and not meshing.called


@pytest.mark.parametrize("light", [False, True])
def test_after_any_edits_the_picture_is_that_of_a_new_world(light):
    rng, world = np.random.default_rng(5), Voxels(BLOCKS, chunk=(4, 3, 4), light=light)
    empty, camera = copy.deepcopy(world), p3d.camera((5, 9, 7), (0, 1, 0))
    hour = {"daylight": NIGHT} if light else {}
    with p3d.Canvas((64, 64), "software") as canvas:
        for _ in range(12):
            for block in rng.integers(0, 7, 2):
                low = rng.integers((-3, 0, -3), (2, 3, 2))
                world.fill(low, low + 2, block)
                shape = world.shape(sorted(world.chunks), **hour)
            fresh = copy.deepcopy(empty)
            fresh.paste((-4, 0, -4), world.read((-4, 0, -4), (4, 6, 4)))
            wanted = canvas.draw(fresh.shape(sorted(world.chunks), **hour), camera).astype(int)
            assert np.abs(canvas.draw(shape, camera) - wanted).max() <= 1


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_has_its_own_light(duplicate):
    world = floor()
    dark, other = row(world, NIGHT), duplicate(world)
    other[0, 2, 0] = LAMP
    assert row(other, NIGHT).max() > 150
    world[9, -1, 0] = STONE
    assert (row(world, NIGHT) == dark).all()


def test_liquids_join_under_one_sloping_surface():
    world = Voxels(BLOCKS)
    world.paste((0, 0, 0), [[[WATER]], [[PUDDLE]]])
    a, b, c = world.shape().triangles().swapaxes(0, 1)
    assert not ((a[:, 0] == 1) & (b[:, 0] == 1) & (c[:, 0] == 1)).any()
    assert (np.cross(b - a, c - a) * a).sum() / 6 == pytest.approx((0.75 + (0.75 + 0.25) / 2) / 4)
    world[0, 1, 0] = PUDDLE
    assert set(world.shape().triangles()[..., 1].ravel()) == {0, 0.25 / 4, 1, 1 + 0.25 / 4}
    world.fill((0, 0, 0), (9, 2, 9), WATER)
    x, y, z = world.shape().triangles().reshape(-1, 3).T
    rim = (x % 9 == 0) | (z % 9 == 0)
    assert (set(y[~rim & (y > 1)]), set(y[rim & (y > 1)])) == ({1.75}, {1 + 0.75 / 4})


def test_a_pool_is_level_up_to_its_walls_and_glass_keeps_its_shape():
    world = Voxels(BLOCKS)
    world.fill((0, 0, 0), (4, 1, 4), STONE)
    world.fill((1, 0, 1), (3, 1, 3), WATER)
    world[9, 0, 9] = GLASS
    assert set(world.shape().triangles()[..., 1].ravel()) == {0, 0.75, 1}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Block("red", light=16), "light"),
        (lambda: Block("red", level=0.5), "only a liquid"),
        (lambda: Block("red", alpha=0.5, solid=False, level=0), "level must be more than 0"),
        (lambda: Voxels(BLOCKS, light=True, shade=0.5), "leave out shade"),
        (lambda: Voxels(BLOCKS).shape(daylight="white"), "light=True"),
        (lambda: Voxels(BLOCKS).light_at((0, 0, 0)), "light=True"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()
