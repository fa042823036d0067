"""What goes into a game's program, and how p3d finds the files there."""

import sys

import pytest
from PIL import Image

import p3d
from p3d_build.app.needs import Needs
from p3d_build.game.contents import find_game


def needs_of(folder, code, files=()):
    for name, data in {"game.py": f"import p3d\n{code}".encode(), **dict(files)}.items():
        (folder / name).write_bytes(data)
    return Needs(find_game(str(folder / "game.py")))


@pytest.mark.parametrize(
    ("code", "more"),
    [("", set()), ("p3d.save('a.SVG', [])", {"svg"}), ("p3d.show([], backend='raytrace')", {"raytrace"})],
)
def test_a_backend_with_no_desktop_window_goes_along_only_when_named(code, more, tmp_path):
    assert {plugin.name for plugin in needs_of(tmp_path, code).backends} == {"gl", "software", *more}


def test_a_decoder_goes_along_only_with_a_file_that_needs_it(tmp_path):
    assert not {"DracoPy", "OpenEXR", "imageio_ffmpeg"} & set(
        needs_of(tmp_path, "", {"a.glb": b""}).libraries
    )
    files = {"a.glb": b"KHR_draco_mesh_compression", "sky.exr": b""}
    assert {"DracoPy", "OpenEXR"} <= set(needs_of(tmp_path, "", files).libraries)


def test_a_relative_path_finds_the_program_s_own_file_before_the_working_folder_s(tmp_path, monkeypatch):
    for folder, color in [("bundle", "blue"), ("elsewhere", "red")]:
        (tmp_path / folder).mkdir()
        Image.new("RGB", (2, 2), color).save(tmp_path / folder / "wall.png")
    monkeypatch.chdir(tmp_path / "elsewhere")
    monkeypatch.setattr(sys, "p3d_bundle", tmp_path / "bundle", raising=False)
    p3d.save(tmp_path / "bundle" / "ball.stl", p3d.sphere("white", 1))
    assert isinstance(p3d.load_model("ball.stl"), p3d.Shape3d)
    picture = p3d.render(p3d.textured_cube("wall.png", 1), size=(20, 20), backend="svg")
    red, _, blue = picture.convert("RGB").getpixel((10, 10))
    assert blue > red + 60
