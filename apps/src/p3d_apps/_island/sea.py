"""Waves, rebuilt for every frame. Each facet mirrors the sky."""

import numpy as np

import p3d
from p3d_apps._island.rings import disc, rings
from p3d_apps._island.sky import SUN, sky_color
from p3d_apps._paint import Array, facets, mix, normals, unit

_RADII = np.concatenate([np.geomspace(4, 60, 27), (80, 130, 500)])
_X, _Z = (values.astype(np.float32) for values in disc(_RADII, 72))
_FACES = rings(len(_RADII), 72)
# The camera never looks behind itself, nor far to its sides.
_FACES = _FACES[(_Z + 0.5 * abs(_X))[_FACES].min(axis=1) < 19]
_SHORE = np.hypot(_X, _Z)[_FACES].mean(axis=1)
_WATER = mix((40, 168, 168), (22, 48, 96), (_SHORE - 4.6) / 4)
# Towards the island, the water mirrors rock instead of sky.
_OPEN = ((_SHORE - 4) / 7).clip(0.15, 1)


def swell(x: Array, z: Array, time: float) -> Array:
    """The height of the water."""
    long = np.sin(0.5 * x + 0.8 * z - 1.1 * time) + np.sin(1.3 * z - 0.7 * x - 1.5 * time)
    return np.asarray(0.05 * long + 0.035 * np.sin(2.3 * x + 2.9 * z + 1.9 * time))


def sea(eye: p3d.Vec3, time: float) -> p3d.Shape3d:
    triangles = np.stack([_X, swell(_X, _Z, time), _Z], axis=1).take(_FACES, axis=0)
    up, look = normals(triangles), unit((triangles[:, 0] + triangles[:, 1] + triangles[:, 2]) / 3 - eye)
    steepness = -np.einsum("ij,ij->i", up, look)
    mirrored = look + 2 * steepness[:, None] * up
    colors = mix(_WATER, sky_color(mirrored), (1 - steepness.clip(0, 1)) ** 2.5 * _OPEN)
    beside_sun = mirrored[:, 0] * SUN[2] - mirrored[:, 2] * SUN[0]
    glitter = np.exp(-130 * beside_sun**2 - 5 * mirrored[:, 1] ** 2) * _OPEN
    return facets(triangles, mix(colors, (255, 214, 146), glitter)).glowing()
