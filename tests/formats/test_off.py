"""Expected values follow from Geomview's description of OFF."""

import numpy as np
import pytest
import trimesh

import p3d
from support.damage import assert_damage_is_survived
from support.frames import drawn, view_of, volume

VERTICES = "0 0 0\n2 0 0\n2 2 0\n0 2 0\n1 1 3\n"
FACES = "4 3 2 1 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n"
PYRAMID = f"OFF\n5 5 8\n{VERTICES}{FACES}"


@pytest.fixture
def load(tmp_path):
    def load(contents):
        (tmp_path / "a.off").write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return p3d.load_model(tmp_path / "a.off")

    return load


def each_with(rows, more):
    return rows.replace("\n", f" {more}\n")


@pytest.mark.parametrize(
    "contents",
    [
        PYRAMID,
        PYRAMID.rstrip(),
        PYRAMID.replace("OFF\n", ""),
        PYRAMID.replace("OFF\n", "OFF"),
        PYRAMID.replace("5 5 8", "5 6") + "2 0 1\n",
        "# made by a script\n" + PYRAMID.replace("\n", " # so\r\n\r\n\t"),
        PYRAMID.encode("utf-16"),
        PYRAMID.replace("3 0 1 4", "3 1 0 4"),
    ],
    ids=range(8),
)
def test_a_pyramid_has_its_volume_however_it_is_written(load, contents):
    assert volume(load(contents).triangles()) == pytest.approx(4)


@pytest.mark.parametrize(
    "contents",
    [
        f"OFF\n5 5 0\n{VERTICES}{each_with(FACES, '255 51 0')}",
        f"OFF\n5 5 0\n{VERTICES}{each_with(FACES, '1.0 0.2 0.0 1.0')}",
        f"COFF\n5 5 0\n{each_with(VERTICES, '255 51 0 255')}{FACES}",
        f"STCNOFF\n5 5 0\n{each_with(VERTICES, '0 0 1  1 0.2 0  0.5 0.5')}{FACES}",
    ],
    ids=range(4),
)
def test_colours_of_faces_and_vertices_count_to_1_or_to_255(load, contents):
    found = {tuple(round(255 * level) for level in rgba) for _, rgba, _ in drawn(view_of([load(contents)]))}
    assert found == {(255, 51, 0, 255)}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("3 3 0 4\n", "", "truncated"),
        ("5 5", "5 2000000000", "claims 5 vertices and 2000000000 faces"),
        ("3 3 0 4", "3 3 0 5", "line 12: .*out of range"),
        ("3 3 0 4", "3 3 0", "line 12: .*fewer indices"),
        ("1 1 3", "1 nan 3", "line 7: .*NaN"),
        ("1 1 3", "1 1,5 3", "line 7: .*decimal comma"),
        ("1 1 3", "1 1", "line 7: a vertex needs 3"),
        ("OFF", "4OFF", "4OFF"),
    ],
)
def test_a_damaged_file_is_an_error_with_its_cause(load, old, new, cause):
    with pytest.raises(p3d.AssetError, match=cause):
        load(PYRAMID.replace(old, new))


@pytest.mark.filterwarnings("ignore::p3d.P3dWarning")
def test_damage_is_survived(load):
    assert_damage_is_survived(load, PYRAMID.encode(), seed=3, rounds=100)


@pytest.mark.parametrize("name", ["assimp/Cube.off", "trimesh/ballA.off"])
def test_a_public_file_is_what_trimesh_reads(shared_data, name):
    found, expected = (
        p3d.load_model(shared_data / "assets" / name),
        trimesh.load(shared_data / "assets" / name),
    )
    assert volume(found.triangles()) == pytest.approx(abs(expected.volume), rel=1e-5)
    assert np.array(found.bounds()) == pytest.approx(expected.bounds, rel=1e-5)
