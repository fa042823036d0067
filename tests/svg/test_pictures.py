"""Rasterized by resvg, a document shows what the software backend does."""

import contextlib
import io
import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import resvg_py
from PIL import Image

import p3d
import p3d_software
from p3d._assets.loading import LoadedAssets
from p3d._output.arguments import views_of
from p3d_core._frame.compiler import FrameCompiler
from p3d_svg._document import document

APPS = Path(__file__).parents[2] / "apps"
# A shader is for GL alone.
EXAMPLES = [path for path in sorted(APPS.glob("examples/*.py")) if "p3d_gl" not in path.read_text("utf-8")]
SIZE = (400, 300)
FLAT = p3d.Rendering(p3d.Shading.FLAT)
CAMERA = p3d.camera((3, 4, 6), (0, 0, 0), fov=45)


def frame_of(what, camera=None, rendering=FLAT):
    return FrameCompiler(LoadedAssets()).compile(views_of("", what, camera, SIZE, 0.7), SIZE, rendering)


def evenly_lit(frame, mipmaps=True):
    """With flat shading, and without the shadows, lamps and fog that vary across a face."""

    def batch(old):
        if old.texture is None:
            return old
        inner = old.texture.frame and evenly_lit(old.texture.frame, mipmaps)
        return replace(
            old, texture=replace(old.texture, frame=inner, mipmaps=mipmaps and old.texture.mipmaps)
        )

    def view(old):
        suns = tuple(
            replace(each, shadows=False, shadow_maps=()) for each in old.lights if each.kind == "sun"
        )
        rendering = replace(old.rendering, shading=p3d.Shading.FLAT)
        return replace(
            old, lights=suns, fog=None, batches=tuple(map(batch, old.batches)), rendering=rendering
        )

    return replace(frame, views=tuple(map(view, frame.views)))


def software(frame):
    with contextlib.closing(p3d_software.backend.renderer()) as renderer:
        return renderer.render(frame).astype(int)


def rasterized(frame, cropped=False):
    png = resvg_py.svg_to_bytes(document(frame, cropped), skip_system_fonts=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA"), int)


def agreement(frame, cropped=False):
    """The share of pixels within 3/255, of those away from edges and from shrunken textures."""
    expected = software(evenly_lit(frame))
    pixels = rasterized(evenly_lit(frame), cropped)
    around = np.lib.stride_tricks.sliding_window_view(
        np.pad(expected, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1)
    )
    judged = np.ptp(around, axis=(3, 4)).max(axis=2) <= 6
    judged &= np.abs(software(evenly_lit(frame, mipmaps=False)) - expected).max(axis=2) <= 1
    # A checkered floor that runs to the horizon leaves about half of a picture to judge.
    assert judged.mean() > 0.4
    return (np.abs(pixels - expected).max(axis=2) <= 3)[judged].mean()


@pytest.mark.slow
@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_every_example(path):
    app = runpy.run_path(str(path))["app"]
    frame = frame_of(app, None, replace(app.rendering, shading=p3d.Shading.FLAT))
    # SVG only imitates additive light, and the error grows with each of a cloud's many layers.
    views = [
        replace(view, batches=tuple(b for b in view.batches if b.blend != "add" or b.triangle_count < 10_000))
        for view in frame.views
    ]
    assert agreement(replace(frame, views=tuple(views)), cropped=True) >= 0.99


@pytest.mark.parametrize("smooth", [False, True])
def test_cropped_textures_show_what_the_file_does(smooth):
    image = np.random.default_rng(0).integers(0, 256, (80, 80, 3), np.uint8)
    frame = frame_of(p3d.textured_cube(p3d.texture(image, smooth=smooth), 2), CAMERA)
    assert document(frame, cropped=True).count("<image") > 10
    assert (np.abs(rasterized(frame, cropped=True) - rasterized(frame)).max(axis=2) > 2).mean() < 1e-3


STICK = p3d.box("white", 5, 0.3, 0.7).rotate(0, 0, 12).move_z(0.9)
HARD = {
    "a small box on a large floor": [p3d.plane("green", 40, 40), p3d.cube("red", 1).move(-1, 0.5, -2)],
    "boxes through each other": [p3d.box("red", 4, 1, 1), p3d.box("blue", 1, 2, 3).rotate(20, 30, 10)],
    "three sticks in a ring": [
        p3d.instances(STICK, [(0, 0, 0)], rotations=[(0, 120 * k, 0)], colors=[color])
        for k, color in enumerate([(255, 0, 0), (0, 200, 0), (0, 0, 255)])
    ],
}


@pytest.mark.parametrize("name", HARD)
def test_what_sorting_by_depth_gets_wrong(name):
    assert agreement(frame_of(HARD[name], CAMERA)) >= 0.999


@pytest.mark.parametrize("seed", range(6))
def test_random_boxes_that_cut_through_each_other(seed):
    random = np.random.default_rng(seed)
    boxes = [
        p3d.box(tuple(random.integers(0, 256, 3)), *random.uniform(0.4, 3, 3))
        .rotate(*random.uniform(0, 360, 3))
        .move(*random.uniform(-1.5, 1.5, 3))
        for _ in range(12)
    ]
    camera = replace(CAMERA, ortho=6) if seed % 2 else CAMERA
    assert agreement(frame_of(boxes, camera)) >= 0.999


@pytest.mark.parametrize("fade", [1, 0.5])
def test_a_texture_on_a_concave_face_with_vertex_colours(fade):
    points = np.array([(-2, 0, 2), (0, 0, 0.5), (2, 0, 2), (0, 0, -2)])
    image = np.random.default_rng(0).integers(0, 256, (3, 3, 3), np.uint8)
    colors = (200 + 25 * points[:, [0, 2, 0]]) if fade == 1 else None
    shape = p3d.mesh("white", points, [range(4)], uvs=points[:, ::2] / 4 + 0.5, colors=colors, texture=image)
    assert agreement(frame_of(shape.fade(fade), CAMERA)) >= 0.999


def test_a_texture_that_repeats_many_times():
    points = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * 9
    image = np.random.default_rng(0).integers(0, 256, (2, 2, 3), np.uint8)
    texture = p3d.texture(image, smooth=False, repeat=True)
    floor = p3d.mesh("white", points, [range(4)], uvs=points[:, ::2] / 2, texture=texture)
    assert agreement(frame_of(floor, p3d.camera((1, 9, 1), (0, 0, 0), ortho=12))) >= 0.99


def test_a_texture_that_repeats_to_the_horizon_is_drawn_near_by_and_grey_far_away():
    points = np.array([(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]) * 400
    texture = p3d.texture(
        np.array([[(0,) * 3, (200,) * 3], [(200,) * 3, (0,) * 3]], np.uint8), smooth=False, repeat=True
    )
    floor = p3d.mesh("white", points, [range(4)], uvs=points[:, ::2], texture=texture).glowing()
    ours, theirs = (
        np.asarray(p3d.render(floor, p3d.camera((0, 2, 0), (0, 2, -1)), size=(160, 120), backend=name), int)[
            ..., 0
        ]
        for name in ("svg", "software")
    )
    assert np.abs(ours[62:65] - 100).mean() < 10
    assert ((ours[100:] > 100) == (theirs[100:] > 100)).mean() > 0.9


def test_a_wireframe():
    assert agreement(frame_of(p3d.cube("red", 3), CAMERA, replace(FLAT, wireframe=True))) >= 0.999
