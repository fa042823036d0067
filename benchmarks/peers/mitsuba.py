"""Mitsuba's path tracer, in `llvm_ad_rgb`, which is its fastest variant on a CPU."""

import time
from typing import Any

import drjit
import mitsuba
import numpy as np

from benchmarks.scenes import Array
from benchmarks.traced_scenes import BOX_CAMERA, Finish, Job, Room, Surface


class Mitsuba:
    """The scene is loaded and its kernel compiled at the start, so that `trace` times neither."""

    def __init__(self, room: Room, job: Job, sampler: str) -> None:
        mitsuba.set_variant("llvm_ad_rgb")
        drjit.set_thread_count(job.threads)
        place, camera = mitsuba.ScalarTransform4f(), BOX_CAMERA
        sensor = {
            "type": "perspective",
            "fov": camera.fov,
            "to_world": place.look_at(*map(list, (camera.eye, camera.target, camera.up))),
            "sampler": {"type": sampler},
            "film": {"type": "hdrfilm", "width": job.side, "height": job.side, "rfilter": {"type": "box"}},
        }
        # Its depth counts the camera's ray too.
        integrator = {"type": "path", "max_depth": job.bounces + 1}
        settings = {"type": "scene", "sensor": sensor, "integrator": integrator}
        start = time.perf_counter()
        if room.panorama is not None:
            # The edge of its panoramas faces −Z, and not their middle.
            turned = place.rotate([0, 1, 0], 180)
            settings["sky"] = {"type": "envmap", "bitmap": mitsuba.Bitmap(room.panorama), "to_world": turned}
        meshes = {f"part{k}": _mesh(part) for k, part in enumerate(room.parts)}
        self._scene, self._samples = mitsuba.load_dict(settings | meshes, optimize=False), job.samples
        self.loading = time.perf_counter() - start
        """The seconds that it took to make the scene and its tree."""
        self.trace(0)

    def trace(self, seed: int) -> tuple[float, Array]:
        """The seconds, and the linear light."""
        start = time.perf_counter()
        light = np.array(mitsuba.render(self._scene, spp=self._samples, seed=seed))
        return time.perf_counter() - start, light


def _mesh(part: Surface) -> Any:
    properties, color, finish = mitsuba.Properties(), np.array(part.color, float), part.finish
    matte = {"type": "diffuse", "reflectance": {"type": "rgb", "value": (color * (not part.glow)).tolist()}}
    properties["bsdf"] = mitsuba.load_dict({"type": "twosided", "bsdf": _mapped(finish) if finish else matte})
    if part.glow:
        light = {"type": "rgb", "value": (color * part.glow).tolist()}
        properties["emitter"] = mitsuba.load_dict({"type": "area", "radiance": light})
    count, smooth = len(part.triangles), finish is not None
    mesh = mitsuba.Mesh(
        "part", 3 * count, count, props=properties, has_vertex_normals=smooth, has_vertex_texcoords=smooth
    )
    arrays = mitsuba.traverse(mesh)
    arrays["vertex_positions"] = part.triangles.astype(np.float32).ravel()
    arrays["faces"] = np.arange(3 * count, dtype=np.uint32)
    arrays.update()
    if finish:
        # After the positions, since a change to those makes it work the normals out again.
        arrays["vertex_normals"] = finish.normals.astype(np.float32).ravel()
        arrays["vertex_texcoords"] = finish.uvs.astype(np.float32).ravel()
        arrays.update()
    return mesh


def _mapped(finish: Finish) -> dict[str, Any]:
    def bitmap(pixels: Array, *, raw: bool = True) -> dict[str, Any]:
        return {"type": "bitmap", "bitmap": mitsuba.Bitmap(np.ascontiguousarray(pixels[::-1])), "raw": raw}

    principled = {
        "type": "principled",
        "base_color": bitmap(finish.color_map, raw=False),
        "roughness": bitmap(finish.metal_rough_map[..., 1]),
        "metallic": bitmap(finish.metal_rough_map[..., 2]),
    }
    return {"type": "normalmap", "normalmap": bitmap(finish.normal_map), "bsdf": principled}
