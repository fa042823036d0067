"""Scenes with what an exporter finds hard, and the JSON of a GLB file."""

import json
from dataclasses import replace

import numpy as np

import p3d

SHEAR = [[1, 0.7, 0, 1], [0, 2, 0.3, 0], [0, 0, -1, 2], [0, 0, 0, 1]]
TRIANGLE = [(0, 0, 0), (2, 0, 0), (0, 2, 0)]


def json_of(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])


def noise(seed):
    return p3d.texture(np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8))


def mapped():
    """Every map, of which one is turned and one is sheared, as only a model's can be."""
    return p3d.textured_cube(noise(0), 1).material(
        metallic=0.75,
        roughness=0.4,
        emission="orange",
        emission_strength=5,
        transmission=0.5,
        glassy=1.4,
        normal_scale=2,
        occlusion_strength=0.5,
        normal_map=replace(noise(1), _uv_matrix=(0.6, 1.6, 0.1, -0.8, 1.2, 0.2), repeat=True),
        metal_rough_map=replace(noise(2), _uv_matrix=(1, 0.5, 0, 0, 1, 0), repeat=True),
        occlusion_map=noise(3),
        emission_map=noise(4),
        transmission_map=noise(5),
    )


def placed():
    """One lopsided mesh under transforms of every kind."""
    random = np.random.default_rng(5)
    wedge = p3d.mesh(p3d.red, [*TRIANGLE, (0, 0, 3)], [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)])
    half_turns = [wedge.rotate(*180 * axis) for axis in np.eye(3)]
    anyhow = [wedge.transform(np.vstack([random.normal(size=(3, 4)), (0, 0, 0, 1)])) for _ in range(12)]
    return [wedge.move(1e6, 0, 0), wedge.scale(-1, 2, 3), wedge.scale(1, 0, 1), *half_turns, *anyhow]


def crowd(count):
    """In two colours. Every hundredth is mirrored."""
    random = np.random.default_rng(6)
    scales = random.uniform(1, 2, (count, 3))
    scales[::100, 0] *= -1
    return p3d.instances(
        p3d.mesh(p3d.white, TRIANGLE, [(0, 1, 2)]),
        random.normal(size=(count, 3)),
        rotations=random.uniform(0, 360, (count, 3)),
        scales=scales,
        colors=np.where(np.arange(count)[:, None] % 2, (255, 0, 0), (0, 0, 255)),
    )


def marks():
    return [
        p3d.point_cloud(p3d.white, TRIANGLE, size=7, colors=[(255, 0, 0), (1, 2, 3), (90, 200, 30)]),
        p3d.line_segments("navy", [TRIANGLE[:2], TRIANGLE[1:]], width=2.5).move(0, 0, 1),
    ]


def lights():
    return [
        p3d.sun((1, 2, 2), (255, 128, 0), 0.5),
        p3d.point_light(p3d.white, 400).move(1, 2, 3),
        p3d.spot_light(p3d.white, (0, -1, 0), 25, 9).move(0, 5, 0),
    ]


def oddities():
    return [
        p3d.smooth_polygon3d(p3d.red, [(point, (0, 0, 0)) for point in TRIANGLE]),
        p3d.cube(p3d.red, 1).material(metallic=0, normal_map=noise(1)).transform(SHEAR),
        p3d.sphere(p3d.red, 1).material(metallic=0, normal_map=noise(1)).fade(0.5),
        p3d.sphere(p3d.red, 0).glassy(0.8),
        p3d.label3d(p3d.black, "Hi", 1),
        [p3d.spot_light(p3d.white, (1, 0, 0), angle) for angle in (0, 90, 120, 180)],
    ]
