"""A character among boxes that move, as a program makes them: a new world in each step."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d_kits import Block, Box, BoxWorld, Character, Voxels

DT = 1 / 60


def box(low, high):
    return Box(low, high, None)


FLOOR = box((-50, -1, -50), (50, 0, 50))


def slab(x=0, y=0, z=0):
    return box((x - 2, y - 0.5, z - 2), (x + 2, y, z + 2))


def path(player, boxes_at, steps, jump_at=None, **controls):
    return [
        player := player.moved(BoxWorld(boxes_at(k * DT)), DT, jump=k == jump_at, **controls)
        for k in range(steps + 1)
    ]


@pytest.mark.parametrize("velocity", [(0, 1, 0), (0, -9, 0), (0, 40, 0), (1, 0, 0), (-7, 3, 20), (3, -3, 3)])
def test_it_rides_a_platform_whichever_way_that_goes(velocity):
    way = path(Character((0, 0, 0)), lambda t: [slab(*p3d.Vec3(*velocity) * t)], 30)
    assert way[-1].position == pytest.approx(p3d.Vec3(*velocity) / 2)
    assert all(each.on_ground and not each.squeezed for each in way)


def test_a_growing_box_lifts_it_but_does_not_drag_it():
    end = path(Character((0, 0, 0)), lambda t: [box((-1, -1, -1), (1 + 3 * t, t, 1))], 60)[-1]
    assert end.position == pytest.approx((0, 1, 0))


def test_it_rides_a_belt_of_like_tiles():
    def tiles(t):
        return [box((x + 2 * t, -1, -1), (x + 1 + 2 * t, 0, 1)) for x in range(-5, 5)]

    assert path(Character((0, 0, 0)), tiles, 30)[-1].position == pytest.approx((1, 0, 0))


@pytest.mark.parametrize("rise", [0, 6])
def test_a_jump_on_a_platform_comes_down_where_it_began(rise):
    way = path(Character((0, 0, 0)), lambda t: [slab(5 * t, rise * t)], 60, jump_at=5)
    assert max(p.position.y - rise * k * DT for k, p in enumerate(way)) == pytest.approx(1.25, abs=0.15)
    assert way[-1].position == pytest.approx((5, rise, 0), abs=0.1)


def test_a_wall_wipes_it_off_a_platform_and_a_floor_takes_it_off_a_lift():
    wall = box((1, 0, -9), (2, 3, 9))
    assert path(Character((0, 0, 0)), lambda t: [slab(t), wall], 60)[-1].position.x == pytest.approx(0.7)
    assert path(Character((0, 0.2, 0)), lambda t: [slab(y=0.2 - t), FLOOR], 60)[-1].position == (0, 0, 0)


@pytest.mark.parametrize(("speed", "thickness"), [(1, 1), (45, 0.01)])
@pytest.mark.parametrize("forward", [0, 1])
def test_a_moving_wall_pushes_it(speed, thickness, forward):
    def boxes(t):
        return [FLOOR, box((speed * t - 0.5 - thickness, 0, -2), (speed * t - 0.5, 2, 2))]

    end = path(Character((0, 0, 0), yaw=90), boxes, 60, forward=forward)[-1]
    assert end.position == pytest.approx((speed - 0.2, 0, 0))


@pytest.mark.parametrize(
    "boxes",
    [
        lambda s: [slab(y=s), box((-9, 2.3, -9), (9, 2.4, 9))],
        lambda s: [FLOOR, slab(y=2.8 - s)],
        lambda s: [
            FLOOR,
            box((-1.8 + s * 0.7, 0, -2), (-0.8 + s * 0.7, 3, 2)),
            box((0.3, 0, -9), (0.4, 3, 9)),
        ],
    ],
    ids=["lift", "press", "wall"],
)
def test_squeezed_it_says_so_and_passes_through_nothing(boxes):
    way = path(Character((0, 0, 0)), lambda t: boxes(1 - abs(1 - t)), 120)
    assert [way[k].squeezed for k in (20, 60, 120)] == [False, True, False]
    assert way[-1].position == pytest.approx((0, 0, 0))


def test_the_edge_of_a_press_pushes_it_aside():
    end = path(Character((2.2, 0, 0)), lambda t: [FLOOR, slab(y=2.8 - t)], 60)[-1]
    assert (*end.position, end.squeezed) == pytest.approx((2.3, 0, 0, False))


def test_it_is_not_taken_along_when_a_box_or_itself_is_put_elsewhere():
    assert path(Character((0, 0, 0)), lambda t: [slab(0 if t < 0.1 else 1.5)], 12)[-1].position == (0, 0, 0)
    player = Character((0, 0, 0))
    for k in range(1, 31):
        # A program that carries the rider itself.
        player = replace(player, position=player.position + p3d.Vec3(DT, 0, 0)).moved(
            BoxWorld([slab(k * DT)]), DT
        )
    assert player.position.x == pytest.approx(0.5)


def test_a_pickled_rider_rides_on():
    rider = pickle.loads(pickle.dumps(Character((0, 0, 0)).moved(BoxWorld([slab()]), DT)))
    assert rider.moved(BoxWorld([slab(0.1)]), DT).position.x == pytest.approx(0.1)


@pytest.mark.parametrize("voxels", [False, True])
@pytest.mark.parametrize(
    ("start", "end"),
    [((0, -0.01, 0), (0, 0, 0)), ((0, -20, 0), (0, 0, 0)), ((1.8, -0.1, 0), (1.7, 0, 0))],
)
def test_it_gets_out_of_what_it_starts_in(start, end, voxels):
    world = BoxWorld([box((-50, -50, -50), (50, 0, 50)), box((2, 0, -5), (3, 5, 5))])
    if voxels:
        world = Voxels([Block("gray")], floor=0)
        world.fill((2, 0, -5), (3, 5, 5), 1)
    player = Character(start).moved(world, DT)
    assert (*player.position, player.on_ground) == pytest.approx((*end, True))


def test_a_block_built_at_its_feet_lifts_it():
    world = Voxels([Block("gray")], floor=0)
    player = Character((0.5, 0, 0.5)).moved(world, DT)
    world[0, 0, 0] = 1
    assert player.moved(world, DT).position == (0.5, 1, 0.5)


def test_standing_up_under_a_low_roof_leaves_it_there():
    player = Character((0, 0, 0)).moved(BoxWorld([FLOOR, slab(y=1.7)]), DT)
    assert (player.position, player.squeezed) == ((0, 0, 0), True)


@pytest.mark.parametrize(("rise", "run"), [(0.05, 0.15), (0.3, 0.3), (0.55, 0.5)])
@pytest.mark.parametrize("fps", [20, 60])
def test_it_keeps_to_stairs_on_the_way_down(rise, run, fps):
    world = BoxWorld([FLOOR, *(box((-2, 0, -9), (2, rise * (k + 1), -run * k)) for k in range(10))])
    player = Character((0, 10 * rise, -run * 10))
    for _ in range(fps):
        player = player.moved(world, 1 / fps, forward=-1, sprint=True)
        assert player.on_ground
    assert player.position.y == 0


@pytest.mark.parametrize("speed", [3, 12])
def test_a_blow_of_any_speed_dies_away_alike_in_the_air(speed):
    end = path(Character((0, 50, 0), velocity=(speed, 6, 0)), lambda t: [FLOOR], 59)[-1]
    assert end.velocity.x == pytest.approx(speed * math.exp(-5))


@pytest.mark.parametrize("seed", range(3))
def test_among_swinging_boxes_it_is_never_in_one_unawares_nor_under_the_floor(seed):
    rng = np.random.default_rng(seed)
    lows, sizes, swings = rng.uniform((-3, -1, -3), (3, 2, 3), (8, 3)), *rng.uniform(0.2, 2, (2, 8, 3))
    player = Character((0, 6, 0))
    for k in range(300):
        places = lows + swings * [[math.sin(k * DT * (n + 1) / 2)] for n in range(8)]
        boxes = [FLOOR, *map(box, places, places + sizes)]
        x, _, z = before = player.position
        player = replace(player, yaw=math.degrees(math.atan2(x, z)) + rng.uniform(-90, 90))
        player = player.moved(BoxWorld(boxes), DT, forward=1, jump=rng.random() < 0.05)
        assert player.position.y >= 0 and player.position.distance(before) < 1.2
        assert player.squeezed or not any(player.overlaps(each.low, each.high) for each in boxes)
