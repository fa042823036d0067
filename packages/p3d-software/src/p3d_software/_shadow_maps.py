"""Shadow maps: drawn when they are new, and kept while a light has them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from p3d import Vec3
from p3d.backend import Batch, Residency, ShadowMap
from p3d_cpu.records import address, aligned
from p3d_cpu.uploads import in_range
from p3d_software._kernels import layout

Draw = Callable[[tuple[Batch, ...], dict[str, Any]], None]
"""Draws batches, given the fields of a `layout.View`."""

_SMALLEST_MAP, _LARGEST_MAP = 8, 2048


class ShadowMaps:
    def __init__(self) -> None:
        # Fresh memory is slow to touch, so what one frame frees waits for the next.
        self._spare: list[NDArray[np.uint8]] = []
        self._maps = Residency(self._spare.append)

    def end_frame(self) -> None:
        self._spare.clear()
        self._maps.end_frame()

    def record(self, shadow: ShadowMap, eye: Vec3, draw: Draw) -> bytes:
        """A `layout.Shadow`."""
        width, height = shadow.size
        if not _SMALLEST_MAP <= min(width, height) <= max(width, height) <= _LARGEST_MAP:
            raise ValueError(f"the frame has a shadow map of {width}×{height} texels")
        depths = self._maps.get((shadow.key, shadow.size), lambda: (self._drawn(shadow, draw), 0))
        from_eye = np.column_stack([shadow.matrix[:, :3], shadow.matrix @ (*eye, 1)])
        far = np.float32(in_range(shadow.far))
        return layout.Shadow.pack(
            matrix=list(map(in_range, from_eye.ravel().tolist())),
            depths=address(depths),
            width=width,
            height=height,
            perspective=shadow.perspective,
            near=in_range(shadow.near),
            # A hair nearer, so that rounding never lets an empty texel hide anything.
            empty=in_range(
                1.000001 / max(float(far), 1e-30) if shadow.perspective else -0.999999 * float(far)
            ),
            texel=in_range(shadow.texel),
            fade_end=shadow.fade[1],
            fade_slope=in_range(1 / (shadow.fade[1] - shadow.fade[0])),
        )

    def _drawn(self, shadow: ShadowMap, draw: Draw) -> NDArray[np.uint8]:
        width, height = shadow.size
        size = 4 * width * height
        fitting = [k for k, spare in enumerate(self._spare) if len(spare) >= size]
        best = min(fitting, key=lambda k: len(self._spare[k]), default=None)
        depths = aligned(size + size // 4) if best is None else self._spare.pop(best)
        w = shadow.matrix[2] if shadow.perspective else np.array([0, 0, 0, 1])
        centred = (shadow.matrix[:2] - np.outer([width / 2, height / 2], w)) * layout.SUBPIXELS
        fields = {
            "width": width,
            "height": height,
            "matrix": [*centred.ravel().tolist(), *shadow.matrix[2].tolist()],
            "perspective": shadow.perspective,
            "near": in_range(shadow.near),
            "far": in_range(shadow.far),
            "shading": layout.UNLIT,
            "depths": address(depths),
        }
        draw(shadow.casters, fields)
        return depths
