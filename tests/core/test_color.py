import numpy as np
import pytest
from PIL import ImageColor

import p3d

TANGO = {
    "red": "ef2929 cc0000 a40000", "orange": "fcaf3e f57900 ce5c00", "yellow": "fce94f edd400 c4a000",
    "green": "8ae234 73d216 4e9a06", "blue": "729fcf 3465a4 204a87", "purple": "ad7fa8 75507b 5c3566",
    "brown": "e9b96e c17d11 8f5902", "gray": "eeeeec d3d7cf babdb6", "grey": "eeeeec d3d7cf babdb6",
    "charcoal": "888a85 555753 2e3436",
}  # fmt: skip


def test_the_palette_is_tango():
    for name, codes in TANGO.items():
        assert " ".join(bytes(getattr(p3d, shade + name)).hex() for shade in ("light_", "", "dark_")) == codes


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("thistle", (216, 191, 216)),
        ("#c00", (204, 0, 0)),
        (p3d.rgb(0.5, 1.25, 255), (0.5, 1.25, 255)),
        ([1, 2, 3], (1, 2, 3)),
        (np.array([1, 2, 3], np.uint8), (1, 2, 3)),
        ((255.00000001, -1e-9, 0), (255, 0, 0)),
    ],
)
def test_every_form_of_colour_reaches_the_shape(given, expected):
    assert p3d.cube(given, 1).polygons()[0].color == expected


def single(color):
    face = p3d.cube(color, 1).polygons()[0]
    return (*face.color, face.alpha)


def flat(color):
    face = p3d.square(color, 1).polygons()[0]
    return (*face.color, face.alpha)


def copies(colors):
    faces = p3d.instances(p3d.plane("red", 1, 1), np.zeros((len(colors), 3)), colors=colors).polygons()
    return np.array([(*face.color, face.alpha) for face in faces])


def vertices(color):
    face = p3d.mesh("white", np.eye(3), [(0, 1, 2)], colors=[color] * 3).polygons()[0]
    return (*face.color, face.alpha)


READERS = [single, flat, vertices, lambda color: copies([color])[0]]


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ((1, 0.5, 0), (255, 127.5, 0, 1)),
        ([0.2, 0.4, 1.0], (51, 102, 255, 1)),
        (np.array([1, 0, 0], np.float32), (255, 0, 0, 1)),
        ((1 + 1e-9, 0, 0), (255, 0, 0, 1)),
        ((1, 0, 0, 0.25), (255, 0, 0, 0.25)),
        ((255, 128, 0, 1.0), (255, 128, 0, 1)),
        ((255, 128, 0, 0.5), (255, 128, 0, 0.5)),
        ((255, 128, 0, 51), (255, 128, 0, 0.2)),
        ((255.0, 128.0, 0.0, 51.0), (255, 128, 0, 0.2)),
        ((1.5, 0, 0), (1.5, 0, 0, 1)),
        ((0, 0, 0), (0, 0, 0, 1)),
        (p3d.Color(1.0, 0.5, 0), (1, 0.5, 0, 1)),
        (p3d.rgb(0.731, 0.365, 0), (0.731, 0.365, 0, 1)),
        ("#ff000033", (255, 0, 0, 0.2)),
        ("rgba(255, 0, 0, 1)", (255, 0, 0, 1)),
        ("rgb(100% 0% 20% / 0.5)", (255, 0, 51, 0.5)),
        ("hsla(120deg, 100%, 50%, 20%)", (0, 255, 0, 0.2)),
        ("light_blue", (0x72, 0x9F, 0xCF, 1)),
        ("Dark Brown", (0x8F, 0x59, 0x02, 1)),
        ("charcoal", (0x55, 0x57, 0x53, 1)),
        ("lightblue", (173, 216, 230, 1)),
        ("red", (255, 0, 0, 1)),
        ("sky blue", (135, 206, 235, 1)),
    ],
)
def test_a_colour_means_the_same_wherever_it_is_given(read, given, expected):
    assert read(given) == pytest.approx(expected, abs=1e-3)


def test_equal_tuples_that_mean_different_colours_are_kept_apart():
    for _ in range(2):
        assert single((1.0, 0.0, 0.0)) == (255, 0, 0, 1)
        assert single(p3d.Color(1.0, 0.0, 0.0)) == (1, 0, 0, 1)
        assert single((9, 9, 9, 1.0))[3] == 1
        with pytest.warns(p3d.P3dWarning):
            assert single((1, 0, 0)) == (1, 0, 0, 1)
        with pytest.warns(p3d.P3dWarning):
            assert single((9, 9, 9, 1))[3] == 1 / 255


@pytest.mark.parametrize("read", READERS)
@pytest.mark.parametrize(("slip", "word"), [((1, 0, 0), "black"), ((255, 0, 0, 1), "invisible")])
def test_a_likely_slip_gets_one_warning_at_the_users_line(read, slip, word):
    with pytest.warns(p3d.P3dWarning, match=word) as caught:
        read(slip)
    assert [each.filename for each in caught] == [__file__]


@pytest.mark.parametrize("levels", [(1.0, 0.5, 0.0), (0.2, 0.4, 0.6), (1, 0, 0), (1.0, 1 / 3, 0)])
def test_rgb_stays_on_its_scale_and_warns_of_fractions(levels):
    with pytest.warns(p3d.P3dWarning, match="nearly black"):
        assert p3d.rgb(*levels) == levels


def test_a_fade_through_black_only_gets_darker():
    shares = np.geomspace(1, 1e-4, 50)
    reds = [single(p3d.rgb(255 * share, 99 * share, 0))[0] for share in shares]
    assert reds == pytest.approx(255 * shares)
    assert copies(np.array([(1, 1, 0, 1)], np.uint8))[0] == pytest.approx((1, 1, 0, 1 / 255), abs=1e-4)


def test_strings_mean_what_they_do_in_pillow():
    random = np.random.default_rng(3)
    texts = [*ImageColor.colormap, "#C0F", "#1a2B3c", "rgba(1, 2, 3, 255)"]
    for a, b, c in random.integers(0, 101, (200, 3)):
        texts += [f"rgb({2 * a},{b}, {c})", f"rgb({a}%, {b}%, {c}%)"]
        texts += [f"{space}({3.5 * a}, {b}%, {c}%)" for space in ("hsl", "hsv", "hsb")]
    assert [single(text)[:3] for text in texts] == [ImageColor.getrgb(text)[:3] for text in texts]


def test_a_mask_does_not_make_whole_numbers_fractions():
    colors = np.ma.array([(1, 1, 1), (0, 0, 0)], np.int32, mask=[[0] * 3, [1] * 3])
    with pytest.warns(p3d.P3dWarning, match="nearly black"):
        assert copies(colors) == pytest.approx(np.array([(1, 1, 1, 1)]))


def test_a_list_may_mix_the_forms():
    assert copies([(1, 0.5, 0), (255, 0, 0)])[:, 0].tolist() == [255, 255]
    assert copies([(255, 0, 0, 1.0), (0, 0, 255, 51)])[:, 3] == pytest.approx([1, 0.2])
    assert copies([(0, 0, 0), (0.5, 0, 0), (200.0, 0, 0)])[:, 0] == pytest.approx([0, 0.5, 200], abs=1e-3)
    got = copies([p3d.Color(1, 1, 1), (1.0, 0, 0), "blue", (0, 255, 0, 0.5)])
    assert got == pytest.approx(np.array([(1, 1, 1, 1), (255, 0, 0, 1), (0, 0, 255, 1), (0, 255, 0, 0.5)]))


def test_fractions_serve_backgrounds_lights_and_checkers():
    camera, orange = p3d.camera((0, 0, 4), (0, 0, 0)), (1.0, 0.6, 0.0, 1.0)
    lit = [p3d.cube("white", 1), p3d.sun(strength=0), p3d.ambient(1, orange)]
    for scene in (p3d.background(orange), lit, p3d.billboard(p3d.checker(orange, orange), 1, 1)):
        assert p3d.render(scene, camera, size=(9, 9)).getpixel((4, 4))[:3] == (255, 153, 0)
