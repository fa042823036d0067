"""What differs on Windows. It is one file, so that one process compiles the kernels for every test."""

import re

import pytest
from PIL import Image

pytestmark = pytest.mark.slow

GAME = """
import sys, p3d
cube, camera = p3d.cube((200, 0, 0), 1).glowing(), p3d.camera((0, 0, 3), (0, 0, 0))
app = p3d.game3d(lambda *_: (camera, cube), lambda _, steps: steps + 1, 0, stop=lambda steps: steps == 3)
"""


@pytest.mark.parametrize("backend", ["software", "gl"])
def test_a_backend_passes_the_conformance_suite(windows, backend):
    report = windows.run("-m", "p3d.backend.conformance", backend, "-q")
    assert int(re.search(r"(\d+) passed", report)[1]) > 100


@pytest.mark.parametrize("backend", ["software", "gl", "raytrace"])
def test_windows_open_and_close_beside_a_canvas(windows, backend):
    program = """
with p3d.Canvas((32, 32), sys.argv[1]) as canvas:
    for _ in range(2):
        print(p3d.run_app3d(app, backend=sys.argv[1], size=(161, 120)), *canvas.draw(cube, camera)[16, 16])
"""
    assert windows.run("-c", GAME + program, backend).splitlines() == ["3 200 0 0 255"] * 2


def test_an_opengl_canvas_outlives_the_thread_that_made_it(windows):
    program = """
import time
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(1) as pool:
    canvas = pool.submit(p3d.Canvas, (32, 32), "gl").result()
# The system ends a thread a moment after Python does.
time.sleep(1)
print(*canvas.draw(cube, camera)[16, 16])
"""
    assert windows.run("-c", GAME + program) == "200 0 0 255\n"


def test_a_closed_opengl_canvas_leaves_no_thread(windows):
    program = """
import threading
with p3d.Canvas((32, 32), "gl") as canvas:
    canvas.draw(cube, camera)
for thread in set(threading.enumerate()) - {threading.main_thread()}:
    thread.join(60)
print(threading.active_count())
"""
    assert windows.run("-c", GAME + program) == "1\n"


def test_f12_prints_the_scene_in_a_code_page_that_lacks_its_signs(windows):
    program = """
import ctypes, numpy as np
shapes = p3d.instances(cube, np.zeros((2, 3))).tag("Счёт é")
def update(computer, steps):
    if steps == 1:
        user32 = ctypes.windll.user32
        # WM_KEYDOWN, with the virtual key and the scancode of F12.
        user32.PostMessageW(user32.FindWindowW("GLFW30", "p3d"), 0x100, 0x7B, 0x58 << 16)
    return steps + 1
game = p3d.game3d(lambda *_: (camera, shapes), update, 0, stop=lambda _: os.path.exists("screenshot-001.png"))
p3d.run_app3d(game, backend="gl", size=(160, 120), title="p3d")
"""
    printed = windows.run("-c", f"import os{GAME}{program}", encoding="cp1251")
    assert "instances x2" in printed
    assert r"Счёт \xe9" in printed
    with Image.open(windows.folder / "screenshot-001.png") as picture:
        assert picture.getpixel((80, 60))[:3] == (200, 0, 0)
