"""Skinned runners, from a glTF file that this program writes. Each blends two clips at its own time."""

import base64
import json
import tempfile
from pathlib import Path

import numpy as np

import p3d

# Each joint's parent, and where it lies at rest.
JOINTS = {"hips": ("", (0.0, 0.9, 0))}
for side, x in (("left", 1), ("right", -1)):
    JOINTS[f"{side} thigh"] = "hips", (0.12 * x, 0.85, 0)
    JOINTS[f"{side} shin"] = f"{side} thigh", (0.12 * x, 0.45, 0)
    JOINTS[f"{side} arm"] = "hips", (0.3 * x, 1.35, 0)
    JOINTS[f"{side} forearm"] = f"{side} arm", (0.3 * x, 1.05, 0)
NAMES, PLACES = list(JOINTS), np.array([place for _, place in JOINTS.values()])
SKIN, SHIRT, JEANS, HAIR = (0.9, 0.55, 0.38), (0.85, 0.12, 0.06), (0.06, 0.16, 0.42), (0.06, 0.03, 0.02)
# Ellipsoids: a colour, radii, a centre, and the joints that the upper and the lower half follow.
LIMBS = [
    (SHIRT, (0.26, 0.38, 0.19), (0.0, 1.1, 0.0), "hips", "hips"),
    (SKIN, (0.2, 0.21, 0.2), (0.0, 1.64, 0.02), "hips", "hips"),
    (HAIR, (0.22, 0.2, 0.21), (0.0, 1.7, -0.03), "hips", "hips"),
]
for side, x in (("left", 1), ("right", -1)):
    LIMBS += [
        (JEANS, (0.11, 0.48, 0.11), (0.12 * x, 0.48, 0), f"{side} thigh", f"{side} shin"),
        (HAIR, (0.08, 0.06, 0.16), (0.12 * x, 0.06, 0.06), f"{side} shin", f"{side} shin"),
        (SKIN, (0.07, 0.35, 0.07), (0.29 * x, 1.06, 0), f"{side} arm", f"{side} forearm"),
    ]
accessors: list[dict[str, object]] = []
chunks: list[bytes] = []


def stored(values: object, kind: str, dtype: str = "<f4") -> int:
    """Add an array to the file, and return the number of its accessor."""
    array = np.array(values, dtype)
    code, limits = 5126 if dtype == "<f4" else 5123, {"min": array.min(0), "max": array.max(0)}
    accessor = {"bufferView": len(chunks), "componentType": code, "count": len(array), "type": kind}
    accessors.append(accessor | {name: each.ravel().tolist() for name, each in limits.items()})
    chunks.append(array.tobytes())
    return len(chunks) - 1


def skinned_mesh() -> dict[str, object]:
    points, colors, joints, weights = [], [], [], []
    for color, radii, centre, upper, lower in LIMBS:
        corners = p3d.sphere(p3d.white, 1).scale(radii).move(centre).triangles().reshape(-1, 3)
        for corner, bent in zip(corners, np.clip(0.5 + 5 * (centre[1] - corners[:, 1]), 0, 1), strict=True):
            points.append(corner)
            colors.append(color)
            joints.append((NAMES.index(upper), NAMES.index(lower) * (upper != lower), 0, 0))
            weights.append((1, 0, 0, 0) if upper == lower else (1 - bent, bent, 0, 0))
    attributes = {"POSITION": stored(points, "VEC3"), "COLOR_0": stored(colors, "VEC3")}
    attributes |= {"JOINTS_0": stored(joints, "VEC4", "<u2"), "WEIGHTS_0": stored(weights, "VEC4")}
    return {"primitives": [{"attributes": attributes, "material": 0}]}


def gait(name: str, effort: float) -> dict[str, object]:
    """A clip of one second, in which each joint swings about X."""
    phase = np.linspace(0, 2 * np.pi, 17)
    degrees = {"hips": 12 * effort + 0 * phase}
    for side, swing in (("left", phase), ("right", phase + np.pi)):
        degrees[f"{side} thigh"] = -55 * effort * (np.sin(swing) + 0.4 * effort)
        degrees[f"{side} shin"] = 50 * effort * (1 + np.cos(swing))
        degrees[f"{side} arm"] = 50 * effort * np.sin(swing)
        degrees[f"{side} forearm"] = -85 * effort + 0 * swing
    times, samplers = stored(phase / phase[-1], "SCALAR"), []
    for half in (np.radians(degrees[joint]) / 2 for joint in NAMES):
        turns = np.column_stack([np.sin(half), 0 * half, 0 * half, np.cos(half)])
        samplers.append({"input": times, "output": stored(turns, "VEC4")})
    channels = [{"sampler": k, "target": {"node": k, "path": "rotation"}} for k in range(len(NAMES))]
    return {"name": name, "samplers": samplers, "channels": channels}


def runner() -> p3d.Model:
    nodes: list[dict[str, object]] = []
    for name, (parent, place) in JOINTS.items():
        offset = np.subtract(place, JOINTS[parent][1] if parent else 0).tolist()
        children = [k for k, child in enumerate(NAMES) if JOINTS[child][0] == name]
        nodes.append({"name": name, "translation": offset} | ({"children": children} if children else {}))
    # glTF stores a matrix column by column, so the move comes last.
    unbind = stored([np.vstack([np.eye(3, 4), [*-place, 1]]) for place in PLACES], "MAT4")
    document = {
        "asset": {"version": "2.0"},
        "nodes": [*nodes, {"mesh": 0, "skin": 0}],
        "meshes": [skinned_mesh()],
        "materials": [{"pbrMetallicRoughness": {"metallicFactor": 0, "roughnessFactor": 0.7}}],
        "skins": [{"joints": list(range(len(NAMES))), "inverseBindMatrices": unbind}],
        "animations": [gait("Walk", 0.4), gait("Run", 1)],
        "accessors": accessors,
        "bufferViews": [{"buffer": k, "byteLength": len(each)} for k, each in enumerate(chunks)],
        "buffers": [
            {
                "byteLength": len(each),
                "uri": f"data:application/gltf-buffer;base64,{base64.b64encode(each).decode()}",
            }
            for each in chunks
        ],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "runner.gltf").write_text(json.dumps(document), "utf-8")
        return p3d.load_model(Path(folder, "runner.gltf"), smooth=True)


RUNNER = runner()
BATON = p3d.cylinder("gold", 0.035, 0.45).rotate_x(90).move(0, -0.3, 0.1)
TRACK = [
    p3d.cylinder((196, 110, 84), 4, 0.1).move_y(-0.05),
    p3d.cylinder((112, 176, 92), 2, 0.1).move_y(-0.04),
]


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    shapes = [*TRACK, p3d.sun(), p3d.ambient(0.45), p3d.background("lightskyblue")]
    for k in range(7):
        stride, hurry = 1.3 * time + 0.37 * k, p3d.wave(0, 1, 8, time + 1.1 * k)
        pose = RUNNER.pose("Walk", stride, mix=("Run", stride, hurry))
        pose = pose.move_x(-3).rotate_y(45 * time + 360 * k / 7)
        shapes += [pose, BATON.transform(pose.joint("right forearm"))]
    return p3d.camera((0, 3.9, 8.2), (0, 0, 0), fov=42), shapes


app = p3d.animation3d(view, title="Runners")

if __name__ == "__main__":
    p3d.run_app3d(app)
