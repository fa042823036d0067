import copy
import math
import tracemalloc

import numpy as np
import pytest

import p3d
from p3d_kits import Particles


@pytest.mark.parametrize("steps", [1, 7, 120])
def test_a_particle_falls_and_slows_as_physics_says(steps):
    falling, slowing = Particles(1, gravity=-10, lifetime=9), Particles(1, drag=0.75, lifetime=9)
    for pool in (falling, slowing):
        pool.emit((1, 2, 3), (4, 5, 0))
        for _ in range(steps):
            pool.update(1 / steps)
    assert falling.positions[0] == pytest.approx((5, 2, 3))
    assert slowing.positions[0] == pytest.approx(
        np.array([1, 2, 3]) + np.array([4, 5, 0]) * 0.75 / math.log(4)
    )


def test_the_pool_matches_a_plain_list():
    rng, pool, plain = np.random.default_rng(0), Particles(7, lifetime=0.5), []
    for number in range(300):
        if rng.random() < 0.7:
            pool.emit((number, 0, 0), (0, 1, 0))
            plain = [*plain, (number, 0, 0)][-7:]
        else:
            pool.update(0.125)
            plain = [(x, age + 0.125, 0) for x, age, _ in plain if age + 0.125 < 0.5]
        assert (pool.alive, pool.capacity, pool.positions.tolist()) == (len(plain), 7, list(map(list, plain)))
    pool.clear()
    assert pool.positions.shape == (0, 3)
    assert pool.shape().bounds() is None


def test_a_life_of_one_second_lasts_sixty_steps():
    pool, alive = Particles(1), []
    pool.emit((0, 0, 0))
    for _ in range(60):
        pool.update(1 / 60)
        alive.append(pool.alive)
    assert alive == [1] * 59 + [0]


def test_a_burst_is_even_and_follows_its_seed():
    pools = [Particles(20_000, seed=seed, lifetime=2) for seed in (1, 2)]
    pools.append(copy.deepcopy(pools[0]))
    for pool in pools:
        pool.burst((0, 0, 0), 10**9, 3)
        pool.update(1)
    first, other, same = (pool.positions for pool in pools)
    assert (first == same).all()
    assert (first != other).all()
    assert np.linalg.norm(first, axis=1) == pytest.approx(3)
    # Archimedes: each axis of a sphere is covered evenly.
    assert all(np.histogram(axis, 6, (-3, 3))[0] == pytest.approx(20_000 / 6, rel=0.06) for axis in first.T)


def test_update_allocates_no_arrays():
    pool = Particles(100_000, gravity=-9, drag=0.2)
    pool.burst((0, 0, 0), 70_000, 1)
    pool.burst((0, 0, 0), 70_000, 1)
    tracemalloc.start()
    pool.update(0.01)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000


def test_size_runs_from_birth_to_death_and_colours_add():
    pool = Particles(3, size=(2, 0), color=(100, 0, 0), sprite=p3d.cube("white", 1).glowing())
    pool.emit((0, 0, 0))
    pool.emit((0, 0, 0), color=(50, 80, 0))
    pool.update(0.25)
    assert pool.shape().bounds()[1] == pytest.approx((0.75,) * 3)
    with p3d.Canvas((8, 8), "software") as canvas:
        assert canvas.draw([p3d.background("black"), pool.shape()], p3d.camera((0, 0, 5), (0, 0, 0)))[
            4, 4
        ].tolist() == [150, 80, 0, 255]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: Particles(0), "capacity"),
        (lambda: Particles(1, drag=2), "drag"),
        (lambda: Particles(1, size=1), "size"),
        (lambda: Particles(1, color="blurple"), "Particles: .*blurple"),
        (lambda: Particles(1).emit((0, 0)), "emit: position"),
        (lambda: Particles(1).update(-1), "dt"),
    ],
)
def test_a_mistake_is_named(call, words):
    with pytest.raises((TypeError, ValueError), match=words):
        call()


@pytest.mark.parametrize("pool_color", [{}, {"color": "white"}])
def test_a_sprite_keeps_its_colour_beside_one_that_was_given_another(pool_color):
    pool = Particles(4, sprite=p3d.cube((200, 0, 0), 1), **pool_color)
    pool.emit((-5, 0, 0))
    pool.emit((5, 0, 0), color=(0, 0, 200))
    seen = {(round(face.points[0][0]), tuple(map(round, face.color))) for face in pool.shape().polygons()}
    assert seen == {(-5, (200, 0, 0)), (5, (0, 0, 200))}


def test_a_faded_sprite_keeps_its_alpha_beside_a_particle_with_its_own():
    pool = Particles(3, sprite=p3d.cube("red", 1).fade(0.25))
    for x, color in enumerate([None, (0, 0, 200), (0, 200, 0, 204)]):
        pool.emit((5 * x, 0, 0), color=color)
    seen = {(round(face.points[0][0]), round(face.alpha, 2)) for face in pool.shape().polygons()}
    assert seen == {(0, 0.25), (5, 0.25), (10, 0.8)}
