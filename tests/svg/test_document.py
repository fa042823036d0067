"""What the file is made of, and what shows where its faces meet."""

import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
import resvg_py
from PIL import Image

import p3d

CAMERA = p3d.camera((2, 2.5, 3.5), (0, 0, 0), fov=45)
ABOVE = p3d.camera((0.3, 4, 1), (0, 0, 0), up=(0.4, 0, -1), fov=30)
UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)
NOISE = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)


@pytest.fixture
def saved(tmp_path):
    def save(shapes, camera=CAMERA, **options):
        p3d.save(tmp_path / "x.svg", shapes, camera, size=(200, 150), **options)
        return (tmp_path / "x.svg").read_text("utf-8")

    return save


def pixels(text, zoom=1):
    png = resvg_py.svg_to_bytes(text, zoom=zoom, skip_system_fonts=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)


def elements(text, name):
    return ElementTree.fromstring(text).findall(f".//{{*}}{name}")


def tiles(side, step, shift=0.0):
    """Black squares that fill the view from `ABOVE`. With `shift`, they lie as bricks do."""
    places = [
        ((x + shift * z % 1) * step, 0, z * step) for x in range(-side, side) for z in range(-side, side)
    ]
    return p3d.instances(p3d.plane("black", step, step), places)


def test_a_cube_is_three_polygons_of_four_corners_with_plain_fills(saved):
    polygons = elements(saved(p3d.cube((200, 120, 40), 1), rendering=UNLIT), "polygon")
    assert [(len(each.get("points").split()), each.get("fill")) for each in polygons] == [(4, "#c87828")] * 3


def test_a_box_that_stands_on_a_floor_cuts_nothing(saved):
    assert len(elements(saved([p3d.plane("green", 9, 9), p3d.cube("red", 1).move_y(0.5)]), "polygon")) == 4


@pytest.mark.parametrize("zoom", [1, 3])
@pytest.mark.parametrize(
    "floor", [tiles(6, 0.5), tiles(6, 0.5, 0.37), tiles(40, 0.07)], ids=["grid", "bricks", "fine"]
)
def test_no_background_shows_between_opaque_faces(saved, floor, zoom):
    # With no strokes, a quarter of the white comes through along every edge.
    leaks = pixels(saved(floor, ABOVE, rendering=UNLIT), zoom)
    assert leaks.max() <= 5
    assert leaks.mean() < 1


def test_no_background_shows_between_textured_faces(saved):
    dark = p3d.textured_cube(NOISE // 64, 4)
    assert pixels(saved(dark, p3d.camera((3, 3.2, 3.4), (2, 2, 2), fov=15), rendering=UNLIT)).max() <= 16


def test_an_outline_is_not_fattened(saved):
    front = p3d.camera((0, 0, 99), (0, 0, 0), ortho=150)
    ink = 1 - pixels(saved(p3d.cube("black", 50).rotate(0, 30, 0), front, rendering=UNLIT))[..., 0] / 255
    assert ink.sum() == pytest.approx(50 * 50 * (np.cos(np.pi / 6) + 0.5), rel=0.005)


def test_no_stroke_sticks_out_of_an_enlarged_sphere(saved):
    text = saved(p3d.sphere("black", 1), rendering=UNLIT)
    bare = text.replace(' stroke="#000000"', "")
    assert bare != text
    assert ((pixels(text, 6) < 100) & (pixels(bare, 6) == 255)).sum() == 0


@pytest.mark.parametrize("thickness", [0.5, 1, 2, 4])
def test_a_thin_tube_is_not_fattened(saved, thickness):
    front = p3d.camera((0, 99, 0), (0, 0, 0), up=(0, 0, 1), ortho=150)
    text = saved(p3d.torus("black", 60, thickness / 2, segments=48), front, rendering=UNLIT)
    # Faces far thinner than a pixel let some white through, even when enlarged.
    ink = 1 - pixels(text, 6)[..., 0] / 255
    assert 0.7 < ink.sum() / 36 / (2 * np.pi * 60 * thickness) < 1.1


def test_translucent_faces_have_no_doubled_edges_and_no_lines(saved):
    shown = pixels(saved(tiles(6, 0.5).fade(0.5), ABOVE, rendering=UNLIT))
    assert np.abs(shown - 127.5).max() <= 1.5


def test_an_image_is_embedded_once_however_many_faces_show_it(saved):
    text = saved([p3d.textured_cube(NOISE, 1).move_x(x) for x in (-1.2, 0, 1.2)])
    assert len(elements(text, "image")) == 1
    assert len(elements(text, "use")) > 9


def test_a_texture_stays_sharp_when_enlarged_unless_it_is_smooth(saved):
    quad = p3d.textured_quad(NOISE[:2, :2], (-9, 9, 0), (9, 9, 0), (9, -9, 0), (-9, -9, 0))

    def colors(smooth):
        text = saved(
            quad, p3d.camera((0, 0, 5), (0, 0, 0), ortho=6), rendering=p3d.Rendering(smooth_textures=smooth)
        )
        return len(np.unique(pixels(text, 2).reshape(-1, 3), axis=0))

    assert colors(False) == 4
    assert colors(True) > 100


def test_two_pictures_share_an_id_only_where_it_means_the_same(saved):
    def named(color):
        root = ElementTree.fromstring(
            saved([p3d.background("white", top=color), p3d.textured_cube(NOISE, 1)])
        )
        return {each.get("id"): ElementTree.tostring(each) for each in root.findall(".//*[@id]")}

    red, blue = named("red"), named("blue")
    assert red.keys() != blue.keys()
    assert all(red[name] == blue[name] for name in red.keys() & blue.keys())


def test_another_process_writes_the_same_bytes(tmp_path):
    script = (
        "import sys, p3d\n"
        "shapes = [p3d.textured_cube(p3d.checker('red', 'white'), 1), p3d.sphere('blue', 0.7).fade(0.5),\n"
        "    p3d.instances(p3d.cube('green', 0.02), [(k / 999, 0.5, k % 9 / 9) for k in range(1100)])]\n"
        "p3d.save(sys.argv[1], shapes, size=(200, 150))"
    )
    runs = [
        subprocess.Popen(
            [sys.executable, "-c", script, tmp_path / f"{seed}.svg"],
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert (tmp_path / "1.svg").read_bytes() == (tmp_path / "2.svg").read_bytes()
