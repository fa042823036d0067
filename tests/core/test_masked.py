"""Masked means missing. Warnings are errors here, so each test also shows that there is none."""

import numpy as np
import pytest
from PIL import Image

import p3d
import p3d_kits

FRONT = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
# Two squares side by side.
POINTS = np.array([(x, y, 0.0) for y in (0, 1) for x in (0, 1, 2)])
QUADS = np.array([(0, 1, 4, 3), (1, 2, 5, 4)])


def masked(array, *index):
    result = np.ma.array(array, copy=True)
    result[index] = 99
    result[index] = np.ma.masked
    return result


def drawn(scene):
    return np.asarray(p3d.render(scene, FRONT, size=(40, 40)))


@pytest.mark.parametrize("as_rows", [lambda array: array, list])
@pytest.mark.parametrize("name", ["vertices", "normals", "uvs", "colors"])
def test_a_face_with_a_masked_vertex_is_left_out(name, as_rows):
    given = {"normals": POINTS * 0 + (0, 0, 1), "uvs": POINTS[:, :2] / 2, "colors": np.full((6, 3), 200)}
    given["vertices"] = POINTS
    expected = p3d.mesh("white", faces=QUADS[:1], **given)
    got = p3d.mesh("white", faces=QUADS, **given | {name: as_rows(masked(given[name], 5, 1))})
    assert got.bounds() == ((0, 0, 0), (1, 1, 0))
    assert (drawn(got) == drawn(expected)).all()


def test_a_masked_index_is_a_missing_corner():
    assert [len(face.points) for face in p3d.mesh("red", POINTS, masked(QUADS, 1, 3)).polygons()] == [4, 3]
    assert len(p3d.mesh("red", POINTS, masked(QUADS[:, :3], 1, 0)).triangles()) == 1


def test_a_masked_field_far_from_the_origin_keeps_its_detail():
    low, high = p3d.mesh("red", masked(POINTS / 100 + 5e6, 5), QUADS).bounds()
    assert high.x - low.x == pytest.approx(0.01, rel=1e-4)


@pytest.mark.parametrize("name", ["positions", "rotations", "scales", "colors"])
def test_a_masked_copy_is_left_out_and_the_others_keep_their_numbers(name):
    given = {"positions": POINTS[:3] - 1, "rotations": np.zeros((3, 3)), "scales": np.ones(3)}
    given["colors"] = np.full((3, 3), 0.5)
    cube = p3d.cube("red", 0.5)
    got = p3d.instances(cube, **given | {name: masked(given[name], 1)})
    assert (drawn(got) == drawn(p3d.instances(cube, **{key: rows[::2] for key, rows in given.items()}))).all()
    assert len(got.polygons()) == 12
    hits = [p3d.cast(p3d.Ray((x, -1, 5), (0, 0, -1)), got) for x in (-1, 0, 1)]
    assert [hit and hit.instance for hit in hits] == [0, None, 2]


def test_nothing_is_left_of_what_is_all_masked():
    gone = np.ma.masked_all((6, 3))
    scene = [
        p3d.instances(p3d.cube("red", 1), gone),
        p3d.mesh("red", gone, QUADS),
        p3d.line3d("red", gone, 1),
    ]
    assert (drawn(scene) == 255).all()


def test_a_masked_point_breaks_a_line():
    path = np.array([(x, 0.0, 0) for x in (-2, -1, 0, 1, 2)])
    solid = [p3d.line3d("red", masked(path, 2), 0.5)]
    for scene in (solid, p3d.hud(p3d.line("red", masked(path[:, :2] * 10, 2), 5))):
        assert [drawn(scene)[20, x, 2] < 9 for x in (5, 15, 25, 35)] == [True, False, False, True]


def test_a_masked_number_is_never_read():
    point = masked(np.zeros(3), 1)
    shapes = [p3d.cube("red", 1).move(point), p3d.cube("red", 1).move(*point), p3d.cube("red", point[1])]
    shapes += [p3d.polygon3d("red", masked(POINTS[QUADS[0]], 2)), shapes[0].transform(masked(np.eye(3), 0))]
    assert [shape.bounds() for shape in shapes] == [None] * 5


@pytest.mark.parametrize("shape", [(1, 2), (1, 2, 3), (1, 2, 4)])
def test_masked_pixels_are_transparent(shape):
    picture = masked(np.zeros(shape, np.uint8) + np.uint8(255) * (np.arange(shape[-1]) == 3), 0, 1)
    got = drawn(p3d.billboard(p3d.texture(picture, smooth=False), 4, 4))
    assert (got[20, 5, 0], got[20, 35, 0]) == (0, 255)


def test_the_kits_honour_masks():
    land = p3d_kits.Voxels([p3d_kits.Block("red"), p3d_kits.Block("blue")])
    land[0, 0, 0] = 1
    land.paste((0, 0, 0), masked(np.full((3, 1, 1), 2), slice(0, 2)))
    assert [land[x, 0, 0] for x in range(3)] == [1, 0, 2]
    with pytest.raises(ValueError, match="finite"):
        p3d_kits.Track(masked(np.array([(0.0, 0, 0), (50, 0, 0), (50, 0, 50), (0, 0, 50)]), 2), 4)


@pytest.mark.parametrize(
    ("levels", "kind", "expected"),
    [
        ((0, 128, 255), np.int32, (0, 128, 255)),
        ((0, 1365, 4095), np.int32, (0, 85, 255)),
        ((0, 21845, 65535), np.int32, (0, 85, 255)),
        ((0, 2**29, 2**31 - 1), np.int32, (0, 64, 255)),
        ((0, 0.2, 1.01), np.float32, (0, 51, 255)),
        ((0, 51, 256), np.float32, (0, 51, 255)),
        ((0, 1, 1), np.int32, (0, 255, 255)),
        ((0, 257, 21845), np.int32, (0, 1, 85)),
        ((0, 341, 1023), np.float32, (0, 85, 255)),
        ((0, 257, 21845), np.uint16, (0, 1, 85)),
    ],
)
def test_a_deep_image_is_scaled_to_its_range(levels, kind, expected):
    image = p3d.texture(Image.fromarray(np.array([levels], kind)), smooth=False)
    assert tuple(drawn(p3d.billboard(image, 4, 4))[20, [5, 20, 35], 0]) == expected
