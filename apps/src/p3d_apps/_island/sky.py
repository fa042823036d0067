"""A dome of evening sky, with its sun, clouds and first stars."""

import numpy as np

import p3d
from p3d_apps._island.rings import rings
from p3d_apps._paint import Array, facets, mix, normals, unit

SUN = np.array(p3d.Vec3(-0.36, 0.075, -1).normalized())
_FAR = 600
_HEIGHTS = (0, 0.05, 0.13, 0.24, 0.4, 1)
_COLORS = np.array(
    [(255, 176, 124), (246, 140, 126), (186, 104, 146), (92, 74, 142), (40, 48, 108), (16, 28, 70)]
)


def sky_color(directions: Array) -> Array:
    """What is seen along (N, 3) unit directions."""
    base = np.stack([np.interp(directions[:, 1], _HEIGHTS, channel) for channel in _COLORS.T], axis=1)
    off = 1 - directions @ SUN
    return mix(base, (255, 226, 150), 0.4 * np.exp(-30 * off) + 0.6 * np.exp(-220 * off))


def _dome() -> p3d.Shape3d:
    up, turn = np.meshgrid(
        np.concatenate([np.linspace(-0.04, 0.42, 19), (0.8,)]),
        np.concatenate([np.linspace(-3.6, -2.5, 5), np.linspace(-2.4, -1.4, 32), np.linspace(-1.3, 0.5, 10)]),
        indexing="ij",
    )
    points = np.stack([np.cos(up) * np.cos(turn), np.sin(up), np.cos(up) * np.sin(turn)], axis=-1).reshape(
        -1, 3
    )
    return p3d.mesh(
        p3d.white,
        points * _FAR,
        rings(*up.shape).reshape(len(up) - 1, -1, 3)[:, :-2].reshape(-1, 3),
        colors=sky_color(points),
    ).glowing()


def _clouds(random: np.random.Generator) -> p3d.Shape3d:
    puffs = [
        p3d.sphere(p3d.white, 1, segments=6)
        .rotate(*random.uniform(0, 90, 3))
        .scale(22 - 4 * abs(k), random.uniform(4, 7) - 1.4 * abs(k), 12)
        .move(17 * k, height + random.uniform(-2, 2), -420)
        .rotate(0, turn, 0)
        for turn, height in [(52, 70), (38, 38), (27, 88), (11, 58), (-12, 92), (-20, 44), (-36, 72)]
        for k in range(-2, 3)
    ]
    triangles = p3d.group3d(puffs).triangles()
    lit = mix((150, 96, 150), (255, 196, 150), 0.45 - 0.6 * normals(triangles)[:, 1])
    return facets(triangles, (lit + sky_color(unit(triangles.mean(axis=1)))) / 2 + 10).glowing()


def _far_hills(random: np.random.Generator) -> p3d.Shape3d:
    hills = [
        p3d.cone(p3d.white, 3.6 * height, height, segments=7).move(0, height / 2 - 1, -380).rotate(0, turn, 0)
        for turn, height in zip([*range(-50, -8, 5), 36, 41, 47], random.uniform(6, 19, 12), strict=True)
    ]
    triangles = p3d.group3d(hills).triangles()
    return facets(
        triangles, mix((168, 104, 142), (214, 130, 134), 0.4 - 2 * normals(triangles)[:, 0])
    ).glowing()


def _sky() -> p3d.Shape3d:
    random = np.random.default_rng(5)
    stars = unit(random.uniform((-1.3, 0.24, -1), (1.3, 0.6, -1), (120, 3))) * 0.9 * _FAR
    return p3d.cached3d(
        [
            # From further round than the disc, so that it reaches the faces that the camera sees.
            p3d.sun((-0.85, 0.42, 0.3), (255, 172, 92), strength=1.1, shadows=False),
            p3d.ambient(0.62, (176, 176, 255)),
            _far_hills(random),
            _clouds(random),
            p3d.sphere((255, 246, 208), 19).move(*SUN * 0.9 * _FAR).glowing(),
            p3d.instances(
                p3d.cube((235, 225, 255), 1).glowing(), stars, scales=random.uniform(0.4, 1, len(stars))
            ),
            _dome(),
        ]
    )


SKY = _sky()
