"""The bounds of 2D shapes, round corners, and words that wrap or have an outline."""

import math
import random

import numpy as np
import pytest

import p3d
from p3d.backend import Text
from p3d_core._scene2d.wrapping import wrapped
from p3d_core.graphemes import boundaries

CAMERA = p3d.camera((0, 0, 1), (0, 0, 0))
BOTH = pytest.mark.parametrize("backend", ["software", "svg"])


def drawn(shape, backend="software"):
    scene = [p3d.background(None), p3d.hud(shape)]
    return np.asarray(p3d.render(scene, CAMERA, size=(200, 200), backend=backend, antialias=False), float)


def ink_box(shape):
    rows, columns = np.nonzero(drawn(shape)[..., 3] > 32)
    return columns.min() - 100, 99 - rows.max(), columns.max() - 99, 100 - rows.min()


@pytest.mark.parametrize(
    "shape",
    [
        p3d.oval("red", 80, 30),
        p3d.rectangle("red", 80, 40, corner=15),
        p3d.hexagon("red", 30),
        p3d.line("red", [(-30, 0), (0, 20), (30, -10)], 12),
        p3d.group([p3d.square("red", 20).move(20, 0), p3d.circle("red", 9).move(-20, 9)]),
    ],
)
def test_bounds_are_the_box_of_the_pixels_however_a_shape_is_turned(shape):
    rng = random.Random(1)
    for _ in range(3):
        placed = shape.rotate(rng.uniform(0, 360)).scale(rng.uniform(0.6, 1.6)).move(11, -7)
        assert np.ravel(placed.bounds()) == pytest.approx(ink_box(placed), abs=1.5)


@pytest.mark.parametrize(("align", "left"), [("left", 0), ("center", -0.5), ("right", -1)])
def test_words_are_as_wide_as_their_longest_line(align, left):
    [width] = Text.of(("Hello",), 30).widths()
    shape = p3d.words("red", "Hello\nyo", size=30, align=align)
    assert np.ravel(shape.bounds()) == pytest.approx((left * width, -39, (left + 1) * width, 39))
    assert (np.multiply(np.subtract(ink_box(shape), np.ravel(shape.bounds())), (1, 1, -1, -1)) > -1).all()


def test_nothing_has_no_bounds():
    assert p3d.group([]).bounds() is p3d.circle("red", math.nan).bounds() is None


@BOTH
@pytest.mark.parametrize(("corner", "radius"), [(20, 20), (500, 30)])
def test_round_corners_take_away_what_a_circle_lacks_of_its_square(backend, corner, radius):
    area = drawn(p3d.rectangle("red", 100, 60, corner=corner), backend)[..., 3].sum() / 255
    assert area == pytest.approx(6000 - (4 - math.pi) * radius**2, abs=15)


@BOTH
def test_an_outline_lies_around_the_letters_and_fades_with_them_as_one(backend):
    plain, outlined = (
        drawn(p3d.words("red", "I", size=100, outline=rim).fade(0.5), backend)[100] for rim in (None, "blue")
    )
    assert (outlined[:, 3].sum() - plain[:, 3].sum()) / 128 == pytest.approx(16, abs=0.5)
    assert outlined[100] == pytest.approx((255, 0, 0, 128), abs=2)
    assert outlined[108] == pytest.approx((0, 0, 255, 128), abs=2)


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("one two three", 7, ("one two", "three")),
        ("a well-known fact", 8, ("a well-", "known", "fact")),
        ("abcdefgh ij", 3, ("abc", "def", "gh", "ij")),
        ("x 10\xa0km", 5, ("x", "10\xa0km")),
        ("你好吗，世界", 3, ("你好", "吗，世", "界")),  # noqa: RUF001
        ("x\u0301y\u0301", 0, ("x\u0301", "y\u0301")),
        ("", 5, ("",)),
    ],
)
def test_lines_break_where_a_reader_expects(text, width, lines):
    assert wrapped((text,), width, len) == lines


def test_wrapped_words_fit_their_width_and_keep_one_line_at_their_own():
    text = "The quick brown fox jumps over the lazy dog"
    (left, _), (right, top) = p3d.words("red", text).bounds()
    assert p3d.words("red", text, width=right - left).bounds()[1][1] == top
    (left, _), (right, top) = p3d.words("red", text, width=150).bounds()
    assert 100 < right - left <= 150
    assert top >= 39


def test_a_cluster_is_a_letter_with_its_marks_a_family_or_one_flag():
    assert boundaries("e\u0301👩\u200d👧🇫🇷🇩🇪x") == [0, 2, 5, 7, 9, 10]
