"""One picture in the making: runs of samples over its tiles."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d_cpu.records import address, aligned
from p3d_raytrace._kernels import layout
from p3d_raytrace._kernels.layout import TILE, TILE_PIXELS
from p3d_raytrace._scene import Scene
from p3d_raytrace._setting import Setting
from p3d_raytrace._stages import kernels
from p3d_raytrace._work import supervise

_LARGEST_SIDE = 1 << 15


class Exposure:
    """With `channels`, it keeps that many of each tile's sums on a film, so that more samples can follow."""

    def __init__(
        self, scene: Scene, setting: Setting, workers: Sequence[NDArray[np.uint8]], channels: int = 0
    ) -> None:
        width, height = self.size = setting.fields["width"], setting.fields["height"]
        if not 0 < min(self.size) <= max(self.size) <= _LARGEST_SIDE:
            raise ValueError(f"the frame has a view of {width}×{height} pixels")
        self.pixels = aligned(4 * width * height).reshape(height, width, 4)
        self.samples = 0
        """In every pixel."""
        self._scene, self._workers = scene, workers
        self._tiles = -(-height // TILE), -(-width // TILE)
        self._film = np.zeros((*self._tiles, channels), np.float32) if channels else None
        self._lights = np.frombuffer(setting.lights, np.uint8)
        self._ticket, self._stop = np.zeros(1, np.int32), np.zeros(1, np.int32)
        self.paths: bool = setting.fields["paths"]
        stages = kernels()
        self._fields = (
            scene.fields
            | setting.fields
            | {
                "tiles_across": self._tiles[1],
                "tile_count": math.prod(self._tiles),
                "lights": address(self._lights),
                "channels": channels or layout.ALBEDO,
                "film": address(self._film),
                "pixels": address(self.pixels),
                "ticket": address(self._ticket),
                "stop": address(self._stop),
                "shade": (stages.paths if self.paths else stages.formula).address,
                **{
                    name: getattr(stages, name).address
                    for name in ("search", "packet", "nearest", "shadow", "flood", "cover", "describe", "aim")
                },
            }
        )

    def add(
        self,
        samples: int,
        centred: bool = False,
        deadline: float = math.inf,
        tick: Callable[[float], None] = lambda done: None,
    ) -> None:
        """Take more samples. Past the deadline, call it the same again.

        `tick` is told now and then how many samples the mean pixel has.
        """
        tiles, trace, workers = self._fields["tile_count"], kernels().trace, self._workers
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
        """The film must have the guides."""
        import pyoidn

        light, albedo, facing = map(self.mean, (layout.LIGHT, layout.ALBEDO, layout.FACING))
        clean = pyoidn.denoise(light, albedo=albedo.clip(0, 1), normal=facing, hdr=True)
        (rows, columns), (width, height), blocks = self._tiles, self.size, self._blocks(layout.LIGHT)
        whole = np.pad(clean * self.samples, [(0, rows * TILE - height), (0, columns * TILE - width), (0, 0)])
        blocks[:] = whole.reshape(blocks.shape)
        self.add(0)

    def _blocks(self, channel: int) -> NDArray[np.float32]:
        """Three channels, indexed by tile, block and pixel downwards, then the same across."""
        assert self._film is not None
        three = self._film.reshape(*self._tiles, -1, 4, 4, 4, 4)[:, :, channel // TILE_PIXELS :][:, :, :3]
        return three.transpose(0, 3, 5, 1, 4, 6, 2)
