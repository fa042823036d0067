"""Billboards, turned to face one camera."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from p3d_core._frame.batch import Batch, instances_of
from p3d_core._geometry.affine import IDENTITY_MATRIX
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import Camera, camera_axes


class Billboards(NamedTuple):
    """Of each instance's matrix, only the place and the size count."""

    batch: Batch
    places: Doubles
    """(N, 3)."""
    sizes: Doubles
    """(N, 2)."""

    @staticmethod
    def of(batch: Batch, stretch: tuple[float, float]) -> "Billboards":
        matrices = batch.matrices()
        axes = matrices[..., :2]
        with np.errstate(all="ignore"):
            sizes = np.sqrt(axes[:, 0] ** 2 + axes[:, 1] ** 2 + axes[:, 2] ** 2) * stretch
        return Billboards(batch, matrices[..., 3], sizes)

    def facing(self, camera: Camera) -> Batch:
        right, up, forward = camera_axes(camera)
        matrices = np.empty((len(self.places), 3, 4))
        with np.errstate(all="ignore"):
            for row in range(3):
                np.multiply(self.sizes[:, 0], right[row], out=matrices[:, row, 0])
                np.multiply(self.sizes[:, 1], up[row], out=matrices[:, row, 1])
        matrices[..., 2], matrices[..., 3] = -forward, self.places
        instances = instances_of(matrices, self.batch.instances.colors)
        return replace(self.batch, instances=instances, transform=IDENTITY_MATRIX, billboard=True)
