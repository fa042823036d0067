"""The cameras of a glTF file."""

import math
from collections.abc import Iterable

from p3d._formats.models.gltf.document import Document
from p3d._formats.models.gltf.json_object import JsonObject
from p3d._formats.models.imported_mesh import BadModel
from p3d_core._geometry.camera import Camera, camera


def read_cameras(document: Document, nodes: Iterable[int]) -> tuple[tuple[int, Camera], ...]:
    """Those on these nodes, in the order of the file's cameras."""
    found = []
    for index in nodes:
        node = document.one("nodes", index)
        try:
            if "camera" in node:
                found.append(
                    (node.whole("camera"), index, _camera(document.one("cameras", node.whole("camera"))))
                )
        except (BadModel, ValueError) as error:
            document.sidecars.warn(f"is shown without the camera of {node.path} ({error})")
    return tuple([(index, own) for _, index, own in sorted(found)])


def _camera(given: JsonObject) -> Camera:
    """The view's own shape takes the place of `aspectRatio` and `xmag`."""
    kind = given.text("type")
    lens, eye, ahead = given.child(kind), (0, 0, 0), (0, 0, -1)
    near, far = lens.number("znear", 0) or None, lens.number("zfar", 0) or None
    if kind == "perspective":
        return camera(eye, ahead, fov=math.degrees(lens.number("yfov", 0)), near=near, far=far)
    if kind != "orthographic" or not lens.number("ymag", 0):
        raise BadModel(f"{given.path} must be perspective, or orthographic with a ymag")
    return camera(eye, ahead, ortho=2 * abs(lens.number("ymag", 0)), near=near, far=far)
