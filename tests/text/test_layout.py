"""Shaping and order, against the fonts' own tables and Debian's hb-shape."""

import json
import shutil
import subprocess

import pytest
from fontTools.ttLib import TTFont

from p3d._text.font_files import load_font
from p3d._text.layout import lay_out
from p3d.backend import Text
from support.fonts import CJK, EMOJI, NOTO, needs_system_fonts

needs_hb_shape = pytest.mark.skipif(not shutil.which("hb-shape"), reason="needs Debian's libharfbuzz-bin")


def glyphs(text):
    return lay_out(load_font(None), (text,), (0,), 1000, "left")[0]


def characters(text):
    """The character that each glyph is for in its font's cmap, from left to right."""
    found = ""
    for glyph in glyphs(text):
        with TTFont(glyph.font.path, lazy=True) as font:
            found += chr(min(font["cmap"].buildReversed()[font.getGlyphName(glyph.number)]))
    return found


def assert_shaped_as_by_hb_shape(found, path, text):
    flags = [
        "--output-format=json",
        "--no-glyph-names",
        "--font-size=100000",
        "--show-extents",
        "--language=und",
    ]
    codes = ",".join(f"{ord(char):X}" for char in text)
    done = subprocess.run(["hb-shape", *flags, path, "--unicodes", codes], capture_output=True, check=True)
    expected, pen = [], 0
    for glyph in json.loads(done.stdout):
        if glyph["w"]:
            expected.append((glyph["g"], (pen + glyph["dx"]) / 100, -glyph["dy"] / 100))
        pen += glyph["ax"]
    assert [(glyph.font.path, glyph.number) for glyph in found] == [(str(path), row[0]) for row in expected]
    for glyph, (_, x, y) in zip(found, expected, strict=True):
        assert (glyph.x - found[0].x, glyph.y) == pytest.approx((x - expected[0][1], y), abs=1)


@needs_hb_shape
@pytest.mark.parametrize("text", ["AVATAR To.", "office fjord", "q\u0323\u0308\u0301", "क्षत्रिय हिन्दी"])
def test_the_built_in_font_is_shaped(text):
    assert_shaped_as_by_hb_shape(glyphs(text), load_font(None).path, text)


@needs_hb_shape
@needs_system_fonts
@pytest.mark.parametrize(
    ("text", "file"),
    [
        ("السَّلَامُ", NOTO / "NotoSansArabic-Regular.ttf"),
        ("می\u200cخواهم", NOTO / "NotoSansArabic-Regular.ttf"),  # noqa: RUF001
        ("שָׁלוֹם", NOTO / "NotoSansHebrew-Regular.ttf"),
        ("கொழும்பு", NOTO / "NotoSansTamil-Regular.ttf"),
        ("বিশ্ব", NOTO / "NotoSansBengali-Regular.ttf"),
        ("น้ำ", NOTO / "NotoSansThai-Regular.ttf"),
        ("👍🏽👨\u200d👩\u200d👧🇯🇵❤\ufe0f1\ufe0f\u20e3⭐", EMOJI),
    ],
)
def test_other_scripts_are_shaped_in_a_font_of_the_system(text, file):
    assert_shaped_as_by_hb_shape(glyphs(text), file, text)


@needs_system_fonts
def test_chinese_japanese_and_korean_come_from_a_collection(font_folder):
    shutil.copy(CJK, font_folder)
    with TTFont(CJK, fontNumber=0) as font:
        expected = [font.getGlyphID(font.getBestCmap()[ord(char)]) for char in "你かカ한"]
    assert [glyph.number for glyph in glyphs("你かカ한")] == expected


@needs_hb_shape
def test_two_scripts_of_one_font_are_each_shaped_by_their_own_rules():
    assert_shaped_as_by_hb_shape(glyphs("ab क्षत्रिय")[2:], load_font(None).path, "क्षत्रिय")


def test_a_pair_is_kerned_closer_than_its_advances():
    with TTFont(load_font(None).path) as font:
        a, v, h = (font["hmtx"][name][0] for name in "AVH")
    kerned, plain = Text.of(("AV", "HH"), 1000).widths()
    assert kerned < a + v - 20
    assert plain == pytest.approx(2 * h)


@needs_system_fonts
@pytest.mark.parametrize(
    ("text", "shown"), [("ab אבג 12!", "ab12גבא!"), ("אב (cd) 12!", "!12(cd)בא"), ("א [בג]", "[גב]א")]
)
def test_mixed_directions_are_put_in_order_with_brackets_mirrored(text, shown):
    assert characters(text) == shown


@pytest.mark.parametrize("letter", "иЖЮqbΩ")
def test_accents_stand_over_and_clear_of_their_letter(letter):
    base, *accents = glyphs(letter + "\u0325\u0303\u0301")
    second, first, below = sorted(accents, key=lambda glyph: glyph.top)
    assert second.bottom < first.top < first.bottom < base.top < base.bottom < below.top
    for accent in accents:
        assert base.left < (accent.left + accent.right) / 2 < base.right


def test_invisible_characters_and_wide_spaces_leave_no_ink():
    assert glyphs("\ufeffa\xadb\ufe0f") == glyphs("ab")
    assert characters("a\u3000b") == "ab"
    assert Text.of(("\u3000",), 20).widths() == [20]
