import os
import stat
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import p3d
from support.plugins import filled, painting

CAMERA = p3d.camera((0, 0, 5), (0, 0, 0))
CUBE = p3d.cube(p3d.red, 1)
VIEW = p3d.View(CAMERA, p3d.whole, CUBE)
INK = (200, 100, 0, 51)
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")


@pytest.fixture
def fake(site):
    return site.install("fake", painting(INK, priority=1))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def last_view(backend):
    return backend.made[-1].frames[-1].views[0]


def test_render_gives_an_rgba_image_that_can_be_drawn_on(fake):
    image = p3d.render(CUBE, antialias=False)
    assert (image.mode, image.size, image.getpixel((0, 0))) == ("RGBA", (1000, 700), INK)
    image.load()[0, 0] = (1, 2, 3, 4)
    assert (image.getpixel((0, 0)), fake.made[0].closes) == ((1, 2, 3, 4), 1)


def test_an_edge_is_antialiased_unless_that_is_turned_off(site):
    def left_third(frame):
        pixels = filled(frame, (0, 0, 0, 0))
        pixels[:, : frame.size[0] // 3] = (255, 0, 0, 255)
        return pixels

    site.install("fake", painting(left_third, priority=1))
    assert p3d.render(CUBE, size=(1, 1)).getpixel((0, 0)) == (255, 0, 0, 85)
    assert p3d.render(CUBE, size=(1, 1), antialias=False).getpixel((0, 0)) == (0, 0, 0, 0)


def test_an_app_brings_its_size_and_rendering_and_is_played_on_a_copy(fake):
    def view(computer, steps):
        return p3d.camera((len(steps), 0, computer.screen.width), (0, 0, 0)), CUBE

    flat = p3d.Rendering(p3d.Shading.FLAT)
    app = p3d.game3d(view, lambda computer, steps: steps.append(0) or steps, [], size=(6, 4), rendering=flat)
    assert p3d.render(app, at=0.5).size == (6, 4)
    assert (last_view(fake).camera.eye, last_view(fake).rendering) == ((30, 0, 6), flat)
    p3d.render(app, at=0.1, size=(9, 2), rendering=p3d.default_rendering)
    assert (last_view(fake).camera.eye, last_view(fake).rendering) == ((6, 0, 9), p3d.default_rendering)


def test_a_camera_is_fitted_to_the_shapes_and_the_aspect(fake):
    p3d.render(CUBE.move_x(x) for x in (100, 110))
    assert last_view(fake).camera == p3d.fit_camera([CUBE.move_x(100), CUBE.move_x(110)], 1000 / 700)


@pytest.mark.parametrize("views", [VIEW, [VIEW], (VIEW,), iter([VIEW]), {1: VIEW}.values()])
def test_views_come_alone_or_in_any_iterable(fake, views):
    p3d.render(views, size=(4, 4))
    assert replace(last_view(fake).camera, near=None, far=None) == CAMERA


@pytest.mark.parametrize(
    ("arguments", "keywords", "error", "words"),
    [
        ((CAMERA, CUBE), {}, TypeError, "swap"),
        (((CAMERA, [CUBE]),), {}, TypeError, "as two"),
        ((CUBE, (0, 0, 5)), {}, TypeError, "camera must be"),
        (([VIEW], CAMERA), {}, ValueError, "own camera"),
        ((p3d.picture3d(CAMERA, CUBE), CAMERA), {}, ValueError, "own camera"),
        (([VIEW, CUBE],), {}, TypeError, "p3d.View"),
        ((p3d.circle(p3d.red, 5),), {}, TypeError, "hud"),
        ((CUBE,), {"at": -1}, ValueError, "at must be"),
        ((CUBE,), {"rendering": "wireframe"}, TypeError, "Rendering"),
        ((CUBE,), {"size": (20_000, 5)}, p3d.LimitExceeded, "16,384"),
    ],
)
def test_a_wrong_argument_is_explained(fake, arguments, keywords, error, words):
    with pytest.raises(error, match=f"render.*{words}"):
        p3d.render(*arguments, **keywords)


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("é 猫.PNG", "PNG"), ("a.webp", "WEBP")])
def test_png_and_webp_keep_every_pixel(fake, folder, name, kind):
    p3d.save(folder / name, CUBE, size=(4, 3))
    with Image.open(folder / name) as image:
        assert (image.format, image.size) == (kind, (4, 3))
        assert (np.asarray(image) == INK).all()
    assert [file.name for file in folder.iterdir()] == [name]


def test_a_jpeg_lies_on_white(fake, folder):
    p3d.save(str(folder / "a.jpg"), CUBE, size=(8, 8))
    with Image.open(folder / "a.jpg") as image:
        assert image.getpixel((4, 4)) == pytest.approx((244, 224, 204), abs=2)


@pytest.mark.parametrize(
    ("name", "size", "error", "words"),
    [
        ("a.bmp", None, ValueError, r"\.png, \.jpg"),
        ("a", None, ValueError, r"\.png, \.jpg"),
        ("missing/a.png", None, ValueError, "missing does not exist"),
        ("folder.png", None, ValueError, "is a folder"),
        ("a.webp", (16_384, 1), p3d.LimitExceeded, "16,383"),
    ],
)
def test_a_path_that_will_not_do_is_told_before_rendering(fake, folder, name, size, error, words):
    (folder / "folder.png").mkdir()
    with pytest.raises(error, match=words):
        p3d.save(folder / name, CUBE, size=size)
    assert not fake.made


def test_a_failed_write_leaves_the_old_file_whole(fake, folder, monkeypatch):
    def fill_the_disk(image, stream, *arguments, **settings):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    (folder / "a.png").write_bytes(b"old")
    monkeypatch.setattr(Image.Image, "save", fill_the_disk)
    with pytest.raises(p3d.AssetError, match=r"a\.png: No space left"):
        p3d.save(folder / "a.png", CUBE, size=(4, 4))
    assert [file.read_bytes() for file in folder.iterdir()] == [b"old"]


@posix
def test_a_saved_file_has_ordinary_permissions_and_keeps_those_it_had(fake, folder):
    (folder / "ordinary").touch()
    p3d.save(folder / "a.png", CUBE, size=(4, 4))
    assert (folder / "a.png").stat().st_mode == (folder / "ordinary").stat().st_mode
    (folder / "a.png").chmod(0o640)
    p3d.save(folder / "a.png", CUBE, size=(4, 4))
    assert stat.S_IMODE((folder / "a.png").stat().st_mode) == 0o640


@posix
def test_saving_to_a_link_writes_what_it_points_at(fake, folder):
    (folder / "link.png").symlink_to("real.png")
    p3d.save(folder / "link.png", CUBE, size=(4, 4))
    assert (folder / "link.png").is_symlink()
    assert (folder / "real.png").read_bytes().startswith(b"\x89PNG")
