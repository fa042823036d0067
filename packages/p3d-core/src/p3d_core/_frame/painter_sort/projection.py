"""From the camera's space to a view's pixels."""

from typing import NamedTuple

import numpy as np

from p3d_core._frame.frame import FrameView
from p3d_core._geometry.affine import multiply_rows
from p3d_core._geometry.arrays import Array


class Projection(NamedTuple):
    rows: Array
    """(3, 4): from the camera's space to (x × w, y × w, w), with x and y in pixels from the top left."""
    size: tuple[int, int]
    near: float
    far: float

    @staticmethod
    def of(view: FrameView) -> "Projection":
        (x, y, _, w), (width, height) = view.projection_matrix, view.rect[2:]
        rows = np.array([(w + x) * width / 2, (w - y) * height / 2, w])
        return Projection(rows, (width, height), view.camera.near, view.camera.far)

    @property
    def eye(self) -> Array:
        """As (x, y, z, w). With no perspective it is infinitely far back."""
        return np.array((0, 0, 1, 0) if self.rows[2, 3] else (0, 0, 0, 1))

    def seen(self, corners: Array) -> Array:
        """(N, 3): x, y and 1 / w."""
        x, y, w = (multiply_rows(corners[:, :3], self.rows[:, :3].T) + self.rows[:, 3]).T
        return np.stack([x / w, y / w, 1 / w], axis=1)

    def frustum(self, margin: float) -> Array:
        """The six planes that hold what is seen, facing inwards, with room for `margin` more pixels."""
        (x, y, w), (width, height) = self.rows, self.size
        sides = [x + margin * w, y + margin * w, (width + margin) * w - x, (height + margin) * w - y]
        return np.array([(0, 0, -1, -self.near), (0, 0, 1, self.far), *sides])
