"""From a glTF file's meshes to submeshes, in their rest pose."""

from dataclasses import replace

import numpy as np

from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.draco import unpack_draco
from p3d._formats.models.gltf.materials import Materials
from p3d._formats.models.gltf.nodes import Nodes
from p3d._formats.models.gltf.primitives import read_primitive
from p3d._formats.models.imported_mesh import BadModel, Submesh
from p3d._formats.models.number_parser import Tick
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._errors import LimitExceeded

# Each becomes a shape, of some hundreds of bytes.
_MOST_PLACED = 1_000_000


def read_gltf(data: bytes, sidecars: SidecarFiles, tick: Tick) -> list[Submesh]:
    document = Document(data, sidecars)
    unpack_draco(document)
    materials, nodes, submeshes, shown = Materials(document), Nodes(document), [], 0
    places = nodes.places()
    for done, (pose, matrices) in enumerate(places.items(), 1):
        placed = np.concatenate(matrices)
        primitives = document.one("meshes", pose.mesh).children("primitives")
        if not (np.abs(placed) < 1e38).all():
            raise BadModel(f"the transform of a node with meshes[{pose.mesh}] is infinite")
        if (shown := shown + len(placed) * len(primitives)) > _MOST_PLACED:
            raise LimitExceeded(
                f"can't load {sidecars.model}: it shows more than the limit of {_MOST_PLACED:,} meshes"
            )
        joints = None if pose.skin is None else nodes.joints(pose.skin)
        for primitive in primitives:
            if submesh := read_primitive(document, primitive, materials, pose.weights, joints):
                submeshes.append(replace(submesh, instances=placed))
        tick(done / len(places))
    if not submeshes:
        raise BadModel("its scene has no faces" + (", only points or lines" if places else ""))
    return submeshes
