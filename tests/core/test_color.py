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


def test_only_floats_up_to_one_get_the_warning():
    def paint(colors):
        return p3d.instances(p3d.cube("red", 1), [(0, 0, 0)], colors=colors).polygons()[0].color

    with pytest.warns(p3d.P3dWarning, match="255") as caught:
        paint([(0.2, 1.0, 0.0, 1.0)])
    assert caught[0].filename == __file__
    assert [paint([row]) for row in [(0.0, 0.0, 0.0), (1, 1, 0), (1.5, 0, 0)]] == [
        (0, 0, 0),
        (1, 1, 0),
        (1.5, 0, 0),
    ]
