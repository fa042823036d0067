"""Words and labels in SVG: outlines where the software backend draws them, and real text over them."""

import random
import unicodedata
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import p3d
from p3d.backend import Text, flat_polygons
from p3d_svg._markup import Definitions
from p3d_svg._text import text_element
from support.fonts import SCRIPTS, needs_system_fonts

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
SVG = "{http://www.w3.org/2000/svg}"
SIZE = (240, 160)
UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)


def saved(tmp_path, shapes):
    p3d.save(tmp_path / "x.svg", shapes, camera=CAMERA, size=SIZE)
    return ElementTree.parse(tmp_path / "x.svg").getroot()


def texts(root):
    return [[line.text for line in text] for text in root.iter(SVG + "text")]


def ink(shapes, backend):
    shapes = [shapes, p3d.background(p3d.white)]
    pixels = p3d.render(shapes, camera=CAMERA, size=SIZE, rendering=UNLIT, backend=backend, antialias=False)
    return 1 - np.asarray(pixels, float)[..., 0] / 255


def assert_same_ink(shapes):
    svg, software = ink(shapes, "svg"), ink(shapes, "software")
    assert software.sum() > 50
    error = abs(svg - software).sum()
    assert error < 0.35 * software.sum()
    assert all(error < abs(np.roll(svg, step, axis) - software).sum() for step in (-1, 1) for axis in (0, 1))


def test_words_and_labels_are_text(tmp_path):
    shapes = [p3d.label3d(p3d.black, "Mars", 1), p3d.hud(p3d.words(p3d.black, ' a  b\n<script>&"]]>'))]
    assert texts(saved(tmp_path, shapes)) == [["Mars"], [" a  b", '<script>&"]]>']]


@pytest.mark.filterwarnings("ignore:no font has a glyph")
def test_any_string_stays_text(tmp_path):
    parts = [
        *"<>&\"' \0\1\x1b\x7f\ud800\udfff\ufffe\uffffé😀\\",
        "]]>",
        "</text>",
        "<!--",
        "&amp;",
        "<script>",
    ]
    chance = random.Random(4)
    for _ in range(15):
        text = "x" + "".join(chance.choices(parts, k=6))
        root = saved(tmp_path, [p3d.label3d(p3d.black, text, 0.3), p3d.hud(p3d.words(p3d.black, text))])
        lost = "\0\1\x1b\ud800\udfff\ufffe\uffff"
        expected = unicodedata.normalize("NFC", text).translate(dict.fromkeys(map(ord, lost), "\ufffd"))
        assert texts(root) == [[expected]] * 2


def test_a_font_family_stays_one_css_string():
    text = Text.of(("a",), 10)._replace(family="'\"><x>&\\\0", style="SemiBold Italic")
    markup = text_element(text, (1, 0, 0, 0, 1, 0), (0, 0, 0, 1), Definitions())
    element = ElementTree.fromstring(f'<g xmlns:xlink="xlink">{markup}</g>').find(".//text")
    assert element.get("font-family") == "'\\27 \"><x>&\\5c \ufffd', sans-serif"
    assert (element.get("font-weight"), element.get("font-style")) == ("600", "italic")


@pytest.mark.parametrize("align", ["left", "center", "right"])
@pytest.mark.parametrize("angle", [0, 90, 25])
def test_words_are_where_the_software_backend_draws_them(align, angle):
    words = p3d.words(p3d.black, "AVATAR To\n\n  a   b  ", size=16, align=align)
    assert_same_ink(p3d.hud(words.scale(1.4).rotate(angle).move(7.3, -4.6)))


@needs_system_fonts
@pytest.mark.parametrize("line", SCRIPTS)
def test_every_script_is_drawn_as_the_software_backend_draws_it(line):
    assert_same_ink(p3d.hud(p3d.words(p3d.black, line, size=28).fade(0.8)))
    assert_same_ink(p3d.label3d(p3d.black, line, 0.8))


def test_words_are_rasterized_in_their_own_font():
    italic = next(Path(Text.of((), 1).file).parent.glob("*Italic*.ttf"))
    assert_same_ink(p3d.hud(p3d.words(p3d.black, "a gallery", size=40, font=italic)))


@pytest.mark.parametrize("x", [0, 2.6, -2.6])
def test_a_label_is_in_place_and_unclipped_even_at_the_edge(tmp_path, x):
    label = p3d.label3d(p3d.black, "Mars\nand more", 1).move(x, 0.3, 0)
    assert_same_ink(label)
    clipped = [group for group in saved(tmp_path, label).iter(SVG + "g") if group.get("clip-path")]
    assert not [group for group in clipped if len(group) == 1 and group[0].find(SVG + "text") is not None]


def test_a_face_through_a_label_hides_its_part():
    wall = p3d.cube(p3d.white, 1).scale(3).rotate(0, 45, 0).move(1.5, 0, -1.3)
    shapes = [p3d.label3d(p3d.black, "MMMMM", 1), wall]
    assert 0.2 < ink(shapes, "svg").sum() / ink(shapes[0], "svg").sum() < 0.9
    assert_same_ink(shapes)


def test_a_piece_of_a_label_shows_only_its_part(monkeypatch):
    label = p3d.label3d(p3d.black, "MMMMM", 1)
    whole = ink(label, "svg")

    def left_half(view):
        (face,) = flat_polygons(view)
        detail = face.detail.copy()
        detail[:, 1] = detail[:, 1].clip(max=0.5)
        return [face._replace(points=[[min(x, 120), y] for x, y in face.points], detail=detail)]

    monkeypatch.setattr("p3d_svg._faces.flat_drawing", left_half)
    half = ink(label, "svg")
    assert whole[:, 120:].any()
    assert not half[:, 120:].any()
    assert abs(half - whole)[:, :120].max() < 0.02
