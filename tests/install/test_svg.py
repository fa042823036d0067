"""The runtime with p3d-svg alone, without and with its extra."""

from xml.etree import ElementTree

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

PROGRAM = """
import sys, p3d
shapes = [p3d.cube((200, 0, 0), 1).glowing(), p3d.hud(p3d.words((0, 0, 200), "I", size=40).move_x(-24))]
try:
    p3d.save(sys.argv[1], shapes, p3d.camera((0, 0, 3), (0, 0, 0)), size=(64, 48), backend=sys.argv[2] or None)
except p3d.BackendUnavailable as error:
    print(error)
"""
HEAVY = {"numba", "llvmlite", "pygame", "pygame-ce", "moderngl", "glcontext", "glfw"}


def save(venv, file, backend=""):
    return venv.run(venv.python, "-c", PROGRAM, file, backend)


def test_alone_it_writes_svg_and_says_what_pixels_need(install):
    venv = install("p3d-svg")
    assert venv.packages() & {*HEAVY, "resvg-py"} == set()
    assert save(venv, "cube.svg") == ""
    [text] = ElementTree.parse(venv.folder / "cube.svg").findall(".//{*}text")
    assert "".join(text.itertext()) == "I"
    for backend in ("", "svg"):
        assert 'pip install ".[pixels]"' in save(venv, "cube.png", backend)
    assert not (venv.folder / "cube.png").exists()


def test_with_the_extra_it_draws_pixels_unasked(install):
    venv = install("p3d-svg", "pixels")
    assert venv.packages() & HEAVY == set()
    assert save(venv, "cube.png") == ""
    with Image.open(venv.folder / "cube.png") as image:
        assert (image.getpixel((32, 24)), image.getpixel((8, 24))) == ((200, 0, 0, 255), (0, 0, 200, 255))
