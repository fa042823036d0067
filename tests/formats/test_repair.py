"""Faces that are wound backwards or doubled are repaired, and what is meant stays. The clean solids are the oracle."""

import numpy as np
import pytest

import p3d
from p3d._formats.models import repair
from p3d_core._geometry.components import components
from p3d_core._geometry.doubled_faces import may_have_doubles
from support.frames import new_compiler

BALL = p3d.sphere(p3d.red, 1, segments=12).triangles()
RING = p3d.torus(p3d.red, 2, 0.5, segments=12).triangles()
CUBE = p3d.cube(p3d.red, 2).triangles()
LIDLESS = CUBE[CUBE[..., 1].min(axis=1) < 1]
# Each is a list of parts.
CLEAN = {
    "ring": [RING],
    "holes": [RING[np.arange(len(RING)) % 23 > 0]],
    "parts": [RING, BALL, CUBE * 0.01 + 5, BALL * 0.3 + (2, 0.4, 0)],
    "hollow": [BALL, BALL[:, ::-1] * 0.95],
    "rattle": [CUBE * 2, BALL[:, ::-1], CUBE * 0.2],
    "far away": [BALL + 4000],
    "sharing an edge": [CUBE, CUBE + np.array((2, 2, 0))],
    "fine": [p3d.torus(p3d.red, 2, 0.5, segments=80).triangles(), CUBE * 0.1],
}


def facing(triangles):
    across = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return across / np.linalg.norm(across, axis=1, keepdims=True)


def flat(triangles):
    return facing(triangles)[:, None].repeat(3, axis=1)


def turned(triangles, share, seed=0):
    chosen = np.random.default_rng(seed).random((len(triangles), 1, 1)) < share
    return np.where(chosen, triangles[:, ::-1], triangles)


def indexed(corners):
    values, faces = np.unique(corners.reshape(-1, 3).round(5) + 0.0, axis=0, return_inverse=True)
    return values, faces.reshape(corners.shape[:2])


def meshes(shape):
    view = p3d.View(p3d.camera((0, 0, 50), (0, 0, 0)), p3d.whole, [shape])
    return [batch.mesh for batch in new_compiler().compile([view], (8, 8), p3d.Rendering()).views[0].batches]


def same(shape, triangles):
    """Whether it has just these triangles, each facing the same way."""
    a, b = (np.hstack([each.mean(axis=1), facing(each)]) for each in (shape.triangles(), triangles))
    key = np.sqrt([2, 3, 5, 7, 11, 13])
    return len(a) == len(b) and np.allclose(np.sort(a @ key), np.sort(b @ key), atol=5e-3, rtol=0)


def sides(shape):
    return sorted(face.material.two_sided for face in shape.polygons())


@pytest.fixture
def load(tmp_path):
    def load(polygons, normals=None, welded=True, materials=None):
        points, faces = indexed(polygons)
        if not welded:
            points, faces = points[faces.ravel()], np.arange(faces.size).reshape(faces.shape)
        lines, words = [f"v {x} {y} {z}" for x, y, z in points], (faces + 1).astype(str)
        if normals is not None:
            values, rows = indexed(normals)
            lines += [f"vn {x} {y} {z}" for x, y, z in values]
            words = words + "//" + (rows + 1).astype(str)
        if materials is not None:
            (tmp_path / "a.mtl").write_text("newmtl 0\nKd 1 0 0\nnewmtl 1\nKd 0 0 1\n")
            lines.append("mtllib a.mtl")
        for k, face in enumerate(words):
            lines += [*([] if materials is None else [f"usemtl {materials[k]}"]), "f " + " ".join(face)]
        (tmp_path / "a.obj").write_text("\n".join([*lines, ""]))
        return p3d.load_model(tmp_path / "a.obj")

    return load


@pytest.mark.parametrize("share", [0, 0.05, 0.5, 0.9, 1])
@pytest.mark.parametrize("name", CLEAN)
def test_any_share_of_backward_faces_is_turned(load, name, share):
    clean = np.concatenate(CLEAN[name])
    shuffled = np.random.default_rng(1).permutation(clean)
    assert same(load(turned(shuffled, share), welded=share != 0.05), clean)


@pytest.mark.parametrize("welded", [True, False])
@pytest.mark.parametrize(
    ("name", "part"), [("parts", 1), ("parts", 2), ("parts", 3), ("fine", 1), ("hollow", 0)]
)
def test_one_backward_part_among_others_is_turned(load, name, part, welded):
    parts = [each[:, ::-1] if k == part else each for k, each in enumerate(CLEAN[name])]
    assert same(load(np.concatenate(parts), welded=welded), np.concatenate(CLEAN[name]))


def test_one_backward_face_among_thousands_is_turned(load):
    clean = CLEAN["fine"][0]
    assert same(load(np.concatenate([clean[:-1], clean[-1:, ::-1]])), clean)


def test_a_solid_of_several_materials_is_turned_as_one(load):
    assert same(load(turned(RING, 0.7), materials=np.arange(len(RING)) % 2), RING)


@pytest.mark.parametrize("name", ["ring", "holes", "parts", "fine"])
@pytest.mark.parametrize("welded", [True, False])
def test_a_clean_model_is_not_searched(load, monkeypatch, name, welded):
    monkeypatch.delattr(repair, "first_copies")
    clean = np.concatenate(CLEAN[name])
    assert same(load(clean, flat(clean), welded), clean)


@pytest.mark.parametrize("share", [0, 0.3, 0.5, 1])
@pytest.mark.parametrize("kind", ["right", "flat", "averaged"])
def test_normals_end_up_outside_a_ball(load, kind, share):
    faulty = turned(BALL, share)
    normals = faulty if kind == "right" else flat(faulty)
    if kind == "averaged":
        points, faces = indexed(faulty)
        sums = 1e-3 * points
        np.add.at(sums, faces, normals)
        normals = sums[faces]
    if share == 1 and kind != "right":
        # With both inwards it would be a room, so only the normals are wrong.
        faulty, normals = faulty[:, ::-1], normals[:, ::-1]
    (mesh,) = meshes(shape := load(faulty, normals))
    assert same(shape, BALL)
    assert np.einsum("vi,vi->v", mesh.normals, mesh.positions).min() > 0.9


@pytest.mark.parametrize("share", [0, 0.1])
def test_a_furnished_room_with_inward_normals_stays_a_room(load, share):
    room = np.concatenate([CUBE[:, ::-1] * 5, BALL])
    assert same(load(turned(room, share), flat(room)), room)


@pytest.mark.parametrize("triangles", [LIDLESS, LIDLESS[:, ::-1], np.concatenate([CUBE * 2, BALL])])
def test_an_open_box_and_a_solid_in_a_solid_keep_their_winding(load, triangles):
    backward = BALL[:, ::-1] + 9
    assert same(load(np.concatenate([triangles, backward])), np.concatenate([triangles, backward[:, ::-1]]))


def test_an_open_part_follows_its_normals_or_else_most_of_its_faces(load):
    assert same(load(LIDLESS[:, ::-1], flat(LIDLESS)), LIDLESS)
    assert same(load(np.concatenate([LIDLESS[:1], LIDLESS[1:, ::-1]])), LIDLESS[:, ::-1])


def test_a_mobius_strip_stays_as_written(load):
    turn, across = np.linspace(0, 2 * np.pi, 13)[:, None], np.array([-0.4, 0.4])
    radius = 2 + across * np.cos(turn / 2)
    p = np.stack([radius * np.cos(turn), across * np.sin(turn / 2), radius * np.sin(turn)], axis=2)
    strip = np.stack([p[:-1, 0], p[:-1, 1], p[1:, 1], p[:-1, 0], p[1:, 1], p[1:, 0]], axis=1).reshape(
        -1, 3, 3
    )
    assert same(load(strip), strip)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("name", ["ring", "holes", "hollow", "fine"])
def test_doubled_faces_count_once_in_any_order(load, name, step):
    clean = np.concatenate(CLEAN[name])
    doubled = np.random.default_rng(0).permutation(np.concatenate([clean, clean[:, ::step]]))
    for shape in (load(doubled), p3d.mesh(p3d.red, *indexed(doubled))):
        assert same(shape, clean)
        assert set(sides(shape)) == {step < 0}


def test_doubled_quadrilaterals_are_found_whatever_their_diagonals(load):
    quads = np.array([face.points for face in p3d.cube(p3d.red, 2).polygons()])
    doubled = np.concatenate([quads[:, ::-1], quads])
    for shape in (load(doubled), p3d.mesh(p3d.red, *indexed(doubled))):
        assert sides(shape) == [True] * 6
        assert (np.einsum("fi,fi->f", facing(shape.triangles()), shape.triangles()[:, 0]) > 0).all()


def test_only_the_doubled_part_becomes_two_sided(load):
    both = np.concatenate([CUBE, BALL + 5, BALL[:, ::-1] + 5])
    for shape in (load(both), p3d.mesh(p3d.red, *indexed(both))):
        assert sides(shape) == [False] * len(CUBE) + [True] * len(BALL)


def test_faces_back_to_back_with_two_materials_both_stay(load):
    both = np.concatenate([BALL[:, ::-1], BALL])
    shape = load(both, materials=np.repeat([0, 1], len(BALL)))
    assert same(shape, both)
    for face in shape.polygons():
        points = np.array(face.points)
        assert (facing(points[None])[0] @ points[0] > 0) == (face.color == (0, 0, 255))
        assert not face.material.two_sided


def test_a_mesh_keeps_the_winding_of_faces_that_are_not_doubled():
    inward = BALL[:, ::-1]
    assert same(p3d.mesh(p3d.red, *indexed(inward)), inward)
    assert same(p3d.mesh(p3d.red, *indexed(np.concatenate([BALL[:30], inward]))), inward)


@pytest.mark.parametrize("count", [4, 1000, 300_000])
def test_the_quick_test_tells_doubled_faces_from_single_ones(count):
    strip = np.arange(count)[:, None] + np.arange(3)
    assert not may_have_doubles(strip)
    assert may_have_doubles(np.concatenate([strip, strip[: count // 4, ::-1]]))


@pytest.mark.parametrize("seed", range(5))
def test_components_are_the_items_that_reach_each_other(seed):
    links, reach = np.random.default_rng(seed).integers(0, 60, (2 + seed % 2, 25)), np.eye(60)
    reach[links[0], links] = reach[links, links[0]] = 1
    labels = components(60, links)
    assert ((labels == labels[:, None]) == (np.linalg.matrix_power(reach, 60) > 0)).all()


def test_a_room_with_no_normals_is_still_seen_from_inside(tmp_path):
    corners = (CUBE[:, ::-1] * 5).reshape(-1, 3).tolist()
    lines = [f"v {x} {y} {z}" for x, y, z in corners] + [
        f"f {k + 1} {k + 2} {k + 3}" for k in range(0, 36, 3)
    ]
    (tmp_path / "room.obj").write_text("\n".join(lines) + "\n")
    room = p3d.load_model(tmp_path / "room.obj", color="red").glowing()
    assert p3d.render(room, p3d.camera((0, 0, 0.1), (0, 0, 0)), size=(4, 4)).getpixel((2, 2)) == (
        255,
        0,
        0,
        255,
    )
