"""Runs in Blender, for `cycles.py`: it traces the scene in its folder once for each seed that it reads."""

import math
import pickle
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

# Z is up in Blender, and the middle of a panorama faces +X.
_TO_BLENDER = np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]], np.float32)


def _image(tree: Any, kind: str, pixels: Any, *, srgb: bool = False) -> Any:
    hdr = pixels.dtype.kind == "f"
    image = bpy.data.images.new("map", *pixels.shape[1::-1], float_buffer=hdr, is_data=not (srgb or hdr))
    rgba = np.dstack([pixels if hdr else pixels / 255, np.ones(pixels.shape[:2])])
    image.pixels.foreach_set(rgba[::-1].astype(np.float32).ravel())
    node = tree.nodes.new(kind)
    node.image = image
    return node.outputs["Color"]


def _material(part: dict[str, Any]) -> Any:
    material = bpy.data.materials.new("part")
    material.use_nodes = True
    tree = material.node_tree
    new, link = tree.nodes.new, tree.links.new
    if finish := part["finish"]:
        shader, channels, bumps = map(
            new, ("ShaderNodeBsdfPrincipled", "ShaderNodeSeparateColor", "ShaderNodeNormalMap")
        )
        for name, socket in (
            ("color_map", shader.inputs["Base Color"]),
            ("metal_rough_map", channels.inputs[0]),
            ("normal_map", bumps.inputs["Color"]),
        ):
            link(_image(tree, "ShaderNodeTexImage", np.load(finish[name]), srgb=name == "color_map"), socket)
        link(channels.outputs[1], shader.inputs["Roughness"])
        link(channels.outputs[2], shader.inputs["Metallic"])
        link(bumps.outputs[0], shader.inputs["Normal"])
    elif part["glow"]:
        lamp, shader = new("ShaderNodeEmission"), new("ShaderNodeMixShader")
        lamp.inputs[0].default_value, lamp.inputs[1].default_value = (*part["color"], 1), part["glow"]
        link(new("ShaderNodeNewGeometry").outputs["Backfacing"], shader.inputs[0])
        link(lamp.outputs[0], shader.inputs[1])
    else:
        shader = new("ShaderNodeBsdfDiffuse")
        shader.inputs[0].default_value = (*part["color"], 1)
    link(shader.outputs[0], tree.nodes["Material Output"].inputs[0])
    return material


def _mesh(part: dict[str, Any]) -> Any:
    points = np.load(part["triangles"]).reshape(-1, 3) @ _TO_BLENDER
    mesh = bpy.data.meshes.new("part")
    mesh.from_pydata(points.tolist(), [], np.arange(len(points)).reshape(-1, 3).tolist())
    if finish := part["finish"]:
        mesh.uv_layers.new().data.foreach_set("uv", np.load(finish["uvs"]).ravel())
        mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
        if hasattr(mesh, "use_auto_smooth"):  # Until Blender 4.1, normals of one's own needed it.
            mesh.use_auto_smooth = True
        mesh.normals_split_custom_set((np.load(finish["normals"]).reshape(-1, 3) @ _TO_BLENDER).tolist())
    mesh.materials.append(_material(part))
    return bpy.data.objects.new("part", mesh)


def _scene(job: dict[str, Any]) -> Any:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    eye, target = (Vector(np.array(job[name]) @ _TO_BLENDER) for name in ("eye", "target"))
    camera.location, camera.rotation_euler = eye, (target - eye).to_track_quat("-Z", "Y").to_euler()
    camera.data.angle = math.radians(job["fov"])
    for each in (camera, *map(_mesh, job["parts"])):
        scene.collection.objects.link(each)
    if job["panorama"]:
        scene.world = bpy.data.worlds.new("sky")
        scene.world.use_nodes = True
        tree = scene.world.node_tree
        panorama = _image(tree, "ShaderNodeTexEnvironment", np.load(job["panorama"]))
        tree.links.new(panorama, tree.nodes["Background"].inputs[0])
    render, cycles = scene.render, scene.cycles
    render.engine, render.use_persistent_data = "CYCLES", True
    render.image_settings.file_format, render.filepath = "OPEN_EXR", str(Path("light.exr").absolute())
    render.resolution_x = render.resolution_y = job["side"]
    render.threads_mode, render.threads = "FIXED", job["threads"]
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = job["bounces"] - 1
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect, cycles.blur_glossy, cycles.pixel_filter_type = 0, 0, "BOX"
    return scene


def _seconds(scene: Any, samples: int) -> float:
    scene.cycles.samples = samples
    scene.update_tag()
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    return time.perf_counter() - start


def main() -> None:
    job = pickle.loads(Path("scene").read_bytes())
    scene, side, samples = _scene(job), job["side"], job["samples"]
    _seconds(scene, 1)
    for line in sys.stdin:
        scene.cycles.seed = int(line)
        # What any render costs, such as writing its file, is taken off.
        least, whole = _seconds(scene, 1), _seconds(scene, samples)
        pixels = bpy.data.images.load(scene.render.filepath).pixels
        np.save("light.npy", np.reshape(pixels, (side, side, 4))[::-1, :, :3])
        print("\nseconds", (whole - least) * samples / (samples - 1), flush=True)


if __name__ == "__main__":
    main()
