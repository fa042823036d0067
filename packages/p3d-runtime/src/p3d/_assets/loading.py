"""Textures and HUD sprites, loaded when they are first drawn and kept while they are in use."""

import functools
import sys
import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from p3d._system import file_tracking
from p3d._system.cache import SharedCache
from p3d._system.inputs import note_texture
from p3d_core._errors import AssetError, LimitExceeded, P3dWarning
from p3d_core._frame.bitmap import Bitmap
from p3d_core._frame.frame import Sprite
from p3d_core._frame.memo import Memo
from p3d_core._geometry.arrays import Floats
from p3d_core._pbr.panorama import Panorama, panorama_of
from p3d_core._pbr.studio import studio
from p3d_core._scene2d.primitives import Shape2d
from p3d_core._surface.texture import (
    EncodedSource,
    FileSource,
    PixelSource,
    TextSource,
    Texture,
    TextureLike,
    UrlSource,
    ViewSource,
    to_texture,
)

# Pillow, fonts and HTTP are imported at their first use, to keep `import p3d` quick.
if TYPE_CHECKING:
    from p3d._assets.hud_sprites import HudPainter


class _Decoded(NamedTuple):
    bitmap: Bitmap
    stamp: file_tracking.Stamp = None


_decoded: SharedCache[_Decoded] = SharedCache(256_000_000, lambda each: each.bitmap.pixels.nbytes + 1000)
_labels: SharedCache[_Decoded] = SharedCache(16_000_000, lambda each: each.bitmap.pixels.nbytes + 1000)
_radiances: SharedCache[tuple[Panorama, file_tracking.Stamp]] = SharedCache(
    256_000_000, lambda each: each[0].pixels.nbytes + 1000
)
# Files are smaller than their pixels, so they outlast them here.
_downloads: SharedCache[bytes] = SharedCache(128_000_000, lambda data: len(data) + 1000)


def preload_texture(src: TextureLike) -> None:
    """Load a texture now, so that the frame that first shows it does not wait for a file or a download.

    >>> preload_texture(p3d.checker(p3d.black, p3d.white))
    """
    texture = to_texture("preload_texture", src)
    if not isinstance(texture._source, ViewSource):
        _load(texture)


class LoadedAssets:
    """The `Assets` of one canvas or window.

    If `forgiving`, a texture that can't be loaded shows as a magenta checker, a panorama as the studio, and a font as
    the built-in one, each with one warning.
    """

    def __init__(self, *, forgiving: bool = False) -> None:
        self._forgiving = forgiving
        self._bitmaps: Memo[object, Bitmap] = Memo()
        self._panoramas: Memo[object, Panorama] = Memo()
        self._broken_panoramas: set[object] = set()
        self._broken: SharedCache[Bitmap] = SharedCache(10_000, lambda _: 1)
        self._painter: HudPainter | None = None

    def bitmap(self, texture: Texture) -> Bitmap:
        """The pixels of a texture. A file is not looked at again for as long as each frame uses it."""
        return self._bitmaps.get(texture._source, lambda _: self._load_or_checker(texture))

    def panorama(self, texture: Texture) -> Panorama:
        """An image as linear radiance."""
        return self._panoramas.get(texture._source, lambda _: self._load_or_studio(texture))

    def _load_or_studio(self, texture: Texture) -> Panorama:
        if texture._source in self._broken_panoramas:
            return studio()
        try:
            return _load_panorama(texture)
        except (AssetError, LimitExceeded) as error:
            if not self._forgiving:
                raise
            warnings.warn(f"{error}. A grey studio stands in for it.", P3dWarning, stacklevel=2)
            self._broken_panoramas.add(texture._source)
            return studio()

    def _load_or_checker(self, texture: Texture) -> Bitmap:
        try:
            bitmap = self._broken.get(texture._source) or _load(texture)
        except (AssetError, LimitExceeded) as error:
            if not self._forgiving:
                raise
            warnings.warn(f"{error}. It shows as a magenta checker.", P3dWarning, stacklevel=2)
            bitmap = _magenta_checker()
            self._broken.put(texture._source, bitmap)
        return bitmap

    def sprites(
        self, hud: Sequence[Shape2d], size: tuple[int, int], scale: float, smooth: bool = True
    ) -> tuple[Sprite, ...]:
        """The HUD of a view of `size` pixels, `scale` of them to a logical pixel."""
        if not hud:
            return ()
        if self._painter is None:
            from p3d._assets.hud_sprites import HudPainter

            self._painter = HudPainter(self._forgiving)
        return self._painter.sprites(hud, size, scale, self.bitmap, smooth)

    def end_frame(self) -> None:
        """Drop what the frame just drawn did not use."""
        self._bitmaps.end_frame()
        self._panoramas.end_frame()
        if self._painter is not None:
            self._painter.end_frame()


def _load(texture: Texture) -> Bitmap:
    source = texture._source
    if isinstance(source, PixelSource):
        note_texture(source.key)
        return Bitmap(source.pixels, source.key)
    if isinstance(source, ViewSource):
        raise AssetError(
            "a view_texture can be used only on 3D shapes: for a picture in a corner, use a View"
        )
    if isinstance(source, FileSource):
        return _load_file(source)
    if not isinstance(source, TextSource):
        return _decoded.fetch(source, lambda: _decode(source)).bitmap
    fonts = () if all(map(str.isascii, source.lines)) else _fallbacks(source.lines)
    return _labels.fetch((source, *map(file_tracking.stamp, fonts)), lambda: _decode(source)).bitmap


@functools.lru_cache(4096)
def _fallbacks(lines: tuple[str, ...]) -> list[str]:
    """The fonts of a label that may change, after which it is drawn again."""
    from p3d._text.itemize import fallback_paths

    return fallback_paths(lines, None)


def _load_file(source: FileSource) -> Bitmap:
    from p3d._formats.images import read_image

    file_tracking.about_to_read(source.path, "texture")
    stamp = file_tracking.stamp(source.path)
    known = _decoded.get(source)
    # What was loaded stays good when its file is gone, as after a temporary folder is removed.
    if known is None or stamp not in (None, known.stamp):
        known = _Decoded(Bitmap.of(read_image(source.path)), stamp)
        _decoded.put(source, known)
    return known.bitmap


def _load_panorama(texture: Texture) -> Panorama:
    """As with a texture, what was loaded stays good when its file is gone."""
    source, stamp = texture._source, None
    if isinstance(source, FileSource):
        file_tracking.about_to_read(source.path, "texture")
        stamp = file_tracking.stamp(source.path)
    known = _radiances.get(source)
    if known is None or stamp not in (None, known[1]):
        known = panorama_of(_radiance(texture)), stamp
        _radiances.put(source, known)
    return known[0]


def _radiance(texture: Texture) -> Floats:
    from p3d._formats.images import opened_image
    from p3d._formats.panoramas import decode_radiance, radiance_of

    source = texture._source
    if isinstance(source, FileSource):
        with opened_image(source.path) as stream:
            return decode_radiance(stream.read(), source.path)
    if isinstance(source, EncodedSource):
        return decode_radiance(source.data, source.name)
    if isinstance(source, UrlSource):
        data = _fetch(source)
        pixels = decode_radiance(data, source.url)
        _downloads.put(source, data)
        return pixels
    return radiance_of(_load(texture).pixels[..., :3])


def _decode(source: UrlSource | EncodedSource | TextSource) -> _Decoded:
    if isinstance(source, TextSource):
        from p3d._assets.hud_raster import label_pixels

        return _Decoded(Bitmap.of(label_pixels(source)))
    from p3d._formats.images import decode_image

    if isinstance(source, EncodedSource):
        return _Decoded(Bitmap.of(decode_image(source.data, source.name)))
    return _Decoded(_download(source)[1])


def downloaded(source: UrlSource) -> bytes:
    """The file at a texture's address. It is fetched once, unless it is no image."""
    return _downloads.get(source) or _download(source)[0]


def _download(source: UrlSource) -> tuple[bytes, Bitmap]:
    from p3d._formats.images import decode_image

    data = _fetch(source)
    bitmap = Bitmap.of(decode_image(data, source.url))
    _downloads.put(source, data)
    return data, bitmap


def _fetch(source: UrlSource) -> bytes:
    if sys.platform == "emscripten":
        from p3d._system.browser_download import download
    else:
        from p3d._system.download import download

    return _downloads.get(source) or download(source.url)


def _magenta_checker() -> Bitmap:
    dark = (np.indices((64, 64)) // 8).sum(axis=0) % 2
    return Bitmap.of(np.array([(255, 0, 255, 255), (0, 0, 0, 255)], np.uint8)[dark])
