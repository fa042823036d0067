"""What `save` promises of every file holds for models too, and they take no backend."""

import pytest
from PIL import Image

import p3d
from p3d._cli.main import main
from support.disk import full_after
from support.plugins import painting

CUBE = p3d.cube(p3d.red, 1)
SCRIPT = """
import p3d
app = p3d.animation3d(lambda time: (p3d.camera((0, 0, 9), (0, 0, 0)), [p3d.cube(p3d.red, 2).move_y(time + 90)]))
"""
each_format = pytest.mark.parametrize("name", ["a.glb", "a.STL"])


@each_format
def test_the_command_writes_a_moment_of_an_app_with_no_backend_installed(site, tmp_path, name):
    (tmp_path / "rising.py").write_text(SCRIPT, "utf-8")
    assert main(["render", str(tmp_path / "rising.py"), "--at", "3", "-o", str(tmp_path / name)]) == 0
    assert p3d.load_model(tmp_path / name).bounds() == ((-1, 92, -1), (1, 94, 1))


@each_format
def test_the_command_converts_a_model_but_never_onto_itself(tmp_path, name):
    p3d.save(source := tmp_path / "source.glb", CUBE.move_x(5))
    file = tmp_path / name
    assert main(["render", str(source), "-o", str(file)]) == 0
    before, model = file.read_bytes(), p3d.load_model(file)
    assert model.bounds() == CUBE.move_x(5).bounds()
    assert main(["render", str(file), "-o", str(file)]) == 2
    with pytest.raises(p3d.AssetError, match="the scene is read from"):
        p3d.save(file, model.scale(2))
    assert file.read_bytes() == before


def test_a_texture_is_not_replaced_whatever_its_name(tmp_path):
    Image.new("RGB", (2, 2)).save(tmp_path / "a.glb", "PNG")
    with pytest.raises(p3d.AssetError, match="the scene is read from"):
        p3d.save(tmp_path / "a.glb", p3d.textured_cube(tmp_path / "a.glb", 1))


@each_format
def test_a_full_disk_or_a_mistake_leaves_the_old_file(tmp_path, name):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(p3d.AssetError, match="can't write"), full_after(500):
        p3d.save(tmp_path / name, p3d.sphere(p3d.red, 1))
    with pytest.raises(ValueError, match="there are no"):
        p3d.save(tmp_path / name, [p3d.background("red")])
    with pytest.raises(TypeError, match="no options, got digits"):
        p3d.save(tmp_path / name, CUBE, digits=3)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_view_texture_is_drawn_if_there_is_a_backend_and_is_gray_if_not(site, tmp_path):
    monitor = p3d.textured_cube(p3d.view_texture(p3d.camera((0, 0, 3), (0, 0, 0)), CUBE, 4), 1)
    with pytest.warns(p3d.P3dWarning, match="view_texture is written as plain gray"):
        p3d.save(tmp_path / "a.glb", monitor)
    site.install("pixels", painting((9, 8, 7, 255), priority=30))
    p3d.save(tmp_path / "a.glb", monitor)
    pixels = p3d.load_model(tmp_path / "a.glb").polygons()[0].texture._source.pixels
    assert pixels.tolist() == [[[9, 8, 7, 255]] * 4] * 4


def test_a_plugin_that_writes_such_files_still_does(site, tmp_path):
    site.install(
        "printer", painting((0, 0, 0, 255), suffixes={".stl"}, export=lambda frame, suffix: b"its own")
    )
    p3d.save(tmp_path / "a.stl", CUBE)
    assert (tmp_path / "a.stl").read_bytes() == b"its own"
