"""The pixels of text, against FreeType and the fonts' own pictures; and text with a library missing."""

import io
import subprocess
import sys

import numpy as np
import pytest
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

import p3d
from p3d._assets.hud_raster import words_raster
from p3d.backend import Text
from p3d_core._scene2d.forms import Words
from support.fonts import EMOJI, block_font, needs_system_fonts


def drawn(text, size, font=None, window=None):
    """RGBA, by default from 2 sizes above the baseline to 1 below it, and 3 sizes along."""
    y = int(Text.of((text,), size, font=font).baselines[0])
    left, top, right, bottom = window or (0, -2 * size, 3 * size, size)
    return words_raster(Words(p3d.black, (text,), size, "left", font), 1).draw(
        (left, top + y, right, bottom + y)
    )


def elsewhere(tmp_path, missing, text):
    """The alpha that `drawn(text, 40)` has in a Python that lacks a library."""
    program = f"""
import sys
sys.modules[{missing!r}] = None
import numpy, p3d
from p3d._assets.hud_raster import label_pixels, words_raster
from p3d._assets.loading import LoadedAssets
from p3d.backend import Text
from p3d_core._scene2d.forms import Words
from p3d_core._surface.texture import TextSource
text = {text!a}
y = int(Text.of((text,), 40).baselines[0])
numpy.save("ink.npy", words_raster(Words(p3d.black, (text,), 40, "left", None), 1).draw((0, y - 80, 120, y + 40)))
assert LoadedAssets().sprites([p3d.words("red", text, size=size) for size in (0.01, 20, 900)], (99, 99), 1)
assert label_pixels(TextSource((text,))).any()
"""
    subprocess.run([sys.executable, "-W", "error", "-c", program], cwd=tmp_path, check=True, timeout=120)
    return np.load(tmp_path / "ink.npy")[..., 3].astype(int)


@pytest.mark.parametrize("size", [9, 13, 40])
@pytest.mark.parametrize("char", "ag8W")
def test_a_glyph_covers_what_freetypes_does(char, size):
    fine = Image.new("L", (3 * size * 16, 3 * size * 16))
    font = ImageFont.FreeTypeFont(Text.of((), 1).file, size * 16)
    ImageDraw.Draw(fine).text((0, 2 * size * 16), char, 255, font, anchor="ls")
    expected = np.asarray(fine.reduce(16), int)
    assert abs(drawn(char, size)[..., 3] - expected).sum() < 0.1 * expected.sum()


@pytest.mark.parametrize("size", [20, 1500])
def test_a_block_has_its_exact_area_at_any_size(tmp_path, size):
    font = str(block_font(tmp_path / "own.ttf", "a", 525))
    alpha = drawn("a", size, font, (-5, -size, size, 5))[..., 3]
    assert alpha.sum() / 255 == pytest.approx(0.525 * 0.6 * size**2, rel=0.002)
    assert alpha[size - 1, 5] == 255
    assert not alpha[size:].any()


def test_layers_of_colour_are_painted_the_right_way_up(tmp_path):
    font = str(block_font(tmp_path / "own.ttf", "a", colors=[(1, 0, 0, 0.6), (0, 0, 1, 1)]))
    pixels = drawn("a", 40, font)
    assert pixels[62, 10].tolist() == pytest.approx([255, 0, 0, 153], abs=2)
    assert pixels[74, 10].tolist() == [0, 0, 255, 255]
    assert np.count_nonzero(pixels[..., 3] > 100) == 20 * 24


@needs_system_fonts
@pytest.mark.parametrize("char", "🎮🍎")
def test_an_emoji_is_the_fonts_own_picture(char):
    with TTFont(EMOJI) as font:
        (strike,), name = font["CBLC"].strikes, font.getBestCmap()[ord(char)]
        glyph = font["CBDT"].strikeData[0][name]
        expected = np.array(Image.open(io.BytesIO(glyph.imageData)).convert("RGBA"), int)
    x, y = glyph.metrics.BearingX, -glyph.metrics.BearingY
    found = drawn(
        char, strike.bitmapSizeTable.ppemY, None, (x, y, x + expected.shape[1], y + expected.shape[0])
    )
    assert abs(found[..., 3] - expected[..., 3]).max() < 10
    assert abs(found - expected)[expected[..., 3] == 255].max() < 10


@needs_system_fonts
def test_text_and_emoji_need_no_pillow(tmp_path):
    assert np.array_equal(elsewhere(tmp_path, "PIL", "a→🎮"), drawn("a→🎮", 40)[..., 3])


@pytest.mark.parametrize(
    "text",
    [
        "Hé 8",
        "→∈\xad✔",
        pytest.param("(אב)", marks=needs_system_fonts),
        pytest.param("你好", marks=needs_system_fonts),
    ],
)
def test_with_no_harfbuzz_text_that_needs_no_shaping_looks_the_same(tmp_path, text):
    expected = drawn(text, 40)[..., 3]
    assert abs(elsewhere(tmp_path, "uharfbuzz", text) - expected).sum() < 0.05 * expected.sum()


@needs_system_fonts
@pytest.mark.parametrize("backend", ["software", "svg", "2d"])
def test_a_label_has_its_colour_and_its_emoji_their_own(backend):
    label, camera = p3d.label3d((0, 0, 200), "H😀", 2), p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
    if backend == "2d":
        label, backend = p3d.hud(p3d.render3d_to_2d(camera, p3d.Screen(200, 200), label)), "software"
    pixels = np.asarray(p3d.render(label, camera, size=(200, 200), backend=backend))[..., :3].astype(int)
    assert (np.abs(pixels - (0, 0, 200)).max(axis=2) < 3).sum() > 500
    assert ((pixels[..., 0] > 230) & (pixels[..., 1] > 170) & (pixels[..., 2] < 90)).sum() > 2000
