"""Animated glTF files, made in code."""

import base64
import json

import numpy as np

import p3d

TRIANGLE = np.array([(0, 0, 0), (1, 0, 0), (0, 1, 0)], "f4")


def about_z(degrees):
    return [0, 0, np.sin(np.radians(degrees) / 2), np.cos(np.radians(degrees) / 2)]


class Rig(dict):
    """One mesh on the first node, to be changed."""

    def __init__(self, positions=TRIANGLE):
        super().__init__(asset={"version": "2.0"}, accessors=[], bufferViews=[], buffers=[], animations=[])
        self.attributes = {"POSITION": self.add(positions)}
        self.primitive = {"attributes": self.attributes, "material": 0}
        self["meshes"], self["nodes"] = [{"primitives": [self.primitive]}], [{"mesh": 0, "name": "body"}]
        self["materials"] = [
            {"pbrMetallicRoughness": {"baseColorFactor": [0.8, 0.2, 0.1, 1], "metallicFactor": 0}}
        ]

    def add(self, values, dtype="f4", **fields):
        array, number = np.array(values, dtype), len(self["accessors"])
        uri = "data:application/octet-stream;base64," + base64.b64encode(array.tobytes()).decode()
        self["buffers"].append({"uri": uri, "byteLength": array.nbytes})
        self["bufferViews"].append({"buffer": number, "byteLength": array.nbytes})
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array[0].size]
        code = {"i2": 5122, "u2": 5123, "f4": 5126}[dtype]
        self["accessors"].append(
            {"bufferView": number, "count": len(array), "type": kind, "componentType": code} | fields
        )
        return number

    def clip(self, name, *channels):
        """A channel is (node, path, times, values), and perhaps an interpolation."""
        samplers = [
            {"input": self.add(times), "output": self.add(values), "interpolation": (*how, "LINEAR")[0]}
            for _, _, times, values, *how in channels
        ]
        targets = [
            {"sampler": k, "target": {"node": each[0], "path": each[1]}} for k, each in enumerate(channels)
        ]
        self["animations"].append({"name": name, "samplers": samplers, "channels": targets})
        return self

    def saved(self, folder):
        (folder / "rig.gltf").write_text(json.dumps(self))
        return folder / "rig.gltf"

    def loaded(self, folder, **options):
        return p3d.load_model(self.saved(folder), **options)


def arm(normals=True, shape=None):
    """A capsule from y = 0 to 2, which `bend` bends at its middle in a second, and `swell` makes thicker."""
    shape = shape or p3d.sphere(p3d.white, 1)
    unit, faces = np.unique(shape.triangles().reshape(-1, 3).round(6), axis=0, return_inverse=True)
    points = unit * (0.3, 1, 0.3) + (0, 1, 0)
    rig, upper = Rig(points), np.clip(2 * points[:, 1] - 1.5, 0, 1)
    rig.points, rig.upper, rig.faces = points, upper, faces.reshape(-1, 3)
    rig.primitive["indices"] = rig.add(faces.ravel(), "u2")
    rig.attributes["JOINTS_0"] = rig.add([(0, 1, 0, 0)] * len(points), "u2")
    rig.attributes["WEIGHTS_0"] = rig.add(np.column_stack([1 - upper, upper, 0 * upper, 0 * upper]))
    rig.attributes["COLOR_0"] = rig.add(0.6 + 0.4 * unit)
    rig.primitive["targets"] = [{"POSITION": rig.add(points * (1, 0, 1))}]
    if normals:
        facing = unit / (0.3, 1, 0.3)
        rig.attributes["NORMAL"] = rig.add(facing / np.linalg.norm(facing, axis=1, keepdims=True))
        rig.primitive["targets"][0]["NORMAL"] = rig.add(unit * (0, 0.3, 0))
    binds = np.tile(np.eye(4), (2, 1, 1))
    binds[1, 3, 1] = -1
    rig["skins"] = [{"joints": [1, 2], "inverseBindMatrices": rig.add(binds)}]
    rig["nodes"] = [
        {"name": "body", "mesh": 0, "skin": 0, "translation": [7, 7, 7]},
        {"name": "shoulder", "children": [2]},
        {"name": "elbow", "translation": [0, 1, 0]},
    ]
    bend = 2, "rotation", [0, 1], [about_z(0), about_z(90)]
    return rig.clip("bend", bend).clip("swell", bend, (0, "weights", [0, 1], [0, 1]))
