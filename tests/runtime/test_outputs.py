"""No writer loses data: not to a full disk, a file that is in use, or a name that the scene is read from."""

import contextlib
import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d._cli.main import main
from p3d._cli.overwrite_guard import guarding
from p3d._devtools.screenshots import write_screenshot
from p3d._formats.replays import ReplayWriter, read_replay
from p3d._system import atomic
from p3d._text.font_files import load_font
from support.disk import full_after

CAMERA = p3d.camera((2, 2, 3), (0, 0, 0))
SOFT = {"backend": "software", "size": (40, 30)}
NOISE = np.random.default_rng(0).integers(0, 255, (32, 32, 4), np.uint8) | np.uint8([0, 0, 0, 255])
STILLS = ["a.png", "a.jpg", "a.webp", "a.svg", "a.html"]
CLIPS = ["a.gif", "a.webp", "a.png", "a.mp4", "a.html"]
WRITERS = [*(("save", name) for name in STILLS), *(("record", name) for name in [*CLIPS, "%d.png"])]
needs_links = pytest.mark.skipif(os.name == "nt", reason="links need rights")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(atomic, "_PAUSES", (0, 0))
    monkeypatch.setattr(sys, "path", [*sys.path])
    monkeypatch.setattr(sys, "argv", [*sys.argv])


def write(function, name, what, **more):
    backend = None if name.endswith(("svg", "html")) else "software"
    length = {"seconds": 0.3, "fps": 10} if function == "record" else {}
    getattr(p3d, function)(name, what, size=(40, 30), backend=backend, **length, **more)


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def paint(name):
    Image.fromarray(NOISE).save(name, "PNG")


@pytest.mark.parametrize(("function", "name"), WRITERS)
def test_a_short_write_is_an_error_and_leaves_the_old_file(function, name):
    cube, first = p3d.textured_cube(NOISE, 1), Path(name.replace("%d", "0"))
    write(function, name, cube)
    size = first.stat().st_size
    first.write_bytes(b"old")
    before = files()
    for room in 1, size // 2, size - 1:
        with pytest.raises(p3d.AssetError, match=f"can't write .*{first.suffix}: ."), full_after(room):
            write(function, name, cube)
        assert files() == before


def test_a_short_write_leaves_no_part_of_a_screenshot():
    size = write_screenshot(NOISE).stat().st_size
    for room in 1, size // 2, size - 1:
        with pytest.raises(p3d.AssetError, match="screenshot-002"), full_after(room):
            write_screenshot(NOISE)
        assert list(files()) == ["screenshot-001.png"]


def test_a_disk_that_is_full_only_on_flushing_leaves_the_old_file(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("a.png").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(p3d.AssetError, match="No space"):
        write("save", "a.png", [])
    assert files() == {"a.png": b"old"}


def denied(*arguments):
    raise PermissionError(errno.EACCES, "Access is denied")


@pytest.mark.parametrize(("function", "name"), WRITERS)
@pytest.mark.parametrize("old", [b"short", b"long" * 500_000], ids=["shorter", "longer"])
def test_a_file_that_a_reader_has_open_is_written(function, name, old, monkeypatch):
    write(function, name, p3d.cube(p3d.red, 1))
    wanted, first = files(), Path(name.replace("%d", "0"))
    first.write_bytes(old)
    if os.name != "nt":
        monkeypatch.setattr(Path, "replace", denied)
    with first.open("rb"):
        write(function, name, p3d.cube(p3d.red, 1))
    assert files() == wanted


@contextlib.contextmanager
def locked(name, monkeypatch):
    """Open in a program that lets nobody else write."""
    if os.name == "nt":
        import _winapi

        share_read = 1
        handle = _winapi.CreateFile(name, _winapi.GENERIC_READ, share_read, 0, _winapi.OPEN_EXISTING, 0, 0)
        try:
            yield
        finally:
            _winapi.CloseHandle(handle)
    else:
        opener = Path.open

        def open_unless_locked(path, mode="r", **more):
            return denied() if (path.name, mode) == (name, "r+b") else opener(path, mode, **more)

        monkeypatch.setattr(Path, "replace", denied)
        monkeypatch.setattr(Path, "open", open_unless_locked)
        yield


@pytest.mark.parametrize("name", CLIPS)
def test_a_clip_whose_file_is_locked_is_kept_under_a_free_name(name, monkeypatch):
    write("record", name, p3d.cube(p3d.red, 1))
    clip, taken, free = files()[name], name.replace(".", " (2)."), name.replace(".", " (3).")
    Path(name).write_bytes(b"old")
    Path(taken).write_bytes(b"mine")
    with locked(name, monkeypatch), pytest.raises(p3d.AssetError, match=r"have it open.* kept as .*a \(3\)"):
        write("record", name, p3d.cube(p3d.red, 1))
    assert files() == {name: b"old", taken: b"mine", free: clip}


@contextlib.contextmanager
def refused(name):
    before = files()
    with pytest.raises(p3d.AssetError, match=f"read from .*{name}, so it can't be replaced"):
        yield
    assert files() == before


@pytest.mark.parametrize(("function", "name"), WRITERS)
def test_no_writer_replaces_a_texture(function, name):
    paint(texture := name.replace("%d", "0"))
    with refused(texture):
        write(function, name, p3d.textured_cube(texture, 1))


@pytest.mark.parametrize(
    "scene",
    [
        lambda: p3d.textured_cube("a.png", 1).move(0, 0, 500),
        lambda: p3d.cached3d([p3d.textured_cube("a.png", 1)]),
        lambda: p3d.hud(p3d.image(20, 20, "a.png")),
    ],
    ids=["out of sight", "cached", "HUD"],
)
@pytest.mark.parametrize("workers", [False, True])
def test_a_texture_counts_wherever_it_is_shown(scene, workers):
    paint("a.png")
    with ThreadPoolExecutor(1) as pool, refused("a.png"):
        write("record", "a.png", p3d.picture3d(CAMERA, scene()), executor=pool if workers else None)


@pytest.mark.parametrize(("name", "texture"), [("a.png", "a.png"), ("%d.png", "0.png"), ("%d.png", "1.png")])
@pytest.mark.parametrize("workers", [False, True])
def test_a_texture_that_only_a_late_frame_shows_survives(name, texture, workers):
    for each in "a.png", "0.png", "1.png", "2.png":
        paint(each)
    app = p3d.animation3d(lambda time: (CAMERA, p3d.textured_cube(texture, 1) if time > 0.15 else []))
    with ThreadPoolExecutor(1) as pool, refused(texture):
        write("record", name, app, executor=pool if workers else None)


@needs_links
def test_another_name_of_a_texture_is_refused_and_another_file_is_not():
    paint("skin.png")
    Path("link.png").symlink_to("skin.png")
    with refused("skin.png"):
        write("save", "link.png", p3d.textured_cube("skin.png", 1))
    if not Path("Skin.png").exists():
        paint("Skin.png")
        write("save", "Skin.png", p3d.textured_cube("skin.png", 1))
        assert files()["Skin.png"] != files()["skin.png"]


def test_a_picture_that_an_earlier_scene_showed_can_be_saved_again():
    for color in p3d.red, p3d.blue:
        write("save", "skin.png", p3d.background(color))
        write("save", "cube.png", p3d.textured_cube("skin.png", 1))
    with Image.open("skin.png") as skin:
        assert skin.getpixel((0, 0))[:3] == tuple(p3d.blue)[:3]


def test_a_program_can_feed_a_picture_back_through_pillow():
    paint("a.png")
    with Image.open("a.png") as image:
        cube = p3d.textured_cube(image, 1)
    write("save", "a.png", cube)
    with Image.open("a.png") as image:
        assert image.size == (40, 30)


def make_model():
    Path("model.obj").write_text(
        "mtllib model.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl a\nf 1/1 2/1 3/1\n"
    )
    Path("model.mtl").write_text("newmtl a\nmap_Kd model.png\nmap_d mask.png\n")
    paint("model.png")
    Image.new("L", (2, 2), 200).save("mask.png")


@pytest.mark.parametrize("name", ["model.png", "mask.png"])
@pytest.mark.parametrize("workers", [False, True])
def test_the_images_of_a_model_are_not_replaced(name, workers):
    make_model()
    model = p3d.load_model("model.obj").scale(2)
    with ThreadPoolExecutor(1) as pool, refused(name):
        write("record", name, model, executor=pool) if workers else write("save", name, model)


def naming_an_image(statement):
    """A model of one triangle that names `map.png` and does not show it."""
    if statement == "gltf":
        Path("a.bin").write_bytes(np.eye(3, dtype="<f4").tobytes())
        document = {
            "asset": {"version": "2.0"},
            "buffers": [{"uri": "a.bin", "byteLength": 36}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "images": [{"uri": "map.png"}],
            "textures": [{"source": 0}],
            "materials": [{}, {"normalTexture": {"index": 0}}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "nodes": [{"mesh": 0}],
            "scenes": [{"nodes": [0]}],
        }
        return "a.gltf", json.dumps(document)
    if statement == "ply":
        header = "ply\nformat ascii 1.0\ncomment TextureFile map.png\nelement vertex 3\n"
        header += "".join(f"property float {axis}\n" for axis in "xyz")
        header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        return "a.ply", f"{header}1 0 0\n0 1 0\n0 0 1\n3 0 1 2\n"
    Path("a.mtl").write_text(f"newmtl a\n{statement}\n")
    return "a.obj", "mtllib a.mtl\nusemtl a\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n"


@pytest.mark.parametrize(
    "statement",
    [
        "map_Bump -bm 1 map.png",
        "bump map.png -bm 1",
        "map_Ka map.png",
        "newmtl b\nmap_Kd map.png",
        "gltf",
        "ply",
    ],
)
def test_an_image_that_a_model_names_and_does_not_show_is_not_replaced(statement, capsys):
    name, text = naming_an_image(statement)
    Path(name).write_text(text)
    paint("map.png")
    before = files()
    assert main(["render", name, "-o", "map.png", "--size", "8x8", "--backend", "software"]) == 2
    assert "so it can't be replaced" in capsys.readouterr().err and files() == before


@pytest.mark.parametrize(
    "command",
    [
        "render model.obj -o model.png",
        "record model.obj -o model.png --seconds 0.1",
        "record model.obj -o model.png --seconds 0.1 --jobs 2",
        "render shown.py -o model.png",
    ],
)
def test_the_command_refuses_in_one_line(command, capsys):
    make_model()
    Path("shown.py").write_text("import p3d\np3d.show(p3d.textured_cube('model.png', 1))\n")
    before = files()
    assert main([*command.split(), "--size", "8x8", "--backend", "software"]) == 2
    assert files() == before
    (line,) = capsys.readouterr().err.splitlines()
    assert "model.png, so it can't be replaced" in line


@needs_links
@pytest.mark.parametrize("source", ["model.obj", "model.mtl", "font.ttf"])
def test_a_link_to_a_model_or_a_font_is_refused(source):
    make_model()
    shutil.copy(load_font(None).path, "font.ttf")
    Path("a.png").symlink_to(source)
    with refused(source):
        write("save", "a.png", [p3d.load_model("model.obj"), p3d.hud(p3d.words("red", "A", font="font.ttf"))])


@needs_links
@pytest.mark.parametrize("command", ["game.py", "-m p3d render game.py -o a.png"])
def test_a_link_to_the_script_is_refused(command):
    Path("game.py").write_text(
        "import p3d\napp = p3d.picture3d(p3d.camera((0, 0, 1), (0, 0, 0)), [], size=(8, 8))\n"
        "if __name__ == '__main__': p3d.save('a.png', app)\n"
    )
    Path("a.png").symlink_to("game.py")
    before, environment = files(), {**os.environ, "P3D_BACKEND": "software"}
    done = subprocess.run([sys.executable, *command.split()], capture_output=True, text=True, env=environment)
    assert "game.py, so it can't be replaced" in done.stderr and files() == before


@pytest.mark.parametrize(("function", "name"), [("save", "0.png"), ("record", "%d.png")])
def test_under_a_command_any_file_that_was_opened_counts(function, name):
    paint("0.png")
    with refused("0.png"), guarding(name):
        with Image.open("0.png") as image:
            cube = p3d.textured_cube(image, 1)
        write(function, name, cube)


def test_under_a_command_old_frames_are_no_inputs():
    write("record", "%d.png", p3d.cube(p3d.red, 1))
    before = files()
    with guarding("%d.png"):
        write("record", "%d.png", p3d.cube(p3d.blue, 1))
    assert files().keys() == before.keys() and not files().items() & before.items()


def test_the_image_of_a_loaded_model_can_be_painted_anew():
    make_model()
    model = p3d.load_model("model.obj")
    write("save", "model.png", p3d.textured_cube(NOISE[:4], 1))
    with Image.open("model.png") as image:
        assert image.size == (40, 30)
    with refused("model.png"):
        write("save", "model.png", model)


@pytest.mark.parametrize("flags", ["-o model.png", "-o run.png --replay run.png"])
def test_the_command_keeps_the_replay_and_what_the_script_opened(flags, capsys):
    paint("model.png")
    Path("run.png").write_text('{"format": "p3d-input", "version": 1, "size": [8, 8]}\n{"step": 0}\n')
    Path("opens.py").write_text(
        "import p3d, PIL.Image\np3d.show(p3d.textured_cube(PIL.Image.open('model.png'), 1))\n"
    )
    before = files()
    assert main(["render", "opens.py", *flags.split(), "--size", "8x8", "--backend", "software"]) == 2
    assert "so it can't be replaced" in capsys.readouterr().err and files() == before


def test_a_short_write_of_a_replay_is_told_and_the_steps_before_it_stay():
    writer = ReplayWriter(Path("run.jsonl"), (8, 8), 0)
    writer.write(0, [p3d.KeyDown("a")])
    with pytest.warns(p3d.P3dWarning, match="no more input"), full_after(len(files()["run.jsonl"]) + 9):
        writer.write(1, [p3d.KeyUp("a")])
    with pytest.warns(p3d.P3dWarning, match="cut off"):
        assert read_replay(Path("run.jsonl")).events == {0: (p3d.KeyDown("a"),)}
