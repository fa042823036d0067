"""What each adapter must get right by itself. test_in_a_page.py runs these on the JavaScript one."""

import gc
import pickle
import sys

import pytest
from pytest import approx

import p3d
from p3d_physics import Body, Physics
from p3d_physics._adapter import adapter
from p3d_physics._engine import Collider, Convex
from support.worlds import BALL, CUBE, DT, FLOOR, bowl, down


def test_each_body_may_spin_fast_also_in_a_slot_that_is_used_again_and_after_a_restore():
    tops = [Body(BALL, (2 * k, 0, 0), spin=(0, 9000, 0), tag=k) for k in range(40)]
    world = Physics(tops[:30], 0).after(1).removed(3).removed(17).after(DT)
    world = pickle.loads(pickle.dumps(world)).added(tops[30:]).after(0.1)
    assert [world[k].spin.y for k in world] == approx([9000] * 38, rel=1e-3)


def test_motion_that_is_not_finite_is_an_error():
    engine = adapter()[0]((0, 0, 0), None)
    engine.add(0, Body(BALL)._spec(can_sleep=True))
    engine.add_force(0, (float("inf"), 0, 0), (0, 1, 0))
    with pytest.raises(p3d.P3dError, match="no longer finite"):
        engine.step(DT)


def test_a_shape_that_the_engine_refuses_is_an_ordinary_error_and_the_world_lives_on():
    world = Physics([FLOOR, Body(CUBE, (0, 2, 0), tag=1)]).after(0.1)
    vertices, faces = Body(bowl(2), fixed=True)._collider.mesh
    with pytest.raises(p3d.P3dError, match="the physics engine failed"):
        adapter()[1](Collider((Convex("ball", (1,)),), (vertices, faces + 99), 9, 1))
    assert world.after(2)[1].position.y == approx(0.5, abs=0.01)


if sys.platform == "emscripten":

    def test_memory_stays_level_as_worlds_and_shapes_come_and_go():
        import p3d_rapier

        def play(rounds):
            for k in rounds:
                boxes = [Body(CUBE, (n % 5 - 2, 2 + n // 5, 0), tag=n) for n in range(20)]
                world = Physics([Body(bowl(30).move_y(k / 1000), fixed=True), boxes]).after(0.1)
                for _ in range(3):
                    world.pushed(0, (0, 1, 0)).after(DT).cast(down(4))
                gc.collect(1)
            return p3d_rapier.memoryBytes()

        # One of these meshes takes a third of a megabyte.
        before = play(range(10))
        assert play(range(10, 40)) - before < 2_000_000
