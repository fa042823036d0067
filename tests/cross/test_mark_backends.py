"""What the conformance suite leaves out about points and lines: uploads, windows, files and mirrors."""

import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest

import p3d
import p3d_software
from p3d._assets.loading import LoadedAssets
from p3d_core._frame.compiler import FrameCompiler
from p3d_software import _marks
from p3d_software._renderer import SoftwareRenderer

FRONT = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
CORNER = p3d.camera((2, 2.5, 3.5), (0, 0, 0))
random = np.random.default_rng(3)
POINTS, COLORS = random.normal(size=(9000, 3)), random.integers(0, 256, (9000, 3), np.uint8)
CLOUD = p3d.point_cloud("white", POINTS, colors=COLORS)
LINES = p3d.line_segments("white", 3 * POINTS[:60].reshape(-1, 2, 3), colors=COLORS[:30], width=2)


def software(shapes, camera=CORNER, size=(150, 140), scale=1, **options):
    views = [p3d.View(camera, p3d.whole, shapes)]
    compiler = FrameCompiler(LoadedAssets(), p3d_software.backend.features)
    return SoftwareRenderer(**options).render(compiler.compile(views, size, p3d.Rendering(), scale=scale))


@pytest.mark.parametrize("backend", ["software", "gl"])
def test_a_cloud_is_uploaded_once_however_it_is_moved_or_hidden(request, backend):
    if backend == "gl":
        request.getfixturevalue("gl")
    with p3d.Canvas((32, 32), backend) as canvas:
        canvas.draw(CLOUD, CORNER)
        assert canvas.stats.uploaded_bytes >= 16 * len(POINTS)
        for shape in (CLOUD.rotate_y(9), CLOUD.move_z(900), CLOUD.tint("red").fade(0.5)):
            canvas.draw(shape, FRONT)
            assert canvas.stats.uploaded_bytes == 0
        canvas.draw([], FRONT)
        assert canvas.stats.resident_bytes == 0


@pytest.mark.parametrize("alpha", [1, 0.4])
def test_the_rasterizers_agree_on_a_tangle(gl, alpha):
    scene = [CLOUD.fade(alpha), LINES.fade(alpha), p3d.cube("red", 2).fade(0.5), p3d.fog("gray", 2, 12)]
    theirs = np.asarray(p3d.render(scene, CORNER, size=(150, 140), backend="gl", antialias=False), int)
    assert (np.abs(software(scene) - theirs).max(axis=2) <= 4).mean() > 0.97


def test_multisampling_does_not_thin_small_points(gl):
    places = [(0.371 * x, 0.413 * y + 0.01 * x, 0) for x in range(-4, 5) for y in range(-4, 5)]
    picture = p3d.render(
        p3d.point_cloud("black", places), FRONT, size=(99, 99), backend="gl", antialias=False, msaa=4
    )
    assert (1 - np.asarray(picture)[..., 0] / 255).sum() == pytest.approx(81 * np.pi * 1.5**2, rel=0.06)


def test_software_gives_one_picture_on_any_threads_and_in_any_passes(monkeypatch):
    whole = software([CLOUD, LINES], threads=1)
    monkeypatch.setattr(_marks, "_MARKS_IN_A_PASS", 4500)
    assert np.array_equal(software([CLOUD, LINES], threads=3), whole)


def test_software_sorts_more_layers_than_a_pixel_keeps():
    depths = np.random.default_rng(4).permutation(80)
    colors = np.where(depths[:, None] < 40, (255, 0, 0), (0, 0, 255))
    stack = p3d.point_cloud("white", np.outer(depths / 40, (0, 0, 1)), colors=colors, size=6).fade(0.02)
    through = 0.98**40
    expected = (1 - through) * np.array([255 * through, 0, 255]) + 255 * through**2
    assert software([stack], FRONT, (8, 8))[4, 4, :3] == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize("antialias", [False, True])
def test_sizes_are_logical_on_a_dense_screen_and_a_window_smooths_lines(antialias):
    line = p3d.line_segments("black", [[(-9, -1.3, 0), (9, -0.7, 0)]], width=1.5)
    glass = p3d.point_cloud("white", [(0, 0, 1), (0, 0, 2)], colors=[(0, 255, 0), (9, 255, 0)]).fade(0.5)
    scene = [
        p3d.point_cloud("black", [(0, 1, 0)], size=10),
        line,
        glass,
        p3d.cube("lime", 0.5).glowing().fade(0.5),
    ]
    ink = 1 - software(scene, FRONT, (100, 100), scale=2, antialias=antialias)[..., 1] / 255
    assert (ink[:50].sum(), ink[50:].sum()) == pytest.approx((np.pi * 100, 300), rel=0.03)
    assert ((ink[50:] > 0) & (ink[50:] < 1)).any() == antialias


@pytest.mark.parametrize("backend", ["software", "svg", "raytrace"])
def test_marks_of_any_scale_and_in_a_wireframe_are_drawn(backend):
    wild = p3d.line_segments("blue", [[(0, 0, 0), (3e38, 0, 3e38)], [(0, 0, 5), (0, 0, 5)]]).move_y(-1)
    for scale in (1e-6, 1, 1e6):
        scene = [
            p3d.group3d([p3d.point_cloud("red", [(0, 0, 0)], size=6), p3d.cube("black", 2)]).scale(scale),
            wild,
        ]
        camera, wires = replace(CORNER, eye=CORNER.eye * scale), p3d.Rendering(wireframe=True)
        picture = p3d.render(
            scene[: 1 + (scale == 1)], camera, size=(60, 60), backend=backend, rendering=wires
        )
        assert picture.getpixel((29, 30))[:3] == (255, 0, 0)


def test_an_svg_file_has_true_circles_and_strokes(tmp_path):
    marks = [
        p3d.point_cloud("red", [(1, 1, 0)], size=5),
        p3d.line_segments("blue", [[(0, 0, 0), (1, -1, 0)]], width=2),
    ]
    p3d.save(tmp_path / "a.svg", marks, FRONT, size=(100, 100))
    (circle,), (line,), polygons = (
        [each.attrib for each in ET.parse(tmp_path / "a.svg").findall(f".//{{*}}{name}")]
        for name in ("circle", "line", "polygon")
    )
    assert (circle, polygons) == ({"cx": "75", "cy": "25", "r": "2.5", "fill": "#ff0000"}, [])
    assert [line[name] for name in ("x1", "y1", "x2", "y2", "stroke-width")] == ["50", "50", "75", "75", "2"]


def test_a_mirror_shows_a_point_that_it_would_see_edge_on():
    camera = p3d.camera((0, 5, 5), (0, 0, 0), ortho=6)
    scene = [p3d.plane("white", 9, 9).shiny(1), p3d.point_cloud("red", [(0, 1, 0)], size=12)]
    picture = p3d.render(scene, camera, size=(60, 60), backend="raytrace", antialias=False)
    rise = round(10 * 0.5**0.5)
    assert [picture.getpixel((30, 30 + y))[:3] for y in (-rise, rise - 1)] == [(255, 0, 0)] * 2


@pytest.mark.parametrize("backend", ["software", "gl", "svg"])
def test_a_lone_point_is_in_the_fitted_view(request, backend):
    if backend == "gl":
        request.getfixturevalue("gl")
    picture = p3d.render(p3d.point_cloud("blue", [(1, 1, 1)], size=6), size=(40, 30), backend=backend)
    assert picture.getpixel((20, 15)) == (0, 0, 255, 255)


@pytest.mark.parametrize("ortho", [0, 6])
def test_a_line_on_a_floor_shows_to_its_near_end_in_svg(ortho):
    camera = p3d.camera((0, 2.2, 7), (0, 1, 0), ortho=ortho)
    line = p3d.line_segments("black", [[(0, 0, -4), (0, 0, 4)]], width=2)
    alone, on_floor = (
        np.asarray(p3d.render(shapes, camera, size=(40, 280), backend="svg"))[:, 20, 0] < 60
        for shapes in (line, [p3d.plane("white", 60, 60), line])
    )
    assert alone.sum() > 40
    assert alone.sum() - on_floor.sum() <= 1
