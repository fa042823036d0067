import numpy as np
import pytest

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


def test_a_list_may_mix_the_forms():
    got = copies([p3d.Color(1, 1, 1), (1.0, 0, 0), "blue", (0, 255, 0, 0.5)])
    assert got == pytest.approx(np.array([(1, 1, 1, 1), (255, 0, 0, 1), (0, 0, 255, 1), (0, 255, 0, 0.5)]))


def test_fractions_serve_backgrounds_lights_and_checkers():
    camera, orange = p3d.camera((0, 0, 4), (0, 0, 0)), (1.0, 0.6, 0.0, 1.0)
    lit = [p3d.cube("white", 1), p3d.sun(strength=0), p3d.ambient(1, orange)]
    for scene in (p3d.background(orange), lit, p3d.billboard(p3d.checker(orange, orange), 1, 1)):
        assert p3d.render(scene, camera, size=(9, 9)).getpixel((4, 4))[:3] == (255, 153, 0)
