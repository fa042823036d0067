import random
import warnings

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d._formats.models import number_parser
from p3d._formats.models.imported_mesh import BadModel
from support.frames import area_vectors, drawn, view_of, volume

POINTS = "v 0 0 0\nv 1 0 0\nv 1 2 0\nv 0 2 0\nv 0 0 3\nv 1 0 3\nv 1 2 3\nv 0 2 3\n"
BOX = POINTS + "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 1 5 8 4\n"
CORNERS = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
PAINTED = f"mtllib m.mtl\n{CORNERS}vt 0 0\nvt 1 0\nvt 0 1\nvn 0 0 1\nusemtl a\nf 1/1/1 2/2/1 3/3/1\n"


@pytest.fixture
def load(tmp_path):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "t.png")
    Image.new("RGBA", (2, 2), (255, 0, 0, 0)).save(tmp_path / "clear.tga")

    def load(obj, mtl=""):
        for name, text in (("m.obj", obj), ("m.mtl", mtl)):
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return p3d.load_model(tmp_path / "m.obj")

    return load


def first(shape):
    """The RGBA of the first triangle, and its batch."""
    return drawn(view_of([shape]))[0][1:]


@pytest.mark.parametrize(
    "text",
    [
        BOX.replace("\n", "\r\n").encode("utf-8-sig"),
        BOX.replace("\n", "\r"),
        BOX.encode("utf-16"),
        BOX.replace(" ", "\t").replace("\n", " \n  "),
        BOX.replace("\n", " # C:\\models\\\n"),
        BOX.replace(" ", " \\\n"),
        BOX.replace(" 0", " -0.0e+000"),
        BOX.rstrip(),
        BOX + "\0",
        "o a\ng\ns off\nvp 0 1\ncurv 0 1 \\\n1 2\n\f\n" + BOX + "l 1 2\np 1\n",
    ],
    ids=range(10),
)
def test_a_box_however_it_is_saved(load, text):
    triangles = load(text).triangles()
    assert (len(triangles), volume(triangles)) == (12, pytest.approx(6))


def test_negative_indices_count_from_their_line_across_pieces(load, monkeypatch):
    text = "".join(f"v {k} 0 0\nv {k} 1 0\nv {k} \\\n0 1.5\nf -3 -2 -1\n" for k in range(20))
    for size in (1, 7, 50, 333):
        monkeypatch.setattr(number_parser, "_PIECE", size)
        assert load(text).triangles().tolist() == [[[k, 0, 0], [k, 1, 0], [k, 0, 1.5]] for k in range(20)]
        with pytest.raises(p3d.AssetError, match="line 101: "):
            load(text + "v 1 x 3\n")


def test_a_concave_face_keeps_its_area(load):
    shape = load("v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n")
    assert np.abs(area_vectors(shape.triangles())).sum() == pytest.approx(3)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("f 1 2 4", "out of range"),
        ("f 1 2 -4", "out of range"),
        ("f 1 2 18446744073709551619", "out of range"),
        ("f 0 1 2", "counts from 1"),
        ("f 1 2", "fewer than 3 vertices"),
        ("f 1 2 3.5", "not an index"),
        ("f 1//1 2//1 3/", "cut short"),
        ("f 1/1/1 2/1/1 3/1", "cut short"),
        ("v 1 2", "fewer than 3 numbers"),
        ("v 1,5 2 3", "decimal comma"),
        ("v 1 2 1.#QNAN\nf 1 2 4", "NaN"),
        ("v 1 2 1e39\nf 1 2 4", "too large"),
        ("vt0 1", "no statement"),
        ("\fv 1 2 3", "no statement"),
        ("#" * 5000 + "\0\0 2 3", "zero byte"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_damage_is_named_with_its_file_and_line(load, line, cause):
    with pytest.raises(p3d.AssetError, match=rf"m\.obj: line 5: .*{cause}"):
        load(f"{CORNERS}f 1 2 3\n{line}")


@pytest.mark.parametrize(
    ("rest", "cause"),
    [("vt 0 0", "cut short"), ("surf 0 1 0 1 \\\n1 2 3", "free-form"), ("f 1 1 2", "any area")],
)
def test_nothing_to_show_is_an_error(load, rest, cause):
    with pytest.raises(p3d.AssetError, match=cause):
        load(CORNERS + rest)


@pytest.mark.parametrize("normal", ["0 0 0", "nan nan nan", "-1.#IND00 -1.#IND00 -1.#IND00", "-nan(ind) 0 0"])
def test_useless_normals_are_worked_out_again(load, normal):
    normals = first(load(f"{CORNERS}vn {normal}\nf 1//1 2//1 3//1\n"))[1].mesh.normals
    assert normals is None or np.allclose(normals, (0, 0, 1))


@pytest.mark.parametrize(
    "points",
    [
        CORNERS.replace("\n", " 1 0.2 0\n"),
        CORNERS.replace("\n", " 255 51 0\n"),
        CORNERS + "#MRGB 00ff330000ff3300\n#MRGB ffff3300\n",
    ],
)
def test_vertex_colours(load, points):
    assert first(load(points + "f 1 2 3\n"))[0] == pytest.approx((1, 0.2, 0, 1), abs=0.003)


@pytest.mark.parametrize(
    ("material", "rgba"),
    [
        ("\tKd 1 0.2 0\n\td 1.0\n\tTr 0.0\n\tKe 0 0 0", (1, 0.2, 0, 1)),
        ("Kd 255 51 0", (1, 0.2, 0, 1)),
        ("kd 0.2\nd 0.4", (0.2, 0.2, 0.2, 0.4)),
        ("Kd 1 0 0\nTr 0.2", (1, 0, 0, 0.8)),
        ("Kd 1 0 0\nTr 1", (1, 0, 0, 1)),
        ("Kd 0 0 0\nmap_Kd t.png", (1, 1, 1, 1)),
        ("Kd 0 0 0\nKe 0 1 0", (0, 1, 0, 1)),
        ("Kd 1 0 0\nKe 1 1 1\nmap_Ke t.png", (1, 0, 0, 1)),
    ],
)
def test_materials_as_exporters_write_them(load, material, rgba):
    assert first(load(PAINTED, f"newmtl a\n{material}"))[0] == pytest.approx(rgba, abs=0.003)


def test_a_map_is_scaled_and_moved_with_v_upwards(load):
    batch = first(load(PAINTED, "newmtl a\nmap_Kd -bm 1 -s 2 3 1 -o 0.5 0.25 t.png"))[1]
    assert batch.mesh.uvs.tolist() == [[0.5, 0.75], [2.5, 0.75], [0.5, -2.25]]


def test_materials_never_hide_the_whole_model(load):
    with pytest.warns(p3d.P3dWarning, match="shown opaque"):
        assert first(load(PAINTED, "newmtl a\nd 0"))[0][3] == 1
    assert first(load(PAINTED, "newmtl a\nmap_Kd clear.tga"))[1].blend == "opaque"


@pytest.mark.parametrize("mtl", ["", "newmtl b", "<html>Not found</html>"])
def test_an_undefined_material_warns(load, mtl):
    with pytest.warns(p3d.P3dWarning, match='material "a"'):
        load(PAINTED, mtl)


@pytest.mark.parametrize("line", ["Kd 0,5 0 0", "Kd 1 0.", "d x"])
def test_a_damaged_material_names_its_line(load, line):
    with pytest.raises(p3d.AssetError, match=r"m\.mtl, line 2: "):
        load(PAINTED, f"newmtl a\n{line}")


def test_numbers_agree_with_float(rounds=3000):
    rng = random.Random(1)

    def word():
        if rng.random() < 0.4:
            return "".join(rng.choices("0123456789..--+eE", k=rng.randint(1, 5)))
        value = rng.uniform(-1, 1) * 10.0 ** rng.randint(-12, 12)
        return format(value, f".{rng.randint(0, 17)}{rng.choice('feEg')}")

    for _ in range(rounds):
        row = [word() for _ in range(rng.randint(1, 4))]
        for kind in (float, int):
            try:
                expected = [kind(each) for each in row]
            except ValueError:
                expected = None
            try:
                found = number_parser.numbers(
                    f"{' '.join(row)}\n".encode(), len(row), np.array([1]), kind is int
                )
            except BadModel:
                found = None
            assert (found if found is None else found.tolist()) == expected, row


def test_mangled_files_load_or_raise_asset_error(load, rounds=200):
    rng = random.Random(2)
    files = [
        (PAINTED + BOX).encode(),
        b"newmtl a\nKd 1 .5 0\nKe 0 0 1\nd .5\nmap_Kd -s 2 2 t.png\nmap_d t.png\n",
    ]
    scraps = [b"", b"nan", b"1e99", b"9" * 30, b"//", *(bytes([code]) for code in b'/\\\n\r\0\f\xff -.#0e"')]
    for _ in range(rounds):
        texts = [bytearray(text) for text in files]
        for _ in range(rng.randint(1, 3)):
            text = rng.choice(texts)
            at = rng.randint(0, len(text))
            text[at : at + rng.choice([0, 0, 1, 1, 3, 999])] = rng.choice(scraps)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", p3d.P3dWarning)
            try:
                model = load(*texts)
            except p3d.AssetError:
                continue
        triangles = model.triangles()
        assert np.isfinite(model.bounds()).all() and np.isfinite(triangles).all()
        assert area_vectors(triangles).any() or not len(triangles)
