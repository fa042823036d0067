"""Draco and meshopt. The libraries' encoders make the files, and the plain arrays are the answer."""

import base64
import json
import sys

import DracoPy
import meshopt
import numpy as np
import pytest

import p3d
from support.damage import assert_damage_is_survived
from support.frames import volume

CORNERS = np.array([(0, 0, 0), (2, 0, 0), (0, 3, 0), (0, 0, 4)], "f4")
FACES = np.array([(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)], "u4")
VOLUME = 2 * 3 * 4 / 6


def document(data, extension):
    return {
        "asset": {"version": "2.0"},
        "extensionsRequired": [extension],
        "buffers": [{"uri": f"data:;base64,{base64.b64encode(data).decode()}", "byteLength": len(data)}],
        "accessors": [
            {"componentType": 5126, "count": 4, "type": "VEC3"},
            {"componentType": 5125, "count": 12, "type": "SCALAR"},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
    }


def with_draco(data=None, **changes):
    data = data or DracoPy.encode(CORNERS, FACES, quantization_bits=20)
    model = document(data, "KHR_draco_mesh_compression")
    model["bufferViews"] = [{"buffer": 0, "byteLength": len(data)}]
    packed = {"bufferView": 0, "attributes": {"POSITION": 0}}
    model["meshes"][0]["primitives"][0] |= {"extensions": {"KHR_draco_mesh_compression": packed}, **changes}
    return model


def with_meshopt(name="EXT_meshopt_compression", points=None, **changes):
    points = points or meshopt.encode_gltf_buffer(CORNERS, "ATTRIBUTES")
    indices = meshopt.encode_gltf_buffer(FACES.ravel(), "TRIANGLES")
    model = document(points + indices, name)
    model["buffers"].append({"byteLength": 96})
    packed = [
        {"byteLength": len(points), "count": 4, "byteStride": 12, "mode": "ATTRIBUTES", **changes},
        {
            "byteOffset": len(points),
            "byteLength": len(indices),
            "count": 12,
            "byteStride": 4,
            "mode": "TRIANGLES",
        },
    ]
    model["bufferViews"] = [
        {"buffer": 1, "byteOffset": 48 * k, "byteLength": 48, "extensions": {name: {"buffer": 0, **each}}}
        for k, each in enumerate(packed)
    ]
    for k, accessor in enumerate(model["accessors"]):
        accessor["bufferView"] = k
    return model


@pytest.fixture
def load(tmp_path):
    def load(model):
        (tmp_path / "a.gltf").write_text(json.dumps(model), "utf-8")
        return p3d.load_model(tmp_path / "a.gltf")

    return load


@pytest.mark.parametrize(
    "model",
    [
        with_draco(),
        with_draco(mode=5),
        with_draco(indices=None),
        with_draco(DracoPy.encode(CORNERS, FACES, quantization_bits=20, preserve_order=True)),
        with_draco(DracoPy.encode(CORNERS, FACES, quantization_bits=20, create_metadata=True)),
        with_meshopt(),
        with_meshopt("KHR_meshopt_compression"),
    ],
)
def test_a_compressed_tetrahedron_has_its_volume(load, model):
    triangles = load(model).triangles()
    assert len(triangles) == 4
    assert volume(triangles) == pytest.approx(VOLUME, rel=1e-4)


def test_a_grid_that_draco_shrinks_a_thousand_times_is_not_taken_for_a_false_claim(load):
    side = 640
    points = np.dstack([*np.indices((side, side)), np.zeros((side, side))]).reshape(-1, 3)
    a = np.arange(side * side).reshape(side, side)[:-1, :-1].ravel()
    faces = np.stack([a, a + side, a + 1, a + 1, a + side, a + side + 1], 1).reshape(-1, 3)
    data = DracoPy.encode(points, faces, quantization_bits=10, quantization_range=1023, compression_level=7)
    assert len(data) * 1000 < 12 * (len(points) + len(faces))
    assert load(with_draco(data)).bounds() == ((0, 0, 0), (639, 639, 0))


@pytest.mark.parametrize(
    "model",
    [
        with_meshopt(count=100_000_000),
        with_draco(b"DRACO\2\2\1\0\0\0" + b"\xff\xff\xff\x7f" + b"\4\0"),
        with_draco(b"DRACO\2\2\1\1\0\0\0" + b"\4" + b"\xff\xff\xff\x7f"),
    ],
)
def test_what_would_unpack_past_the_limit_is_refused_first(load, model):
    with pytest.raises(p3d.LimitExceeded, match=r"a\.gltf: unpacked.*1 GiB"):
        load(model)


@pytest.mark.parametrize(
    "changes", [{"byteStride": 6}, {"filter": "QUATERNION"}, {"mode": "OTHER"}, {"count": 900}]
)
def test_wrong_meshopt_fields_are_an_error_that_names_the_view(load, changes):
    with pytest.raises(p3d.AssetError, match=r"bufferViews\[0\]"):
        load(with_meshopt(**changes))


def test_damaged_streams_are_survived(load):
    whole = DracoPy.encode(CORNERS, FACES)
    assert_damage_is_survived(lambda data: load(with_draco(data)), whole, seed=1, rounds=60)
    whole = meshopt.encode_gltf_buffer(CORNERS, "ATTRIBUTES")
    assert_damage_is_survived(lambda data: load(with_meshopt(points=data)), whole, seed=1, rounds=60)


@pytest.mark.parametrize(("library", "model"), [("DracoPy", with_draco()), ("meshopt", with_meshopt())])
def test_without_the_extra_the_error_gives_the_command(load, monkeypatch, library, model):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(p3d.AssetError, match=r'a\.gltf.*pip install "\.\[formats\]"'):
        load(model)


def test_a_plain_copy_beside_the_compressed_one_needs_no_library(load, monkeypatch):
    model = with_meshopt()
    model["buffers"][1] = document(CORNERS.tobytes() + FACES.tobytes(), "")["buffers"][0]
    monkeypatch.setitem(sys.modules, "meshopt", None)
    assert volume(load(model).triangles()) == pytest.approx(VOLUME)


@pytest.mark.parametrize("name", ["Box", "RiggedSimple", "RiggedFigure"])
def test_a_khronos_sample_is_the_same_with_draco_as_without(shared_data, name):
    folder = shared_data / "assets" / "khronos" / name
    plain = next(path for path in sorted(folder.glob("*/*.gl*")) if "Draco" not in path.parent.name)
    found, expected = (p3d.load_model(path) for path in (folder / "glTF-Draco" / f"{name}.gltf", plain))
    assert volume(found.triangles()) == pytest.approx(volume(expected.triangles()), rel=0.01)
    assert np.array(found.bounds()) == pytest.approx(np.array(expected.bounds()), abs=0.01)
