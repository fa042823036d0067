import copy
import itertools
import pickle
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d_kits import Block, Voxels
from p3d_kits._voxels import grid

STONE, WATER, LEAVES = 1, 2, 3
HOLED = np.array([[(0, 200, 0, 255), (0, 0, 0, 0)]] * 2, np.uint8)
BLOCKS = [
    Block((200, 0, 0), top=(0, 200, 0), bottom=(0, 0, 200)),
    Block("blue", alpha=0.5, solid=False),
    Block(HOLED),
]
UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)


def random_world(seed, kinds=(0, 0, STONE)):
    blocks, world = np.random.default_rng(seed).choice(kinds, (7, 6, 5)), Voxels(BLOCKS, chunk=(4, 3, 2))
    world.paste((-3, -2, -1), blocks)
    return world, blocks


def areas(shape):
    a, b, c = shape.triangles().swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2, a


def from_above(world, x, z, ortho, side=8):
    with p3d.Canvas((side, side), "software") as canvas:
        return canvas.draw(
            world.shape(), p3d.camera((x, 9, z), (x, 0, z), ortho=ortho), rendering=UNLIT
        ).astype(int)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kind", [STONE, WATER])
def test_the_faces_enclose_the_blocks_and_none_is_hidden(seed, kind):
    world, blocks = random_world(seed, (0, kind))
    normals, corners = areas(world.shape())
    assert (normals * corners).sum() / 3 == pytest.approx((blocks > 0).sum())
    open_sides = sum(np.abs(np.diff(np.pad(blocks > 0, 1).astype(int), axis=axis)).sum() for axis in range(3))
    assert np.linalg.norm(normals, axis=1).sum() == pytest.approx(open_sides)


def test_water_and_leaves_hide_no_stone_and_a_lake_is_one_sheet():
    for kind in (WATER, LEAVES):
        world = Voxels(BLOCKS)
        world.fill((0, 0, 0), (3, 3, 3), kind)
        world[1, 1, 1] = STONE
        assert np.linalg.norm(areas(world.shape())[0], axis=1).sum() == 54 + 6
    world.fill((0, 0, 0), (9, 3, 7), WATER)
    assert len(world.shape().polygons()) == 6


def test_what_is_pasted_is_read_back_across_chunks():
    world, blocks = random_world(0, (0, 1, 2, 3))
    assert (world.read((-4, -3, -2), (5, 5, 5)) == np.pad(blocks, 1)).all()
    assert all(world[x - 2.5, y - 2, z - 0.1] == blocks[x, y, z] for x, y, z in np.ndindex(blocks.shape))


@pytest.mark.parametrize(("cell", "count"), [((5, 5, 5), 1), ((4, 5, 5), 2), ((4, 7, 5), 4), ((7, 7, 4), 8)])
def test_an_edit_remeshes_only_the_chunks_that_it_touches(cell, count, monkeypatch):
    world = Voxels(BLOCKS, chunk=(4, 4, 4))
    world.fill((0, 0, 0), (12, 12, 12), STONE)
    world.shape()
    mesher = Mock(wraps=grid.chunk_shapes)
    monkeypatch.setattr(grid, "chunk_shapes", mesher)
    world[cell] = STONE
    world.shape()
    assert mesher.call_count == 0
    world[cell] = 0
    world.shape()
    assert mesher.call_count == count


def test_a_vast_reach_ends_where_the_blocks_do():
    world = Voxels(BLOCKS)
    world[900, 0, 0] = STONE
    assert world.cast(p3d.Ray((0.5, 0.5, 0.5), (0, 1, 0)), 1e12) is None
    assert world.cast(p3d.Ray((0.5, 0.5, 0.5), (1, 0, 0)), 1e12).distance == 899.5
    assert world.cast(p3d.Ray((0.5, 0.5, 0.5), (1, 0, 0)), 899) is None


def test_an_edited_world_looks_like_one_that_was_made_so():
    world, rng = random_world(1)[0], np.random.default_rng(2)
    for _ in range(30):
        world.shape()
        world[rng.integers(-2, 4, 3)] = rng.integers(4)
    world.drop((0, 0, 0))
    fresh = Voxels(BLOCKS, chunk=(4, 3, 2))
    fresh.paste((-8, -9, -8), world.read((-8, -9, -8), (8, 9, 8)))
    assert np.abs(from_above(world, 0.3, 1.2, 9, 50) - from_above(fresh, 0.3, 1.2, 9, 50)).max() <= 1


def test_each_side_shows_its_own_picture_upright():
    picture = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]], np.uint8)
    world = Voxels([Block("white"), Block(picture, top="yellow", bottom="cyan")])
    world[0, 0, 0] = 2
    centre = p3d.Vec3(0.5, 0.5, 0.5)
    wanted = {(0, 3, 0): (255, 255, 0), (0, -3, 0): (0, 255, 255)} | dict.fromkeys(
        [(3, 0, 0), (-3, 0, 0), (0, 0, 3), (0, 0, -3)], picture
    )
    with p3d.Canvas((2, 2), "software") as canvas:
        for eye, color in wanted.items():
            pixels = canvas.draw(world.shape(), p3d.camera(centre + eye, centre, ortho=1), rendering=UNLIT)
            assert (pixels[..., :3] == color).all()


def test_the_ground_darkens_towards_a_wall_and_under_a_roof():
    world, plain, roofed = Voxels(BLOCKS), Voxels(BLOCKS, occlusion=False), Voxels(BLOCKS, shade=0.5)
    for each in (world, plain, roofed):
        each.fill((0, 0, 0), (5, 1, 5), STONE)
        each.fill((3, 1, 0), (4, 2, 5), STONE)
    green = from_above(world, 2.5, 2.5, 1)[4, :, 1]
    assert (np.diff(green) < 0).all()
    assert green[0] > 190 > 150 > green[-1]
    assert (from_above(plain, 2.5, 2.5, 1)[..., 1] == 200).all()
    roofed.fill((0, 12, 0), (5, 13, 5), STONE)
    assert from_above(roofed, 1.5, 2.5, 1)[4, 4, 1] == pytest.approx(100, abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_ray_meets_the_block_that_its_mesh_would(seed):
    world, rng, hits = random_world(seed)[0], np.random.default_rng(seed), 0
    shape = p3d.cached3d(world.shape())
    for _ in range(60):
        origin = p3d.Vec3(*rng.normal(size=3)).normalized() * 12
        ray = p3d.Ray(origin, rng.uniform(-4, 4, 3) - origin)
        ours, theirs = world.cast(ray), p3d.cast(ray, shape)
        assert (ours is None) == (theirs is None)
        if ours:
            hits += 1
            assert ours.distance == pytest.approx(theirs.distance)
            assert ours.normal == pytest.approx(theirs.normal)
            assert (world[ours.cell], world[ours.normal + ours.cell]) == (STONE, 0)
            assert world.cast(ray, ours.distance - 1e-6) is None
    assert hits > 20


def test_water_stops_no_ray_and_no_character_but_the_floor_does():
    world = Voxels(BLOCKS, floor=-5)
    world.fill((0, 0, 0), (2, 2, 2), WATER)
    assert world.cast(p3d.Ray((1, 5, 1), (0, -1, 0))).point == (1, -5, 1)
    assert world.cast(p3d.Ray((1, 5, 1), (0, 1, 0))) is None
    assert world.boxes_in((0, 0, 0), (2, 2, 2)) == []
    touching = [low for low, _ in world.boxes_in((0.5, -5, 0.5), (1, 0, 0.7))]
    assert touching == list(itertools.product((0, 1), [-6], [0]))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda world: pickle.loads(pickle.dumps(world))])
def test_a_copy_goes_its_own_way(duplicate):
    world = Voxels(BLOCKS)
    world[0, 0, 0] = STONE
    world.shape()
    other = duplicate(world)
    other[5, 0, 0] = STONE
    assert [len(each.shape().polygons()) for each in (world, other)] == [6, 12]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Voxels(BLOCKS).fill((0, 0, 0), (1, 1, 1), 4), "no block 4"),
        (lambda: Voxels(BLOCKS).fill((0.5, 0, 0), (1, 1, 1), 1), "low must be three whole"),
        (lambda: Voxels(BLOCKS).paste((0, 0, 0), [[1]]), "indexed"),
        (lambda: Voxels(["red"]), "Block"),
        (lambda: Block("stone.png"), "Pillow image"),
        (lambda: Block(np.zeros((4, 4, 3))), "uint8"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


@pytest.mark.parametrize("grey", [np.uint16(0x4040), np.int32(0x4040 * 2), np.float32(64 / 255)])
def test_a_block_reads_a_deep_image_as_a_texture_does(grey):
    levels = np.full((2, 2), grey)
    # The brightest pixel tells how many bits a 32-bit image uses.
    levels[0, 0] = 1 if levels.dtype.kind == "f" else 0xFFFF
    land = Voxels([Block(Image.fromarray(levels), alpha=0.5)], shade=0, occlusion=False)
    land[0, 0, 0] = 1
    level = 128 if levels.dtype == np.int32 else 64
    assert land.shape().polygons()[0].color == pytest.approx([(3 * level + 255) / 4] * 3, abs=0.5)
