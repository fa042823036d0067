"""Points and lines from PLY, XYZ, OBJ and glTF files."""

import base64
import json

import numpy as np
import pytest

import p3d
from p3d_core._kinds.marks import MarkNode
from p3d_core._scene.appearance import fractions
from p3d_core._scene.walk import walk

POINTS = [[0.5, 0, 0], [1.25, 0, -2], [1, 3, 0], [0, 1, 0]]
COLORS = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [9, 8, 7]]
ROWS = [" ".join(map(str, [*point, *color])) for point, color in zip(POINTS, COLORS, strict=True)]
TEXT = "\n".join(ROWS) + "\n"
HEADER = "ply\nformat {} 1.0\nelement vertex 4\n" + "".join(
    [f"property float {name}\n" for name in "xyz"]
    + [f"property uchar {name}\n" for name in ("red", "green", "blue")]
)


@pytest.fixture
def load(tmp_path):
    def load(suffix, data, **options):
        (tmp_path / f"a.{suffix}").write_bytes(data.encode() if isinstance(data, str) else data)
        return p3d.load_model(tmp_path / f"a.{suffix}", **options)

    return load


def marks(model):
    """The places and the colours of the ends of all its points and lines."""
    places, colors = [], []
    for leaf in (leaf for leaf in walk([model]) if isinstance(leaf.node, MarkNode)):
        own, (matrix,) = leaf.node.marks, leaf.matrices()
        places += (own.positions @ matrix[:, :3].T + matrix[:, 3]).tolist()
        levels = np.full(own.positions.shape, 255) if own.colors is None else own.colors[..., :3]
        colors += (levels * fractions(leaf.color)).round().tolist()
    return places, colors


def at(*ends, table=POINTS):
    return [[table[k] for k in each] for each in ends]


CLOUD = at([0], [1], [2], [3]), at([0], [1], [2], [3], table=COLORS)


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT.strip().replace("\n", "\r\n").replace(" ", "\t"),
        TEXT.replace(" ", ","),
        "Scan 7\n4\nX, Y, Z, Red, Green, Blue\n\n" + TEXT.replace(" ", ", ") + "# the end\n,,,\n",
        TEXT.replace(" ", ";").replace(".", ","),
        TEXT.replace(".", ","),
        TEXT.replace("\n", " 0 -1 0\n"),
        TEXT.replace("\n", " 255\n"),
        "".join(
            f"{x} {y} {z} -0.5 {r} {g} {b}\n" for (x, y, z), (r, g, b) in zip(POINTS, COLORS, strict=True)
        ),
        "//B G R Z Y X\n" + "".join(" ".join(row.split()[::-1]) + "\n" for row in ROWS),
    ],
)
def test_an_xyz_file_however_it_is_saved(load, text):
    assert marks(load("xyz", text)) == CLOUD


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT + "1 2 3\n", "line 5: a point has 3 numbers, but the first has 6"),
        ("1 2 x\n1 2 3\n", "line 1: 'x' is not a number"),
        ("x y z\n1 2 3\n1 2 1e99\n", "line 3: .*too large"),
        ("1\nwater\nO 0.0 0.0 0.1\n", "molecule"),
        ("hello\n", "no points"),
        ('1,2,3\n"1,200.5",2,3\n', "line 2: a number has a comma"),
    ],
)
def test_a_damaged_xyz_file_is_refused_with_the_cause(load, text, cause):
    with pytest.raises(p3d.AssetError, match=cause):
        load("xyz", text)


def test_a_damaged_first_point_does_not_pass_for_a_title(load):
    with pytest.warns(p3d.P3dWarning, match="without line 1"):
        assert marks(load("xyz", "#REF! 1 2\n1 2 3\n"))[0] == [[[1, 2, 3]]]


def test_an_unpainted_cloud_takes_the_given_colour_or_shows_its_heights(load):
    text = "0 0 0\nnan nan nan\n0 1 0\n0 2 0\n"
    assert marks(load("xyz", text, color="red"))[1] == [[[255, 0, 0]]] * 3
    assert len({tuple(color) for (color,) in marks(load("xyz", text))[1]}) == 3


def test_a_ply_file_with_no_faces_is_a_cloud(load):
    rows = np.array(list(zip(POINTS, COLORS, strict=True)), ">3f4, 3u1").tobytes()
    assert marks(load("ply", f"{HEADER.format('binary_big_endian')}end_header\n".encode() + rows)) == CLOUD
    empty = "element face 0\nproperty list uchar int vertex_indices\n"
    assert marks(load("ply", f"{HEADER.format('ascii')}{empty}end_header\n{TEXT}")) == CLOUD


def test_the_edges_of_a_ply_file_show_unless_a_face_has_them(load):
    more = "element face 1\nproperty list uchar int vertex_indices\nelement edge 2\n"
    more += "property int vertex1\nproperty int vertex2\n"
    model = load("ply", f"{HEADER.format('ascii')}{more}end_header\n{TEXT}3 0 1 2\n0 2\n2 3\n")
    assert (len(model.triangles()), marks(model)) == (1, (at([2, 3]), at([2, 3], table=COLORS)))


def test_an_untidy_ply_file_keeps_its_faces(load):
    signed = HEADER.format("ascii").replace("element", "Created by a modeller\nelement")
    face = "element face 1\nproperty list uchar int vertex_indices\nproperty uchar flags\nend_header\n"
    with pytest.warns(p3d.P3dWarning, match="more values"):
        assert load("ply", f"{signed}{face}{TEXT}3 0 1 2 2 1 1\n").triangles().tolist() == at([0, 1, 2])


def test_the_points_and_lines_of_an_obj_file_take_their_materials(load, tmp_path):
    (tmp_path / "a.mtl").write_text("newmtl red\nKd 1 0 0\nnewmtl blue\nKd 0 0 1\n")
    vertices = "".join(f"v {x} {y} {z}\n" for x, y, z in POINTS)
    model = load("obj", f"mtllib a.mtl\n{vertices}usemtl red\np 4\nl 1 2 3\nusemtl blue\nl -1 1\nf 1 2 3\n")
    assert marks(model) == (at([3], [0, 1], [1, 2], [3, 0]), at([0], [0, 0], [0, 0], [2, 2], table=COLORS))
    assert len(model.triangles()) == 1


def test_bare_obj_vertices_are_refused_since_a_mesh_that_was_cut_looks_the_same(load):
    with pytest.raises(p3d.AssetError, match=r"no faces.*PLY or XYZ"):
        load("obj", "".join(f"v {row}\n" for row in ROWS))


@pytest.mark.parametrize(
    ("mode", "ends"),
    [
        (0, [[0], [1], [2], [3]]),
        (1, [[0, 1], [2, 3]]),
        (2, [[0, 1], [1, 2], [2, 3], [3, 0]]),
        (3, [[0, 1], [1, 2], [2, 3]]),
    ],
)
def test_each_gltf_mode_joins_its_vertices_and_moves_with_its_node(load, mode, ends):
    data = np.array([*np.subtract(POINTS, (0, 0, 4)).ravel(), 0, 1, 0, 0, 0, 0, 0, 8], "<f4").tobytes()
    runs = [(0, 4, "VEC3"), (48, 2, "SCALAR"), (56, 2, "VEC3")]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode, "material": 0}]}],
        "materials": [
            {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0.2158605, 1]}, "emissiveFactor": [1, 0, 0]}
        ],
        "animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [channel]}],
        "accessors": [
            {"bufferView": 0, "byteOffset": start, "count": count, "type": kind, "componentType": 5126}
            for start, count, kind in runs
        ],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"byteLength": len(data), "uri": f"data:;base64,{base64.b64encode(data).decode()}"}],
    }
    pose = load("gltf", json.dumps(document)).pose(0, 0.5)
    places, colors = marks(pose)
    assert places == at(*ends) and colors[0][0] == [255, 0, 128]
    picture = p3d.render(pose, p3d.fit_camera(pose), size=(40, 40), antialias=False)
    assert (np.asarray(picture)[..., :3] == (255, 0, 128)).all(axis=2).sum() >= 4
