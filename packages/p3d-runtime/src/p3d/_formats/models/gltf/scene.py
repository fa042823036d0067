"""From a glTF file to submeshes on the nodes of a skeleton."""

from dataclasses import replace
from functools import partial

import numpy as np

from p3d._formats.models.gltf.animations import read_skeleton
from p3d._formats.models.gltf.cameras import read_cameras
from p3d._formats.models.gltf.deformations import read_deformation
from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.draco import unpack_draco
from p3d._formats.models.gltf.lights import has_light, read_lights
from p3d._formats.models.gltf.materials import Materials
from p3d._formats.models.gltf.nodes import mounts_of, shown_nodes
from p3d._formats.models.gltf.primitives import read_primitive
from p3d._formats.models.gltf.recolored import Recolored
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.imported_scene import Attachment, ImportedScene
from p3d._formats.models.number_parser import Tick
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._errors import LimitExceeded
from p3d_core._geometry import affine

# Each becomes a shape, of some hundreds of bytes.
_MOST_PLACED = 1_000_000


def read_gltf(data: bytes, sidecars: SidecarFiles, tick: Tick) -> ImportedScene:
    document = Document(data, sidecars)
    unpack_draco(document)
    (skeleton, columns), shown = read_skeleton(document), shown_nodes(document)
    materials, worlds = Materials(document), skeleton.rest.worlds[:, 0, :3]
    variants, submeshes, attachments, count = mounts_of(document, shown, columns), [], [], 0
    recolored = Recolored(document)
    for done, (variant, mounts) in enumerate(variants.items(), 1):
        primitives = document.one("meshes", variant.mesh).children("primitives")
        if (count := count + len(mounts) * len(primitives)) > _MOST_PLACED:
            raise LimitExceeded(
                f"can't load {sidecars.model}: it shows more than the limit of {_MOST_PLACED:,} meshes"
            )
        nodes = [mount.node if variant.skin is None else -1 for mount in mounts]
        placed = affine.compose_arrays(worlds[nodes], affine.stack([mount.offset for mount in mounts]))
        if not (np.abs(placed) < 1e38).all():
            raise BadModel(f"the transform of a node with meshes[{variant.mesh}] is infinite")
        for primitive in primitives:
            read = partial(read_primitive, document, primitive, materials, variant.weights)
            if submesh := recolored.submesh(primitive, variant.weights, read):
                submeshes.append(replace(submesh, instances=placed))
                attachments.append(
                    Attachment(mounts, read_deformation(document, primitive, variant, submesh))
                )
        tick(done / len(variants))
    if any(each.is_marks and own.deformation for each, own in zip(submeshes, attachments, strict=True)):
        sidecars.warn("has points or lines with a skin or morph targets, which move only with their nodes")
    if not submeshes:
        raise BadModel("its scene has no faces, points or lines")
    lit = {index: worlds[index] for index in shown if has_light(document.one("nodes", index))}
    lights, cameras = read_lights(document, lit, submeshes), read_cameras(document, shown)
    return ImportedScene(submeshes, attachments, skeleton, lights, cameras)
