"""Which font draws a character, and what happens when a font is missing, damaged or changed."""

import sys

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d._output.scene_pickle import ScenePickler, unpickle
from p3d._text import system_fonts
from p3d.backend import Text
from support.fonts import NOTO, block_font, needs_system_fonts

SIGNS = "→←↑↓↔⇒⇐↗≤≥≠√∞≈∑∫∂∇∈∉∩∪⊂∀∃≡★☆♥♡♠♦♣✓✔✗✘●○■□▲▼▶◀⚠♪☐☑"  # noqa: RUF001
SHOWS = pytest.mark.parametrize(
    "show",
    [lambda text: p3d.hud(p3d.words("red", text)), lambda text: p3d.label3d("red", text, 1)],
    ids=["words", "label3d"],
)


def boxes(text, font=None):
    """The width and height of each glyph, in thousandths of the size."""
    found = [glyph.box for glyph in Text.of((text,), 1000, font=font and str(font)).glyphs()]
    return [(round(right - left), round(bottom - top)) for left, top, right, bottom in found]


def test_common_signs_need_no_font_of_the_system(font_folder):
    assert len({glyph.outline for glyph in Text.of((SIGNS,), 20).glyphs()}) == len(SIGNS)


@SHOWS
def test_a_character_that_no_font_has_is_a_box_with_one_warning(font_folder, show):
    with pytest.warns(p3d.P3dWarning, match=r"no font has a glyph for '龍' \(U\+9F8D\): .*font=") as caught:
        for score in range(3):
            p3d.render(show(f"éΩЖ 龍\n龍 {score}"), size=(120, 60), backend="svg")
    assert len(caught) == 1
    (box,) = Text.of(("龍",), 20).glyphs()
    assert box.outline.count("M") == 2


def test_a_users_font_comes_first_then_the_bundled_ones_then_the_systems(font_folder, tmp_path):
    own = block_font(tmp_path / "own.ttf", "a♥", 300)
    block_font(font_folder / "system.ttf", "ab→龍", 700)
    assert boxes("a♥ b→龍", own) == [(300, 600), (300, 600), *boxes("b→"), (700, 600)]
    assert (700, 600) not in boxes("ab→")


def test_an_emoji_font_is_used_only_where_emoji_style_is_meant(font_folder):
    block_font(font_folder / "SomeEmoji.ttf", "♥🎮1", 700)
    assert boxes("♥\ufe0f🎮") == [(700, 600)] * 2
    assert (700, 600) not in boxes("♥1♥\ufe0e")


def test_a_plain_style_is_preferred(font_folder):
    block_font(font_folder / "A-Bold.ttf", "龍", 300)
    block_font(font_folder / "B-Regular.ttf", "龍", 700)
    assert boxes("龍") == [(700, 600)]


def test_damaged_fonts_of_the_system_are_passed_over(font_folder):
    data = block_font(font_folder / "z.ttf", "龍", 700).read_bytes()
    for name, damaged in {
        "a": b"",
        "b": b"no font" * 99,
        "c": data[:-60],
        "d": b"ttcf" + b"\xff" * 99,
    }.items():
        (font_folder / f"{name}.ttf").write_bytes(damaged)
    (font_folder / "e.ttf").mkdir()
    assert boxes("龍") == [(700, 600)]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "cut short"),
        (lambda data: data[:40], "cut short"),
        (lambda data: data[:-60], "cut short"),
        (lambda data: b"<html>" * 99, "not a TrueType or OpenType font"),
        (lambda data: data.replace(b"glyf", b"glyx"), "no glyphs"),
        (lambda data: data.replace(b"cmap", b"cmaq"), "no glyphs"),
    ],
)
def test_a_damaged_font_of_the_users_is_an_error(tmp_path, damage, cause):
    path = block_font(tmp_path / "own.ttf", "a")
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(p3d.AssetError, match=rf"own\.ttf: .*{cause}"):
        boxes("a", path)


def test_the_systems_folders_are_not_read_for_what_is_bundled(font_folder):
    boxes("Score é Ж → ♥")
    assert system_fonts._files.cache_info().currsize == 0


@needs_system_fonts
def test_only_the_likely_file_is_opened(font_folder, monkeypatch):
    monkeypatch.setenv("P3D_FONT_PATH", str(NOTO))
    boxes("שלום")
    assert system_fonts._characters.cache_info().currsize == 1


@pytest.mark.parametrize(
    ("system", "folder"),
    [("linux", "/usr/share/fonts"), ("darwin", "/System/Library/Fonts"), ("win32", r"%WINDIR%\Fonts")],
)
def test_each_system_has_its_folders(monkeypatch, system, folder):
    monkeypatch.delenv("P3D_FONT_PATH", raising=False)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", system)
        assert folder in system_fonts.font_folders()


@SHOWS
def test_a_changed_fallback_font_changes_a_frames_digest(font_folder, show):
    pickles = []
    for width in 300, 700, 300:
        block_font(font_folder / "system.ttf", "龍", width)
        pickles.append(ScenePickler().dump(show("a龍")))
    assert pickles[0].digest == pickles[2].digest != pickles[1].digest
    blobs = pickles[0].blobs

    def blob(digest):
        return unpickle(blobs[digest], blob)

    assert ScenePickler().dump(unpickle(pickles[0].data, blob)).digest == pickles[0].digest


@SHOWS
def test_numbered_frames_are_drawn_again_in_a_changed_fallback_font(font_folder, tmp_path, show):
    app, ink = p3d.picture3d(p3d.camera((0, 0, 3), (0, 0, 0)), show("虎")), []
    for width in 300, 900:
        block_font(font_folder / "system.ttf", "虎", width)
        p3d.record(tmp_path / "%d.png", app, seconds=1, fps=1, size=(64, 64), backend="software")
        with Image.open(tmp_path / "0.png") as image:
            pixels = np.array(image).astype(int)
        ink.append((pixels[..., 0] - pixels[..., 1]).clip(0).sum())
    assert ink[1] == pytest.approx(3 * ink[0], rel=0.2)
