"""Expected values follow from the glTF 2.0 specification."""

import base64
import copy
import io
import json
import random
import struct
import warnings

import numpy as np
import pytest
from PIL import Image

import p3d

SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], "f4")
UVS = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], "f4")
RED, GREEN, BLUE, YELLOW, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 0), (255, 255, 255)
QUARTERS = [[RED, GREEN], [BLUE, YELLOW]]
CLAMP, MIRROR, REPEAT = 33071, 33648, 10497
QUARTER_TURN = [0, 0, 0.5**0.5, 0.5**0.5]


class Model(dict):
    """A unit square, to be changed."""

    def __init__(self, material=None):
        super().__init__(
            asset={"version": "2.0"},
            accessors=[],
            bufferViews=[],
            scenes=[{"nodes": [0]}],
            nodes=[{"mesh": 0}],
        )
        self.data, self.attributes = b"", {}
        self.attributes["POSITION"] = self.add(SQUARE)
        self.primitive = {
            "attributes": self.attributes,
            "indices": self.add(np.array([0, 1, 2, 0, 2, 3], "u2")),
        }
        self["meshes"] = [{"primitives": [self.primitive]}]
        if material is not None:
            self["materials"], self.primitive["material"] = [material], 0

    def view(self, data, **fields):
        self["bufferViews"].append(
            {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **fields}
        )
        self.data += data + bytes(-len(data) % 4)
        return len(self["bufferViews"]) - 1

    def add(self, array, **fields):
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array[0].size]
        code = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "float32": 5126}[array.dtype.name]
        accessor = {
            "bufferView": self.view(array.tobytes()),
            "count": len(array),
            "type": kind,
            "componentType": code,
        }
        self["accessors"].append(accessor | fields)
        return len(self["accessors"]) - 1

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.data)}], **self}).encode()
        text += b" " * (-len(text) % 4)
        body = (
            struct.pack("<I4s", len(text), b"JSON")
            + text
            + struct.pack("<I4s", len(self.data), b"BIN\0")
            + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def textured(pixels=QUARTERS, uvs=UVS, wraps=(REPEAT, REPEAT), transform=None, **material):
    mapped = {"index": 0, "extensions": {"KHR_texture_transform": transform}}
    model, png = Model({"pbrMetallicRoughness": {"baseColorTexture": mapped}} | material), io.BytesIO()
    Image.fromarray(np.array(pixels, np.uint8)).save(png, "PNG")
    model.attributes["TEXCOORD_0"] = model.add(np.array(uvs, "f4"))
    model["images"], model["textures"] = (
        [{"bufferView": model.view(png.getvalue())}],
        [{"source": 0, "sampler": 0}],
    )
    model["samplers"] = [{"magFilter": 9728, "wrapS": wraps[0], "wrapT": wraps[1]}]
    return model


def skinned():
    """Its two lower corners follow a joint that stays, and the upper ones a child that is raised by 2."""
    model = Model()
    model.attributes["JOINTS_0"] = model.add(
        np.array([(0, 0, 0, 0)] * 2 + [(1, 0, 0, 0), (1, 0, 0, 0)], "u1")
    )
    model.attributes["WEIGHTS_0"] = model.add(np.array([(1, 0, 0, 0)] * 3 + [(0.5, 0.5, 0, 0)], "f4"))
    binds = np.tile(np.eye(4, dtype="f4"), (2, 1, 1))
    binds[1, 3, 1] = -1
    model["skins"] = [{"joints": [1, 2], "inverseBindMatrices": model.add(binds)}]
    model["nodes"] = [
        {"mesh": 0, "skin": 0, "scale": [9, 9, 9]},
        {"children": [2], "translation": [5, 0, 0]},
        {"translation": [0, 3, 0]},
    ]
    return model


@pytest.fixture
def load(tmp_path):
    def load(model):
        (tmp_path / "m.glb").write_bytes(model if isinstance(model, bytes) else model.glb())
        return p3d.load_model(tmp_path / "m.glb")

    return load


def picture(shape, side=2, z=3, shading=p3d.Shading.NO_LIGHTING, backend="software"):
    with p3d.Canvas((side, side), backend) as canvas:
        camera = p3d.camera((0.5, 0.5, z), (0.5, 0.5, 0), ortho=1)
        return canvas.draw([shape, p3d.sun(strength=0)], camera, rendering=p3d.Rendering(shading))[
            ..., :3
        ].astype(int)


def corners(shape):
    return np.unique(shape.triangles().reshape(-1, 3).round(5), axis=0).tolist()


def facing(shape):
    a, b, c = shape.triangles().swapaxes(0, 1)
    return np.cross(b - a, c - a).sum(axis=0) / 2


def test_json_with_its_buffer_inside_or_beside_it_is_the_same_as_glb(load, tmp_path):
    model = Model()
    (tmp_path / "a b.bin").write_bytes(model.data)
    for uri in ("a%20b.bin", "data:application/octet-stream;base64," + base64.b64encode(model.data).decode()):
        (tmp_path / "m.gltf").write_text(json.dumps(model | {"buffers": [{"uri": uri}]}), "utf-8-sig")
        assert corners(p3d.load_model(tmp_path / "m.gltf")) == corners(load(model)) == sorted(SQUARE.tolist())


def test_strided_quantized_sparse_and_morphed_vertices(load):
    model = Model()
    padded = np.column_stack([SQUARE * 32767, [9] * 4]).astype("i2")
    model["accessors"][0] |= {
        "bufferView": model.view(padded.tobytes(), byteStride=8),
        "componentType": 5122,
        "normalized": True,
    }
    where = {"bufferView": model.view(b"\2"), "componentType": 5121}
    sparse = {"count": 1, "indices": where, "values": {"bufferView": model.view(struct.pack("<3f", 0, 0, 4))}}
    model["accessors"].append({"count": 4, "type": "VEC3", "componentType": 5126, "sparse": sparse})
    model.primitive["targets"], model["meshes"][0]["weights"] = [{"POSITION": 2}], [0.5]
    assert corners(load(model)) == [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 2]]


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_strips_and_fans_face_one_way(load, mode, order):
    model = Model()
    model.primitive |= {"mode": mode, "indices": model.add(np.array(order, "u1"))}
    assert facing(load(model)) == pytest.approx((0, 0, 1))


def test_a_node_scales_turns_and_moves_inside_its_parent(load):
    model = Model()
    parent = {"children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 20, 30, 1]}
    model["nodes"] = [
        parent,
        {"mesh": 0, "scale": [-2, 3, 1], "rotation": QUARTER_TURN, "translation": [1, 0, 0]},
    ]
    shape = load(model)
    assert np.array(shape.bounds()) == pytest.approx(np.array([(8, 18, 30), (11, 20, 30)]))
    assert facing(shape) == pytest.approx((0, 0, 6))


def test_a_mesh_of_many_nodes_is_one_draw(load):
    model = Model()
    model["nodes"] = [{"mesh": 0, "translation": [k, 0, 0], "weights": [0] * (k % 2)} for k in range(50)]
    model["scenes"] = [{"nodes": list(range(50))}]
    with p3d.Canvas((8, 8), "software") as canvas:
        canvas.draw(load(model))
        assert (canvas.stats.triangles, canvas.stats.draw_calls) == (100, 1)


def test_a_skin_follows_its_joints_and_not_its_node(load):
    assert corners(load(skinned())) == [[5, 0, 0], [5, 2, 0], [6, 0, 0], [6, 3, 0]]


def test_colours_are_linear_and_alpha_counts_only_by_its_mode(load):
    def seen(**material):
        return picture(
            load(Model({"pbrMetallicRoughness": {"baseColorFactor": [0.2159, 0, 1, 0.4]}} | material))
        )[0, 0]

    assert seen() == pytest.approx((128, 0, 255), abs=1)
    assert seen(alphaMode="BLEND") == pytest.approx((204, 153, 255), abs=1)
    assert seen(alphaMode="MASK", alphaCutoff=0.3) == pytest.approx((128, 0, 255), abs=1)


def test_a_texture_is_cut_out_blended_or_solid_by_its_mode(load):
    pixels = [[(*RED, 51), (*RED, 204)]]
    wanted = {"OPAQUE": [RED, RED], "MASK": [WHITE, RED], "BLEND": [(255, 204, 204), (255, 51, 51)]}
    for mode, row in wanted.items():
        assert picture(load(textured(pixels, alphaMode=mode)))[0] == pytest.approx(np.array(row), abs=1)


def test_a_back_shows_only_if_it_is_double_sided(load):
    assert (picture(load(textured()), z=-3) == 255).all()
    assert (picture(load(textured(doubleSided=True)), z=-3) == np.array(QUARTERS)[:, ::-1]).all()


@pytest.mark.parametrize("across", [CLAMP, MIRROR, REPEAT])
@pytest.mark.parametrize("down", [CLAMP, MIRROR, REPEAT])
def test_each_axis_wraps_in_its_own_way(load, across, down):
    texels = {CLAMP: [0, 0, 0, 1, 1, 1], MIRROR: [1, 0, 0, 1, 1, 0], REPEAT: [0, 1, 0, 1, 0, 1]}
    shape = load(textured(uvs=3 * UVS - 1, wraps=(across, down)))
    assert (picture(shape, 24)[2::4, 2::4] == np.array(QUARTERS)[np.ix_(texels[down], texels[across])]).all()


@pytest.mark.parametrize(
    ("transform", "wanted"),
    [
        ({"offset": [0.5, 0]}, [[GREEN, RED], [YELLOW, BLUE]]),
        ({"scale": [0.5, 1]}, [[RED, RED], [BLUE, BLUE]]),
        # (u, v) becomes (v, 1 − u).
        ({"rotation": np.pi / 2, "offset": [0, 1]}, [[BLUE, RED], [YELLOW, GREEN]]),
    ],
)
def test_a_texture_transform(load, transform, wanted):
    assert (picture(load(textured(transform=transform)), 8)[2::4, 2::4] == wanted).all()


def test_a_texture_with_no_coordinates_is_left_out_with_a_warning(load):
    model = textured()
    del model.attributes["TEXCOORD_0"]
    with pytest.warns(p3d.P3dWarning, match="TEXCOORD_0"):
        load(model)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda m: m.update(extensionsRequired=["KHR_materials_velvet"]), "KHR_materials_velvet"),
        (lambda m: m["accessors"][0].update(count=2 * 10**9), "claims 2000000000"),
        (lambda m: m["accessors"][0].update(count=2 * 10**9, bufferView=None), "claims 2000000000"),
        (lambda m: m["nodes"][0].update(children=[0]), "node cycle"),
        (lambda m: m["nodes"][0].update(mesh=7), r"meshes\[7\]"),
        (lambda m: m["nodes"][0].update(scale=[1, "2", 3]), r"nodes\[0\].scale"),
        (lambda m: m["nodes"][0].update(scale=[0, 0, 0]), "no faces with any area"),
        (lambda m: m["materials"][0].update(alphaMode="SOME"), "alphaMode"),
        (lambda m: m["samplers"][0].update(wrapS=3), "wrap mode"),
        (lambda m: m.primitive.update(mode=1, indices=m.add(np.arange(3, dtype="u1"))), "no whole lines"),
        (lambda m: m.primitive.update(indices=m.add(np.array([0, 1, 4], "u1"))), "index 4, out of range"),
        (lambda m: m.attributes.update(POSITION=m.add(SQUARE * np.float32("nan"))), "NaN"),
    ],
)
def test_damage_is_named(load, damage, cause):
    model = textured()
    damage(model)
    with pytest.raises(p3d.AssetError, match=rf"m\.glb: .*{cause}"):
        load(model)


def test_a_small_file_can_not_ask_for_the_same_data_without_end(load):
    model = Model()
    model.primitive["indices"] = model.add(np.tile(np.array([0, 1, 2], "u1"), 10_000))
    model["meshes"][0]["primitives"] *= 1000
    with pytest.raises(p3d.AssetError, match="far more than its bytes"):
        load(model)


def fuzz(load, seed, rounds, *makers):
    """The numbers of damaged files that loaded, and that were refused."""
    chance, outcomes = random.Random(seed), [0, 0]
    odd = [None, -1, 0, 1, 2, 3, 5121, 0.5, 2**31, 1e37, "VEC4", "", [], [0], [1e37] * 3, {}, True]
    for _ in range(rounds):
        model = chance.choice(
            makers
            or [
                skinned,
                lambda: textured(wraps=(CLAMP, MIRROR), transform={"scale": [3, 2]}, alphaMode="MASK"),
            ]
        )()
        for _ in range(chance.randrange(3)):
            holder, key = model, chance.choice(list(model))
            while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.9:
                holder = holder[key]
                key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            holder[key] = copy.deepcopy(chance.choice(odd))
        data = bytearray(model.glb())
        for _ in range(chance.choice([0, 0, 3])):
            data[-chance.randrange(1, chance.choice([len(model.data), len(data)]))] = chance.randrange(256)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", p3d.P3dWarning)
                assert np.isfinite(load(bytes(data)).bounds()).all()
            outcomes[0] += 1
        except (p3d.AssetError, p3d.LimitExceeded):
            outcomes[1] += 1
    return outcomes


def test_random_damage_loads_or_is_refused(load):
    assert min(fuzz(load, 0, 400)) > 50
