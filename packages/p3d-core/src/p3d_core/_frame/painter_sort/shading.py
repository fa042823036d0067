"""Lighting and fog, at one point of each face."""

import numpy as np

from p3d_core._frame.frame import FrameView
from p3d_core._frame.light import Light
from p3d_core._frame.painter_sort.faces import Faces
from p3d_core._frame.pbr_fallback.materials import mean_material
from p3d_core._geometry.arrays import Array, unit_rows
from p3d_core._pbr import brdf
from p3d_core._pbr.panorama import diffuse_light, specular_light
from p3d_core._pbr.tone_map import DISPLAY_GAMMA, displayed
from p3d_core._scene.rendering import Shading
from p3d_core._surface.srgb import to_linear, to_srgb

# One point stands for a whole face, so a sharp reflection in it would give the face a colour by chance.
_LEAST_ROUGHNESS = 0.3


def light_on(
    view: FrameView, faces: Faces, which: Array, points: Array, colors: Array
) -> tuple[Array, Array]:
    """What a face's colour and alpha are multiplied by, (N, 4), and the highlight that is then added, (N, 3)."""
    factors, highlights = np.ones((len(which), 4)), np.zeros_like(points)
    lit, batch = view.rendering.shading is not Shading.NO_LIGHTING, faces.batch[which]
    if lit:
        factors[:, :3], highlights = _blinn_phong(view, faces, which, points)
    physical = np.array([each.material.metallic is not None for each in faces.batches], bool)[batch]
    if not physical.any():
        return factors, highlights
    pbr = physical & np.array([lit and not each.material.glow for each in faces.batches])[batch]
    if pbr.any():
        factors[pbr], highlights[pbr] = _metallic_roughness(
            view, faces, which[pbr], points[pbr], colors[pbr, :3]
        )
    if (unlit := physical & ~pbr).any():
        emitted = np.array([mean_material(each).emitted for each in faces.batches])[batch[unlit]]
        highlights[unlit] = to_srgb(np.minimum(to_linear(colors[unlit, :3]) + emitted, 1)) - colors[unlit, :3]
    return factors, highlights


def _arriving(view: FrameView, light: Light, points: Array) -> tuple[Array, Array | float]:
    """The direction to a light in the camera's space, and the share of it that arrives."""
    turn = view.view_matrix[:3, :3]
    if light.kind == "sun":
        return turn @ light.direction, 1
    away = turn @ (light.position - view.camera.eye) - points
    towards = unit_rows(away)
    margin, squared = _dot(towards, -turn @ light.direction) - light.least_cosine, _dot(away, away)
    beam = np.clip(margin / light.softness, 0, 1) ** 2 if light.softness else margin >= 0
    window = 1 - np.minimum(squared * light.inverse_range**2, 1) ** 2
    return towards, beam * window / np.maximum(squared, 1e-100)


def _to_eye(view: FrameView, points: Array) -> Array:
    return np.array((0, 0, 1)) if view.camera.ortho else unit_rows(-points)


def _metallic_roughness(
    view: FrameView, faces: Faces, which: Array, points: Array, colors: Array
) -> tuple[Array, Array]:
    """It gives exactly the face's mean colour, and lets a texture vary what is not reflected white or emitted."""
    means = map(mean_material, faces.batches)
    rows = np.array(
        [(each.metallic or 0, each.roughness, each.transmission, *each.emitted) for each in means]
    )
    metallic, roughness, transmission, emitted = np.hsplit(rows[faces.batch[which]], [1, 2, 3])
    normals, to_eye, turn = faces.planes[which, :3], _to_eye(view, points), view.view_matrix[:3, :3]
    n_v, base = _dot(normals, to_eye), to_linear(colors)
    passed = transmission * (1 - metallic) * base.mean(axis=1, keepdims=True) * (1 - roughness / 2)
    roughness = np.maximum(roughness, _LEAST_ROUGHNESS)
    # The second is the face as it would be in black.
    bases = np.array([base * (1 - passed / base.max(axis=1, keepdims=True).clip(1e-6)), 0 * base])
    scattered = mirrored = np.array(view.linear_ambient)
    if view.environment:
        scattered = scattered + diffuse_light(view.environment, normals @ turn)
        mirrored = mirrored + specular_light(view.environment, normals @ turn, to_eye @ turn, roughness)
    radiance = emitted + bases * (1 - metallic) * brdf.DIFFUSE_SHARE * scattered
    radiance += brdf.specular_albedo(brdf.normal_reflectance(bases, metallic), roughness, n_v) * mirrored
    for light in view.lights:
        towards, share = _arriving(view, light, points)
        reflected = brdf.reflected(
            bases, metallic, roughness, _dot(normals, towards), n_v, _dot(towards, to_eye)
        )
        radiance += share * reflected * light.linear_color
    shown, in_black = displayed(radiance, view.rendering.exposure, view.rendering.tone_map)
    passed *= (1 - brdf.DIELECTRIC_F0) * (1 - (1 - n_v.clip(0, 1)) ** 5)
    coverage = np.maximum(1 - passed, shown.max(axis=1, keepdims=True))
    factors = np.maximum(shown - in_black, 0) / np.maximum(colors, 1 / 255)
    return np.hstack([factors / coverage, coverage]), (shown - factors * colors) / coverage


def _blinn_phong(view: FrameView, faces: Faces, which: Array, points: Array) -> tuple[Array, Array]:
    def column(values: list[float]) -> Array:
        return np.array(values, float)[faces.batch[which], None]

    ambient, diffuse, specular, glow = (
        column([getattr(batch.material, name) for batch in faces.batches])
        for name in ("ambient", "diffuse", "specular", "glow")
    )
    exponent = column([batch.exponent for batch in faces.batches])
    normals, to_eye, around = faces.planes[which, :3], _to_eye(view, points), np.array(view.ambient)
    if view.environment and not view.environment.implied:
        around = around + diffuse_light(view.environment, normals @ view.view_matrix[:3, :3]) ** (
            1 / DISPLAY_GAMMA
        )
    scattered, highlights = np.zeros_like(points), np.zeros_like(points)
    for light in view.lights:
        towards, share = _arriving(view, light, points)
        strength, facing = np.multiply(light.color, share), _dot(normals, towards)
        scattered += strength * np.maximum(facing, 0)
        highlights += (
            strength * (facing > 0) * _dot(normals, unit_rows(towards + to_eye)).clip(0, 1) ** exponent
        )
    return np.where(glow > 0, 1, ambient * around + diffuse * scattered), (glow == 0) * specular * highlights


def fog_on(view: FrameView, faces: Faces, which: Array, points: Array) -> tuple[Array, Array]:
    """The share (N, 1) of a colour that is left, and the colour (N, 3) that is then added."""
    if view.fog is None:
        return np.ones((len(points), 1)), np.zeros_like(points)
    lost = ((np.sqrt(_dot(points, points)) - view.fog.start) / (view.fog.end - view.fog.start)).clip(0, 1)
    covers = np.array([batch.blend != "add" for batch in faces.batches])[faces.batch[which], None]
    return 1 - lost, lost * covers * view.fog.color / 255


def _dot(a: Array, b: Array) -> Array:
    result: Array = np.einsum("...i,...i->...", a, b)[..., None]
    return result
