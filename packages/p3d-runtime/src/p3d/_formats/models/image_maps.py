"""From a material's images, each mapped in its own way, to the textures and coordinates of a mesh."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from p3d._formats.models import texels
from p3d._formats.models.imported_material import ImportedMaterial
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import not_finite
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._errors import MAX_TEXTURE_PIXELS, LimitExceeded
from p3d_core._geometry.arrays import Array, Bytes
from p3d_core._surface.texture import Texture, UvMatrix, texture_of_pixels

Wrap = Literal["repeat", "clamp", "mirror"]
UNMOVED: UvMatrix = (1, 0, 0, 0, 1, 0)
# How many images' widths a clamped edge is drawn out to.
_FARTHEST = 64
# Many materials may each make their own version of one image. They get this many times the pixels of the
# originals, and of the largest texture.
_MOST_VERSIONS = 8


class ImageMap(NamedTuple):
    pixels: Bytes
    uv_set: int = 0
    matrix: UvMatrix = UNMOVED
    """For coordinates from the image's top left."""
    wraps: tuple[Wrap, Wrap] = ("repeat", "repeat")
    smooth: bool | None = None
    mipmaps: bool = True
    tiles: tuple[int, int] = (1, 1)


def aligned(maps: Sequence[ImageMap | None]) -> tuple[ImageMap, Callable[[], list[Bytes]]]:
    """The first of these maps, and a way to get all their pixels in one size, so that they can be combined.

    A missing one is white, and one that is mapped unlike the first is its mean colour.
    """
    first = next(filter(None, maps))

    def own(each: ImageMap | None) -> Bytes:
        if each is None:
            return texels.WHITE
        if (each.uv_set, each.matrix) == (first.uv_set, first.matrix):
            return each.pixels
        return texels.as_bytes(texels.sample(each.pixels).mean(axis=0) / 255).reshape(1, 1, 4)

    @functools.cache
    def images() -> list[Bytes]:
        found = list(map(own, maps))
        height, width = max(found, key=lambda pixels: pixels.size).shape[:2]
        return [texels.resized(pixels, height, width) for pixels in found]

    return first, images


class Textures:
    """One model's textures. Each image is converted and hashed once, however many materials use it."""

    def __init__(self, sidecars: SidecarFiles) -> None:
        self._sidecars = sidecars
        self._derived: dict[Hashable, Bytes] = {}
        self._sources: dict[int, Bytes] = {}
        self._textures: dict[int, tuple[Bytes, Texture]] = {}
        self._spare = _MOST_VERSIONS * MAX_TEXTURE_PIXELS

    def derived(self, recipe: Hashable, maps: Sequence[ImageMap | None], make: Callable[[], Bytes]) -> Bytes:
        """What `make` gives, which depends only on `recipe` and these maps."""
        key = recipe, *(each and (id(each.pixels), len(maps) > 1 and each[1:3]) for each in maps)
        if key not in self._derived:
            for pixels in (each.pixels for each in maps if each):
                if id(pixels) not in self._sources:
                    self._sources[id(pixels)] = pixels
                    self._spare += _MOST_VERSIONS * pixels.size // 4
            made = self._derived[key] = make()
            if id(made) not in self._sources:
                self._sources[id(made)] = made
                self._spare -= made.size // 4
            if self._spare < 0:
                raise LimitExceeded(
                    f"can't load {self._sidecars.model}: its materials make too many versions of its images"
                )
        return self._derived[key]

    def bound(
        self,
        material: ImportedMaterial,
        maps: Mapping[str, ImageMap],
        coordinates: Callable[[int], Array | None],
    ) -> tuple[ImportedMaterial, Array | None, Array | None]:
        """The material with its maps, which are given by slot; and the `uvs` and `uvs2` that they need.

        `coordinates` gives a set of the file's. The colour is read at `uvs` as they are, so its transform is
        applied to them, and the other maps' transforms undo it.
        """
        sets: list[tuple[int, Array, Array]] = []
        fields, texture = dict(material.fields), None
        for slot, image in sorted(maps.items(), key=lambda each: each[0] != "color"):
            if (uvs := coordinates(image.uv_set)) is None:
                continue
            pixels, matrix, repeat = self._wrapped(image, uvs)
            own = replace(
                self._texture(pixels),
                smooth=image.smooth,
                repeat=repeat,
                mipmaps=image.mipmaps,
                tiles=image.tiles,
            )
            if slot == "color":
                sets.append((image.uv_set, matrix, _moved(uvs, matrix)))
                texture = own
                continue
            usable = (k for k, each in enumerate(sets) if each[0] == image.uv_set and _leads(each[1], matrix))
            if (number := next(usable, len(sets))) == 2:
                self._sidecars.warn(f"is shown without a {slot} map, which needs a third set of coordinates")
                continue
            if number == len(sets):
                sets.append((image.uv_set, np.eye(3), uvs))
            applied, rest = sets[number][1], None
            if not np.array_equal(applied, matrix):
                (a, b, x), (c, d, y), _ = (matrix @ np.linalg.inv(applied)).tolist()
                rest = a, b, x, c, d, y
            fields[f"{slot}_map"] = replace(own, _uv_set=number, _uv_matrix=rest)
        if "emission" in maps and "emission_map" not in fields:
            fields["emission"] = None
        first, second = [*(each[2] for each in sets), None, None][:2]
        return replace(material, texture=texture, fields=fields), first, second

    def _texture(self, pixels: Bytes) -> Texture:
        if id(pixels) not in self._textures:
            self._textures[id(pixels)] = pixels, texture_of_pixels(pixels)
        return self._textures[id(pixels)][1]

    def _wrapped(self, image: ImageMap, uvs: Array) -> tuple[Bytes, Array, bool]:
        """The pixels, their (3, 3) transform, and whether they repeat.

        p3d repeats an image along both axes or neither, so other wrap modes are built into the image.
        """
        pixels, matrix = image.pixels, np.reshape([*image.matrix, 0.0, 0.0, 1.0], (3, 3))
        uvs = _moved(uvs, matrix)
        low, high = np.array([(column.min(), column.max()) for column in uvs.T]).T
        leaves, clamps = (low < -1e-5) | (high > 1 + 1e-5), np.equal(image.wraps, "clamp")
        if not (leaves & ~clamps).any():
            return pixels, matrix, False
        pads, sizes = [], np.array(pixels.shape[1::-1])
        for axis, wrap in enumerate(image.wraps):
            beyond = np.ceil(np.array([-low[axis], high[axis] - 1]).clip(0, _FARTHEST)).astype(int)
            mirrored = sizes[axis] * (wrap == "mirror" and leaves[axis])
            pads.append(tuple((beyond * sizes[axis] + 1).tolist()) if wrap == "clamp" else (0, mirrored))
        padded = sizes + np.sum(pads, axis=1)
        if (padded == sizes).all():
            return pixels, matrix, True
        if (np.maximum(-low, high - 1) > _FARTHEST)[clamps].any() or padded.prod() > MAX_TEXTURE_PIXELS:
            self._sidecars.warn("has a texture that is too large to mirror or clamp, so it repeats instead")
            return pixels, matrix, True

        def make() -> Bytes:
            across, down = (
                np.pad(np.arange(size), pad, "edge" if clamp else "symmetric")
                for size, pad, clamp in zip(sizes, pads, clamps, strict=True)
            )
            return pixels.take(down, axis=0).take(across, axis=1)

        inset = np.diag([*(sizes / padded), 1])
        inset[:2, 2] = np.divide([pad[0] for pad in pads], padded)
        return self.derived(("wrapped", *pads, image.wraps), [image], make), inset @ matrix, True


def _moved(uvs: Array, matrix: Array) -> Array:
    if np.array_equal(matrix, np.eye(3)):
        return uvs
    moved: Array = uvs @ matrix[:2, :2].T + matrix[:2, 2]
    if bad := not_finite(moved):
        raise BadModel(f"a texture's transform gives a coordinate {bad[1]}")
    return moved


def _leads(applied: Array, wanted: Array) -> bool:
    """Whether coordinates under one transform keep enough digits to give those under another."""
    if np.array_equal(applied, wanted):
        return True
    return bool(np.linalg.svd(applied[:2, :2], compute_uv=False)[-1] > 1e-3 * np.abs(applied).max())
