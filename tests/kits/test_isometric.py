import itertools
import math
import random
from dataclasses import dataclass

import numpy as np
import pytest

import p3d
from p3d_kits import Tile, TileMap, back_to_front, drop_shadow, ground_at, isometric_camera

SCREEN = p3d.Screen(800, 600)
LEGEND = {str(k): Tile(k / 2, "green", side="brown") for k in range(5)} | {"~": Tile(0, blocked=True)}


def random_map(seed, symbols="00011234~."):
    chance = random.Random(seed)
    return TileMap("\n".join("".join(chance.choices(symbols, k=6)) for _ in range(5)), LEGEND)


def areas(shape):
    """The normal of each triangle, as long as its area."""
    a, b, c = shape.triangles().swapaxes(0, 1)
    return np.cross(b - a, c - a) / 2


def test_the_three_axes_show_equally_long_and_120_degrees_apart():
    ends = [complex(*p3d.project(isometric_camera((0, 0, 0), 6), SCREEN, axis)) for axis in np.eye(3)]
    assert np.abs(ends) == pytest.approx([100 * math.sqrt(2 / 3)] * 3)
    assert np.angle(ends, deg=True) == pytest.approx([-30, 90, -150])


@pytest.mark.parametrize("turns", range(4))
def test_a_two_to_one_tile_is_twice_as_wide_as_high(turns):
    camera = isometric_camera((3, 1, 2), 6, turns, two_to_one=True)
    corners = [p3d.project(camera, SCREEN, (x, 0, z)) for x in (0, 1) for z in (0, 1)]
    assert np.ptp(corners, axis=0) == pytest.approx([100 * 2**0.5, 50 * 2**0.5])


@pytest.mark.parametrize("turns", [1, 2, -1, 0.3, 9])
def test_turning_the_camera_and_the_world_alike_changes_nothing(turns):
    face = p3d.polygon3d("red", [(1, 2, 3), (0, 0, 0), (1, 0, 0)]).rotate(0, 90 * turns, 0)
    turned = p3d.project(isometric_camera((0, 0, 0), 9, turns), SCREEN, face.polygons()[0].points[0])
    assert turned == pytest.approx(p3d.project(isometric_camera((0, 0, 0), 9), SCREEN, (1, 2, 3)), abs=1e-3)


@pytest.mark.parametrize("camera", [isometric_camera((5, 0, 5), 900, 1.4), p3d.camera((0, 9, 20), (0, 0, 0))])
def test_ground_at_undoes_project(camera):
    for point in np.random.default_rng(1).uniform(-5, 5, (20, 3)):
        assert ground_at(camera, SCREEN, *p3d.project(camera, SCREEN, point), point[1]) == pytest.approx(
            point
        )


@pytest.mark.parametrize("y", [0, 50])
def test_there_is_no_ground_at_the_horizon_or_above(y):
    assert ground_at(p3d.camera((0, 2, 5), (0, 2, 0)), SCREEN, 0, y) is None


@pytest.mark.parametrize(("turns", "order"), [(0, "acdb"), (2, "bcda")])
def test_sprites_go_from_far_to_near_however_high_they_jump(turns, order):
    places = {"d": (2, 1, 0), "b": (2, 0, 2), "a": (0, 9, 0), "c": (0, 0, 2)}
    assert "".join(back_to_front(isometric_camera((0, 0, 0), 5, turns), places, key=places.get)) == order


@pytest.mark.parametrize(
    "text",
    [".12\n0\n\n3.4", "\n     12\n    0  \n\n    3 4\n  ", "\ufeff\r\n\t.12\r\n\t0\r\n\r\n\t3.4\t\r\n"],
)
def test_a_map_reads_the_same_however_it_was_typed(text):
    heights = {cell: tile.height for cell, tile in TileMap(text, LEGEND).items()}
    assert heights == {(1, 0): 0.5, (2, 0): 1, (0, 1): 0, (0, 3): 1.5, (2, 3): 2}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: TileMap("\r\n  00\r\n  0x", LEGEND), "'x' at line 3, column 4"),
        (lambda: TileMap(" \n..", LEGEND), "no tiles"),
        (lambda: TileMap(["00"], LEGEND), "must be a string"),
        (lambda: TileMap("0", {"0": 1}), "characters to Tiles"),
        (lambda: TileMap("0", LEGEND, base=0), "below the lowest"),
        (lambda: TileMap("0", LEGEND).path((4, 4), (0, 0)), "start must be"),
        (lambda: TileMap("0", LEGEND).path((0, 0), (0, 0), climb=-1), "0 or more"),
        (lambda: Tile("green"), "height must be a number"),
        (lambda: isometric_camera((0, 0, 0), 0), "more than 0"),
        (lambda: drop_shadow((0, 0, 0), -1), "radius"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises((TypeError, ValueError), match=message):
        mistake()


@pytest.mark.parametrize("seed", range(4))
def test_a_map_draws_its_outside_and_no_more(seed):
    ground = random_map(seed)
    heights = np.zeros((8, 7))
    for (x, z), tile in ground.items():
        heights[x + 1, z + 1] = tile.height + 0.5
    cliffs_x, cliffs_z = (np.abs(np.diff(heights, axis=axis)).sum() for axis in (0, 1))
    faces = areas(ground.shape())
    assert np.abs(faces).sum(axis=0) == pytest.approx([cliffs_x, len(ground), cliffs_z])
    # By Gauss's theorem each axis gives the volume, if the faces point outwards.
    middles = ground.shape().triangles().mean(axis=1) + np.array([0, 0.5, 0])
    assert (faces * middles).sum(axis=0) == pytest.approx([heights.sum()] * 3)


@pytest.mark.parametrize("turns", [0, 1, 2.3, 3])
def test_a_click_finds_the_top_or_the_cliff_that_is_drawn_there(turns):
    ground, camera, kinds = random_map(7), isometric_camera((2.5, 0, 2), 7, turns), set()
    for x, y in np.random.default_rng(2).uniform(-250, 250, (80, 2)):
        hit, drawn = ground.pick(camera, SCREEN, x, y), p3d.pick(camera, SCREEN, ground.shape(), x, y)
        assert (hit is None) == (drawn is None)
        if hit:
            inside = drawn.point - drawn.normal * 1e-3
            assert hit.tag == (round(inside.x), round(inside.z))
            assert [*hit.point, *hit.normal] == pytest.approx([*drawn.point, *drawn.normal], abs=1e-4)
            kinds.add(hit.normal.y)
    assert kinds == {0, 1}


@pytest.mark.parametrize("diagonals", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_paths_are_as_short_as_floyd_and_warshall_find(seed, diagonals):
    ground = random_map(seed, "0000011123~.")
    cells = list(ground)

    def allowed(a, b):
        there = a in ground and b in ground and not ground[b].blocked and b != (2, 2)
        return there and -1 <= ground[b].height - ground[a].height <= 0.5

    def cost(a, b):
        round_about = all(allowed(a, by) and allowed(by, b) for by in ((a[0], b[1]), (b[0], a[1])))
        near = math.dist(a, b) == 1 or (diagonals and math.dist(a, b) < 1.5 and round_about)
        return 0 if a == b else math.dist(a, b) if near and allowed(a, b) else math.inf

    best = np.array([[cost(a, b) for b in cells] for a in cells])
    for k in range(len(cells)):
        best = np.minimum(best, best[:, k, None] + best[k])
    for (i, start), (j, goal) in itertools.product(enumerate(cells), repeat=2):
        path = ground.path(start, goal, drop=1, diagonals=diagonals, avoid={(2, 2)})
        assert (path is None) == (best[i, j] == math.inf)
        if path:
            assert (path[0], path[-1]) == (start, goal)
            assert sum(itertools.starmap(cost, itertools.pairwise(path))) == pytest.approx(best[i, j])


def test_steps_of_a_tenth_can_be_climbed_although_floats_are_not_exact():
    stairs = TileMap("01234", {str(k): Tile(k * 0.1) for k in range(5)})
    assert len(stairs.path((0, 0), (4, 0), climb=0.1)) == 5


def test_a_shadow_on_a_corner_lies_in_quarters_on_the_tiles_below_it():
    shadow = drop_shadow((0.5, 1, 0.5), 0.4, TileMap("01\n4.", LEGEND))
    heights = shadow.triangles()[:, 0, 1].round(1)
    assert set(heights.tolist()) == {0, 0.5}
    for height in (0, 0.5):
        assert areas(shadow)[heights == height, 1].sum() == pytest.approx(math.pi * 0.4**2 / 4, rel=0.02)


def test_a_shadow_is_fainter_from_higher_and_gone_from_under_the_floor():
    low, high = (drop_shadow((0, y, 0), 1, 2).polygons()[0].alpha for y in (2, 4))
    assert low == pytest.approx(0.3) and 0 < high < low
    assert drop_shadow((0, 1, 0), 1, 2).bounds() is None


def test_a_shadow_that_just_touches_a_tile_or_grazes_it_is_whole():
    ground = TileMap("000\n000\n000", LEGEND)
    for radius in (0.5, 0.5 + 1e-15, 0.5 + 1e-9, 0.5**0.5):
        area = areas(drop_shadow((1, 0, 1), radius, ground))[:, 1].sum()
        assert area == pytest.approx(math.pi * radius**2, rel=0.02)


def test_a_map_is_a_value():
    @dataclass(frozen=True)
    class Level:
        ground: TileMap = TileMap("01", LEGEND)  # noqa: RUF009

    assert len({Level(), Level(TileMap("01", LEGEND))}) == 1
    assert Level().ground != TileMap("01", LEGEND, base=-3)


@pytest.mark.parametrize(("ground", "error"), [(None, TypeError), (math.nan, ValueError)])
def test_a_shadow_needs_a_ground(ground, error):
    with pytest.raises(error, match="drop_shadow: ground must be"):
        drop_shadow((0, 1, 0), 1, ground)
