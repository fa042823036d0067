"""Mitsuba's path tracer, in `llvm_ad_rgb`, which is its fastest variant on a CPU."""

from collections.abc import Callable, Sequence
from typing import Any

import drjit
import mitsuba
import numpy as np

import p3d
from benchmarks.scenes import Array
from benchmarks.traced_scenes import Surface


def tracer(
    parts: Sequence[Surface],
    camera: p3d.Camera,
    sampler: str,
    side: int,
    samples: int,
    bounces: int,
    threads: int,
) -> Callable[[int], Array]:
    """From a seed to linear light. The scene is loaded and compiled here, so that neither is timed."""
    mitsuba.set_variant("llvm_ad_rgb")
    drjit.set_thread_count(threads)
    sensor = {
        "type": "perspective",
        "fov": camera.fov,
        "to_world": mitsuba.ScalarTransform4f().look_at(*map(list, (camera.eye, camera.target, camera.up))),
        "sampler": {"type": sampler},
        "film": {"type": "hdrfilm", "width": side, "height": side, "rfilter": {"type": "box"}},
    }
    # Its depth counts the camera's ray too.
    settings = {"type": "scene", "sensor": sensor, "integrator": {"type": "path", "max_depth": bounces + 1}}
    scene = mitsuba.load_dict(settings | {f"part{k}": _mesh(p) for k, p in enumerate(parts)}, optimize=False)

    def render(seed: int) -> Array:
        return np.array(mitsuba.render(scene, spp=samples, seed=seed))

    render(0)
    return render


def _mesh(part: Surface) -> Any:
    properties, color = mitsuba.Properties(), np.array(part.color, float)
    matte = {"type": "diffuse", "reflectance": {"type": "rgb", "value": (color * (not part.glow)).tolist()}}
    properties["bsdf"] = mitsuba.load_dict({"type": "twosided", "bsdf": matte})
    if part.glow:
        light = {"type": "rgb", "value": (color * part.glow).tolist()}
        properties["emitter"] = mitsuba.load_dict({"type": "area", "radiance": light})
    count = len(part.triangles)
    mesh = mitsuba.Mesh("part", 3 * count, count, props=properties)
    arrays = mitsuba.traverse(mesh)
    arrays["vertex_positions"] = part.triangles.astype(np.float32).ravel()
    arrays["faces"] = np.arange(3 * count, dtype=np.uint32)
    arrays.update()
    return mesh
