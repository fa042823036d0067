"""Text models that end with no line feed: cut ones are warned of, and whole ones lose nothing."""

import warnings

import numpy as np
import pytest

import p3d
from support.frames import drawn, view_of

SIDE = 11
POINTS = [f"{x} {y} 0" for y in range(SIDE) for x in range(SIDE)]
QUADS = [(k, k + 1, k + SIDE + 1, k + SIDE) for k in range(SIDE * (SIDE - 1)) if k % SIDE < SIDE - 1]
FACES = [face for a, b, c, d in QUADS for face in ((a, b, c), (a, c, d))]


def obj(faces, corner=lambda vertex, face: vertex + 1):
    lines = [f"v {point}" for point in POINTS] + [f"vn {k} 0 99" for k in range(len(FACES))]
    lines += [f"f {' '.join(str(corner(k, number)) for k in face)}" for number, face in enumerate(faces)]
    return "\n".join(lines)


def ply(faces, extra="", value=""):
    header = f"ply\nformat ascii 1.0\nelement vertex {len(POINTS)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\n{extra}end_header"
    return "\n".join([header, *POINTS, *(f"3 {a} {b} {c}{value}" for a, b, c in faces)])


@pytest.fixture
def load(tmp_path):
    def load(suffix, text):
        (tmp_path / f"a.{suffix}").write_text(text)
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            model = p3d.load_model(tmp_path / f"a.{suffix}")
        return model, " ".join(str(each.message) for each in said)

    return load


def triangles(faces):
    return [[[k % SIDE, k // SIDE, 0] for k in face] for face in faces]


@pytest.mark.parametrize("write", [obj, ply])
@pytest.mark.parametrize("count", [40, 111, 190, len(FACES)])
def test_a_cut_in_the_last_index_is_warned_of(load, write, count):
    model, said = load(write.__name__, write(FACES[:count])[:-1])
    assert model.triangles().tolist()[: count - 1] == triangles(FACES[: count - 1])
    assert "may be cut short, and its last face wrong" in said


@pytest.mark.parametrize("write", [obj, ply])
def test_a_whole_file_that_looks_cut_keeps_every_face(load, write):
    faces = [*FACES[:110], (*FACES[110][:2], 7)]
    assert load(write.__name__, write(faces))[0].triangles().tolist() == triangles(faces)


@pytest.mark.parametrize("tiles", [[(2, 6, 5, 1)] * 6, [(7, 11, 10, 6), (2, 6, 5, 1)] * 3])
def test_a_whole_cube_with_an_atlas_loads_silently(load, tiles):
    lines = [f"v {x} {y} {z}" for x in (0, 1) for y in (0, 1) for z in (0, 1)]
    lines += [f"vt {x / 3:.3f} {y / 3:.3f}" for y in range(4) for x in range(4)]
    quads = [(1, 2, 4, 3), (5, 7, 8, 6), (1, 5, 6, 2), (3, 4, 8, 7), (1, 3, 7, 5), (6, 8, 4, 2)]
    for last in range(6):
        for turn in range(4):
            faces = [*quads[:last], *quads[last + 1 :], quads[last][turn:] + quads[last][:turn]]
            corners = [map("{}/{}".format, face, tile) for face, tile in zip(faces, tiles, strict=True)]
            model, said = load("obj", "\n".join([*lines, *(f"f {' '.join(each)}" for each in corners)]))
            assert (len(model.triangles()), said) == (12, "")


def test_no_cut_in_a_last_index_gives_a_false_face_in_silence(load):
    for count in range(2, len(FACES)):
        text = obj(FACES[:count])
        for lost in range(1, len(text.split()[-1])):
            assert "cut short" in load("obj", text[:-lost])[1]


@pytest.mark.parametrize(
    "corner",
    [
        lambda vertex, face: vertex - len(POINTS),
        lambda vertex, face: f"{vertex + 1}//{vertex + 1}",
        lambda vertex, face: f"{vertex + 1}//{face + 1}",
    ],
    ids=["negative", "smooth", "flat"],
)
def test_other_forms_of_an_index(load, corner):
    model, said = load("obj", obj(FACES[:101], corner)[:-1])
    assert (len(model.triangles()), "cut short" in said) == (101, True)
    model, said = load("obj", obj(FACES[::-1], corner))
    assert (len(model.triangles()), said) == (len(FACES), "")


def test_a_cut_between_the_corners_of_a_polygon_is_told(load):
    assert "cut short" in load("obj", obj([*QUADS[:50], QUADS[50][:3]]))[1]


@pytest.mark.parametrize("write", [obj, ply])
def test_a_whole_file_may_end_with_any_face_and_no_line_feed(load, write):
    # These have the indices that could be the start of longer ones.
    for number, face in enumerate(FACES[:26]):
        for turn in range(3):
            faces = [*FACES[:number], *FACES[number + 1 :], face[turn:] + face[:turn]]
            model, said = load(write.__name__, write(faces))
            assert (model.triangles().tolist(), said) == (triangles(faces), "")


@pytest.mark.parametrize(("kind", "value"), [("uchar", " 255 255 255"), ("float", " 0.500 0.500 0.750")])
def test_a_ply_face_that_is_cut_in_its_colour_is_warned_of(load, kind, value):
    text = ply(FACES, "".join(f"property {kind} {name}\n" for name in ("red", "green", "blue")), value)
    model, said = load("ply", text[:-2])
    assert (len(model.triangles()), "cut short" in said) == (len(FACES), True)
    model, said = load("ply", text)
    assert (len(model.triangles()), said) == (len(FACES), "")


@pytest.mark.parametrize(
    ("last", "rgba", "warns"),
    [
        ("Kd 1.000000 0.000000 0.", (1, 0, 0, 1), True),
        ("Kd 0.2", (0.2, 0.2, 0.2, 1), False),
        ("Kd 1.000000 0.000000 0.200000", (1, 0, 0.2, 1), False),
        ("Kd 1 0 0.2", (1, 0, 0.2, 1), False),
        ("d 0.5", (0.8, 0.8, 0.8, 0.5), False),
    ],
)
def test_the_last_line_of_an_mtl_file_is_always_used(load, tmp_path, last, rgba, warns):
    others = "newmtl b\nd 1.000000\nnewmtl c\nd 1.000000\n"
    (tmp_path / "a.mtl").write_text(f"{others}newmtl a\nKa 0.000000 0.000000 0.000000\n{last}")
    model, said = load("obj", f"mtllib a.mtl\nusemtl a\n{obj(FACES[:1])}\n")
    assert np.allclose(drawn(view_of([model]))[0][1], rgba, atol=0.003)
    assert ("cut short" in said) == warns


def test_a_text_stl_is_whole_or_refused_wherever_it_is_cut(load):
    facet = "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 10 0 0\nvertex 0 10 10\nendloop\nendfacet\n"
    text = f"solid a\n{facet}endsolid a"
    for end in range(1, text.index("endsolid") + 5):
        with pytest.raises(p3d.AssetError):
            load("stl", text[:end])
    assert load("stl", text)[0].triangles().tolist() == [[[0, 0, 0], [10, 0, 0], [0, 10, 10]]]
