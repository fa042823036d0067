"""The renderer for windows: coarse at once, and finer while the view is still."""

from contextlib import closing

import numpy as np
import pytest

import p3d
from p3d._assets.loading import LoadedAssets
from p3d._plugins.selection import open_preview
from p3d_core._frame.compiler import FrameCompiler
from p3d_raytrace import _film

SIZE = (96, 64)
CAMERA = p3d.camera((3, 2, 4), (0, 0, 0))


def shapes(lift=0):
    """Made anew at each call, as a `view` does."""
    return [
        p3d.sphere(p3d.red, 0.8).shiny(0.3).move(0, 0.8, 0),
        p3d.cube(p3d.blue, 1).move(1.5, 0.5 + lift, 0),
        p3d.polygon3d(p3d.white, [(-3, 0, 3), (3, 0, 3), (3, 0, -3), (-3, 0, -3)]),
    ]


def whole(lift=0):
    return [p3d.View(CAMERA, p3d.whole, shapes(lift))]


def split():
    return [p3d.View(CAMERA, area, shapes(k)) for k, area in enumerate(p3d.split(2))]


def monitor():
    seen = p3d.view_texture(CAMERA, shapes(), 32)
    screen = p3d.textured_quad(seen, (-2, 2, 0), (2, 2, 0), (2, -2, 0), (-2, -2, 0)).glowing()
    return [p3d.View(CAMERA, p3d.whole, [screen])]


@pytest.fixture
def draw():
    compiler = FrameCompiler(LoadedAssets(), {"pbr"})
    with closing(open_preview("raytrace", {})) as renderer:
        yield lambda views: renderer.render(compiler.compile(views, SIZE, p3d.Rendering()))


@pytest.fixture
def runs(monkeypatch):
    """Grows by one for each run of samples."""
    runs, add = [], _film.Film.add
    monkeypatch.setattr(_film.Film, "add", lambda *a, **k: runs.append(1) or add(*a, **k))
    return runs


def settled(draw, views, runs):
    for _ in range(500):
        runs.clear()
        pixels = draw(views())
        if not runs:
            return pixels.astype(int)
    pytest.fail("it never stops tracing")


@pytest.mark.parametrize("views", [whole, split])
def test_equal_shapes_settle_on_the_smooth_picture_and_then_cost_no_rays(draw, runs, views):
    with p3d.Canvas(SIZE, "raytrace", antialias=True) as canvas:
        expected = canvas.draw(views())
    first = np.abs(draw(views()).astype(int) - expected).mean()
    assert np.abs(settled(draw, views, runs) - expected).mean() < first / 2


def test_a_change_shows_in_the_next_frame(draw, runs):
    before = settled(draw, whole, runs)
    at_once = draw(whole(1)).astype(int)
    after = settled(draw, lambda: whole(1), runs)
    changed = np.abs(before - after).max(axis=2) > 40
    assert np.abs(at_once - after)[changed].mean() < np.abs(at_once - before)[changed].mean()


def test_a_view_texture_and_the_picture_around_it_both_settle(draw, runs):
    with p3d.Canvas(SIZE, "raytrace", antialias=True) as canvas:
        expected = canvas.draw(monitor())
    first, last = draw(monitor()), settled(draw, monitor, runs)
    assert np.abs(last - expected).mean() < 1
    assert not np.array_equal(first, last)


def test_a_panorama_alone_refines_and_starts_again_when_it_turns(draw):
    def sky(turn):
        return [p3d.View(CAMERA, p3d.whole, [p3d.environment(p3d.studio(), turn=turn)])]

    for turn in (0, 120):
        wanted = np.asarray(p3d.render(sky(turn)[0].shapes, CAMERA, size=SIZE, backend="raytrace"), int)
        for _ in range(6):
            found = draw(sky(turn))
        assert np.abs(found - wanted).mean() < 0.5
