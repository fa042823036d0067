import json
import socket

import pytest
from PIL import Image

import p3d
from support.frames import view_of

OBJ = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"


def image(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (2, 2), "red").save(path)
    return path


def model(folder, texture, library="m.mtl", saved_as="m.mtl", encoding="utf-8"):
    (folder / saved_as).parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(exist_ok=True)
    (folder / saved_as).write_text(f"newmtl a\nmap_Kd {texture}\n", encoding)
    (folder / "m.obj").write_text(f"mtllib {library}\n{OBJ}", encoding)
    return folder / "m.obj"


def textured(path, **keywords):
    return view_of([p3d.load_model(path, **keywords)]).batches[0].texture is not None


@pytest.mark.parametrize(
    ("written", "saved"),
    [
        (r".\art\t.png", "art/t.png"),
        ('"my wood.png"', "my wood.png"),
        ("-s 1 1 1 my wood.png", "my wood.png"),
        ("my%20wood.png", "my wood.png"),
        ("100%20.png", "100%20.png"),
        ("ART/T.PNG", "art/t.png"),
        (r"C:\Users\Ann\Desktop\t.png", "t.png"),
        ("/home/ann/art/t.png", "art/t.png"),
        ("file:///C:/art/t.png", "t.png"),
        ("t.png", "Textures/t.png"),
        ("дерево 木.png", "дерево 木.png"),
        ("w\u00fcrfel.png", "wu\u0308rfel.png"),
    ],
)
def test_a_texture_is_found_from_another_working_folder(tmp_path, monkeypatch, written, saved):
    image(tmp_path / "pack" / saved)
    model(tmp_path / "pack", written)
    monkeypatch.chdir(tmp_path)
    assert textured("pack/m.obj")


def test_a_name_in_latin_1(tmp_path):
    image(tmp_path / "würfel.png")
    assert textured(model(tmp_path, "würfel.png", encoding="latin-1"))


@pytest.mark.parametrize("library", [r"sub\my m.mtl", '"SUB/My M.mtl"', "sub/my%20m.mtl"])
def test_a_texture_is_looked_for_beside_its_library(tmp_path, library):
    image(tmp_path / "sub" / "t.png")
    assert textured(model(tmp_path, "t.png", library, "sub/my m.mtl"))


@pytest.mark.parametrize(("library", "named"), [("gone.mtl", "gone.mtl"), ("m.mtl", "gone.png")])
def test_a_missing_file_is_named_in_one_warning(tmp_path, library, named):
    with pytest.warns(p3d.P3dWarning, match=named) as caught:
        assert not textured(model(tmp_path, "gone.png", library))
    assert len(caught) == 1


def test_a_damaged_texture_warns(tmp_path):
    (tmp_path / "t.png").write_text("no image")
    with pytest.warns(p3d.P3dWarning, match="t.png"):
        assert not textured(model(tmp_path, "t.png"))


@pytest.mark.parametrize(
    "written",
    ["../pack2/t.png", r"..\pack2\t.png", "%2e%2e/pack2/t.png", "{}", "link.png", "LINK.png", "door/t.png"],
)
def test_nothing_outside_root_is_read_until_it_is_widened(tmp_path, written):
    outside = image(tmp_path / "pack2" / "t.png")
    path = model(tmp_path / "pack", written.format(outside))
    if written.lower().startswith(("link", "door")):
        try:
            (path.parent / "link.png").symlink_to(outside)
            (path.parent / "door").symlink_to(outside.parent, target_is_directory=True)
        except OSError:
            pytest.skip("needs the right to make symbolic links")
    with pytest.warns(p3d.P3dWarning, match=r"\.png.*outside.*root="):
        assert not textured(path)
    assert textured(path, root=tmp_path)


def test_a_library_outside_root_is_not_read(tmp_path):
    image(tmp_path / "t.png")
    path = model(tmp_path / "pack", "t.png", "../m.mtl", "../m.mtl")
    with pytest.warns(p3d.P3dWarning, match=r"m\.mtl.*outside.*root="):
        assert not textured(path)
    assert textured(path, root=tmp_path)


def test_an_address_is_not_fetched_but_a_copy_beside_the_model_is_used(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        path = model(tmp_path, f"http://127.0.0.1:{server.getsockname()[1]}/art/t.png?v=2")
        with pytest.warns(p3d.P3dWarning, match=r"t\.png.*no download"):
            assert not textured(path)
        image(tmp_path / "t.png")
        assert textured(path)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("name", ["a\0b", "\ud800", "x" * 5000], ids=["zero", "surrogate", "long"])
def test_a_name_that_no_file_can_have_is_missing(tmp_path, name):
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": name, "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    }
    (tmp_path / "m.gltf").write_text(json.dumps(document))
    with pytest.raises(p3d.AssetError, match="no such file"):
        p3d.load_model(tmp_path / "m.gltf")
