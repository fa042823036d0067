"""A glTF material while it is being read, and the changes that its extensions make to it."""

from dataclasses import dataclass, field

import numpy as np

from p3d._formats.models import texels
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.image_maps import ImageMap, Textures, aligned
from p3d_core._geometry.arrays import Array, Bytes
from p3d_core._surface.srgb import to_srgb

# A specular colour that makes a surface less metallic than this is not worth new images.
_LEAST_METAL = 0.03


def fraction(item: JsonObject, name: str, default: float) -> float:
    return min(max(item.number(name, default), 0), 1)


def fractions(item: JsonObject, name: str, *default: float) -> Array:
    return np.clip(item.numbers(name, *default), 0, 1)


@dataclass
class Surface:
    textures: Textures
    base: Array
    """Linear."""
    maps: dict[str, ImageMap]
    """By slot."""
    metallic: float = 0
    roughness: float = 1
    fields: dict[str, object] = field(default_factory=dict)
    """The other fields of `Material`."""

    def mix(self, color: Array, share: float) -> None:
        """Blend the base colour, with its map, towards a linear colour."""
        image, scale, offset = self.maps.get("color"), self.base * (1 - share), color * share
        if image is None or not offset.any():
            self.base = scale + offset
            return

        def make() -> Bytes:
            tables = texels.as_bytes(to_srgb(scale[:, None] * texels.LINEAR_LEVELS + offset[:, None]))
            return texels.packed(*[(image.pixels, k, table) for k, table in enumerate([*tables, None])])

        pixels = self.textures.derived(("mixed", *scale, *offset), [image], make)
        self.base, self.maps["color"] = np.ones(3), image._replace(pixels=pixels)

    def add_specular(self, factor: Array, image: ImageMap | None, glossiness: float | None = None) -> None:
        """Take the base colour as diffuse, and reflect this linear colour too, by making it partly metal.

        With `glossiness`, that times the image's alpha gives the roughness.
        """
        color, rough = self.maps.get("color"), self.maps.get("metal_rough")
        share = texels.metal_share(factor).max()
        if image is None and share < _LEAST_METAL:
            return
        channel, table = 1, texels.as_bytes(self.roughness * texels.LEVELS)
        if glossiness is not None:
            rough, channel, table = image, 3, texels.as_bytes(1 - glossiness * texels.LEVELS)
        if not any(maps := [color, image, rough]):
            self.base = texels.base_color(self.base, factor)
            self.metallic = float(share / self.base.max())
            return
        first, images = aligned(maps)

        def make_base() -> Bytes:
            return texels.base_colors(images()[0], images()[1], self.base, factor)

        def make_metal_rough() -> Bytes:
            return texels.metal_rough(base, images()[1], factor, (images()[2], channel, table))

        recipe = *self.base, *factor
        base = self.textures.derived(recipe, maps, make_base)
        metal_rough = self.textures.derived((recipe, table.tobytes()), maps, make_metal_rough)
        self.maps |= {"color": first._replace(pixels=base), "metal_rough": first._replace(pixels=metal_rough)}
        self.base, self.metallic, self.roughness = np.ones(3), 1, 1
