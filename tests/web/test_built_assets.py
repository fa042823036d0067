"""Images, text and sound files in a built site, where Python has no Pillow, fonts, miniaudio or sockets."""

import contextlib
import functools
import http.server
import json
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest

import p3d
from p3d._formats.images import read_image
from support.audio import ffmpeg, sine
from support.image_samples import write_image_samples

pytestmark = pytest.mark.slow

GAME = """
import base64, json, pathlib, js, numpy, p3d
from p3d._assets.loading import LoadedAssets

def attempt(action):
    try:
        return action()
    except p3d.P3dError as error:
        return str(error)

def pixels(src):
    return attempt(lambda: LoadedAssets().bitmap(p3d.texture(src)).pixels.tolist())

def drawn(shape):
    return LoadedAssets().sprites([shape], (200, 100), 1)[0].bitmap.pixels.tolist()

report = {path.name: pixels(path) for path in pathlib.Path("images").iterdir()}
report["embedded"] = pixels(p3d.embedded_texture("a", base64.b64encode(open("images/plain.jpg", "rb").read()).decode()))
report["url"], report["missing"] = (pixels(f"{js.location.origin}/{name}") for name in ("plain.jpg", "gone.png"))
report["masked"] = pixels(numpy.ma.masked_equal(numpy.array([[7, 9]], "uint8"), 9))
report["hud"] = drawn(p3d.image(80, 30, "images/plain.bmp"))
report["emoji"] = drawn(p3d.words("blue", "\\U0001f34e", size=40))
report["han"] = drawn(p3d.words("blue", "\\u4e00", size=40, outline="red"))
report["model"] = len(p3d.load_model("box.glb").triangles())
report["seconds"] = [(p3d.sound(f"a.{kind}") + p3d.tone(1, 1)).seconds for kind in ("wav", "ogg", "mp3", "flac")]
report["render"] = attempt(lambda: p3d.render(p3d.cube("red", 1)))
# It is longer than what a page lets one print say.
js.console.log(json.dumps(report))
"""


@contextlib.contextmanager
def hosting(folder):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("game")
    (folder / "images").mkdir()
    write_image_samples(folder / "images")
    p3d.save(folder / "box.glb", p3d.textured_cube(folder / "images/plain.jpg", 1))
    sounds = [folder / f"a.{kind}" for kind in ("wav", "ogg", "mp3", "flac")]
    ffmpeg(
        "-f", "f32le", "-ar", "44100", "-i", "-", *sounds, given=sine(400, 2, 44_100).astype("f4").tobytes()
    )
    (folder / "game.py").write_text(GAME)
    return folder


@pytest.fixture(scope="module")
def report(game, browser, tmp_path_factory):
    """What the game prints in a browser without JSPI, where Python can wait for nothing."""
    site = tmp_path_factory.mktemp("built") / "site"
    command = [sys.executable, "-m", "p3d", "build", "game.py", "--web", "-o", site]
    subprocess.run(command, cwd=game, check=True, timeout=300)
    shutil.copy(game / "images/plain.jpg", site)
    index, key = site / "index.html", "&quot;target&quot;"
    text = index.read_text("utf-8")
    assert key in text
    index.write_text(text.replace(key, f"&quot;jspi&quot;: false, {key}"), "utf-8")
    with hosting(site) as address, contextlib.closing(browser.new_page()) as page:
        with page.expect_console_message(lambda message: message.type == "log", timeout=120_000) as said:
            page.goto(address)
            page.locator("#loading").wait_for(state="hidden", timeout=120_000)
            assert page.locator("#error pre").text_content() == ""
        return json.loads(said.value.text)


def visible(pixels):
    pixels = np.array(pixels, int)
    return pixels * (pixels[..., 3:] > 0)


def test_image_files_give_the_pixels_or_the_errors_of_a_desktop(game, report):
    for path in (game / "images").iterdir():
        try:
            expected = read_image(str(path))
        except p3d.P3dError as error:
            assert str(error).split(path.name)[1].split("(")[0] in report[path.name]
        else:
            assert np.array_equal(visible(report[path.name]), visible(expected)), path.name


def test_images_come_from_code_addresses_and_models(report):
    assert report["embedded"] == report["url"] == report["plain.jpg"]
    assert "the server answered 404" in report["missing"]
    assert report["model"] == 12
    assert report["masked"] == [[[7, 7, 7, 255], [0, 0, 0, 0]]]


def test_a_hud_image_is_stretched_as_on_a_desktop(game, report):
    from PIL import Image

    with Image.open(game / "images/plain.bmp") as image:
        expected = np.asarray(image.resize((80, 30), Image.Resampling.BILINEAR))
    assert np.abs(np.array(report["hud"])[1:-1, 1:-1, :3] - expected).max() <= 1


def test_the_browsers_fonts_draw_a_red_apple_and_the_flat_stroke_of_chinese_one(report):
    apple, one = np.array(report["emoji"]), np.array(report["han"])
    red, green, blue, _ = apple[apple[..., 3] == 255].mean(axis=0)
    assert red > 1.5 * max(green, blue)
    rows, columns = np.nonzero((one == (0, 0, 255, 255)).all(axis=2))
    assert np.ptp(columns) > 28 > 4 * np.ptp(rows)
    assert (one == (255, 0, 0, 255)).all(axis=2).any()


def test_sound_files_have_their_lengths(report):
    assert report["seconds"] == pytest.approx([3] * 4, abs=1e-4)


def test_render_says_why_it_makes_no_picture(report):
    assert "inside a web page" in report["render"]
