"""Textured faces: patches of an image that is embedded once, lit by a filter."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from p3d.backend import Bitmap, FlatPolygon, Frame, Sampler
from p3d_svg._edges import Array
from p3d_svg._gradients import vertex_colors
from p3d_svg._markup import Definitions, number, paint
from p3d_svg._patches import cut, dilated, minification, patches, texture_points
from p3d_svg._polygons import SHARP, SMOOTH, corners, pattern_fill, polygon
from p3d_svg._seams import Seam
from p3d_svg._texture_image import TextureImage

# A face is cut between repeats, unless it has more than this in a row or they are finer than so many pixels.
# Then it is filled with a repeating pattern, which viewers draw less exactly.
_MOST_REPEATS, _FINEST_REPEAT = 32, 12
# Texture coordinates may pass an edge by this much, from rounding alone.
_ROUNDING = 1e-4
# An image with no more is decoded faster than a part of it is encoded.
_CHEAP_TEXELS = 64 * 64


class Textures:
    """Draws the textured faces of one document. `picture` gives the elements of a view texture's frame."""

    def __init__(self, defs: Definitions, picture: Callable[[Frame], list[str]], cropped: bool) -> None:
        self._defs, self._picture, self._cropped = defs, picture, cropped
        self._images: dict[tuple[str, bool, int, int, int], TextureImage] = {}

    def element(self, face: FlatPolygon, seam: Seam | None, tolerance: float) -> str:
        """One element for the face, in which texels are within about `tolerance` pixels of their places."""
        sampler, detail, points = face.batch.texture, face.detail, np.array(face.points)
        assert sampler is not None
        assert detail is not None
        rows = np.column_stack([points, detail[:, 0], detail[:, 1:3] * sampler.tiles * detail[:, :1]])
        # Viewers may decode the image again for each patch, so a large one is placed no finer than pixels show.
        tolerance = max(tolerance, 0.4 * min(1, max(sampler.bitmap.pixels.shape) / 512))
        # A shrunken cut-out would vanish at a threshold, so it keeps the alpha that the viewer averages.
        soft = face.batch.blend == "cutout" and sampler.mipmaps and _level(rows, sampler) > 0
        parts = list(self._filled(rows, sampler, tolerance, soft and self._cropped))
        factors, opaque = detail[:, 3:7], face.batch.blend == "opaque"
        shaded = opaque and np.ptp(factors[:, :3], axis=0).max() > 2 / 255
        factor = factors.max(axis=0) if shaded else factors.mean(axis=0)
        style = self._style(face, factor, detail[0, 7:], soft)
        if len(parts) == 1 and not shaded:
            return polygon(face.points, parts[0][1], seam, style)
        # Patches overlap, so that nothing shows between them; but not where the overlap itself would show.
        overlap = sampler.bitmap.opacity != "blend" and not soft
        inner = [polygon(dilated(part) if overlap else part.tolist(), fill) for part, fill in parts]
        if seam and sampler.frame is None and sampler.tiles == (1, 1):
            # The seam quads are wider than the overlap of the patches, so the mean colour fills the rest.
            inner.insert(0, polygon(face.points, paint(sampler.bitmap.mean), seam))
        if shaded:
            shares = np.column_stack([factors[:, :3] / factor[:3].clip(1e-9), np.ones(len(points))])
            fill = vertex_colors(points, detail[:, 0], shares, self._defs)
            inner.append(polygon(face.points, fill, seam, ' style="mix-blend-mode:multiply"'))
        outline = "".join(
            f'<polygon points="{corners(each)}"/>' for each in (face.points, *_seam_quads(points, seam))
        )
        clip = self._defs.define(f'<clipPath id="">{outline}</clipPath>')
        start = f'<g clip-path="url(#{clip})" shape-rendering="crispEdges"{style}>'
        return "\n".join([start, *inner, "</g>"])

    def _style(self, face: FlatPolygon, factor: Array, added: Array, soft: bool) -> str:
        """Attributes for light, tint, fog and alpha."""
        blend, sampler = face.batch.blend, face.batch.texture
        style = f' opacity="{number(factor[3], 3)}"' if blend in ("blend", "add") and factor[3] < 1 else ""
        # A cut-out's edge lies where alpha passes a half.
        alpha = "64 -31.5" if blend == "cutout" and sampler and sampler.smooth and not soft else "1 0"
        if alpha == "1 0" and max(np.abs(factor[:3] - 1).max(), added.max()) < 0.002:
            return style
        r, g, b, x, y, z = (number(each, 3) for each in (*factor[:3], *added))
        name = self._defs.define(
            f'<filter id="" color-interpolation-filters="sRGB"><feColorMatrix '
            f'values="{r} 0 0 0 {x} 0 {g} 0 0 {y} 0 0 {b} 0 {z} 0 0 0 {alpha}"/></filter>'
        )
        return f'{style} filter="url(#{name})"'

    def _filled(
        self, rows: Array, sampler: Sampler, tolerance: float, mipmaps: bool
    ) -> Iterator[tuple[Array, str]]:
        """The corners and the paint of each patch. In `rows`, a cell of the atlas is one unit of u and v."""
        uvs = texture_points(rows)
        low, high = np.floor(uvs.min(axis=0) + _ROUNDING), np.ceil(uvs.max(axis=0) - _ROUNDING)
        most = np.clip(np.ptp(rows[:, :2], axis=0).max() / _FINEST_REPEAT, 2, _MOST_REPEATS)
        if sampler.repeat and sampler.tiles == (1, 1) and (high - low).max() > most:
            for patch in patches(rows, tolerance):
                yield patch[:, :2], self._repeated(patch, sampler, mipmaps)
            return
        if not sampler.repeat:
            low, high = low.clip(-1), np.minimum(high, np.add(sampler.tiles, 1))
        across, down = (
            list(range(int(a) + 1, int(b), max(1, int(b - a) // 64))) for a, b in zip(low, high, strict=True)
        )
        for part in (part for strip in cut(rows, 0, across) for part in cut(strip, 1, down)):
            uvs = texture_points(part)
            cell = np.floor(uvs.mean(axis=0))
            if not sampler.repeat:
                cell = cell.clip(0, np.subtract(sampler.tiles, 1))
            column, row = (cell % sampler.tiles).astype(int).tolist()
            image = self._image(sampler, column, row)
            # What lies beyond the edge of a texture that does not repeat is squeezed into its margin.
            edge = (uvs.mean(axis=0) - cell).clip(0, 1)
            beyond = (edge != uvs.mean(axis=0) - cell) * np.abs(uvs - cell - edge).max(axis=0) * image.size
            if color := image.uniform_color((uvs - cell).clip(0, 1) * image.size + image.margin, 1.5):
                yield part[:, :2], color
                continue
            for patch in patches(part, tolerance):
                if mipmaps:
                    image = self._image(sampler, column, row, _level(patch, sampler))
                texels = ((texture_points(patch) - cell - edge) / beyond.clip(1) + edge) * image.size
                points, texels = patch[:, :2], texels + image.margin
                yield points, self._mapped(points, texels, image, SMOOTH if sampler.smooth else SHARP)

    def _mapped(self, points: Array, texels: Array, image: TextureImage, style: str) -> str:
        matrix, name = _matrix(texels, points), image.name
        a, b, c, d = matrix[:4]
        # Half a texel for smoothing, and half a pixel for the overlap of patches.
        reach = 0.5 + np.array([math.hypot(d, c), math.hypot(b, a)]) / (2 * abs(a * d - b * c) + 1e-12)
        if color := image.uniform_color(texels, reach):
            return color
        if self._cropped and image.pixels is not None and image.size.prod() > _CHEAP_TEXELS:
            part, left, top = image.part(texels, 3 * reach)
            if 0 < 4 * part.size < image.pixels.size:
                name, style = self._defs.image(Bitmap.of(part.copy())), f'x="{left}" y="{top}" {style}'
        return pattern_fill(points, f'use xlink:href="#{name}" {style}', matrix, self._defs)

    def _repeated(self, patch: Array, sampler: Sampler, mipmaps: bool) -> str:
        image, uvs = (
            self._image(sampler, 0, 0, _level(patch, sampler) if mipmaps else 0),
            texture_points(patch),
        )
        texels, (width, height) = (uvs - np.floor(uvs.min(axis=0))) * image.size, image.size.tolist()
        matrix = _matrix(texels, patch[:, :2])
        a, b, c, d = matrix[:4]
        # The least width of one repeat, in pixels. Finer than that, it would only sparkle.
        if abs(a * d - b * c) * width * height < 2 * max(math.hypot(a, b) * width, math.hypot(c, d) * height):
            *color, alpha = sampler.bitmap.mean
            content = f'rect width="9999" height="9999" fill="{paint(color)}" opacity="{number(alpha)}"'
            place = (1, 0, 0, 1, *(patch[:, :2].min(axis=0) - 4))
            return paint(color) if alpha == 1 else pattern_fill(patch[:, :2], content, place, self._defs)
        tile = self._defs.define(
            f'<pattern id="" width="{width}" height="{height}" patternUnits="userSpaceOnUse">'
            f'<use xlink:href="#{image.name}" x="{-image.margin}" y="{-image.margin}" '
            f"{SMOOTH if sampler.smooth else SHARP}/></pattern>"
        )
        right, bottom = map(number, texels.max(axis=0) + 4 * image.size)
        content = (
            f'rect x="{-2 * width}" y="{-2 * height}" width="{right}" height="{bottom}" fill="url(#{tile})"'
        )
        return pattern_fill(patch[:, :2], content, matrix, self._defs)

    def _image(self, sampler: Sampler, column: int, row: int, level: int = 0) -> TextureImage:
        key = (f"{sampler.bitmap.key}{sampler.tiles}", sampler.repeat, column, row, level)
        if key in self._images:
            return self._images[key]
        if sampler.frame is not None:
            content = "\n".join(self._picture(sampler.frame))
            name = self._defs.define(f'<g id="">\n{content}\n</g>')
            image = TextureImage(name, np.array(sampler.frame.size), 0)
        else:
            pixels = sampler.bitmap.pixels
            for axis, (cell, cells) in enumerate(zip((row, column), sampler.tiles[::-1], strict=True)):
                start, end = (round(k * pixels.shape[axis] / cells) for k in (cell, cell + 1))
                pixels = pixels.take(range(start, max(end, start + 1)), axis, mode="clip")
            pixels = _mipmap(pixels, level) if level else pixels
            margin = 2 + max(pixels.shape[:2]) // 32
            margins = ((margin, margin), (margin, margin), (0, 0))
            padded = np.pad(pixels, margins, "wrap" if sampler.repeat and sampler.tiles == (1, 1) else "edge")
            image = TextureImage(
                self._defs.image(Bitmap.of(padded)), np.array(pixels.shape[1::-1]), margin, padded
            )
        self._images[key] = image
        return image


def _level(rows: Array, sampler: Sampler) -> int:
    """The mipmap level whose texels are nearest in size to the pixels of a polygon."""
    (height, width), (columns, tiers) = sampler.bitmap.pixels.shape[:2], sampler.tiles
    return round(math.log2(max(1, minification(rows, (width // columns, height // tiers)))))


def _mipmap(pixels: Array, level: int) -> Array:
    from PIL import Image

    height, width = (max(1, side >> level) for side in pixels.shape[:2])
    return np.array(Image.fromarray(pixels).resize((width, height), Image.Resampling.BOX))


def _matrix(texels: Array, points: Array) -> list[float]:
    """SVG's six numbers for the map that takes the texels nearest to the points."""
    middle, centre = texels.mean(axis=0), points.mean(axis=0)
    slopes = np.linalg.lstsq(points - centre, texels - middle)[0]
    if abs(np.linalg.det(slopes)) < 1e-9:
        # The face shows one texel, or one line of them. Such a map has no inverse, but one very near it has.
        left, sizes, right = np.linalg.svd(slopes)
        slopes = left * sizes.clip(1e-4) @ right
    forth = np.linalg.inv(slopes)
    return [*forth.round(9).ravel().tolist(), *(centre - middle @ forth).tolist()]


def _seam_quads(points: Array, seam: Seam | None) -> Iterator[list[list[float]]]:
    """Thin rectangles along the stretches of an outline: what a stroke there would cover."""
    if seam is None:
        return
    at, ends = 0.0, np.roll(points, -1, axis=0)
    # They wind as the face does, since some viewers join a clip's shapes in one path, where opposites cancel.
    turn = 1 if points[:, 0] @ ends[:, 1] > points[:, 1] @ ends[:, 0] else -1
    for start, end in zip(points, ends, strict=True):
        length = math.dist(start, end)
        for low, high in seam.stretches:
            if (since := max(low - at, 0)) + 0.1 < (until := min(high - at, length)):
                along = (end - start) / length
                a = start + (since - 0.25) * along
                b = start + (until + 0.25) * along
                aside = along[::-1] * (0.5, -0.5) * seam.width
                yield np.array([a + aside, b + aside, b - aside, a - aside])[::turn].tolist()
        at += length
