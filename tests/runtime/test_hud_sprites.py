import itertools
import math

import numpy as np
import pytest

from p3d._assets.hud_sprites import HudPainter
from p3d._assets.loading import LoadedAssets
from p3d._plugins.blit import blit
from p3d_core._errors import AssetError, P3dWarning
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.frame import Sprite
from p3d_core._scene2d import primitives as s


def draw(shape, size=(200, 100), scale=1, under=(0, 0, 0, 0)):
    pixels = np.full((size[1], size[0], 4), under, np.uint8)
    blit(pixels, LoadedAssets().sprites([shape], size, scale))
    return pixels


def cover(shape, size=(200, 100), scale=1):
    return draw(shape, size, scale)[..., 3] / 255


def ink_box(alpha):
    rows, columns = np.nonzero(alpha > 0.3)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


def sampled(inside, size=(200, 100), n=8):
    """Coverage from a test of points in screen coordinates."""
    x = (np.arange(size[0] * n) + 0.5) / n - size[0] / 2
    y = size[1] / 2 - (np.arange(size[1] * n)[:, None] + 0.5) / n
    return inside(x, y).reshape(size[1], n, size[0], n).mean(axis=(1, 3))


@pytest.mark.parametrize("scale", [1, 2, 3])
@pytest.mark.parametrize(
    "shape",
    [
        s.rectangle("red", 100, 50),
        s.rectangle("red", 50, 100).rotate(90),
        s.line("red", [(-50, 0), (50, 0)], 50),
        s.line("red", [(-50, 0), (0, 0), (50, 0)], 50),
        s.polygon("red", [(-25, -50), (25, -50), (25, 50), (-25, 50)]).rotate(-90),
        s.image(100, 50, np.full((3, 3, 3), (255, 0, 0), np.uint8)),
    ],
)
def test_a_box_covers_exactly_its_pixels(shape, scale):
    expected = np.zeros((100 * scale, 200 * scale, 4), np.uint8)
    expected[15 * scale : 65 * scale, 70 * scale : 170 * scale] = (255, 0, 0, 255)
    assert np.array_equal(draw(shape.move(20, 10), (200 * scale, 100 * scale), scale), expected)


def test_neighbouring_rectangles_neither_overlap_nor_part():
    tiles = s.group(s.rectangle("red", 3.3, 200).move_x(3.3 * i) for i in range(-40, 40))
    assert (draw(tiles.fade(0.4))[..., 3] == 102).all()


@pytest.mark.parametrize("size", [(200, 100), (101, 77)])
def test_a_circle_is_centred_and_has_its_area(size):
    alpha = cover(s.circle("red", 30), size)
    assert np.abs(alpha - sampled(lambda x, y: x * x + y * y < 900, size)).max() < 0.08
    assert alpha.sum() == pytest.approx(math.pi * 900, rel=0.002)


def test_a_turned_oval_leans_counter_clockwise():
    def inside(x, y):
        z = (x - 20 + 1j * (y - 5)) / np.exp(1j * math.radians(30))
        return (z.real / 50) ** 2 + (z.imag / 15) ** 2 < 1

    assert np.abs(cover(s.oval("red", 100, 30).move(20, 5).rotate(30)) - sampled(inside)).max() < 0.25


@pytest.mark.parametrize("seed", range(5))
def test_a_closed_line_covers_what_is_near_its_path_once(seed):
    path = np.random.default_rng(seed).uniform(-45, 45, (6, 2))
    path[-1] = path[0]

    def inside(x, y):
        ends = path @ [1, 1j]
        along = [((x + 1j * y - a) / (b - a), abs(b - a)) for a, b in itertools.pairwise(ends)]
        return np.any([abs(z - z.real.clip(0, 1)) * length < 4 for z, length in along], axis=0)

    assert np.abs(cover(s.line("red", path, 8), (100, 100)) - sampled(inside, (100, 100))).max() < 0.1


def test_a_star_that_crosses_itself_is_filled_in_the_middle():
    star = [(40 * math.sin(i * 0.8 * math.pi), 40 * math.cos(i * 0.8 * math.pi)) for i in range(5)]
    assert cover(s.polygon("red", star))[50, 100] == 1


@pytest.mark.parametrize("angle", [0, 17])
@pytest.mark.parametrize("shape", [s.circle("white", 20), s.square("white", 30), s.words("white", "Edge")])
def test_white_on_white_leaves_no_fringe(shape, angle):
    assert (draw(shape.rotate(angle).fade(0.7), under=(255, 255, 255, 255)) == 255).all()


@pytest.mark.parametrize("angle", [0, 33])
@pytest.mark.parametrize("radius", [1e6, 1e9])
def test_a_huge_circle_is_right_and_about_as_large_as_the_view(radius, angle):
    shape = s.circle("red", radius).move(0.6 * radius, 0.8 * radius).rotate(angle)
    (sprite,) = LoadedAssets().sprites([shape], (200, 100), 1)
    assert max(sprite.bitmap.pixels.shape) < 300
    assert np.abs(cover(shape) - sampled(lambda x, y: 0.6 * x + 0.8 * y > 0)).max() < 0.2


def test_huge_text_is_small_text_magnified():
    letter = s.words("red", "A", size=5000)
    assert LoadedAssets().sprites([letter], (200, 100), 1)[0].bitmap.pixels.nbytes < 300 * 200 * 4
    small = cover(letter.scale(0.2), (800, 200))
    edge = np.argmax(small[100] > 0.5) - 400
    large = cover(letter.move_x(-5 * edge))
    assert abs(np.argmax(large[50] > 0.5) - 100) <= 6
    assert 1 <= ((large[50] > 0.02) & (large[50] < 0.98)).sum() <= 2


def test_text_is_aligned_and_as_large_at_every_scale():
    left, middle, right = (
        ink_box(cover(s.words("red", "HOH", align=a))) for a in ("left", "center", "right")
    )
    assert 100 <= left[0] <= 103 and 97 <= right[2] <= 100
    assert np.abs((middle[:2] + middle[2:]) / 2 - (100, 50)).max() <= 1
    text = s.words("red", "illegible little\nЖизнь Ωμέγα", size=13)
    assert np.abs(ink_box(cover(text, (600, 300), 3)) / 3 - ink_box(cover(text))).max() <= 1


def test_text_is_the_same_however_it_was_typed():
    assert np.array_equal(draw(s.words("red", "e\u0301\r\nb")), draw(s.words("red", "é\nb")))
    letters = {draw(s.words("red", char)).tobytes() for char in "éЖΩЯ"}
    assert len(letters) == 4


def test_a_missing_font_is_an_error_or_one_warning(tmp_path):
    text = s.words("red", "a", font=tmp_path / "gone.ttf")
    with pytest.raises(AssetError, match=r"gone\.ttf: there is no such file"):
        draw(text)
    with pytest.warns(P3dWarning) as caught:
        assert len(LoadedAssets(forgiving=True).sprites([text, text.scale(2)], (50, 50), 1)) == 2
    assert len(caught) == 1


@pytest.mark.parametrize("scale", [1, 3])
def test_an_image_at_its_own_size_keeps_its_pixels(scale):
    source = np.random.default_rng(1).integers(0, 256, (6, 8, 3), np.uint8)
    drawn = draw(s.image(8, 6, source), (8 * scale, 6 * scale), scale)
    assert np.array_equal(drawn[..., :3], source.repeat(scale, 0).repeat(scale, 1))


def test_place_turn_and_alpha_are_outside_the_cache_key():
    assets = LoadedAssets()
    (first,) = assets.sprites([s.words("red", "hi")], (200, 100), 1)
    assets.end_frame()
    (second,) = assets.sprites([s.words("red", "hi").move(3.3, 4).rotate(9).fade(0.5)], (200, 100), 1)
    assert second.bitmap is first.bitmap


def test_an_oval_and_a_rectangle_of_one_size_are_told_apart():
    shapes = [s.oval("red", 9, 9).rotate(9), s.square("red", 9).rotate(9)]
    assert len({sprite.bitmap.key for sprite in LoadedAssets().sprites(shapes, (50, 50), 1)}) == 2


def test_what_is_off_screen_or_invisible_makes_no_sprite():
    dot = s.circle("red", 9)
    shapes = [dot.move_x(200), dot.rotate(5).move_y(-99), dot.fade(0), dot.scale(0), s.square("red", 0)]
    assert LoadedAssets().sprites(shapes, (200, 100), 1) == ()


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_what_is_not_finite_is_skipped_with_one_warning(bad):
    dot, path = s.circle("red", 9), [(0, 0), (5, bad), (9, 9)]
    shapes = [dot.move_x(bad), dot.rotate(bad), dot.scale(bad), s.circle("red", bad), s.square("red", bad)]
    shapes += [s.polygon("red", path), s.line("red", path, 2), s.line("red", path[:2], 2)]
    shapes += [s.words("red", "a", size=bad), s.image(bad, 1, np.zeros((1, 1), np.uint8)), dot]
    with pytest.warns(P3dWarning, match="NaN") as caught:
        assert len(LoadedAssets().sprites(shapes, (200, 100), 1)) == 1
    assert len(caught) == 1


@pytest.mark.filterwarnings("ignore:no font has a glyph")
def test_any_size_of_any_shape_is_drawn_in_its_colour():
    rng = np.random.default_rng(2)
    for _ in range(40):
        a, b = rng.choice([0, 1e-300, 1e-3, 0.7, 30, 3e3, 1e8], 2)
        path = rng.integers(-1, 2, (4, 2)) * a
        shapes = [
            s.oval("red", a, b),
            s.rectangle("red", a, b),
            s.polygon("red", path),
            s.line("red", path, b),
        ]
        shapes += [s.words("red", "a\0 \ud800\n", size=a), s.image(a, b, np.uint8([[[255, 0, 0]]]))]
        pixels = draw(s.group(shapes).rotate(rng.choice([0, 90, 31])), tuple(rng.choice([1, 30], 2).tolist()))
        assert (pixels[pixels[..., 3] > 0, :3] == (255, 0, 0)).all()


@pytest.mark.parametrize(
    "matrix", [(1, 0, -2, 0, 1, 3), (2.5, 0, 0.3, 0, 1.5, 1.2), (0.8, 0.6, 1.1, -0.6, 0.8, 5.2)]
)
@pytest.mark.parametrize("shape", [(1, 1, 4), (5, 7, 4)])
def test_blit_follows_the_sampling_rule(matrix, shape):
    rng = np.random.default_rng(3)
    source, pixels = rng.integers(0, 256, shape, np.uint8), rng.integers(200, 256, (12, 12, 4), np.uint8)
    expected, inverse = pixels.astype(float), np.linalg.inv([matrix[:3], matrix[3:], (0, 0, 1)])
    texels = np.dstack([source[..., :3], np.full(shape[:2], 255)]) * (source[..., 3:] / 255)
    for y, x in np.ndindex(12, 12):
        u, v, _ = inverse @ (x + 0.5, y + 0.5, 1)
        if 0 <= u < shape[1] and 0 <= v < shape[0]:
            weights = [
                (1 - abs(np.arange(n) - np.clip(t - 0.5, 0, n - 1))).clip(0)
                for t, n in ((v, shape[0]), (u, shape[1]))
            ]
            over = 0.6 * np.einsum("v,u,vuc->c", *weights, texels)
            mixed = over + np.append(expected[y, x, :3], 255) * expected[y, x, 3] / 255 * (1 - over[3] / 255)
            expected[y, x] = np.append(mixed[:3] * 255 / mixed[3], mixed[3])
    blit(pixels, [Sprite(Bitmap.of(source), matrix, 0.6)])
    assert np.abs(pixels - np.rint(expected)).max() <= 1


def test_a_still_hud_is_painted_once_more_when_its_image_changes():
    painter, hud = HudPainter(forgiving=False), [s.image(4, 4, "flag.png")]

    def frame(level):
        bitmap = Bitmap.of(np.full((4, 4, 4), (level, 0, 0, 255), np.uint8))
        sprites = painter.sprites(hud, (8, 8), 1, lambda texture: bitmap)
        painter.end_frame()
        return sprites

    before, changed, after = frame(10), frame(200), frame(200)
    assert [sprites[0].bitmap.pixels[..., 0].max() for sprites in (before, changed)] == [10, 200]
    assert after is changed
