"""The values of the uniform blocks in uniforms.glsl, worked out in float64."""

import struct
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from p3d.backend import ORTHO_SKY_HALF, FrameView, Light, Rect, ShadowMap
from p3d_gpu.depth import LAYER_STEPS
from p3d_gpu.lamp_clusters import lamp_records, split_lights
from p3d_gpu.layout import LAYOUTS
from p3d_gpu.panoramas import linear_light_fields

Doubles: TypeAlias = NDArray[np.float64]

_VIEW, _LIGHT, _SHADOW_MAP, _DRAW = (LAYOUTS[name] for name in ("View", "Light", "ShadowMap", "Draw"))
# Every driver can bind a part of a buffer at a multiple of 256 bytes.
DRAW_STRIDE = -(-4 * _DRAW.size // 256) * 256
_DRAW_DOUBLES = struct.Struct(f"{_DRAW.size}d")
_MODEL, _ORIGIN, _ORIGIN_REST = (_DRAW.places[name] for name in ("model_matrix", "origin", "origin_rest"))
_TRANSLATION = slice(_MODEL.start + 3, _MODEL.stop, 4)
_LARGEST = 1e30


def floats(numbers: Sequence[float] | Doubles) -> NDArray[np.float32]:
    return np.clip(numbers, -4 * _LARGEST, 4 * _LARGEST).astype(np.float32)


def draw_block(model: Sequence[float], mirrored: bool, fields: dict[str, object]) -> tuple[bytes, bool]:
    """A `p3d_Draw` as doubles, and whether faces end up mirrored. `mirrored` is about the instances alone."""
    a, b, c, _, d, e, f, _, g, h, i, _ = model
    s = 1 / (max(abs(a), abs(b), abs(c), abs(d), abs(e), abs(f), abs(g), abs(h), abs(i)) or 1)
    a, b, c, d, e, f, g, h, i = a * s, b * s, c * s, d * s, e * s, f * s, g * s, h * s, i * s
    # The cofactor matrix, which transforms normals.
    turn = [e * i - f * h, f * g - d * i, d * h - e * g, 0]
    mirrored ^= a * turn[0] + b * turn[1] + c * turn[2] < 0
    turn += [h * c - i * b, i * a - g * c, g * b - h * a, 0, b * f - c * e, c * d - a * f, a * e - b * d, 0]
    if mirrored:
        turn = [-each for each in turn]
    return _DRAW_DOUBLES.pack(*_DRAW.pack(model_matrix=model, normal_matrix=turn, **fields)), mirrored


def draw_blocks(
    blocks: list[bytes], spreads: dict[int, Doubles], eye: Sequence[float]
) -> NDArray[np.float32]:
    """The results of `draw_block`, made relative to the eye. `spreads` has each `Call.spread`, by index."""
    numbers = np.frombuffer(bytearray().join(blocks)).reshape(-1, _DRAW.size)
    numbers[:, _TRANSLATION] -= eye
    for k, inverse in spreads.items():
        # The eye in the space of the instances, as two floats that add up to it.
        row = numbers[k]
        origin = inverse @ -row[_TRANSLATION]
        row[_TRANSLATION] += row[_MODEL].reshape(3, 4)[:, :3] @ origin
        row[_ORIGIN] = origin.astype(np.float32)
        row[_ORIGIN_REST] = origin - row[_ORIGIN]
    padded = np.zeros((len(blocks), DRAW_STRIDE // 4), np.float32)
    padded[:, : _DRAW.size] = floats(numbers)
    return padded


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


def view_block(
    view: FrameView, part: tuple[float, float, float, float], signed: bool, layer_slope: float = 0
) -> NDArray[np.float32]:
    """`part` is the left, top, width and height of what the viewport shows, as shares of the view."""
    camera, fog, eye = view.camera, view.fog, view.camera.eye
    to_camera = view.view_matrix.copy()
    to_camera[:3, 3] = 0
    x, y, _, w = view.projection_matrix @ to_camera
    left, top, width, height = part
    across = np.array([(x + (1 - 2 * left - width) * w) / width, ((1 - 2 * top - height) * w - y) / height])
    fields: dict[str, object] = {"eye": eye, "ortho": bool(camera.ortho), "ambient": view.ambient}
    reach = not camera.ortho, camera.near, camera.far
    fields["to_clip"] = _to_clip(across, -to_camera[2], reach, signed)
    fields["layer_step"] = LAYER_STEPS["signed " * signed + ("ortho" if camera.ortho else "perspective")]
    fields["layer_slope"], fields["depth_shift"] = layer_slope, _depth(*reach)[1]
    fields["size"] = view.rect.width * width, view.rect.height * height
    fields["pixel_scale"] = view.rect.height / view.screen.height
    fields["half_height"] = 1 / view.projection_matrix.item(1, 1)
    fields["forward"] = (-to_camera[2, :3]).tolist()
    if fog is not None:
        fields["fog_color"] = [each / 255 for each in fog.color]
        fields["fog_start"], fields["fog_slope"] = fog.start, 1 / (fog.end - fog.start)
    fields |= linear_light_fields(view)
    lights: list[float] = []
    start, single = 0, split_lights(view.lights)[0]
    for light in single:
        lights += _LIGHT.pack(
            color=light.color,
            linear_color=light.linear_color,
            is_lamp=light.kind != "sun",
            direction=light.direction,
            least_cosine=light.least_cosine,
            fading=(light.softness, light.inverse_range),
            position=[a - b for a, b in zip(light.position, eye, strict=True)],
            shadow_start=start,
            shadow_end=(start := start + len(light.shadow_maps)),
        )
    # With no light at all, the first is black.
    return floats(_VIEW.pack(**fields, light_count=len(single), lights=lights or _LIGHT.pack()))


def sky_rays(view: FrameView, part: tuple[float, float, float, float]) -> list[float]:
    """By columns, from a place in the viewport and a 1 to a direction of the view's panorama."""
    assert view.environment is not None
    left, top, width, height = part
    up = ORTHO_SKY_HALF if view.camera.ortho else 1 / view.projection_matrix[1, 1]
    right = up * view.rect.width / view.rect.height
    seen = [
        (2 * right * width, 0, 0),
        (0, -2 * up * height, 0),
        (right * (2 * left - 1), up * (1 - 2 * top), -1),
    ]
    rays: list[float] = (
        (np.array(seen) @ view.view_matrix[:3, :3] @ view.environment.matrix.T).ravel().tolist()
    )
    return rays


def lamps_block(lamps: tuple[Light, ...], eye: Sequence[float]) -> NDArray[np.float32]:
    records = lamp_records(lamps).copy()
    records[:, LAYOUTS["Lamp"].places["position"]] -= eye
    return floats(np.append(LAYOUTS["Lamps"].pack(lamp_count=len(records), lamps=[]), records))


def _from_eye(shadow: ShadowMap, eye: Sequence[float]) -> Doubles:
    return np.column_stack([shadow.matrix[:, :3], shadow.matrix @ (*eye, 1)])


def caster_block(shadow: ShadowMap, eye: Sequence[float], signed: bool) -> NDArray[np.float32]:
    """The `p3d_View` for drawing a shadow map."""
    matrix = _from_eye(shadow, eye)
    across = matrix[:2] * 2 / np.array(shadow.size)[:, None] - (
        matrix[2] if shadow.perspective else (0, 0, 0, 1)
    )
    to_clip = _to_clip(across, matrix[2], (shadow.perspective, shadow.near, shadow.far), signed)
    return floats(_VIEW.pack(to_clip=to_clip, lights=[]))


def shadows_block(maps: Sequence[tuple[ShadowMap, Rect]], eye: Sequence[float]) -> NDArray[np.float32]:
    numbers: list[float] = []
    for shadow, window in maps:
        numbers += _SHADOW_MAP.pack(
            matrix=_from_eye(shadow, eye).ravel().tolist(),
            corner=(window.x, window.y),
            size=shadow.size,
            near=shadow.near,
            texel_width=shadow.texel,
            perspective=shadow.perspective,
            depth=_depth(shadow.perspective, shadow.near, shadow.far),
            fade_start=shadow.fade[0],
            fade_end=shadow.fade[1],
        )
    return floats(numbers)
