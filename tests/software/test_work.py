"""However the work is split among threads, processes and passes, the picture is the same."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import p3d
from p3d_software import _passes
from support.raycast import BOTH_SIDES, draw, soup

CAMERA, SIZE = p3d.camera((2, 2, 3), (0, 0, 0)), (331, 203)
LIT = p3d.Rendering()


@pytest.fixture(scope="module")
def scene():
    rng = np.random.default_rng(0)
    places, colors = rng.uniform(-3, 3, (1500, 3)), rng.integers(0, 256, (1500, 3))
    leaf = np.dstack([rng.integers(0, 256, (8, 8, 3)), 255 * rng.integers(0, 2, (8, 8))]).astype(np.uint8)
    return p3d.cached3d(
        [
            p3d.background("white", "skyblue"),
            p3d.plane("green", 99, 99).move_y(-2),
            p3d.plane("red", 3, 99).move_y(-2),
            p3d.instances(p3d.cube("white", 0.15), places, colors=colors),
            p3d.sphere("gold", 1, segments=64).material(specular=1),
            p3d.textured_cube(leaf, 1).move_x(1),
            p3d.torus("blue", 1.5, 0.3).fade(0.5),
            p3d.cube("red", 1).move_z(1).material(additive=True),
            p3d.hud(p3d.words("black", "Score")),
        ]
    )


@pytest.fixture(scope="module")
def picture(scene):
    return draw(scene, CAMERA, SIZE, LIT, threads=1)


@pytest.mark.parametrize("threads", [2, 3, 7, 64])
def test_any_number_of_threads_draws_the_same_picture(scene, picture, threads):
    assert (draw(scene, CAMERA, SIZE, LIT, threads=threads) == picture).all()


@pytest.mark.parametrize("threads", [0, -1, 1.5, "two", True, 10**9])
def test_a_wrong_number_of_threads_is_refused_by_name(threads):
    with pytest.raises((TypeError, ValueError), match="threads"):
        p3d.Canvas(SIZE, "software", threads=threads)


@pytest.mark.parametrize("shared", [False, True])
def test_two_threads_may_draw_at_once(scene, picture, shared):
    with p3d.Canvas(SIZE, "software", threads=3) as one, p3d.Canvas(SIZE, "software", threads=3) as other:
        canvases = [one, one if shared else other] * 4
        with ThreadPoolExecutor(2) as pool:
            assert all(
                (each == picture).all() for each in pool.map(lambda c: c.draw(scene, CAMERA), canvases)
            )


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_draws_on_its_parents_canvas(scene, picture):
    with p3d.Canvas(SIZE, "software", threads=4) as canvas:
        canvas.draw(scene, CAMERA)
        if not (child := os.fork()):
            same = False
            try:
                signal.alarm(60)
                same = (canvas.draw(scene, CAMERA) == picture).all()
            finally:
                os._exit(0 if same else 1)
        assert os.waitpid(child, 0)[1] == 0
        assert (canvas.draw(scene, CAMERA) == picture).all()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize(
    "limits",
    [
        {"_BLOCKS_IN_A_PASS": 37},
        {"_BLOCKS_IN_A_PASS": 500, "_BLOCKS_FOR_A_THREAD": 1},
        {"_MOST_ITEMS": 1500},
        {"_JOBS_FOR_A_THREAD": 300},
    ],
    ids=str,
)
def test_several_passes_draw_the_same_picture_as_one(scene, picture, monkeypatch, limits, threads):
    for name, value in limits.items():
        monkeypatch.setattr(_passes, name, value)
    assert (draw(scene, CAMERA, SIZE, LIT, threads=threads) == picture).all()


@pytest.mark.parametrize("textured", [False, True])
def test_a_triangle_looks_the_same_whichever_others_are_shaded_with_it(monkeypatch, textured):
    """Even and uneven colours, and flat and curved faces, take other ways through the kernels when alone."""
    rng = np.random.default_rng(1)
    triangles = rng.uniform(-2, 2, (400, 1, 3)) + rng.uniform(-0.4, 0.4, (400, 3, 3))
    colors, normals = rng.integers(0, 256, (400, 3, 3)), rng.normal(size=(400, 3, 3))
    for values in (colors, normals):
        is_even = rng.random(400) < 0.9
        values[is_even] = values[is_even, :1]
    image = p3d.texture(rng.integers(0, 256, (64, 64, 3), np.uint8), smooth=True)
    maps = {"uvs": rng.random((400, 3, 2)), "texture": image} if textured else {}
    shape = soup(triangles, colors=colors, normals=normals, **maps)
    together = draw(shape, CAMERA, SIZE, LIT)
    monkeypatch.setattr(_passes, "_BLOCKS_IN_A_PASS", 1)
    assert (draw(shape, CAMERA, SIZE, LIT) == together).all()


@pytest.mark.parametrize("threads", [1, 3])
def test_thousands_of_clipped_triangles_that_each_fill_the_view_all_find_room(threads):
    count = 4200
    depths = np.linspace(0, 1, count)[:, None, None] * (0, 0, 1)
    triangles = np.array([(-900, -900, 0), (900, -900, 0), (0, 900, 0)]) + depths
    colors = np.zeros((count, 3, 3))
    colors[-1] = (10, 200, 30)
    pixels = draw(
        soup(triangles, colors=colors),
        p3d.camera((0, 0, 3), (0, 0, 0)),
        (260, 8),
        BOTH_SIDES,
        threads=threads,
    )
    assert (pixels == (10, 200, 30, 255)).all()


def test_room_that_one_job_once_needed_is_not_set_aside_for_each_of_many(scene, monkeypatch):
    sizes, aligned = [], _passes.aligned
    monkeypatch.setattr(_passes, "aligned", lambda size: sizes.append(size) or aligned(size))
    monkeypatch.setattr(_passes, "_MOST_ITEMS", 1 << 20)
    hidden = soup(np.array([[(-900, -900, 0), (900, -900, 0), (0, 900, 0)]] * 1500))
    with p3d.Canvas((4096, 64), "software", threads=16) as canvas:
        canvas.draw(hidden, p3d.camera((0, 0, 3), (0, 0, 0), ortho=1))
        sizes.clear()
        canvas.draw([scene] * 3, CAMERA)
    assert max(sizes) < 16 << 20


def test_meshes_and_textures_are_uploaded_once_and_freed_when_no_longer_drawn():
    image = np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)
    ball, crate = p3d.sphere("red", 1), p3d.textured_cube(image, 1)
    with p3d.Canvas(SIZE, "software") as canvas:

        def stats(*shapes):
            canvas.draw(shapes, CAMERA)
            return canvas.stats.uploaded_bytes, canvas.stats.resident_bytes

        small, held = stats(ball)
        assert small == held >= 12 * len(ball.triangles())
        added, both = stats(ball, crate)
        assert both - small == added >= 64 * 64 * 4
        assert stats(ball.move_x(1), crate.move_z(99)) == (0, both)
        assert stats(ball) == (0, small)
        assert stats() == (0, 0)
        assert stats(ball) == (small, small)
