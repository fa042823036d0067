"""The backend under test, and the cameras and shapes that several topics share."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pytest

import p3d
from p3d._plugins.discovery import plugins
from p3d.backend.conformance._rays import SIZE, Hits, Size, cast
from p3d_core._contract.backend import FEATURES
from p3d_core._geometry.arrays import Array

LIT = p3d.Rendering()
UNLIT = p3d.Rendering(p3d.Shading.NO_LIGHTING)
BOTH_SIDES = p3d.Rendering(p3d.Shading.NO_LIGHTING, backface_culling=False)
FRONT = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
CORNER = p3d.camera((2, 2.5, 3.5), (0, 0, 0), fov=45)
COLOR = (200, 120, 40)


class Stage:
    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self._name, self._options = name, options
        self._canvases: dict[Size, p3d.Canvas] = {}

    @cached_property
    def features(self) -> frozenset[str]:
        # A backend that is missing or can't start is an error, never a reason to skip.
        self.canvas(SIZE)
        return next(plugin for plugin in plugins() if plugin.name == self._name).load().features

    def needs(self, *features: str) -> None:
        assert FEATURES.issuperset(features)
        if missing := set(features) - self.features:
            pytest.skip(f"{self._name} does not declare {', '.join(sorted(missing))}")

    def canvas(self, size: Size) -> p3d.Canvas:
        if size not in self._canvases:
            self._canvases[size] = p3d.Canvas(size, self._name, **self._options)
        return self._canvases[size]

    def draw(
        self, what: Any, camera: p3d.Camera | None, rendering: p3d.Rendering = LIT, size: Size = SIZE
    ) -> Array:
        return self.canvas(size).draw(what, camera, rendering=rendering).astype(int)

    def smoothed(self, what: Any, camera: p3d.Camera) -> Array:
        """`draw`, with antialiasing."""
        with p3d.Canvas(SIZE, self._name, antialias=True, **self._options) as canvas:
            return canvas.draw(what, camera).astype(int)

    def cast(self, triangles: Array, camera: p3d.Camera, size: Size = SIZE, cull: bool = True) -> Hits:
        """What `draw` should show. A backend that may smooth its edges is not judged near them."""
        return cast(triangles, camera, size, cull, sharp="sharp_edges" in self.features)

    def close(self) -> None:
        for canvas in self._canvases.values():
            canvas.close()


def soup(triangles: Any, color: Any = "white", **per_corner: Any) -> p3d.Shape3d:
    """A triangle soup (N, 3, 3) as one mesh. `colors`, `normals` and `uvs` are (N, 3, ...)."""
    count = 3 * len(triangles)
    fields: dict[str, Any] = {
        name: value if name == "texture" else np.reshape(value, (count, -1))
        for name, value in per_corner.items()
    }
    return p3d.mesh(color, np.reshape(triangles, (-1, 3)), np.arange(count).reshape(-1, 3), **fields)


def painted(*parts: tuple[Any, p3d.Shape3d]) -> tuple[Array, Array]:
    """The triangles of several (colour, shape), and the colour of each."""
    each = [shape.triangles() for _, shape in parts]
    return np.concatenate(each), np.repeat([color for color, _ in parts], [len(t) for t in each], axis=0)


def sheet(color: Any, z: float) -> p3d.Shape3d:
    """One triangle that fills the view of `FRONT`."""
    return p3d.polygon3d(color, [(-9, -4, z), (9, -4, z), (0, 9, z)])
