"""Files and pixels, from `save`, `render` and the command."""

import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

import p3d

FRONT = p3d.camera((0, 0, 3), (0, 0, 0), ortho=4)
SCRIPT = """
import p3d
cube = lambda time: [p3d.cube((250, 0, 0), 1).glowing().move(time, 0, 0)]
app = p3d.game3d(lambda computer, _: (p3d.camera((2, 3, 4), (0, 0, 0)), cube(computer.time)), lambda c, m: m, 0)
"""


def test_a_cube_is_three_polygons_at_the_size_asked_for(tmp_path, monkeypatch):
    monkeypatch.setenv("P3D_BACKEND", "software")
    p3d.save(tmp_path / "x.svg", p3d.cube(p3d.red, 1), p3d.camera((2, 3, 4), (0, 0, 0)), size=(64, 48))
    root = ElementTree.parse(tmp_path / "x.svg").getroot()
    assert (root.tag, root.get("width"), root.get("height")) == (
        "{http://www.w3.org/2000/svg}svg",
        "64",
        "48",
    )
    assert len(root.findall(".//{*}polygon") + root.findall(".//{*}path")) == 3


def test_the_command_writes_the_same_bytes_as_save(tmp_path):
    (tmp_path / "slide.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "p3d", "render", "slide.py", "-o", "command.svg", "--at", "1"]
    subprocess.run(command, cwd=tmp_path, check=True)
    exec(SCRIPT, names := {})
    for at in (0, 1):
        p3d.save(tmp_path / f"{at}.svg", names["app"], at=at)
    start, later, written = ((tmp_path / f"{name}.svg").read_bytes() for name in (0, 1, "command"))
    assert start != written == later


@pytest.mark.parametrize(("antialias", "edge"), [(True, 191), (False, 255)])
def test_pixels_have_straight_alpha_and_smooth_edges_if_asked(antialias, edge):
    # Ten pixels to a unit, so the square's left edge leaves three quarters of column 10 covered.
    shapes = [p3d.background(None), p3d.cube((200, 100, 0), 2).glowing().move(0.025, 0, 0)]
    pixels = np.asarray(p3d.render(shapes, FRONT, size=(40, 40), backend="svg", antialias=antialias))
    assert pixels[20, 20].tolist() == [200, 100, 0, 255]
    assert pixels[20, 5, 3] == 0
    assert pixels[20, 10, :3] == pytest.approx((200, 100, 0), abs=2)
    assert pixels[20, 10, 3] >= edge - 2
    assert (len(np.unique(pixels[..., 3])) > 2) == antialias


def test_words_are_rasterized_in_the_font_of_the_core():
    shapes = p3d.hud(p3d.words(p3d.black, "Hxg", size=40))
    ours, theirs = (
        np.asarray(p3d.render(shapes, FRONT, size=(100, 60), backend=name))[..., 0] < 128
        for name in ("svg", "software")
    )
    assert (ours & theirs).sum() > 0.7 * (ours | theirs).sum() > 0
