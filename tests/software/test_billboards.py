"""Crowds of billboards are drawn as rectangles, and look as their triangles do."""

from dataclasses import replace

import numpy as np
import pytest

import p3d
import p3d_software
from p3d._assets.loading import LoadedAssets
from p3d.backend import Instances
from p3d_core._frame.compiler import FrameCompiler
from p3d_software import _billboards
from p3d_software._renderer import SoftwareRenderer

SIZE = (203, 131)
EYE = p3d.camera((2, 3, 7), (0, 0, 0))
PIXELS = np.random.default_rng(0).integers(0, 256, (8, 16, 4), np.uint8)
WALL = p3d.box("blue", 3, 3, 0.2).rotate(0, 20, 30)


def crowd(count=600, largest=0.7, additive=False, image=PIXELS, seed=1):
    chance = np.random.default_rng(seed)
    sprite = p3d.billboard(image, 1, 0.6).material(additive=additive)
    places, colors = chance.uniform(-4, 4, (count, 3)), chance.uniform(0.1, 0.9, (count, 4))
    return p3d.instances(sprite, places, scales=chance.uniform(0, largest, count), colors=colors)


def frame_of(shapes, camera=EYE, area=p3d.whole):
    compiler = FrameCompiler(LoadedAssets(), p3d_software.backend.features)
    return compiler.compile([p3d.View(camera, area, shapes)], SIZE, p3d.Rendering())


def as_triangles(frame):
    [view] = frame.views
    batches = [
        replace(each, instances=Instances(each.instances.matrices, each.instances.colors))
        for each in view.batches
    ]
    return replace(frame, views=(replace(view, batches=tuple(batches)),))


def drawn(frame, threads=2, antialias=False):
    pixels = np.empty((*SIZE[::-1], 4), np.uint8)
    SoftwareRenderer(threads, antialias).render_into(frame, pixels)
    return pixels.astype(int)


NIGHT = p3d.background("black")
SCENES = {
    "translucent": lambda: frame_of([WALL, crowd()]),
    "additive": lambda: frame_of([NIGHT, WALL, crowd(additive=True)]),
    "tiny": lambda: frame_of([NIGHT, crowd(9000, 0.2, additive=True)]),
    "around the eye": lambda: frame_of([crowd(100, 2)], p3d.camera((0, 0, 1), (1, 0, 0), near=0.5, far=4)),
    "two looks": lambda: frame_of([NIGHT, crowd(), crowd(99, additive=True, image=PIXELS[:4], seed=2)]),
    "fog": lambda: frame_of([p3d.fog("gray", 4, 12), crowd(), crowd(additive=True, seed=2)]),
    "no background": lambda: frame_of([p3d.background(None), crowd(), crowd(additive=True, seed=2)]),
    "orthographic": lambda: frame_of([WALL, crowd()], p3d.camera((2, 3, 7), (0, 0, 0), ortho=6)),
    "moved": lambda: frame_of([crowd().scale(-1, 2, 0.5).rotate(10, 20, 30).move(1, 0, 0)]),
    "half of the frame": lambda: frame_of([WALL, crowd()], area=p3d.split(2)[1]),
}


@pytest.mark.parametrize("scene", SCENES)
def test_they_look_as_their_triangles_do(scene):
    frame = SCENES[scene]()
    assert _billboards._chosen(frame.views[0]) == [each for each in frame.views[0].batches if each.billboard]
    ours, theirs = drawn(frame), drawn(as_triangles(frame))
    assert len(np.unique(theirs[..., 0])) > 50
    assert (np.abs(ours - theirs).max(axis=2) <= 2).mean() > 0.995
    assert (ours == drawn(frame, threads=1)).all()


def test_a_caster_out_of_sight_may_show_billboards_of_its_own():
    shown = p3d.view_texture(EYE, [p3d.background(None), crowd(900, seed=7)], 64)
    ground, monitor = p3d.plane("gray", 20, 20).move(0, -4, 0), p3d.textured_cube(shown, 3).move(9, 9, 5)
    frame = frame_of([p3d.sun(), ground, monitor, crowd(additive=True)])
    assert frame.views[0].culled
    assert (np.abs(drawn(frame) - drawn(as_triangles(frame))).max(axis=2) <= 2).mean() > 0.995


def test_an_edge_in_front_of_them_is_still_smoothed():
    frame = frame_of([NIGHT, WALL, crowd(largest=2, additive=True).move(0, 0, -6)])
    smooth = drawn(frame, antialias=True)
    assert (np.abs(smooth - drawn(as_triangles(frame), antialias=True)).max(axis=2) <= 2).mean() > 0.998
    assert (np.abs(smooth - drawn(frame)).max(axis=2) > 20).sum() > 50


def test_one_covers_the_pixels_whose_centres_it_holds():
    # One unit is one pixel, and the middle of the view is the centre of pixel (101, 65).
    sprite = p3d.billboard(np.full((1, 1, 3), 255, np.uint8), 5, 3).material(additive=True)
    many = p3d.instances(sprite, [(27, 1, 0)] + [(1e4, 0, 0)] * 99)
    pixels = drawn(frame_of([NIGHT, many], p3d.camera((0, 0, 9), (0, 0, 0), ortho=SIZE[1])))
    expected = np.zeros(SIZE[::-1])
    expected[63:66, 126:131] = 255
    assert (pixels[..., 0] == expected).all()


@pytest.mark.parametrize("limit", [1 << 26, 100])
def test_large_ones_get_more_room_in_the_tiles_or_become_triangles(monkeypatch, limit):
    monkeypatch.setattr(_billboards, "_MOST_ITEMS", limit)
    frame = frame_of([crowd(100, 9)])
    assert (np.abs(drawn(frame) - drawn(as_triangles(frame))).max(axis=2) <= 2).mean() > 0.99


@pytest.mark.parametrize("wild", [1e-300, 1e30, 1e300])
def test_wild_sizes_and_places_do_no_harm(wild):
    sprite = p3d.billboard(PIXELS, 1, 1).material(additive=True)
    places = np.random.default_rng(0).choice([0, wild, -wild], (600, 3))
    frame = frame_of([NIGHT, p3d.instances(sprite, places, scales=places[::-1, 0])])
    assert (drawn(frame)[..., 3] == 255).all()
