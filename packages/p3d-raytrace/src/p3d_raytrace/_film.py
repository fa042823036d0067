"""The film: one picture's samples, accumulated tile by tile."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_cpu.records import address, aligned
from p3d_raytrace._kernels import layout
from p3d_raytrace._kernels.layout import TILE, TILE_PIXELS
from p3d_raytrace._scene import Scene
from p3d_raytrace._stages import kernels, stage_addresses
from p3d_raytrace._supervise import supervise
from p3d_raytrace._view_setup import ViewSetup

_LARGEST_SIDE = 1 << 15


class Film:
    """With `channels`, it keeps that many floats of each tile's sums, so that more samples can follow."""

    def __init__(
        self, scene: Scene, setup: ViewSetup, workers: Sequence[NDArray[np.uint8]], channels: int = 0
    ) -> None:
        width, height = self.size = setup.fields["width"], setup.fields["height"]
        if not 0 < min(self.size) <= max(self.size) <= _LARGEST_SIDE:
            raise ValueError(f"the frame has a view of {width}×{height} pixels")
        self.pixels = aligned(4 * width * height).reshape(height, width, 4)
        self.samples = 0
        """How many every pixel has."""
        self._scene, self._sky, self._workers = scene, setup.sky, workers
        self._tiles = -(-height // TILE), -(-width // TILE)
        self._sums = np.zeros((*self._tiles, channels), np.float32) if channels else None
        self._lights = np.frombuffer(setup.lights, np.uint8)
        self._linear_lights = np.frombuffer(setup.linear_lights, np.uint8)
        self._light_tree = np.frombuffer(setup.light_tree, np.uint8)
        self._ticket, self._stop = np.zeros(1, np.int32), np.zeros(1, np.int32)
        self.paths: bool = setup.fields["paths"]
        stages = stage_addresses(self.paths, scene.has_pbr or bool(setup.sky.fields))
        if not setup.fields["tone_map"]:
            stages = stages | {"tone_tile": 0}
        self._fields = (
            scene.fields
            | setup.fields
            | setup.sky.fields
            | stages
            | {
                "tiles_across": self._tiles[1],
                "tile_count": math.prod(self._tiles),
                "lights": address(self._lights),
                "linear_lights": address(self._linear_lights),
                "light_tree": address(self._light_tree),
                "channels": channels or layout.ALBEDO,
                "film": address(self._sums),
                "pixels": address(self.pixels),
                "ticket": address(self._ticket),
                "stop": address(self._stop),
            }
        )

    def add(
        self,
        samples: int,
        centred: bool = False,
        deadline: float = math.inf,
        tick: Callable[[float], None] = lambda done: None,
    ) -> None:
        """Takes more samples. If the deadline stops it, the same call again goes on from there.

        `tick` is told now and then how many samples the mean pixel has.
        """
        tiles, trace, workers = self._fields["tile_count"], kernels()["trace"], self._workers
        fields: dict[str, Any] = {"first_sample": self.samples, "sample_count": samples, "centred": centred}
        view = np.frombuffer(
            layout.View.pack(**self._fields, **fields, footprint=1 if centred else 1 / 3), np.uint8
        )
        supervise(
            lambda k: trace(address(view), address(workers[k])),
            min(len(workers), tiles),
            self._stop,
            deadline,
            lambda: tick(self.samples + samples * min(int(self._ticket[0]) / tiles, 1)),
        )
        if self._ticket[0] >= tiles:
            self._ticket[0], self.samples = 0, self.samples + samples

    def mean(self, channel: int) -> NDArray[np.float32]:
        """(height, width, 3) of the film, from this channel on."""
        (rows, columns), (width, height) = self._tiles, self.size
        whole = self._blocks(channel).reshape(rows * TILE, columns * TILE, 3)
        return whole[:height, :width] / np.float32(self.samples)

    def denoise(self) -> None:
        """Runs Open Image Denoise. The film must have the albedo and normal channels."""
        import pyoidn

        light, albedo, facing = map(self.mean, (layout.LIGHT, layout.ALBEDO, layout.NORMALS))
        clean = pyoidn.denoise(light, albedo=albedo.clip(0, 1), normal=facing, hdr=True)
        (rows, columns), (width, height), blocks = self._tiles, self.size, self._blocks(layout.LIGHT)
        whole = np.pad(clean * self.samples, [(0, rows * TILE - height), (0, columns * TILE - width), (0, 0)])
        blocks[:] = whole.reshape(blocks.shape)
        self.add(0)

    def _blocks(self, channel: int) -> NDArray[np.float32]:
        """Three channels, indexed by tile, block and pixel downwards, then the same across."""
        assert self._sums is not None
        three = self._sums.reshape(*self._tiles, -1, 4, 4, 4, 4)[:, :, channel // TILE_PIXELS :][:, :, :3]
        return three.transpose(0, 3, 5, 1, 4, 6, 2)
