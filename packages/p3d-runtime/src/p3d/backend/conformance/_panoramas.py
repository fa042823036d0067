"""Tests of panoramas, as a sky and as a light."""

from typing import Any

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._gltf_formula import albedo, decoded, encoded, shown
from p3d.backend.conformance._rays import SIZE, expect, face_normals, rays, unit
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT, Stage, sheet
from p3d_core._geometry.arrays import Array

CLAMPED = p3d.Rendering(tone_map=False)
CUBE = p3d.cube("white", 1.8).rotate(0, -10, 15)


def _sky(directions: Any, turn: float = 0, slope: float = 0.4) -> Array:
    """Red grows along X, green along Y and blue along Z, until it is turned about Y."""
    cos, sin = np.cos(np.radians(turn)), np.sin(np.radians(turn))
    axes = np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
    result: Array = 0.5 + slope * unit(directions) @ axes.T
    return result


def _pixels() -> Array:
    """+Y is at the top, −Z in the middle, and +X to the right of that."""
    around, down = np.meshgrid((np.arange(128) - 63.5) * np.pi / 64, (np.arange(64) + 0.5) * np.pi / 64)
    return _sky(
        np.stack([np.sin(down) * np.sin(around), np.cos(down), -np.sin(down) * np.cos(around)], axis=-1)
    )


class Panoramas:
    @pytest.mark.parametrize(
        "eye", [(2, 2.5, 3.5), (0.1, -5, 0.2), (0, 0, -5)], ids=["plain", "pole", "seam"]
    )
    def test_a_panorama_is_the_sky_turned_exposed_and_tone_mapped(self, stage: Stage, eye: Any) -> None:
        stage.needs("pbr")
        camera = p3d.camera(eye, (0, 0, 0), fov=80)
        shapes = [p3d.environment(_pixels(), 3, turn=25), p3d.background(None), p3d.fog("red", 0, 1)]
        pixels = stage.draw(shapes, camera, p3d.Rendering(exposure=0.5))
        expect(pixels, shown(1.5 * _sky(rays(camera, SIZE)[1], 25)), 2.5)

    def test_an_orthographic_camera_sees_it_as_a_lens_of_45_degrees_does(self, stage: Stage) -> None:
        stage.needs("pbr")
        pixels = stage.draw(
            p3d.environment(_pixels()), p3d.camera(CORNER.eye, CORNER.target, ortho=3), CLAMPED
        )
        expect(pixels, encoded(_sky(rays(CORNER, SIZE)[1])), 2)

    def test_a_mirror_shows_it_even_where_it_is_not_the_sky(self, stage: Stage) -> None:
        stage.needs("pbr")
        hits = stage.cast(CUBE.triangles(), CORNER)
        normals = face_normals(CUBE.triangles())[hits.face]
        mirrored = 2 * (normals * hits.to_eye).sum(axis=-1, keepdims=True) * normals - hits.to_eye
        shapes = [CUBE.material(metallic=1, roughness=0), p3d.environment(_pixels(), show=False, turn=-70)]
        hits.check(stage.draw(shapes, CORNER, CLAMPED), encoded(_sky(mirrored, -70)), 4)

    def test_it_lights_a_rough_surface_by_its_irradiance(self, stage: Stage) -> None:
        stage.needs("pbr")
        wall = sheet(COLOR, 0).rotate(0, 20, 0)
        # The cosine-weighted mean of a linear function over a hemisphere has two thirds of its slope.
        light = 1.2 * _sky(face_normals(wall.triangles())[0], 140, 0.4 * 2 / 3)
        shapes = [wall.material(metallic=0, roughness=1), p3d.environment(_pixels(), 1.2, turn=140)]
        expected = encoded(light * albedo(decoded(COLOR), 0, 1, np.cos(np.radians(20))))
        expect(stage.draw(shapes, FRONT, CLAMPED), expected, 3)

    def test_it_lights_other_surfaces_in_place_of_the_default_lights(self, stage: Stage) -> None:
        stage.needs("pbr")
        hits = stage.cast(CUBE.triangles(), CORNER)
        light = _sky(face_normals(CUBE.triangles())[hits.face], 0, 0.4 * 2 / 3)
        pixels = stage.draw([CUBE, p3d.environment(_pixels(), show=False)], CORNER)
        hits.check(pixels, 255 * light ** (1 / 2.2), 3)

    def test_metal_is_not_black_in_a_scene_with_no_lights(self, stage: Stage) -> None:
        stage.needs("pbr")
        hits = stage.cast(CUBE.triangles(), CORNER)
        pixels = stage.draw(CUBE.material(metallic=1, roughness=0.2), CORNER)
        assert pixels[(hits.face >= 0) & hits.sure, :3].min() > 40
