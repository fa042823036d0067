import json
import math
import struct

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d_core._geometry.crease_normals import creased_normals
from support.damage import assert_damage_is_survived

FORMATS = ["ascii", "binary_little_endian", "binary_big_endian"]
CODES = {"char": "b", "uchar": "B", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d"}
XYZ, INDICES = "float x, float y, float z", "list uchar int vertex_indices"
RGB = "uchar red, uchar green, uchar blue"
BOX = [(0, 0, 0), (1, 0, 0), (1, 2, 0), (0, 2, 0), (0, 0, 3), (1, 0, 3), (1, 2, 3), (0, 2, 3)]
QUADS = [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [2, 3, 7, 6], [1, 2, 6, 5], [0, 4, 7, 3]]
MIXED = [[0, 3, 2], [0, 2, 1], *QUADS[1:]]
TRIANGLE = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]


def ply(form="ascii", comment="", **elements):
    """A file from `name=(properties, rows)`."""
    header, body = f"ply\nformat {form} 1.0\n{comment}", b""
    for name, (properties, rows) in elements.items():
        header += f"element {name} {len(rows)}\n" + "".join(f"property {p}\n" for p in properties.split(", "))
        for row in rows:
            codes, values = "", []
            for (*kinds, _), value in zip(map(str.split, properties.split(", ")), row, strict=True):
                listed = kinds[0] == "list"
                codes += CODES[kinds[1]] + CODES[kinds[2]] * len(value) if listed else CODES[kinds[0]]
                values += [len(value), *value] if listed else [value]
            if form == "ascii":
                body += " ".join(map(str, values)).encode() + b"\n"
            else:
                body += struct.pack((">" if "big" in form else "<") + codes, *values)
    return (header + "end_header\n").encode() + body


def plain(points=BOX, faces=QUADS, form="ascii"):
    return ply(form, vertex=(XYZ, points), face=(INDICES, [[face] for face in faces]))


def triangle(properties, extra, form="ascii", comment=""):
    rows = [(*point, *more) for point, more in zip(TRIANGLE, extra, strict=True)]
    return ply(form, comment, vertex=(f"{XYZ}, {properties}", rows), face=(INDICES, [[[0, 1, 2]]]))


@pytest.fixture
def load(tmp_path):
    def load(data, **keywords):
        (tmp_path / "model.ply").write_bytes(data)
        return p3d.load_model(tmp_path / "model.ply", **keywords)

    return load


def measures(shape):
    """Triangles, area, and the volume, which is positive if the faces wind outwards."""
    a, b, c = shape.triangles().astype(float).swapaxes(0, 1)
    return len(a), np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2, (a * np.cross(b, c)).sum() / 6


def colors(shape):
    return [tuple(round(channel) for channel in polygon.color) for polygon in shape.polygons()]


def prism(sides):
    """Points and faces of a closed prism about the Z axis."""
    turns = [2 * math.pi * i / sides for i in range(sides)]
    points = [(math.cos(turn), math.sin(turn), z) for z in (0, 1) for turn in turns]
    walls = [[i, (i + 1) % sides, (i + 1) % sides + sides, i + sides] for i in range(sides)]
    return points, [*walls, list(range(sides))[::-1], list(range(sides, 2 * sides))]


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("faces", [QUADS, MIXED, MIXED[::-1], [*QUADS, [0, 1], []]])
def test_a_box_is_the_same_in_every_format(load, form, faces):
    box = load(plain(faces=faces, form=form))
    assert measures(box) == pytest.approx((12, 22, 6))
    assert box.bounds() == ((0, 0, 0), (1, 2, 3))


@pytest.mark.parametrize("form", FORMATS)
def test_properties_and_elements_come_in_any_order_and_type(load, form):
    data = ply(
        form,
        material=("float shine, list int uchar name", [(0.5, [1, 2, 3]), (1.5, [])]),
        face=("char flag, list ushort uint vertex_index, double area", [(-1, face, 0.5) for face in MIXED]),
        vertex=(
            "double z, list uchar float weights, uchar x, int y",
            [(z, [0.5] * y, x, y) for x, y, z in BOX],
        ),
        edge=("int vertex1, int vertex2", [(0, 1)]),
    )
    assert measures(load(data)) == pytest.approx((12, 22, 6))


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b" \n \n").replace(b" ", b" \t"),
        lambda data: b"\xef\xbb\xbf" + data.rstrip(),
        lambda data: data.replace(b"1.0\n", b"1.0\ncomment caf\xe9: no element, no end_header\n"),
        lambda data: data.replace(b"\n1 2 3\n", b"\n+1. 2e0 .3E+1\n"),
    ],
)
def test_text_as_people_save_it_gives_the_same_model(load, resave):
    assert np.array_equal(load(resave(plain(faces=MIXED))).triangles(), load(plain(faces=MIXED)).triangles())


def test_binary_data_may_start_with_the_bytes_of_a_line_end(load):
    data = ply(
        FORMATS[1],
        vertex=("uchar x, uchar y, uchar z", [(10, 13, 10), (11, 13, 10), (10, 14, 10)]),
        face=(INDICES, [[[0, 1, 2]]]),
    )
    assert load(data).bounds() == ((10, 13, 10), (11, 14, 10))


def test_a_concave_face_covers_only_its_own_area(load):
    outline = [(2, 1, 0), (1, 1, 0), (1, 2, 0), (0, 2, 0), (0, 0, 0), (2, 0, 0)]
    shape = load(plain(outline, [range(6)]))
    assert (measures(shape)[:2], len(shape.polygons())) == (pytest.approx((4, 3)), 1)


def test_triangle_strips_keep_their_winding(load):
    strips = [index for a, b, c, d in QUADS for index in (a, b, d, c, -1)]
    data = ply(vertex=(XYZ, BOX), tristrips=("list int int vertex_indices", [[strips[:14]], [strips[15:]]]))
    assert measures(load(data)) == pytest.approx((12, 22, 6))


def test_points_that_no_face_uses_are_left_out(load):
    assert load(plain([*BOX, (99, 99, 99), (math.nan,) * 3])).bounds() == ((0, 0, 0), (1, 2, 3))


@pytest.mark.parametrize("form", FORMATS[:2])
@pytest.mark.parametrize(
    ("kind", "level"),
    [("uchar", (255, 51, 0)), ("float", (1, 0.2, 0)), ("float", (255, 51, 0)), ("ushort", (65535, 13107, 0))],
)
def test_vertex_colours_are_read_in_each_range_and_not_repainted(load, form, kind, level):
    assert colors(load(triangle(RGB.replace("uchar", kind), [level] * 3, form), color="blue")) == [
        (255, 51, 0)
    ]


@pytest.mark.parametrize(("alpha", "expected"), [(51, 0.2), (255, 1), (0, 1)])
def test_alpha_is_read_unless_it_would_hide_everything(load, alpha, expected):
    (polygon,) = load(triangle(f"{RGB}, uchar alpha", [(255, 0, 0, alpha)] * 3)).polygons()
    assert polygon.alpha == pytest.approx(expected)


@pytest.mark.parametrize("smooth", [None, True, False])
def test_face_colours_do_not_bleed_across_shared_vertices(load, smooth):
    paints = [(40 * i, 0, 255) for i in range(6)]
    faces = [(quad, *paint) for quad, paint in zip(QUADS, paints, strict=True)]
    assert colors(load(ply(vertex=(XYZ, BOX), face=(f"{INDICES}, {RGB}", faces)), smooth=smooth)) == paints


def test_color_paints_an_unpainted_model(load):
    assert set(colors(load(plain(), color=(1, 2, 3)))) == {(1, 2, 3)}


def test_the_files_normals_are_kept_and_unknown_ones_filled_in(load):
    (polygon,) = load(
        triangle("float nx, float ny, float nz", [(0, 3, 4), (0, 0, 0), (math.nan,) * 3])
    ).polygons()
    normals = dict(zip(map(tuple, polygon.points), polygon.normals, strict=True))
    assert np.allclose([normals[point] for point in TRIANGLE], [(0, 0.6, 0.8), (0, 0, 1), (0, 0, 1)])


@pytest.mark.parametrize("soup", [False, True])
def test_missing_normals_are_smooth_round_a_cylinder_and_sharp_at_its_rims(load, soup):
    points, faces = prism(16)
    if soup:
        numbers = iter(range(1000))
        points, faces = (
            [points[i] for face in faces for i in face],
            [[next(numbers) for _ in f] for f in faces],
        )
    *walls, bottom, top = load(plain(points, faces)).polygons()
    for wall in walls:
        assert np.allclose(wall.normals, np.array(wall.points) * (1, 1, 0), atol=1e-5)
    assert np.allclose(bottom.normals, (0, 0, -1))
    assert np.allclose(top.normals, (0, 0, 1))


def test_smooth_says_always_or_never(load):
    def is_flat(polygon):
        return polygon.normals is None or np.allclose(polygon.normals, polygon.normals[0])

    assert all(map(is_flat, load(plain()).polygons()))
    assert not any(map(is_flat, load(plain(), smooth=True).polygons()))
    assert all(map(is_flat, load(plain(*prism(16)), smooth=False).polygons()))


@pytest.mark.parametrize(("roughness", "sharp"), [(0, True), (0.02, False)])
def test_a_bend_of_50_degrees_is_a_crease_between_planes_but_not_on_a_scan(roughness, sharp):
    x, y = np.mgrid[-10:11, -10:11].reshape(2, -1)
    z = -abs(x) * math.tan(math.radians(25)) + np.random.default_rng(1).normal(0, roughness, len(x))
    cells = np.flatnonzero((x < 10) & (y < 10))[:, None]
    faces = np.vstack([cells + np.array([0, 21, 22]), cells + np.array([0, 22, 1])])
    creased = creased_normals(np.stack([x, y, z], axis=1), faces, np.arange(len(faces)))
    if sharp:
        assert creased is None
    else:
        assert len(np.unique(creased[1])) == len(x)


def test_a_smooth_surface_has_one_normal_for_each_vertex():
    corners = p3d.torus(p3d.red, 2, 1).triangles().round(4).reshape(-1, 3)
    points, faces = np.unique(corners, axis=0, return_inverse=True)
    _, indices = creased_normals(points, faces.reshape(-1, 3), np.arange(len(corners) // 3))
    assert len(np.unique(indices)) == len(points)


@pytest.mark.parametrize("per_corner", [False, True])
def test_a_texture_is_read_with_v_counted_from_the_top(load, tmp_path, per_corner):
    Image.new("RGB", (2, 2), "red").save(tmp_path / "my skin.png")
    comment = "comment TextureFile my skin.png\n"
    data = triangle("float s, float t", [point[:2] for point in TRIANGLE], comment=comment)
    if per_corner:
        faces = (f"{INDICES}, list uchar float texcoord", [([1, 2, 0], [1, 0, 0, 1, 0, 0])])
        data = ply("ascii", comment, vertex=(XYZ, TRIANGLE), face=faces)
    (polygon,) = load(data).polygons()
    assert polygon.texture is not None
    assert np.allclose(polygon.uvs, [(x, 1 - y) for x, y, _ in polygon.points])


def test_each_face_shows_the_texture_that_it_numbers(load, tmp_path):
    red, blue = (Image.new("RGBA", (2, 2), color) for color in ("red", "blue"))
    red.save(tmp_path / "a.png")
    blue.save(tmp_path / "b.png")
    rows = [(quad, [0.5] * 8, int(i > 1)) for i, quad in enumerate(QUADS)]
    faces = (f"{INDICES}, list uchar float texcoord, int texnumber", rows)
    box = load(
        ply("ascii", "comment TextureFile a.png\ncomment TextureFile b.png\n", vertex=(XYZ, BOX), face=faces)
    )
    a, b = (p3d.texture(np.asarray(image)) for image in (red, blue))
    assert [polygon.texture for polygon in box.polygons()] == [a, a, b, b, b, b]


def test_a_texture_is_read_only_under_root(tmp_path):
    model = tmp_path / "models" / "model.ply"
    model.parent.mkdir()
    model.write_bytes(
        triangle("float u, float v", [(0, 0)] * 3, comment="comment TextureFile ..\\skin.png\n")
    )
    with pytest.warns(UserWarning, match=r"skin\.png.*no such file"):
        p3d.load_model(model, root=tmp_path)
    Image.new("RGB", (2, 2)).save(tmp_path / "skin.png")
    with pytest.warns(UserWarning, match="root="):
        assert p3d.load_model(model).polygons()[0].texture is None
    assert p3d.load_model(model, root=tmp_path).polygons()[0].texture is not None


TEXT, BINARY = plain(), plain(faces=MIXED, form=FORMATS[1])
DAMAGED = [
    (b"solid box\n", "line 1: .*starts with 'ply'"),
    (TEXT.decode().encode("utf-16"), "UTF-16"),
    (TEXT[:60], "no end_header"),
    (TEXT.replace(b"ascii", b"text"), "line 2: .*format"),
    (TEXT.replace(b"vertex 8", b"vertex -8"), "line 3: .*whole number"),
    (TEXT.replace(b"float y", b"flaot y"), "line 5: .*did you mean 'float'"),
    (TEXT.replace(b"float y", b"float x"), "line 5: .*twice"),
    (TEXT.replace(b"float y", b"float why"), "x, y and z"),
    (TEXT.replace(b"vertex 8", b"vertex 2000000000"), "claims 2000000000 vertices"),
    (BINARY.replace(b"vertex 8", b"vertex 2000000000"), "claims 2000000000 vertices"),
    (TEXT.replace(b"vertex 8", b"vertex 7"), "line 17: face 0"),
    (TEXT.replace(b"face 6", b"face 5"), "line 23: .*more rows"),
    (BINARY.replace(b"face 7", b"face 6"), "17 bytes more"),
    (TEXT[:-10], "truncated"),
    (TEXT[:-3], "line 23: face 5 has 4 values, too few"),
    (BINARY[:-1], "truncated"),
    (TEXT.replace(b"\n1 2 0\n", b"\n\n1,5 2 0\n"), "line 13: .*'1,5'.*decimal comma"),
    (TEXT.replace(b"\n1 2 0\n", b"\n1 2 zero\n"), "line 12: .*'zero'.*not a number"),
    (TEXT.replace(b"4 4 5 6 7", b"\n \n4 4 5 six 7"), "line 21: 'six' is not a number"),
    (TEXT.replace(b"\n1 2 0\n", b"\n1 2 0 0\n"), "line 12: .*too many"),
    (TEXT.replace(b"\n1 2 0\n", b"\n1 nan 0\n"), "line 12: .*NaN for y"),
    (TEXT.replace(b"\n1 2 0\n", b"\n1 1e39 0\n"), r"line 12: .*1e\+39 for y"),
    (TEXT.replace(b"4 4 5 6 7", b"4 4 5 6 8"), "line 19: .*index 8, out of range"),
    (TEXT.replace(b"4 4 5 6 7", b"4 4 5 6 -1"), "line 19: .*index -1, out of range"),
    (TEXT.replace(b"4 4 5 6 7", b"4 4 5 6 6.5"), "line 19: .*index 6.5"),
    (TEXT.replace(b"4 4 5 6 7", b"-4 4 5 6 7"), "line 19: .*length is -4"),
    (triangle(RGB, [(300, 0, 0)] * 3), "line 13: .*300 for red"),
    (plain(faces=[[0, 1, 1]]), "no faces"),
]


@pytest.mark.parametrize(("data", "cause"), DAMAGED, ids=[cause for _, cause in DAMAGED])
def test_a_damaged_file_is_refused_with_its_name_and_the_cause(load, data, cause):
    with pytest.raises(p3d.AssetError, match=rf"model\.ply: .*{cause}"):
        load(data)


@pytest.mark.parametrize("form", FORMATS)
def test_random_damage_gives_a_finite_model_or_an_asset_error(load, form):
    vertices = (f"{XYZ}, float nx, float ny, float nz, {RGB}", [(*p, *p, *p) for p in BOX])
    faces = (f"{INDICES}, list char float texcoord", [(face, [0.5] * 2 * len(face)) for face in MIXED])
    whole = ply(form, vertex=vertices, face=faces)
    assert_damage_is_survived(load, whole, seed=FORMATS.index(form), rounds=200)


def test_outside_files_match_their_known_answers(shared_data):
    checked = 0
    for folder in (shared_data / "models" / "real", shared_data / "models" / "variants"):
        answers = json.loads((folder / "expected.json").read_text("utf-8"))
        extras = json.loads(file.read_text("utf-8")) if (file := folder / "extras.json").exists() else {}
        for name in (name for name in answers if name.lower().endswith(".ply")):
            answer, checked = answers[name] | extras.get(name, {}), checked + 1
            if answer.get("error") == "no faces":
                cloud = p3d.load_model(folder / name)
                assert cloud.bounds() and not len(cloud.triangles()), name
                continue
            if "error" in answer:
                with pytest.raises(
                    p3d.AssetError, match=rf"\.ply: .*{answer['error'].removeprefix('index ')}"
                ):
                    p3d.load_model(folder / name)
                continue
            shape = p3d.load_model(folder / name)
            count, area, volume = measures(shape)
            assert (count, area) == (answer["triangles"], pytest.approx(answer["area"], rel=1e-3)), name
            side = np.subtract(answer["max"], answer["min"]).max()
            assert np.allclose(shape.bounds(), [answer["min"], answer["max"]], atol=1e-4 * side), name
            assert volume == pytest.approx(answer.get("volume", volume)), name
            if "colours" in answer:
                assert set(colors(shape)) == set(map(tuple, answer["colours"])), name
    assert checked >= 40
    assert len(p3d.load_model(shared_data / "bunny" / "bun_zipper.ply").triangles()) == 69_451
