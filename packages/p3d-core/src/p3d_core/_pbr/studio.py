"""A photographer's studio, as a panorama."""

import functools

import numpy as np

from p3d_core._geometry.arrays import Array, unit_rows
from p3d_core._pbr.panorama import Panorama, panorama_of
from p3d_core._pbr.sphere_maps import equirect_directions

# Where each softbox is, its half width and height as tangents, and its radiance.
_SOFTBOXES = (
    ((1, 1.1, 0.8), 0.4, 0.3, (5.5, 5.4, 5.1)),
    ((-1, 0.35, 0.6), 0.22, 0.5, (2.2, 2.3, 2.5)),
    ((-0.4, 0.6, -1), 0.6, 0.14, (3.5, 3.5, 3.5)),
    ((1, 0.2, -0.6), 0.1, 0.45, (2.5, 2.5, 2.5)),
)


@functools.cache
def studio() -> Panorama:
    """A grey photographer's studio with four softboxes, for `environment`. It shows the shape of metal well.

    >>> lit = p3d.environment(studio(), show=False)
    """
    directions = equirect_directions(256, 512).astype(np.float32)
    across, up = directions[..., :1], directions[..., 1:2]
    # A dark horizon and walls that differ give curved metal something to show everywhere.
    floor, walls = 0.16 + 0.26 * np.sqrt(np.maximum(-up, 0)), 0.56 - 0.2 * up
    light = (
        (floor + (walls - floor) * _smoothstep(-0.08, 0.08, up)) * (1 + 0.3 * across) * np.ones(3, np.float32)
    )
    for centre, half_width, half_height, radiance in _SOFTBOXES:
        ahead = unit_rows(np.array(centre, float))
        right = unit_rows(np.cross(ahead, (0, 1, 0)))
        x, y, depth = np.moveaxis(directions @ np.array([right, np.cross(right, ahead), ahead]).T, -1, 0)
        outside = np.maximum(np.abs(x) - half_width * depth, np.abs(y) - half_height * depth)
        light += _smoothstep(0.03, -0.03, outside)[..., None] * radiance
    return panorama_of(light)


def _smoothstep(start: float, end: float, x: Array) -> Array:
    t = np.clip((x - start) / (end - start), 0, 1)
    result: Array = t * t * (3 - 2 * t)
    return result
