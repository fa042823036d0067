"""Five scenes as plain arrays, each hard on another stage of a rasterizer."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import p3d
from benchmarks.project import ROOT

Array = NDArray[Any]

BUNNY = Path(os.environ.get("P3D_BUNNY", ROOT.parent / "shared/data/bunny/bun_zipper.ply"))
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float)


@dataclass(frozen=True)
class Scene:
    name: str
    camera: p3d.Camera
    positions: Array
    normals: Array
    faces: Array
    colors: Array
    """0..1, a row for each instance."""
    turns: Array | None = None
    """(N, 3, 3); with `places`, the instances."""
    places: Array | None = None
    uvs: Array | None = None
    image: Array | None = None
    bilinear: bool = False

    def camera_at(self, frame: int) -> p3d.Camera:
        """It sways a little, so that no frame repeats the one before."""
        sway = 0.01 * (self.camera.target - self.camera.eye).length()
        return replace(self.camera, eye=self.camera.eye + p3d.Vec3(sway * math.sin(frame / 9), 0, 0))

    def shape(self) -> p3d.Shape3d:
        image = (
            None
            if self.image is None
            else p3d.texture(self.image, smooth=self.bilinear, mipmaps=False, repeat=True)
        )
        color = 255 * self.colors[0]
        mesh = p3d.mesh(color, self.positions, self.faces, normals=self.normals, uvs=self.uvs, texture=image)
        if self.turns is None or self.places is None:
            return mesh
        r = self.turns
        angles = (
            np.arctan2(r[:, 2, 1], r[:, 2, 2]),
            -np.arcsin(r[:, 2, 0]),
            np.arctan2(r[:, 1, 0], r[:, 0, 0]),
        )
        return p3d.instances(mesh, self.places, rotations=np.degrees(angles).T, colors=255 * self.colors)


def all_scenes() -> Iterator[Scene]:
    if BUNNY.exists():
        yield bunny()
    else:
        print(
            f"Left out: the Stanford bunny. Set P3D_BUNNY to its bun_zipper.ply, which is not at {BUNNY}.\n"
        )
    layers = fill()
    yield from (
        voxels(),
        cubes(),
        layers,
        replace(layers, name="fill, front to back", faces=layers.faces[::-1]),
    )


def bunny() -> Scene:
    """69,451 small, smooth triangles, indexed as in the file."""
    lines = BUNNY.read_text().partition("end_header\n")[2].splitlines()
    positions, faces = np.loadtxt(lines[:35_947], usecols=(0, 1, 2)), np.loadtxt(lines[35_947:], int)[:, 1:]
    a, b, c = positions[faces.T]
    normals = np.zeros_like(positions)
    np.add.at(normals, faces, np.cross(b - a, c - a)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-20)
    camera = p3d.camera((0, 0.12, -0.25), (0, 0.1, 0), fov=45, near=0.05, far=5)
    return Scene("bunny", camera, positions, normals, faces, np.array([(0.9, 0.7, 0.5)]))


def voxels(side: int = 176) -> Scene:
    """Textured hills of blocks, seen from among them, with their faces listed in chunks of 16×16."""
    x, z = np.indices((side, side)) - side // 2
    hills = 4 * np.sin(x / 9) * np.cos(z / 11) + 2 * np.sin(x / 4.3 + z / 6.1)
    heights = (12 + hills + np.hypot(x, z) / 7).astype(int)
    solid = np.arange(48)[:, None] < heights[:, None]
    around = np.pad(solid, 1, "edge")
    sides = []
    for normal, corners in _cube_sides():
        neighbour = around[
            tuple(slice(1 + int(n), 1 + int(n) + size) for n, size in zip(normal, solid.shape, strict=True))
        ]
        cells = np.argwhere(solid & ~neighbour)
        kind = (cells[:, 1] > 22) * 1 if normal[1] > 0 else 2 + (cells[:, 1] > 18)
        uvs = (np.column_stack([kind % 2, kind // 2])[:, None] + 0.001 + 0.998 * _SQUARE) / 2
        sides.append(np.dstack([cells[:, None] + corners, np.tile(normal, (len(cells), 4, 1)), uvs]))
    quads = np.concatenate(sides)
    vertices = quads[np.lexsort((quads[:, 0, 2] // 16, quads[:, 0, 0] // 16))].reshape(-1, 8)
    kinds = np.array([[(90, 170, 70), (220, 220, 230)], [(140, 100, 60), (130, 130, 130)]])
    image = np.kron(kinds, np.ones((16, 16, 1))) * np.random.default_rng(1).uniform(0.7, 1, (32, 32, 1))
    eye = p3d.Vec3(side // 2 + 0.3, float(heights[side // 2, side // 2]) - 0.1, side // 2 + 0.2)
    camera = p3d.camera(eye, eye + p3d.Vec3(-1, -0.12, 0.55), fov=70, far=300)
    positions, normals, uvs = np.split(vertices, [3, 6], axis=1)
    return Scene(
        "voxels",
        camera,
        positions,
        normals,
        _quads(len(quads)),
        np.ones((1, 3)),
        uvs=uvs,
        image=image.astype(np.uint8),
    )


def cubes(count: int = 10_000) -> Scene:
    """A cloud of tumbled, coloured cubes."""
    random = np.random.default_rng(2)
    turns = np.linalg.qr(random.normal(size=(count, 3, 3))).Q
    turns = turns * np.linalg.det(turns)[:, None, None]
    places, colors = random.uniform(-1, 1, (count, 3)) * (40, 20, 25), random.uniform(0.2, 1, (count, 3))
    normals, corners = zip(*_cube_sides(), strict=True)
    camera = p3d.camera((10, 14, 80), (0, 0, 0), fov=45, near=1, far=300)
    return Scene(
        "cubes", camera, np.concatenate(corners), np.repeat(normals, 4, 0), _quads(6), colors, turns, places
    )


def fill() -> Scene:
    """Four tilted sheets that each nearly fill the screen, filtered bilinearly, the farthest first."""
    y, x = np.indices((512, 512)) * (2 * np.pi / 512)
    waves = np.sin(np.dstack([3 * x + 2 * y, 5 * y, 4 * x - 7 * y]))
    image = (128 + 90 * waves + np.random.default_rng(3).uniform(-30, 30, waves.shape)).astype(np.uint8)
    corners, normals = [], []
    for k in range(4):
        tilt = 0.08 * (k - 1.5)
        right, up = p3d.Vec3(1, tilt, 0.2), p3d.Vec3(-tilt, 1, 0.03 * k - 0.15)
        corners.append(
            (_SQUARE - 0.5) @ [right * (10.5 - 1.5 * k), up * (6.2 - 0.85 * k)]
            + np.array([0, 0, 0.7 * k - 2])
        )
        normals += [right.cross(up).normalized()] * 4
    camera = p3d.camera((0, 0, 5), (0, 0, 0), fov=45, near=0.5, far=50)
    sheets = Scene(
        "fill, back to front", camera, np.concatenate(corners), np.array(normals), _quads(4), np.ones((1, 3))
    )
    return replace(sheets, uvs=np.tile(_SQUARE, (4, 1)), image=image, bilinear=True)


def _cube_sides() -> Iterator[tuple[Array, Array]]:
    """The normal and the four corners of each side of a unit cube."""
    for axis, across in zip(np.eye(3), np.roll(np.eye(3), -1, axis=0), strict=True):
        for normal in (axis, -axis):
            yield normal, normal / 2 + (_SQUARE - 0.5) @ [across, np.cross(normal, across)]


def _quads(count: int) -> Array:
    return np.arange(4 * count).reshape(-1, 4).take([0, 1, 2, 0, 2, 3], axis=1).reshape(-1, 3)
