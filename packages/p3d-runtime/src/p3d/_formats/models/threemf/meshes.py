"""The meshes of a 3MF file, with the colours and textures of their triangles."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from p3d._formats.models.image_maps import ImageMap, Textures, Wrap
from p3d._formats.models.imported_material import ImportedMaterial
from p3d._formats.models.imported_mesh import BadModel, Indexed, Submesh
from p3d._formats.models.number_parser import not_finite
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d._formats.models.texels import with_alpha
from p3d_core._geometry.arrays import Array, Bytes

_WRAPS: dict[int, Wrap] = {0: "repeat", 1: "mirror"}


class Meshes:
    def __init__(self, model: Any, sidecars: SidecarFiles) -> None:
        self._model, self._sidecars, self._textures = model, sidecars, Textures(sidecars)
        self._images: dict[int, Bytes | None] = {}

    def submeshes(self, number: int) -> Iterator[Submesh]:
        """One for each property group that an object's triangles use."""
        mesh = self._model.GetMeshObjectByID(number)
        if mesh.BeamLattice().GetBeamCount():
            self._sidecars.warn("is shown without its beam lattice")
        positions, faces = _table(mesh.GetVertices(), "f4", 3), _table(mesh.GetTriangleIndices(), "u4", 3)
        if (bad := not_finite(positions)) or (faces >= len(positions)).any():
            cause = bad[1] if bad else "an index out of range"
            raise BadModel(f"object {mesh.GetModelResourceID()} has {cause}")
        # For each triangle: its group, or 0, and the entry of each corner.
        properties = _table(mesh.GetAllTriangleProperties(), "u4", 4).copy()
        group, entry, has_default = mesh.GetObjectLevelProperty()
        if has_default:
            properties[properties[:, 0] == 0] = group, entry, entry, entry
        for group in np.unique(properties[:, 0]).tolist():
            own = properties[:, 0] == group
            submesh = Submesh(Indexed(positions, faces[own].astype(np.intp)), np.arange(own.sum()))
            entries, corners = np.unique(properties[own, 1:], return_inverse=True)
            yield (
                self._painted(submesh, group, entries.tolist(), corners.reshape(-1, 3)) if group else submesh
            )

    def _painted(self, submesh: Submesh, group: int, entries: list[int], corners: Array) -> Submesh:
        """`corners` are indices of `entries`."""
        resource, kind = self._model.GetResourceByID(group), self._model.GetPropertyTypeByID(group).name
        if not set(entries) <= set(resource.GetAllPropertyIDs([0] * resource.GetCount())):
            raise BadModel(f"an index of property group {resource.GetModelResourceID()} is out of range")
        if kind == "Multi":
            if (count := resource.GetLayerCount()) > 1:
                self._sidecars.warn("is shown with only the top one of its layers of colour")
            layers = [resource.GetMultiProperty(entry, [0] * count) for entry in entries]
            if not count or min(map(len, layers)) < count:
                raise BadModel(f"property group {resource.GetModelResourceID()} lacks a layer")
            top = [each[count - 1] for each in layers]
            return self._painted(submesh, resource.GetLayer(count - 1).ResourceID, top, corners)
        if kind == "TexCoord":
            uvs = _table([resource.GetTex2Coord(entry) for entry in entries], "f8", 2)
            return self._textured(submesh, resource.GetTexture2D(), Indexed(uvs * (1, -1) + (0, 1), corners))
        if kind == "Composite":
            # lib3mf crashes on reading one that is damaged.
            self._sidecars.warn("is shown without the colours of its composite materials")
            return submesh
        color_of = resource.GetDisplayColor if kind == "BaseMaterial" else resource.GetColor
        colors = _table([color_of(entry) for entry in entries], "u1", 4) / 255
        if len(colors) > 1:
            return replace(submesh, colors=Indexed(colors, corners))
        red, green, blue, alpha = colors[0].tolist()
        return replace(submesh, material=ImportedMaterial(color=(red, green, blue), alpha=alpha))

    def _textured(self, submesh: Submesh, texture: Any, uvs: Indexed) -> Submesh:
        if bad := not_finite(uvs.values):
            raise BadModel(f"a texture coordinate has {bad[1]}")
        if (number := texture.GetUniqueResourceID()) not in self._images:
            file = texture.GetAttachment()
            (pixels,) = self._sidecars.decoded([(file.GetPath(), bytes(file.WriteToBuffer()))], stored=False)
            # A texture's alpha counts only over other layers: a printed surface has no holes.
            self._images[number] = None if pixels is None else with_alpha(pixels, 255)
        if (pixels := self._images[number]) is None:
            return submesh
        across, down = (_WRAPS.get(style, "clamp") for style in texture.GetTileStyleUV())
        image = ImageMap(
            pixels, wraps=(across, down), smooth=False if texture.GetFilter().name == "Nearest" else None
        )
        material, mapped, _ = self._textures.bound(ImportedMaterial(), {"color": image}, lambda _: uvs.values)
        assert mapped is not None
        return replace(submesh, uvs=Indexed(mapped, uvs.corners), material=material)


def _table(structures: list[Any], dtype: str, width: int) -> Array:
    return np.frombuffer(b"".join(structures), dtype).reshape(-1, width)
