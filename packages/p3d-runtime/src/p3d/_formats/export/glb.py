"""A scene as binary glTF. Each mesh and image is stored once, however often it is shown."""

import math
from collections.abc import Sequence

import numpy as np

from p3d._formats.export.glb_file import INDICES, VERTICES, GlbFile, Json, with_hints
from p3d._formats.export.glb_materials import Materials
from p3d._formats.export.glb_nodes import add_crowd, add_nodes
from p3d_core._frame.batch import Batch
from p3d_core._frame.light import Light
from p3d_core._geometry.affine import from_axes, stack
from p3d_core._geometry.arrays import Array
from p3d_core._geometry.camera import ClippedCamera, camera_axes
from p3d_core._geometry.marks import Marks
from p3d_core._geometry.mesh import Mesh, vertex_normals
from p3d_core._geometry.vec import Vec3, upright_axes
from p3d_core._scene.rendering import Rendering, Shading
from p3d_core._surface.srgb import to_linear

_LIGHTS = "KHR_lights_punctual"
# Every reader knows nodes. Only a batch with more copies than this uses the extension for instances.
_MOST_NODES, _SMALLEST_CROWD = 10_000, 16
# glTF's widest beam is a hemisphere. Past this angle, a lamp that shines every way is nearer.
_WIDEST_SPOT = 135


def glb_pieces(
    batches: Sequence[Batch],
    lights: Sequence[Light],
    rendering: Rendering,
    camera: ClippedCamera | None,
    aspect: float,
) -> list[bytes | memoryview]:
    """The file's contents, in order."""
    file, roots = GlbFile(), []
    materials = Materials(file, rendering)
    # Of faces in one plane, the later shows.
    for batch in sorted(batches, key=lambda batch: batch.depth_layer):
        roots += _add_batch(file, materials, batch, flat=rendering.shading is Shading.FLAT)
    roots += _add_lights(file, lights)
    if camera is not None:
        right, up, forward = camera_axes(camera)
        place = stack([from_axes(right, up, -forward, camera.eye)])
        roots += add_nodes(file, place, [{"camera": file.add("cameras", _camera(camera, aspect))}])
    file.root["scene"] = file.add("scenes", {"nodes": roots})
    return file.pieces()


def _add_batch(file: GlbFile, materials: Materials, batch: Batch, flat: bool) -> list[int]:
    """A colour belongs to a material, so each gets a mesh of its own, and these share their accessors."""
    levels = np.array([255, 255, 255, 1000.0])
    rounded, looks = np.unique(np.rint(batch.instances.colors * levels), axis=0, return_inverse=True)
    numbers, uv_sets = materials.of(batch, rounded / levels)
    primitive = _marks(file, batch.marks) if batch.marks else _triangles(file, batch.mesh, uv_sets, flat)
    meshes = [file.add("meshes", {"primitives": [primitive | {"material": number}]}) for number in numbers]
    matrices, looks, roots = batch.matrices(), looks.ravel(), []
    counts = np.bincount(looks)
    crowded = (counts >= _SMALLEST_CROWD) & (len(looks) > _MOST_NODES)
    order, ends = looks.argsort(kind="stable"), counts.cumsum()
    for look in np.flatnonzero(crowded).tolist():
        roots += add_crowd(file, matrices[order[ends[look] - counts[look] : ends[look]]], meshes[look])
    alone = ~crowded[looks]
    return roots + add_nodes(
        file, matrices[alone], [{"mesh": meshes[look]} for look in looks[alone].tolist()]
    )


def _triangles(file: GlbFile, mesh: Mesh, uv_sets: list[Array], flat: bool) -> Json:
    arrays = {f"TEXCOORD_{k}": uvs for k, uvs in enumerate(uv_sets)}
    if mesh.normals is not None and not flat:
        arrays["NORMAL"] = _unit_normals(mesh, mesh.normals)
    if mesh.colors is not None:
        arrays["COLOR_0"] = _linear_colors(mesh.colors)
    attributes = {name: file.accessor(values, VERTICES) for name, values in arrays.items()}
    # The largest index of a type is reserved.
    indices = mesh.faces.reshape(-1, 1).astype(np.uint16 if len(mesh.positions) < 1 << 16 else np.uint32)
    return {
        "attributes": {"POSITION": file.accessor(mesh.positions, VERTICES, bounded=True), **attributes},
        "indices": file.accessor(indices, INDICES),
    }


def _marks(file: GlbFile, marks: Marks) -> Json:
    attributes = {"POSITION": file.accessor(marks.positions.reshape(-1, 3), VERTICES, bounded=True)}
    if marks.colors is not None:
        table = _linear_colors(np.arange(256)[:, None].repeat(4, axis=1) / 255)
        attributes["COLOR_0"] = file.accessor(table[marks.colors.reshape(-1, 4), np.arange(4)], VERTICES)
    # Mode 0 is points, and 1 is lines.
    return with_hints({"attributes": attributes, "mode": marks.ends - 1}, size=marks.size)


def _unit_normals(mesh: Mesh, normals: Array) -> Array:
    """glTF allows no normal of zero."""
    if not normals.any(axis=1).all():
        for other in (vertex_normals(mesh.positions, mesh.faces), (0.0, 1.0, 0.0)):
            normals = np.where(normals.any(axis=1, keepdims=True), normals, other)
    return normals


def _linear_colors(colors: Array) -> Array:
    """In 16 bits, since 8 of linear light would lose the dark levels."""
    linear = np.column_stack([to_linear(colors[:, :3]), colors[:, 3]])
    result: Array = np.rint(65535 * linear.clip(0, 1)).astype(np.uint16)
    return result


def _add_lights(file: GlbFile, lights: Sequence[Light]) -> list[int]:
    if not lights:
        return []
    file.extend(file.root, _LIGHTS, {"lights": [_light(light) for light in lights]})
    places = []
    for light in lights:
        # A light shines along its node's −Z.
        beam = -light.direction if light.kind == "sun" else light.direction
        beam = beam if any(beam) else Vec3(0, 0, -1)
        places.append(from_axes(*upright_axes(beam), -beam, light.position))
    return add_nodes(
        file, stack(places), [{"extensions": {_LIGHTS: {"light": k}}} for k in range(len(lights))]
    )


def _light(light: Light) -> Json:
    """A light of strength s gives an irradiance of π s, in lux; for a lamp at a distance of 1, so in candela."""
    item: Json = {
        "type": "directional" if light.kind == "sun" else "point",
        "color": [min(level / light.strength, 1) for level in light.linear_color],
        "intensity": math.pi * light.strength,
    }
    if light.kind == "spot" and light.angle <= _WIDEST_SPOT:
        # The two cones must differ. A narrow rim about the sharp edge keeps the amount of light.
        cosine = min(max(light.least_cosine, 1e-3), 1 - 1e-9)
        rim = min(0.02 * (1 - cosine), cosine / 3)
        inner, outer = cosine + rim, cosine - 2 * rim
        if light.softness and light.least_cosine + light.softness > cosine:
            inner, outer = min(light.least_cosine + light.softness, 1), cosine
        cones = {"innerConeAngle": math.acos(inner), "outerConeAngle": math.acos(outer)}
        item |= {"type": "spot", "spot": cones}
    if light.inverse_range:
        item["range"] = 1 / light.inverse_range
    return with_hints(item, shadows=light.shadows)


def _camera(camera: ClippedCamera, aspect: float) -> Json:
    if camera.ortho:
        half, near = camera.ortho / 2, max(camera.near, 0)
        lens = {"xmag": half * aspect, "ymag": half, "znear": near, "zfar": max(camera.far, near + half)}
        return {"type": "orthographic", "orthographic": lens}
    lens = {"yfov": math.radians(camera.fov), "znear": camera.near, "zfar": camera.far}
    return {"type": "perspective", "perspective": lens}
