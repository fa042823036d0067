"""What differs on Windows. It is one file, so that one process compiles the kernels for every test."""

import re

import pytest
from PIL import Image

from support.fonts import block_font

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


def test_text_falls_back_to_a_font_that_the_user_installed(windows, tmp_path):
    data = block_font(tmp_path / "blocks.ttf", "\U0010fff0", 700).read_bytes()
    program = f"""
import os, pathlib
from p3d.backend import Text
folder = pathlib.Path(os.environ["LOCALAPPDATA"], "Microsoft", "Windows", "Fonts")
folder.mkdir(parents=True, exist_ok=True)
(folder / "\\u9f8d.TTF").write_bytes({data!r})
left, top, right, bottom = Text.of(("\\U0010fff0",), 1000).glyphs()[0].box
print(round(right - left), round(bottom - top), len(Text.of(("\\u2192fi",), 20).glyphs()))
"""
    assert windows.run("-c", program) == "700 600 2\n"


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
os.mkdir("猫")
os.chdir("猫")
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
    assert r"\u732b\screenshot-001.png" in printed
    with Image.open(windows.folder / "猫" / "screenshot-001.png") as picture:
        assert picture.getpixel((80, 60))[:3] == (200, 0, 0)


def test_a_live_page_is_served_and_closed(windows):
    program = "print(p3d.run_app3d(app, backend='web', open=False, wait=False))"
    address, steps = windows.run("-c", GAME + program).splitlines()
    assert "http://127.0.0.1:" in address
    assert steps == "3"


def test_a_busy_port_is_said_to_be_in_use(windows):
    program = """
import socket
with socket.create_server(("127.0.0.1", 0)) as busy:
    try:
        p3d.run_app3d(app, backend="web", port=busy.getsockname()[1], open=False, wait=False)
    except p3d.BackendUnavailable as error:
        print(error)
"""
    assert "(it is in use)" in windows.run("-c", GAME + program)


@pytest.mark.parametrize("name", ["é 猫.png", "a.jpg", "a.gif", "a.webp", "a.mp4", "a.svg", "a.html"])
def test_a_file_that_is_open_gets_the_same_bytes_as_a_new_one(windows, name):
    program = """
from pathlib import Path
path = Path(sys.argv[1])
def write(path):
    options = {} if path.suffix in (".svg", ".html") else {"backend": "software"}
    if path.suffix in (".gif", ".webp", ".mp4"):
        p3d.record(path, app, seconds=0.1, size=(32, 32), **options)
    else:
        p3d.save(path, cube, camera, size=(32, 32), **options)
write(Path("new") / path)
with path.open("rb"):
    write(path)
"""
    (windows.folder / "new").mkdir()
    # It is longer than what replaces it, so a tail that is left would show.
    (windows.folder / name).write_bytes(bytes(3_000_000))
    windows.run("-c", GAME + program, name)
    assert (windows.folder / name).read_bytes() == (windows.folder / "new" / name).read_bytes()
    assert {path.name for path in windows.folder.iterdir()} == {name, "new"}


def test_a_picture_is_kept_beside_a_file_that_its_reader_shares_with_no_writer(windows):
    program = """
import _winapi
FILE_SHARE_READ = 1
_winapi.CreateFile("a.png", _winapi.GENERIC_READ, FILE_SHARE_READ, 0, _winapi.OPEN_EXISTING, 0, 0)
try:
    p3d.save("a.png", cube, camera, size=(32, 32), backend="software")
except p3d.AssetError as error:
    print(error)
"""
    (windows.folder / "a.png").write_bytes(b"old")
    assert "a (2).png" in windows.run("-c", GAME + program)
    assert (windows.folder / "a.png").read_bytes() == b"old"
    with Image.open(windows.folder / "a (2).png") as picture:
        assert picture.getpixel((16, 16)) == (200, 0, 0, 255)


def test_tinyminecraft_saves_a_world_whose_file_is_open(windows):
    program = """
from pathlib import Path
from p3d_apps.minecraft._main import main
flags, world = ["--world", "a.world", "--backend", "software", "--size", "64x48"], Path("a.world")
first = main([*flags, "--frames", "2"])
with world.open("rb") as held:
    before = held.read()
    second = main([*flags, "--frames", "30"])
print(first, second, world.read_bytes() != before, main([*flags, "--frames", "2"]))
"""
    assert windows.run("-c", program).splitlines()[-1] == "0 0 True 0"
    assert [path.name for path in windows.folder.glob("*.world")] == ["a.world"]


def test_paths_are_printed_in_a_code_page_that_lacks_their_letters(windows):
    program = """
import sys
from p3d_apps.minecraft._main import main as minecraft
sys.exit(minecraft(["--world", "猫.world", "--backend", "gl", "--size", "64x48", "--frames", "2"]))
"""
    assert r"\u732b.world" in windows.run("-c", program, encoding="cp1251")


def test_data_is_kept_under_reserved_names_and_while_its_store_is_open(windows):
    program = """
import os, pathlib
os.environ["P3D_KEEP_DIR"] = "kept"
def runs(title):
    count = lambda computer, model: {"runs": model["runs"] + (computer.step == 0)}
    game = p3d.game3d(app.view, count, {"runs": 0}, title=title, keep=["runs"])
    return p3d.run_app3d(game, backend="gl", size=(64, 48), frames=3)["runs"]
print(runs("CON"))
[store] = pathlib.Path("kept").glob("*.json")
with store.open("rb"):
    print(runs("CON"), runs("CON"))
print(runs("CON"), runs("con"), runs('a:b?"'), len(list(store.parent.glob("*.json"))))
"""
    assert windows.run("-W", "error::UserWarning", "-c", GAME + program).split() == list("1234113")
