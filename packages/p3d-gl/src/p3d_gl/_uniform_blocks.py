"""The numbers of the uniform blocks in blocks.glsl and light.glsl, worked out in float64."""

import struct
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Batch, FrameView, Rect, ShadowMap

Doubles: TypeAlias = NDArray[np.float64]

VIEW_BYTES, MAPS_BYTES = 16 * (9 + 4 * 20), 16 * 6 * 120
# Every driver can bind a part of a buffer at a multiple of 256 bytes.
DRAW_BYTES, DRAW_NUMBERS = 256, 48
# Places in a `p3d_Draw`.
SHIFT, ORIGIN, ORIGIN_REST = slice(3, 12, 4), slice(40, 43), slice(44, 47)
_DRAW = struct.Struct(f"{ORIGIN.start}d{8 * (DRAW_NUMBERS - ORIGIN.start)}x")
_LARGEST = 1e30


def floats(numbers: Sequence[float] | Doubles) -> NDArray[np.float32]:
    return np.clip(numbers, -4 * _LARGEST, 4 * _LARGEST).astype(np.float32)


def draw_block(
    place: Sequence[float], mirrored: bool, tint: Sequence[float], batch: Batch, atlas: Sequence[float]
) -> tuple[bytes, bool]:
    """In the world, as doubles; and whether faces end up mirrored. `mirrored` is about the instances alone."""
    a, b, c, _, d, e, f, _, g, h, i, _ = place
    s = 1 / (max(abs(a), abs(b), abs(c), abs(d), abs(e), abs(f), abs(g), abs(h), abs(i)) or 1)
    a, b, c, d, e, f, g, h, i = a * s, b * s, c * s, d * s, e * s, f * s, g * s, h * s, i * s
    turn = [e * i - f * h, f * g - d * i, d * h - e * g, 0]
    mirrored ^= a * turn[0] + b * turn[1] + c * turn[2] < 0
    turn += [h * c - i * b, i * a - g * c, g * b - h * a, 0, b * f - c * e, c * d - a * f, a * e - b * d, 0]
    if mirrored:
        turn = [-each for each in turn]
    terms = batch.material.ambient, batch.material.diffuse, batch.material.specular, batch.exponent
    return _DRAW.pack(*place, *turn, *tint, *terms, *atlas), mirrored


def _depth(perspective: bool, near: float, far: float) -> tuple[float, float]:
    """(a, b) such that (a + b × distance) / w falls from 1 at `near` to 0 at `far`."""
    far = min(far, _LARGEST)
    slope = (max(near, 1 / _LARGEST) if perspective else 1) / (far - near)
    return slope * far, -slope


def _to_clip(
    across: Doubles, distance: Doubles, reach: tuple[bool, float, float], signed: bool
) -> list[float]:
    """By columns. `across` has the rows for x and y. With `signed`, clip space has z from −w to w."""
    one = np.array([0.0, 0, 0, 1])
    (a, b), w = _depth(*reach), distance if reach[0] else one
    z = a * one + b * distance
    result: list[float] = np.array([*across, 2 * z - w if signed else z, w]).T.ravel().tolist()
    return result


def view_block(view: FrameView, part: tuple[float, float, float, float], signed: bool) -> NDArray[np.float32]:
    """`part` is the left, top, width and height of what the viewport shows, as shares of the view."""
    camera, fog, eye = view.camera, view.fog, view.camera.eye
    to_camera = view.view_matrix.copy()
    to_camera[:3, 3] = 0
    x, y, _, w = view.projection_matrix @ to_camera
    left, top, width, height = part
    across = np.array([(x + (1 - 2 * left - width) * w) / width, ((1 - 2 * top - height) * w - y) / height])
    numbers = _to_clip(across, -to_camera[2], (not camera.ortho, camera.near, camera.far), signed)
    numbers += [*eye, bool(camera.ortho), *(-to_camera[2, :3]).tolist(), len(view.lights), *view.ambient, 0]
    if fog is None:
        numbers += [0] * 8
    else:
        numbers += [*(each / 255 for each in fog.color), 0, fog.start, 1 / (fog.end - fog.start), 0, 0]
    first = 0
    for light in view.lights:
        end = first + len(light.shadow_maps)
        numbers += [*light.color, light.kind != "sun", *light.direction, light.least_cosine]
        numbers += [*(a - b for a, b in zip(light.position, eye, strict=True)), 0, first, end, 0, 0]
        first = end
    # With no light at all, the first is black.
    return floats(numbers + [0] * 16 * (not view.lights))


def _from_eye(shadow: ShadowMap, eye: Sequence[float]) -> Doubles:
    return np.column_stack([shadow.matrix[:, :3], shadow.matrix @ (*eye, 1)])


def caster_block(shadow: ShadowMap, eye: Sequence[float], signed: bool) -> NDArray[np.float32]:
    """The start of a `p3d_View` for drawing a shadow map."""
    matrix = _from_eye(shadow, eye)
    across = matrix[:2] * 2 / np.array(shadow.size)[:, None] - (
        matrix[2] if shadow.perspective else (0, 0, 0, 1)
    )
    return floats(_to_clip(across, matrix[2], (shadow.perspective, shadow.near, shadow.far), signed))


def maps_block(maps: Sequence[tuple[ShadowMap, Rect]], eye: Sequence[float]) -> NDArray[np.float32]:
    numbers: list[float] = []
    for shadow, window in maps:
        numbers += [*_from_eye(shadow, eye).ravel().tolist(), *window]
        numbers += [shadow.near, shadow.texel, shadow.perspective, 0]
        numbers += [*_depth(shadow.perspective, shadow.near, shadow.far), *shadow.fade]
    return floats(numbers)
