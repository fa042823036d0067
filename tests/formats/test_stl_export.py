"""`save` to STL, as trimesh finds it. Volumes are from geometry."""

import math

import numpy as np
import pytest
import trimesh

import p3d
from support.exports import SHEAR, marks

RED, FINE = p3d.red, {"segments": 128}
SOLIDS = {
    "box": (p3d.box(RED, 1, 2, 3), 6),
    "textured_cube": (p3d.textured_cube(p3d.checker(RED, p3d.white), 2), 8),
    "sphere": (p3d.sphere(RED, 2, **FINE), 4 / 3 * math.pi * 8),
    "cylinder": (p3d.cylinder(RED, 2, 3, **FINE), math.pi * 4 * 3),
    "cone": (p3d.cone(RED, 2, 3, **FINE), math.pi * 4),
    "torus": (p3d.torus(RED, 2, 0.5, **FINE), 2 * math.pi**2 * 2 * 0.25),
    "horn torus": (p3d.torus(RED, 1, 1, **FINE), 2 * math.pi**2),
    # A tube has twelve sides, and so a cross-section of 3 r².
    "line3d": (p3d.line3d(RED, [(0, 0, 0), (4, 0, 0), (4, 3, 0), (4, 3, 2)], 0.2), 0.03 * 9),
    "closed line3d": (p3d.line3d(RED, [(0, 0, 0), (4, 0, 0), (4, 3, 0), (0, 0, 0)], 0.02), 0.0003 * 12),
}


@pytest.fixture
def printed(tmp_path):
    def printed(shapes, **keywords):
        p3d.save(tmp_path / "a.stl", shapes, **keywords)
        return trimesh.load(tmp_path / "a.stl")

    return printed


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solid_is_watertight_and_faces_outwards_however_it_is_placed(printed, name):
    solid, volume = SOLIDS[name]
    for shape, factor in (
        (solid, 1),
        (solid.scale(-1, 1, 1).rotate(10, 20, 30), 1),
        (solid.transform(SHEAR), 2),
    ):
        mesh = printed(shape, rendering=p3d.Rendering(shading=p3d.Shading.FLAT))
        assert mesh.is_volume
        assert mesh.volume == pytest.approx(factor * volume, rel=0.01)


@pytest.mark.parametrize("size", [0.001, 0.1, 1, 700])
def test_solids_that_touch_or_coincide_are_watertight_together(printed, size):
    places = size * np.array([*np.ndindex(3, 3, 3), (0, 0, 0), (0, 0, 0)], float)
    mesh = printed(p3d.instances(p3d.cube(RED, size), places - size / 2))
    assert mesh.is_volume
    assert mesh.volume == pytest.approx(29 * size**3, rel=0.005 if size < 0.1 else 1e-4)


def test_arrows_stacks_and_solids_of_loose_polygons_are_watertight(printed):
    loose = [p3d.polygon3d(RED, face.points) for face in p3d.cube(RED, 1).polygons()]
    tower = [p3d.cylinder(RED, 1, 1).move_y(2), p3d.cone(RED, 1, 1).move_y(3), p3d.cube(RED, 1).move_y(1)]
    assert printed([p3d.axes(), loose, tower]).is_volume


def test_it_stands_upright_in_a_slicer_and_again_in_p3d(printed, tmp_path):
    fir = p3d.cone(RED, 1, 6).move(10, 3, 20)
    mesh = printed(fir)
    assert mesh.vertices[mesh.vertices[:, 2].argmax()].tolist() == [10, -20, 6]
    assert p3d.load_model(tmp_path / "a.stl").triangles() == pytest.approx(fir.triangles(), abs=1e-5)


def test_the_stored_normals_point_outwards(printed, tmp_path):
    printed(p3d.cube(RED, 2).scale(-1, 1, 1))
    facets = np.frombuffer((tmp_path / "a.stl").read_bytes(), "(4,3)<f4, <u2", offset=84)["f0"]
    assert np.einsum("fi,fci->fc", facets[:, 0], facets[:, 1:]).tolist() == [[1, 1, 1]] * 12


def test_what_is_unseen_or_has_no_surface_is_left_out(printed):
    others = [marks(), p3d.label3d(RED, "Hi", 1), p3d.sphere(RED, 9).fade(0), p3d.sphere(RED, 0), p3d.sun()]
    assert len(printed([p3d.cube(RED, 1), others]).faces) == 12
    with pytest.raises(ValueError, match="no faces to print"):
        printed(others)


def test_an_open_surface_is_written_with_a_warning(printed):
    with pytest.warns(p3d.P3dWarning, match="enclose nothing"):
        assert len(printed(p3d.plane(RED, 1, 1)).faces) == 2


def test_too_many_triangles_are_refused_before_they_are_made(printed):
    with pytest.raises(p3d.LimitExceeded, match="10,000,000"):
        printed(p3d.instances(p3d.sphere(RED, 1), np.zeros((20_000, 3))))
