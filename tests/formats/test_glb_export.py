"""`save` to GLB. Expected values follow from the glTF 2.0 specification, or from trimesh as a second reader."""

import math

import numpy as np
import pytest
import trimesh

import p3d
from p3d_core._frame.compiler import FrameCompiler
from support import exports
from support.exports import json_of
from support.frames import CAMERA, ArrayAssets, area_vectors, drawn, view_of

CUBE = p3d.cube(p3d.red, 1)


@pytest.fixture
def saved(tmp_path):
    def saved(*arguments, **keywords):
        p3d.save(tmp_path / "a.glb", *arguments, **keywords)
        return tmp_path / "a.glb"

    return saved


def faces(triangles):
    """The middle and the outward area of each, in an order that does not depend on theirs."""
    rows = np.hstack([triangles.mean(axis=1), area_vectors(triangles)])
    return rows[np.argsort(rows @ (1, 0.37, 0.11, 0.7, 0.53, 0.29))]


def test_turned_mirrored_flattened_and_sheared_copies_share_one_mesh_and_keep_their_faces(saved):
    shapes = p3d.group3d(exports.placed())
    file, expected = saved(shapes), faces(shapes.triangles())
    assert len(json_of(file)["meshes"]) == 1
    assert faces(p3d.load_model(file).triangles()) == pytest.approx(expected, abs=1e-5)
    assert faces(trimesh.load(file).to_mesh().triangles)[:, :3].sum(axis=0) == pytest.approx(
        expected[:, :3].sum(axis=0)
    )


def test_a_mesh_in_many_colours_is_stored_once_and_loaded_once(saved):
    colors = np.random.default_rng(1).integers(2, 256, (300, 3))
    balls = p3d.instances(
        p3d.sphere(p3d.white, 1, segments=128), 3 * np.eye(3)[[0] * 300].cumsum(0), colors=colors
    )
    file = saved(balls)
    assert len(json_of(file)["accessors"]) == 3
    (batch,) = view_of([p3d.load_model(file)], p3d.fit_camera(balls)).batches
    assert 255 * batch.instances.colors[:, :3] == pytest.approx(colors, abs=0.01)


def test_a_large_crowd_takes_the_extension_for_instances(saved):
    file = saved(crowd := exports.crowd(10_200))
    assert json_of(file)["extensionsRequired"] == ["EXT_mesh_gpu_instancing"]
    assert len(json_of(file)["nodes"]) == 102 + 2
    found, expected = (faces(shape.triangles()) for shape in (p3d.load_model(file), crowd))
    assert np.abs(np.sort(found, axis=0) - np.sort(expected, axis=0)).max() < 1e-4


def test_the_classic_formula_is_a_matte_dielectric_in_linear_light(saved):
    (material,) = json_of(saved(p3d.cube((188, 0, 255), 1).fade(0.25)))["materials"]
    finish = material["pbrMetallicRoughness"]
    assert (finish["metallicFactor"], finish["roughnessFactor"], material["alphaMode"]) == (0, 1, "BLEND")
    assert finish["baseColorFactor"] == pytest.approx([0.5029, 0, 1, 0.25], abs=1e-4)


def test_every_field_and_map_of_a_material_comes_back(saved):
    before, after = (
        view_of([shape]).batches[0] for shape in (exports.mapped(), p3d.load_model(saved(exports.mapped())))
    )
    for name in "metallic roughness emitted transmission glassy normal_scale occlusion_strength".split():  # noqa: SIM905
        assert getattr(after.material, name) == pytest.approx(getattr(before.material, name), abs=1e-4), name

    def read_at(batch, slot):
        sampler = batch.maps[slot]
        matrix = np.reshape(sampler.uv_matrix or (1, 0, 0, 0, 1, 0), (2, 3))
        return (batch.mesh.uvs2 if sampler.uv_set else batch.mesh.uvs) @ matrix[:, :2].T + matrix[:, 2]

    assert len(after.maps) == 6
    for slot, sampler in before.maps.items():
        assert np.array_equal(after.maps[slot].bitmap.pixels, sampler.bitmap.pixels), slot
        assert read_at(after, slot) == pytest.approx(read_at(before, slot), abs=1e-5), slot


def test_trimesh_finds_the_texture_the_right_way_up(saved):
    pixels = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (9, 9, 9)]], np.uint8)
    poster = p3d.textured_quad(pixels, (0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0))
    (mesh,) = trimesh.load(saved(poster)).geometry.values()
    assert np.array_equal(mesh.visual.material.baseColorTexture, pixels)
    # trimesh measures from the image's bottom left.
    assert mesh.visual.uv == pytest.approx(mesh.vertices[:, :2])
    assert mesh.visual.material.doubleSided


def test_a_textures_way_of_being_read_and_of_blending_comes_back(saved):
    pixels = np.full((4, 4, 4), 255, np.uint8)
    pixels[0, 0, 3] = 0
    atlas = p3d.textured_cube(p3d.texture(pixels, smooth=False, mipmaps=False, tiles=(2, 4)), 1)
    cutout, added = view_of([p3d.load_model(saved([atlas, CUBE.material(additive=True, glow=1)]))]).batches
    assert (cutout.blend, added.blend, added.material.glow) == ("cutout", "add", 1)
    assert (cutout.texture.smooth, cutout.texture.mipmaps, cutout.texture.tiles) == (False, False, (2, 4))


def test_lights_are_in_lux_and_candela_and_come_back(saved):
    file = saved([CUBE, exports.lights()])
    written = json_of(file)["extensions"]["KHR_lights_punctual"]["lights"]
    assert [each["intensity"] / math.pi for each in written] == pytest.approx([0.5, 400, 9])
    assert written[0]["color"] == pytest.approx([1, 0.2159, 0], abs=1e-4)
    before, after = (view_of(shapes).lights for shapes in ([CUBE, *exports.lights()], [p3d.load_model(file)]))
    for old, new in zip(before, after, strict=True):
        assert (new.kind, new.shadows) == (old.kind, old.shadows)
        # A sharp spot is written with a narrow soft rim, and gives as much light as before.
        assert new.softness < 0.01
        cosine = new.least_cosine + 2 / 3 * new.softness
        assert (*new.color, *new.direction, *new.position, cosine) == pytest.approx(
            (*old.color, *old.direction, *old.position, old.least_cosine), abs=1e-4
        )


def test_points_and_lines_are_primitives_of_their_own(saved):
    meshes = json_of(file := saved(exports.marks()))["meshes"]
    assert sorted(mesh["primitives"][0]["mode"] for mesh in meshes) == [0, 1]
    clouds = [each for each in trimesh.load(file).geometry.values() if isinstance(each, trimesh.PointCloud)]
    assert [cloud.vertices.tolist() for cloud in clouds] == [np.array(exports.TRIANGLE).tolist()]


def test_points_and_lines_come_back_with_their_sizes_colours_and_blending(saved):
    def found(shapes):
        views = [p3d.View(CAMERA, p3d.whole, shapes)]
        frame = FrameCompiler(ArrayAssets(), {"marks"}).compile(views, (64, 48), p3d.default_rendering)
        return sorted(frame.views[0].batches, key=lambda batch: batch.marks.ends)

    dots, lines = exports.marks()
    dots, lines = found(p3d.load_model(saved([dots.material(additive=True), lines])))
    assert (dots.marks.size, dots.blend, lines.marks.size, lines.blend) == (7, "add", 2.5, "opaque")
    assert dots.marks.colors[:, 0, :3].tolist() == [[255, 0, 0], [1, 2, 3], [90, 200, 30]]
    assert 255 * lines.instances.colors[0, :3] == pytest.approx((0, 0, 128), abs=0.01)


def test_of_faces_in_one_plane_the_later_still_shows(saved):
    floor = [p3d.plane(p3d.red, 4, 4), p3d.plane(p3d.blue, 3, 3), p3d.plane(p3d.red, 2, 2)]
    found = sorted(drawn(view_of([p3d.load_model(saved(floor))])), key=lambda each: each[2].depth_layer)
    assert [np.ptp(corners) for corners, _, _ in found] == [4, 4, 3, 3, 2, 2]


@pytest.mark.parametrize("ortho", [0, 5])
def test_a_camera_is_written_only_if_it_is_given(saved, ortho):
    assert "cameras" not in json_of(saved(CUBE))
    (found,) = p3d.load_model(saved(CUBE, p3d.camera((3, 0, 4), (0, 0, 0), fov=35, ortho=ortho))).cameras
    assert (*found.eye, *(found.target - found.eye).normalized()) == pytest.approx((3, 0, 4, -0.6, 0, -0.8))
    assert (found.ortho or found.fov) == pytest.approx(ortho or 35)


def test_a_posed_model_is_written_as_it_stands(saved, shared_data):
    pose = p3d.load_model(next((shared_data / "assets/khronos/RiggedFigure").glob("*/*.gl*"))).pose(0, 0.6)
    assert p3d.load_model(saved(pose)).triangles() == pytest.approx(pose.triangles(), abs=1e-5)


def test_what_is_not_finite_is_left_out_with_a_warning(saved):
    with pytest.warns(p3d.P3dWarning, match="NaN"):
        file = saved([CUBE, CUBE.move(math.nan, 0, 0)])
    assert len(p3d.load_model(file).triangles()) == 12
