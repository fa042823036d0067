"""A 3MF file's build: its objects where they stand, in millimetres and with Y up."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from p3d._formats.decoders import decoder
from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d._formats.models.number_parser import Tick
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d._formats.models.threemf.archive import check_archive, check_placed
from p3d._formats.models.threemf.meshes import Meshes
from p3d_core._errors import MAX_INSTANCE_NESTING
from p3d_core._geometry.affine import compose_pairs
from p3d_core._geometry.arrays import Array

_MILLIMETRES = {
    "MicroMeter": 0.001,
    "MilliMeter": 1,
    "CentiMeter": 10,
    "Inch": 25.4,
    "Foot": 304.8,
    "Meter": 1000,
}
_Z_UP_TO_Y_UP = np.array([[(1, 0, 0, 0), (0, 0, 1, 0), (0, -1, 0, 0)]], float)
# Warnings of lib3mf. The losses are a missing colour, property group, extension and element.
_UNKNOWN_UNIT, _LOSSES = 0x801E, (0x2020, 0x805B, 0x8092, 0x80A6)


def read_3mf(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    library = decoder("lib3mf", "3MF", BadModel)
    check_archive(data, sidecars.model)
    try:
        model = library.get_wrapper().CreateModel()
        reader = model.QueryReader("3mf")
        reader.ReadFromBuffer(data)
        _check_warnings(reader, sidecars)
        tick(0.5)
        meshes, submeshes = Meshes(model, sidecars), []
        for number, places in _places(model, sidecars).items():
            submeshes += [
                replace(each, instances=np.concatenate(places)) for each in meshes.submeshes(number)
            ]
    except library.ELib3MFException as error:
        raise BadModel(f"it is damaged, or no 3MF file ({error.get_error_message()})") from None
    if not submeshes:
        raise BadModel("its build has no faces")
    return submeshes


def _check_warnings(reader: Any, sidecars: SidecarFiles) -> None:
    """Most are about the slicers' own attributes and metadata, which change nothing that is drawn."""
    for code, cause in dict(map(reader.GetWarning, range(reader.GetWarningCount()))).items():
        if code == _UNKNOWN_UNIT:
            raise BadModel("its unit is none of micron, millimeter, centimeter, inch, foot and meter")
        if code in _LOSSES:
            sidecars.warn(f"may be shown only in part ({cause})")


def _places(model: Any, sidecars: SidecarFiles) -> dict[int, list[Array]]:
    """The (N, 3, 4) transforms of each mesh object, by its unique number."""
    world = _Z_UP_TO_Y_UP * _MILLIMETRES[model.GetUnit().name]
    level: dict[int, list[Array]] = defaultdict(list)
    items = model.GetBuildItems()
    while items.MoveNext():
        item = items.GetCurrent()
        level[item.GetObjectResourceID()].append(compose_pairs(world, _matrix(item.GetObjectTransform())))
    places: dict[int, list[Array]] = defaultdict(list)
    placed = 0
    for _ in range(MAX_INSTANCE_NESTING):
        below: dict[int, list[Array]] = defaultdict(list)
        for number, parts in level.items():
            resource, matrices = model.GetResourceByID(number), np.concatenate(parts)
            if not (np.abs(matrices) < 1e38).all():
                raise BadModel(f"the transform of object {resource.GetModelResourceID()} is not finite")
            if resource.IsMeshObject():
                places[number].append(matrices)
            for k in range(resource.GetComponentCount() if resource.IsComponentsObject() else 0):
                check_placed(sidecars.model, placed := placed + len(matrices))
                part = resource.GetComponent(k)
                below[part.GetObjectResourceID()].append(
                    compose_pairs(matrices, _matrix(part.GetTransform()))
                )
        if not (level := below):
            return places
    raise BadModel(f"its components form a cycle, or are nested more than {MAX_INSTANCE_NESTING} deep")


def _matrix(transform: Any) -> Array:
    """(1, 3, 4). 3MF multiplies row vectors."""
    return np.frombuffer(transform, np.float32).reshape(1, 4, 3).swapaxes(1, 2).astype(float)
