"""A physically based material with no maps, or as a plain one."""

from dataclasses import replace

import numpy as np

from p3d_core._frame.batch import Batch, instances_of
from p3d_core._frame.bitmap import Sampler
from p3d_core._geometry.arrays import Array
from p3d_core._pbr.tone_map import DISPLAY_GAMMA, displayed
from p3d_core._scene.rendering import Rendering
from p3d_core._surface.material import MAP_SLOTS, Material
from p3d_core._surface.srgb import color_of, to_linear, to_srgb

_NO_MAPS = {f"{slot}_map": None for slot in MAP_SLOTS[1:]}
_TEXELS_ON_A_SIDE = 64
# Clear glass has no reflections to show it by, so it stays a little cloudy.
_CLEAREST = 0.75


def mean_material(batch: Batch) -> Material:
    """Its material with no maps: each field is multiplied by the mean of its map."""
    material = batch.material
    if material.metallic is None:
        return material
    means = {slot: _mean_texel(sampler) for slot, sampler in batch.material_maps}
    _, rough, metal = means.get("metal_rough", (1, 1, 1))
    emitted = np.multiply(material.emitted, means.get("emission", 1))
    strength = float(emitted.max())
    return replace(
        material,
        metallic=material.metallic * metal,
        roughness=material.roughness * rough,
        transmission=material.transmission * means.get("transmission", (1,))[0],
        emission=color_of(to_srgb(emitted / strength)) if strength else None,
        emission_strength=strength,
        **_NO_MAPS,  # type: ignore[arg-type]
    )


def _mean_texel(sampler: Sampler) -> Array:
    pixels = sampler.bitmap.pixels
    rows, columns = (side // _TEXELS_ON_A_SIDE | 1 for side in pixels.shape[:2])
    levels = pixels[::rows, ::columns, :3] / 255
    result: Array = (to_linear(levels) if sampler.encoding == "srgb" else levels).mean(axis=(0, 1))
    return result


def classic_batch(batch: Batch, rendering: Rendering) -> Batch:
    """A physically based batch as one that the plain formula lights. Metal keeps its colour, and gets a highlight."""
    mean, maps = mean_material(batch), batch.maps
    texture, colors, metallic = batch.texture, batch.instances.colors.copy(), mean.metallic or 0
    base = to_linear(colors[:, :3] * (1 if texture is None else texture.bitmap.mean[:3]))
    gain, glow = rendering.exposure ** (1 / DISPLAY_GAMMA), mean.glow
    if not glow and max(mean.emitted) > base.mean() / 2:
        # The formula has no emission, so a surface that gives more light than it reflects is unlit.
        own, glow = maps.get("emission"), 1
        if own and not (own.uv_set or own.uv_matrix) and (texture or own).bitmap.opacity == "opaque":
            texture, light = own, np.array(batch.material.emitted)
        else:
            texture, light = None if batch.blend == "opaque" else texture, base / 2 + mean.emitted
        colors[:, :3] = displayed(light, rendering.exposure, rendering.tone_map)
    elif not glow:
        colors[:, 3] *= 1 - _CLEAREST * mean.transmission * (1 - metallic)
    material = Material(
        glow=glow,
        ambient=gain * (1.15 - 0.1 * metallic),
        diffuse=gain * (0.7 - 0.1 * metallic),
        specular=gain * (0.3 + 0.5 * metallic) * (1 - mean.roughness),
        roughness=max(mean.roughness**2, 0.05),
        shiny=0.5 * metallic * (1 - mean.roughness) ** 2,
        two_sided=mean.two_sided,
        additive=mean.additive,
        shader=mean.shader,
    )
    unchanged = np.array_equal(colors, batch.instances.colors)
    return replace(
        batch,
        texture=texture and replace(texture, encoding="display"),
        material=material,
        instances=batch.instances if unchanged else instances_of(batch.instances.matrices, colors),
        material_maps=(),
    )
