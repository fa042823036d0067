"""Primitives that differ only in their base colour, which is how glTF shows one mesh in many colours."""

from collections.abc import Callable
from dataclasses import replace

from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.gltf.materials import to_srgb
from p3d._formats.models.gltf.surface import fractions
from p3d._formats.models.imported_mesh import Submesh

_FINISH, _FACTOR = "pbrMetallicRoughness", "baseColorFactor"


class Recolored:
    """Reads the first of each kind. The others share its `positions` and all else but `material.color`."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._first: dict[str, Submesh | None] = {}

    def submesh(
        self, primitive: JsonObject, weights: object, read: Callable[[], Submesh | None]
    ) -> Submesh | None:
        if "material" not in primitive:
            return read()
        material = self._document.one("materials", primitive.whole("material"))
        # Other extensions may change the colour.
        if material.child("extensions").fields.keys() - {"KHR_materials_unlit"}:
            return read()
        finish = material.child(_FINISH)
        rgba = fractions(finish, _FACTOR, 1, 1, 1, 1)
        rest = material.fields | {"name": None, _FINISH: finish.fields | {_FACTOR: rgba[3]}}
        if (key := repr((primitive.fields | {"material": rest}, weights))) not in self._first:
            self._first[key] = read()
        first, (red, green, blue) = self._first[key], to_srgb(rgba[:3]).tolist()
        return first and replace(first, material=replace(first.material, color=(red, green, blue)))
