import numpy as np
import pytest
from PIL import Image

import p3d
import p3d.backend
from support.frames import area_vectors, view_of

GREY = np.arange(6, dtype=np.uint8).reshape(2, 3)


def batch_of(src, **keywords):
    (batch,) = view_of(p3d.textured_cube(src, 1), **keywords).batches
    return batch


@pytest.mark.parametrize("src", [GREY, np.dstack([GREY] * 3), np.asfortranarray(GREY), Image.fromarray(GREY)])
def test_arrays_and_images_become_the_same_pixels(src):
    assert np.array_equal(batch_of(src).texture.bitmap.pixels, np.dstack([GREY] * 3 + [np.full((2, 3), 255)]))


def test_a_checker_starts_with_its_first_colour():
    pixels = batch_of(p3d.checker((9, 0, 0), (4, 0, 0), 3)).texture.bitmap.pixels
    step = len(pixels) // 3
    assert pixels[::step, ::step, 0].tolist() == [[9, 4, 9], [4, 9, 4], [9, 4, 9]]


def test_a_cube_shows_the_image_upright_and_never_mirrored():
    for face in p3d.textured_cube(GREY, 1).polygons():
        at = dict(zip(face.uvs, face.points, strict=True))
        right, up = at[1, 0] - at[0, 0], at[0, 0] - at[0, 1]
        assert right.cross(up) == face.normals[0] == sum(face.points) / 2
        assert up == (0, 1, 0) or face.normals[0].y


def test_a_quad_is_two_sided_and_faces_its_reader():
    corners = (0, 1, 0), (1, 1, 0), (1, 0, 0), (0, 0, 0)
    quad = p3d.textured_quad(GREY, *corners)
    (face,) = quad.polygons()
    assert [face.uvs[face.points.index(corner)] for corner in corners] == [(0, 0), (1, 0), (1, 1), (0, 1)]
    assert face.material.two_sided
    assert area_vectors(quad.triangles()).sum(axis=0).tolist() == [0, 0, 1]


@pytest.mark.parametrize(("alpha", "blend"), [(255, "opaque"), (0, "cutout"), (254, "blend")])
def test_alpha_decides_how_it_is_drawn(alpha, blend):
    assert batch_of(np.array([[(9, 9, 9, 255), (9, 9, 9, alpha)]], np.uint8)).blend == blend


def test_smoothing_follows_the_rendering_unless_it_is_given():
    sharp = p3d.Rendering(smooth_textures=False)
    assert batch_of(GREY).texture.smooth
    assert not batch_of(GREY, rendering=sharp).texture.smooth
    assert batch_of(p3d.texture(GREY, smooth=True), rendering=sharp).texture.smooth


def test_only_the_shapes_that_leave_the_image_repeat_it():
    def repeats(src):
        corners = [[((0, 0, 0), (0, 0)), ((1, 0, 0), (u, 0)), ((0, 1, 0), (0, 1))] for u in (1, 3)]
        batches = view_of([p3d.textured_polygon3d(src, each) for each in corners]).batches
        return [(batch.mesh.uvs.max(), batch.texture.repeat) for batch in batches]

    assert repeats(GREY) == [(1, False), (3, True)]
    assert repeats(p3d.texture(GREY, repeat=False)) == [(1, False), (3, False)]


@pytest.mark.parametrize("cell", [1, 4, 7, 12])
def test_the_cells_of_an_atlas_never_mix(cell):
    atlas = np.kron(GREY * 50, np.ones((cell, cell), np.uint8))
    levels = batch_of(p3d.texture(atlas, tiles=(3, 2))).texture.levels()
    assert levels[-1].shape == (2, 3, 1, 1, 4)
    assert all((level[..., 0] == GREY[:, :, None, None] * 50).all() for level in levels)


@pytest.mark.parametrize("size", [(1, 9), (16, 16), (37, 22), (255, 3)])
def test_mipmaps_keep_the_mean(size):
    pixels = np.random.default_rng(5).integers(0, 256, size, np.uint8)
    for level in batch_of(pixels).texture.levels():
        assert level[..., 0].mean() == pytest.approx(pixels.mean(), abs=1.5)


def test_names_and_paths_are_resolved_when_the_shape_is_made(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    from_file = p3d.textured_cube("wall.png", 1)
    named = p3d.textured_cube(p3d.embedded_texture("resolved early", "AAAA"), 1)
    monkeypatch.chdir(tmp_path.parent)
    p3d.embedded_texture("resolved early", "AQEB")
    assert from_file.polygons()[0].texture == p3d.texture(tmp_path / "wall.png")
    assert named.polygons()[0].texture._source.data == bytes(3)
    assert (p3d.embedded("resolved early"), p3d.embedded("never given")) == ("AQEB", None)


@pytest.mark.parametrize("own", [None, False, True])
def test_a_hud_image_follows_the_rendering_unless_its_texture_says(own):
    hud = p3d.hud(p3d.image(20, 10, p3d.texture(np.uint8([[0, 255]]), smooth=own)))
    with p3d.Canvas((20, 10), "software") as canvas:
        for smooth in (True, False, True):
            levels = set(canvas.draw(hud, rendering=p3d.Rendering(smooth_textures=smooth))[5, :, 0].tolist())
            assert (levels != {0, 255}) == (smooth if own is None else own)


def test_premultiplying_rounds_every_level_to_the_nearest():
    level, alpha = np.indices((256, 256))
    pixels = np.dstack([level, 255 - level, level // 2, alpha]).astype(np.uint8)
    expected = np.dstack([np.rint(pixels[..., :3] * (alpha / 255)[..., None]), alpha])
    assert (p3d.backend.Sampler(p3d.backend.Bitmap.of(pixels)).levels()[0][0, 0] == expected).all()
