"""The HUD in SVG: real shapes, where the software backend draws them."""

from xml.etree import ElementTree

import numpy as np
import pytest

import p3d

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
QUARTERS = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
SHARP = p3d.texture(QUARTERS, smooth=False)
LEAVES = {
    "circle": p3d.circle(p3d.red, 20),
    "ellipse": p3d.oval(p3d.red, 50, 20),
    "rect": p3d.rectangle(p3d.blue, 41, 17),
    "polygon": p3d.polygon(p3d.green, [(0, 0), (30, 5), (10, 10), (5, 25)]),
    "polyline": p3d.line(p3d.black, [(-20, 0), (0, 20), (25, -10)], 6),
    "use": p3d.image(40, 24, SHARP),
}


def tags(tmp_path, shape):
    p3d.save(tmp_path / "x.svg", p3d.hud(shape), camera=CAMERA, size=(120, 90))
    return [each.tag.partition("}")[2] for each in ElementTree.parse(tmp_path / "x.svg").iter()]


@pytest.mark.parametrize("tag", LEAVES)
def test_each_leaf_is_one_element_of_its_kind(tmp_path, tag):
    assert tags(tmp_path, LEAVES[tag]).count(tag) == tags(tmp_path, p3d.group([])).count(tag) + 1


def test_an_image_is_embedded_once(tmp_path):
    found = tags(tmp_path, p3d.group([p3d.image(10 + i, 10, SHARP).move(i * 10, 0) for i in range(3)]))
    assert (found.count("image"), found.count("use")) == (1, 3)


@pytest.mark.parametrize("tag", LEAVES)
def test_leaves_are_where_the_software_backend_draws_them(tag):
    random = np.random.default_rng(4)
    for angle, size in [(0, (120, 90)), (90, (121, 91)), (33, (120, 91)), (200, (121, 90))]:
        leaf = LEAVES[tag].rotate(angle).scale(random.uniform(0.7, 1.5)).move(*random.uniform(-20, 20, 2))
        shapes = p3d.hud(leaf.fade(random.choice([0.6, 1])))
        svg, software = (
            np.asarray(p3d.render(shapes, camera=CAMERA, size=size, backend=name, antialias=False), int)
            for name in ("svg", "software")
        )
        drawn = (software != software[0, 0]).any(axis=2).sum()
        assert drawn > 100
        # A row or column of pixels that is centred where two texels meet may take either.
        assert (abs(svg - software).max(axis=2) > 100).sum() <= drawn * (0.07 if tag == "use" else 0.01)
        assert np.median(abs(svg - software).max(axis=2)[(software != software[0, 0]).any(axis=2)]) <= 3
