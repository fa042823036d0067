"""Contexts and what drivers differ in: threads, samples, the largest frame, depth, and being there at all."""

import contextlib
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import moderngl
import numpy as np
import pytest

import p3d
from p3d.backend.conformance._coplanar import Coplanar
from p3d.backend.conformance._pixel_order import PixelOrder
from p3d.backend.conformance._scale import Scale
from p3d.backend.conformance._stage import Stage
from p3d_gl import _context, _renderer

CAMERA, SIZE = p3d.camera((3, 3, 5), (0, 0, 0)), (150, 110)
SHAPES = [
    p3d.background("white", "skyblue"),
    p3d.sun(),
    p3d.spot_light("orange", (0, -1, 0), 40, 4, shadows=True).move(-1, 3, 1),
    p3d.plane("green", 8, 8).move_y(-1),
    p3d.sphere("gold", 1).material(specular=1),
    p3d.textured_cube(p3d.checker("red", "white"), 1).move_x(1.2),
    p3d.torus("blue", 1.5, 0.3).fade(0.5),
    p3d.hud(p3d.words("black", "Score")),
]
VIEWS = [
    p3d.View(CAMERA, p3d.Area(0, 0, 0.8, 0.9), SHAPES),
    p3d.View(p3d.camera((0, 2, 5), (0, 0, 0), ortho=5), p3d.Area(0.5, 0.4, 0.5, 0.6), SHAPES),
]


def draw(gl, *what, **options):
    with p3d.Canvas(SIZE, gl, **options) as canvas:
        return canvas.draw(*what).astype(int)


def agreement(a, b):
    return (np.abs(a - b).max(axis=-1) <= 2).mean()


def test_canvases_take_turns_and_outlive_each_other(gl):
    canvases = [p3d.Canvas(SIZE, gl) for _ in range(3)]
    expected = draw(gl, VIEWS)
    while canvases:
        assert all((each.draw(VIEWS) == expected).all() for each in canvases)
        canvases.pop(0).close()


@pytest.mark.parametrize("shared", [False, True])
def test_threads_draw_at_once_on_canvases_made_elsewhere(gl, shared):
    def seen(k):
        return canvases[k % 2].draw(p3d.cube((k, 0, 9), 2).glowing(), CAMERA)[55, 75, 0]

    with ThreadPoolExecutor(4) as pool, p3d.Canvas(SIZE, gl) as one:
        with pool.submit(p3d.Canvas, SIZE, gl).result() as other:
            canvases = one, one if shared else other
            assert list(pool.map(seen, range(60))) == list(range(60))
        assert one.draw([], CAMERA).min() == 255


def test_threads_open_and_close_canvases_at_once(gl):
    def seen(k):
        return draw(gl, p3d.cube((k, 0, 9), 2).glowing(), CAMERA)[55, 75, 0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(seen, range(12))) == list(range(12))


@pytest.mark.skipif(sys.platform != "linux", reason="needs libglvnd, to hide the driver")
def test_with_no_driver_the_error_names_a_backend_that_works():
    program = """
import re, p3d
try:
    p3d.Canvas((8, 8), "gl")
except p3d.BackendUnavailable as error:
    advised = re.search("no driver.*backend='(.+?)'", str(error))[1]
    print(advised, [p3d.render([], size=(8, 8), backend=name).size for name in (advised, None)])
"""
    kept = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "P3D_BACKEND")}
    hidden = kept | {"__EGL_VENDOR_LIBRARY_FILENAMES": os.devnull}
    done = subprocess.run([sys.executable, "-c", program], env=hidden, capture_output=True, text=True)
    assert done.stdout == "software [(8, 8), (8, 8)]\n", done.stderr


@pytest.mark.parametrize("msaa", [None, 0, 1, 4, 32])
def test_msaa_shades_an_edge_by_how_much_of_the_pixel_it_covers(gl, msaa):
    # Ten pixels to a unit: the right edge runs down the middle of column 85.
    square = p3d.box("black", 2.098, 2, 1)
    row = draw(gl, square, p3d.camera((0, 0, 5), (0, 0, 0), ortho=11), msaa=msaa)[55, 84:87, 0]
    assert row == pytest.approx([0, 128 if msaa in (4, 32) else 255, 255], abs=17)


def test_msaa_over_nothing_leaves_no_dark_fringe(gl):
    pixels = draw(gl, [p3d.background(None), p3d.sphere((200, 100, 0), 1).glowing()], CAMERA, msaa=4)
    edge = pixels[(pixels[..., 3] > 0) & (pixels[..., 3] < 255)]
    assert len(edge) > 40
    assert np.abs(edge[:, :3] - (200, 100, 0)).max() <= 4


@pytest.mark.parametrize("option", [{"msaa": 3}, {"msaa": True}, {"msaa": "4"}, {"vsync": "no"}], ids=str)
def test_a_wrong_option_is_refused_by_name(gl, option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        p3d.Canvas(SIZE, gl, **option)


@pytest.mark.parametrize("msaa", [0, 4])
def test_tiles_join_into_the_same_picture(gl, monkeypatch, msaa):
    whole = draw(gl, VIEWS, msaa=msaa)
    monkeypatch.setattr(_renderer, "_LARGEST_TILE", 64)
    assert agreement(draw(gl, VIEWS, msaa=msaa), whole) >= 0.995


def test_a_frame_wider_than_a_tile_has_each_thing_in_its_place(gl):
    with p3d.Canvas((10_000, 4), gl) as canvas:
        bar = p3d.box("black", 1000, 9, 1).move_x(3000)
        row = canvas.draw(bar, p3d.camera((0, 0, 5), (0, 0, 0), ortho=4))[2, :, 0]
    assert np.flatnonzero(row == 0).tolist() == list(range(7500, 8500))


@pytest.fixture
def lose_clip_control(monkeypatch):
    """After a call, new contexts are like those of macOS."""
    start = _context.Context.__init__

    def without(self, *arguments):
        start(self, *arguments)
        del self.calls.ClipControl

    def lose():
        monkeypatch.setattr(moderngl.Context, "extensions", frozenset())
        monkeypatch.setattr(_context.Context, "__init__", without)

    return lose


def test_without_clip_control_the_picture_and_its_shadows_are_the_same(gl, lose_clip_control):
    usual = draw(gl, VIEWS)
    lose_clip_control()
    assert agreement(draw(gl, VIEWS), usual) >= 0.999


@pytest.mark.parametrize("ortho", [0, 4])
def test_without_clip_control_both_planes_clip_and_the_nearer_wall_wins(gl, lose_clip_control, ortho):
    def seen(*walls):
        shapes = [p3d.plane((red, 0, 9), 999, 999).rotate(90, 0, 0).move_z(-z).glowing() for red, z in walls]
        return set(canvas.draw(shapes, camera)[..., 0].ravel().tolist())

    lose_clip_control()
    camera = p3d.camera((0, 0, 0), (0, 0, -1), near=0.1, far=100, ortho=ortho)
    with p3d.Canvas(SIZE, gl) as canvas:
        assert seen((1, 0.09), (2, 101)) == {255}
        assert seen((1, 0.11)) == seen((1, 99)) == {1}
        assert seen((1, 50), (2, 50.02)) == seen((2, 50.02), (1, 50)) == {1}


class TestWithoutClipControl(Coplanar, PixelOrder, Scale):
    @pytest.fixture(params=["as it chooses", "always in the shader"])
    def stage(self, gl, lose_clip_control, monkeypatch, request):
        lose_clip_control()
        if request.param == "always in the shader":
            monkeypatch.setattr(_renderer, "WIDEST_SIGNED_RANGE", 0)
        with contextlib.closing(Stage(gl, {})) as stage:
            yield stage
