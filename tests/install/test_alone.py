"""The core with one backend, and nothing else."""

import numpy as np
import pytest
from PIL import Image

NEEDS = {"software": {"numba", "llvmlite", "pygame", "pygame-ce"}, "gl": {"moderngl", "glcontext", "glfw"}}
# With no backend named. The words need the font that the core depends on.
PROGRAM = """
import p3d
shapes = [p3d.cube(p3d.red, 1), p3d.sun(), p3d.hud(p3d.words(p3d.blue, "I", size=40).move_x(-24))]
p3d.save("cube.png", shapes, p3d.camera((0, 0, 3), (0, 0, 0)), size=(64, 48))
"""


@pytest.mark.parametrize("name", NEEDS)
def test_one_backend_alone_renders_and_brings_nothing_of_the_others(install, request, name):
    if name == "gl":
        request.getfixturevalue("gl")
    venv = install("packages/p3d-core", f"packages/p3d-{name}")
    venv.pip("check")
    others = {package for other in NEEDS if other != name for package in (f"p3d-{other}", *NEEDS[other])}
    assert venv.packages() & NEEDS[name]
    assert venv.packages() & {*others, "pytest"} == set()
    assert venv.run(venv.python, "-m", "p3d", "backends").split() == [name, "available"]

    venv.run(venv.python, "-c", PROGRAM)
    with Image.open(venv.folder / "cube.png") as image:
        red = 204 * (0.25 + 0.75 * 0.6 / np.linalg.norm([1, 1.3, 0.6]))
        assert image.getpixel((32, 24)) == pytest.approx((red, 0, 0, 255), abs=1)
        assert image.getpixel((8, 24)) == pytest.approx((0x34, 0x65, 0xA4, 255), abs=1)
