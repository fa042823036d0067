"""The runtime with p3d-web alone."""

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

PROGRAM = """
import p3d
cube = p3d.cube((200, 0, 0), 1).glowing()
p3d.save("cube.html", cube)
p3d.save("cube.png", cube, size=(64, 48))
app = p3d.game3d(lambda *_: (p3d.fit_camera(cube), cube), lambda _, n: n + 1, 0, stop=bool)
p3d.run_app3d(app, open=False, wait=False)
"""


def test_alone_it_writes_pages_draws_pixels_and_serves_a_game_unasked(install, chromium):
    venv = install("p3d-web")
    assert venv.packages() & {"websockets", "numba", "pygame", "moderngl", "playwright"} == {"websockets"}
    assert "http://127.0.0.1:" in venv.run(venv.python, "-c", PROGRAM)
    assert "#version 300 es" in (venv.folder / "cube.html").read_text("utf-8")
    with Image.open(venv.folder / "cube.png") as image:
        assert image.getpixel((32, 24)) == (200, 0, 0, 255)
