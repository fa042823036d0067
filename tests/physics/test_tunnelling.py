"""Thin and fast things meet what is in their way."""

import pickle

import numpy as np
import pytest

import p3d
from p3d_physics import Body, Hinge, Physics
from support.worlds import CUBE, DT, FLOOR, bowl, fingerprint, history

PLATE = p3d.cylinder("red", 0.5, 0.05)
FLAT = {
    "plate": PLATE,
    "foil": p3d.cylinder("red", 1, 0.001),
    "squashed": CUBE.scale(1, 0, 1),
    "group": p3d.group3d([PLATE, p3d.cylinder("blue", 0.2, 0.06)]).move_x(0.3),
}


@pytest.mark.parametrize("ground", [FLOOR.shape, bowl(4).scale(9, 1e-6, 9)], ids=["plane", "mesh"])
@pytest.mark.parametrize("name", FLAT)
def test_a_flat_body_that_lands_tilted_stays_on_a_thin_floor(name, ground):
    rng = np.random.default_rng(0)
    bodies = [
        Body(FLAT[name], (4 * k - 14, rng.uniform(1.5, 7), 3), rotation=rng.uniform(-30, 30, 3), tag=k)
        for k in range(8)
    ]
    world = Physics([Body(ground, fixed=True), bodies]).after(3)
    assert [world[k].position.y for k in world] == pytest.approx([0.02] * 8, abs=0.04)


@pytest.mark.parametrize("name", ["plate", "foil"])
def test_a_plate_does_not_sink_through_a_vertex_of_a_mesh(name):
    ground, rng = Body(bowl(4).scale(9, 1e-6, 9), fixed=True), np.random.default_rng(0)
    for _ in range(4):
        plate = Body(FLAT[name], (0, rng.uniform(1.5, 7), 0), rotation=rng.uniform(-30, 30, 3), tag=1)
        assert Physics([ground, plate]).after(3)[1].position.y > -0.02


def test_a_world_has_the_same_future_while_a_plate_lands():
    way = history(Physics([FLOOR, Body(FLAT["foil"], (0, 1, 0), rotation=(9, 0, 5), tag=1)]), 40)
    for k in range(20, 32):
        assert fingerprint(history(pickle.loads(pickle.dumps(way[k])), 39 - k)[-1]) == fingerprint(way[-1])


@pytest.mark.parametrize("speed", [600, 1500, 3000])
@pytest.mark.parametrize("hinged", [False, True])
def test_a_flipper_hits_the_ball_at_its_own_speed(hinged, speed):
    flipper = Body(p3d.box("red", 1, 0.3, 0.1).move_x(0.5), fixed=not hinged, tag="flipper")
    world = Physics([flipper, Body(p3d.sphere("red", 0.1), (0.8, 0, -0.2), tag="ball")], 0)
    if hinged:
        world = world.joined(Hinge("flipper", limits=(0, 60), motor=speed)).after(0.2)
    else:
        for k in range(1, 13):
            world = world.placed("flipper", (0, 0, 0), (0, min(60, speed * k * DT), 0)).after(DT)
    assert -world["ball"].velocity.z == pytest.approx(0.8 * np.radians(speed), rel=0.3)


@pytest.mark.parametrize("start", [-2, -2.17, -2.4])
def test_a_fast_paddle_takes_the_ball_along(start):
    paddle = Body(p3d.box("red", 0.1, 2, 2), (start, 0, 0), fixed=True, tag="paddle")
    world = Physics([paddle, Body(p3d.sphere("red", 0.1), tag="ball")], 0)
    for k in range(1, 9):
        world = world.placed("paddle", (start + 40 * k * DT, 0, 0)).after(DT)
    assert world["ball"].velocity.x == pytest.approx(40, rel=0.1)
