"""glTF's textures: their images, samplers and transforms."""

import math
from collections.abc import Mapping

from p3d._formats.models.gltf.document import Document, data_uri
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.image_maps import ImageMap, Wrap
from p3d._formats.models.imported_mesh import BadModel
from p3d_core._geometry.arrays import Bytes

_NEAREST, _LINEAR, _REPEAT = 9728, 9729, 10497
_WRAPS: dict[int, Wrap] = {33071: "clamp", 33648: "mirror", _REPEAT: "repeat"}


class TextureReader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._images: dict[int, Bytes | None] = {}

    def maps(self, infos: Mapping[str, JsonObject]) -> dict[str, ImageMap]:
        """Those of these `textureInfo` objects that lead to an image. The images are decoded side by side."""
        document = self._document
        textures = {
            slot: document.one("textures", info.whole("index"))
            for slot, info in infos.items()
            if "index" in info
        }
        sources = {slot: k for slot, each in textures.items() if (k := self._source(each)) is not None}
        files = {k: self._file(k) for k in dict.fromkeys(sources.values()) if k not in self._images}
        # glTF says to ignore an image's colour profile and its orientation.
        self._images |= zip(files, document.sidecars.decoded(list(files.values()), stored=True), strict=True)
        return {
            slot: self._map(pixels, infos[slot], textures[slot])
            for slot, k in sources.items()
            if (pixels := self._images[k]) is not None
        }

    def _source(self, texture: JsonObject) -> int | None:
        for holder in (texture, texture.child("extensions", "EXT_texture_webp")):
            if "source" in holder:
                return holder.whole("source")
        self._document.sidecars.warn(f"is shown without {texture.path}, which has no image that p3d reads")
        return None

    def _file(self, index: int) -> tuple[str, bytes | None]:
        image = self._document.one("images", index)
        if "bufferView" in image:
            return image.path, bytes(self._document.view(image.whole("bufferView")))
        if (data := data_uri(image)) is not None:
            return image.path, data
        return image.text("uri"), self._document.sidecars.image_file(image.text("uri"))

    def _map(self, pixels: Bytes, info: JsonObject, texture: JsonObject) -> ImageMap:
        sampler = JsonObject("", {})
        if "sampler" in texture:
            sampler = self._document.one("samplers", texture.whole("sampler"))
        across, down = (_WRAPS.get(sampler.whole(name, _REPEAT)) for name in ("wrapS", "wrapT"))
        if across is None or down is None:
            raise BadModel(f"{sampler.path} has an unknown wrap mode")
        transform = info.child("extensions", "KHR_texture_transform")
        (u, v), (wide, high) = transform.numbers("offset", 0, 0), transform.numbers("scale", 1, 1)
        cos, sin = math.cos(transform.number("rotation", 0)), math.sin(transform.number("rotation", 0))
        columns, rows = (int(max(count, 1)) for count in sampler.hints().numbers("tiles", 1, 1))
        return ImageMap(
            pixels,
            transform.whole("texCoord", info.whole("texCoord", 0)),
            (cos * wide, sin * high, u, -sin * wide, cos * high, v),
            (across, down),
            smooth=False if sampler.whole("magFilter", 0) == _NEAREST else None,
            mipmaps=sampler.whole("minFilter", 0) not in (_NEAREST, _LINEAR),
            tiles=(columns, rows),
        )
