"""Which texels a pixel reads."""

import numpy as np
import pytest

import p3d
from support.raycast import cast, draw, lit, soup

FLOOR = np.array([[(-2, 0, -2), (-2, 0, 2), (2, 0, 2)], [(-2, 0, -2), (2, 0, 2), (2, 0, -2)]], float)
UVS = FLOOR[..., ::2] / 4 + 0.5
ABOVE = p3d.camera((1, 2, 3), (0, 0, 0))
STANDING_ON_IT = p3d.camera((0.3, 0.6, 1), (0, 0, 0))


def noise(height, width):
    return np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)


def texel(image, x, y, repeat):
    height, width = image.shape[:2]
    x, y = (x % width, y % height) if repeat else (x.clip(0, width - 1), y.clip(0, height - 1))
    return image[y.astype(int), x.astype(int)].astype(float)


def bilinear(image, uv, repeat=False):
    (x, y), (s, t) = np.divmod(np.moveaxis(uv * image.shape[1::-1] - 0.5, -1, 0), 1)
    corners = [(0, 0, (1 - s) * (1 - t)), (1, 0, s * (1 - t)), (0, 1, (1 - s) * t), (1, 1, s * t)]
    return sum(texel(image, x + i, y + j, repeat) * share[..., None] for i, j, share in corners)


def nearest(image, uv, repeat=False):
    """The texels, and where the choice is clear."""
    at = uv * image.shape[1::-1]
    return texel(image, *np.moveaxis(np.floor(at), -1, 0), repeat), (np.abs(at % 1 - 0.5) < 0.48).all(axis=-1)


def facing(source, width, height, size):
    """A texture over so many pixels in the middle of the frame."""
    x, y = width / 2, height / 2
    quad = p3d.textured_quad(source, (-x, y, 0), (x, y, 0), (x, -y, 0), (-x, -y, 0))
    return draw(quad, p3d.camera((0, 0, 1), (0, 0, 0), ortho=size[1]), size)[..., :3]


@pytest.mark.parametrize("camera", [ABOVE, STANDING_ON_IT, p3d.camera((1, 2, 3), (0, 0, 0), ortho=4)])
@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (4, 4), (7, 3)])
@pytest.mark.parametrize("repeat", [False, True])
def test_nearest_and_bilinear_texels_are_right_in_perspective(camera, shape, repeat):
    image, uvs, hits = noise(*shape), UVS * 2 - 0.6, cast(FLOOR, camera)

    def picture(smooth):
        source = p3d.texture(image, smooth=smooth, repeat=repeat, mipmaps=False)
        return draw(soup(FLOOR, uvs=uvs, texture=source), camera)

    hits.check(picture(True), bilinear(image, hits.mix(uvs), repeat), 3)
    expected, clear = nearest(image, hits.mix(uvs), repeat)
    hits.check(picture(False), expected, 0, where=clear)


@pytest.mark.parametrize("smooth", [False, True])
@pytest.mark.parametrize("shape", [(1, 1), (37, 101), (2, 4099)])
def test_a_texture_at_its_own_size_is_copied_exactly(shape, smooth):
    image = noise(*shape)
    assert (facing(p3d.texture(image, smooth=smooth), *shape[::-1], shape[::-1]) == image).all()


@pytest.mark.parametrize("shrink", [2, 4, 16, 64])
def test_a_shrunken_texture_shows_the_mean_of_the_texels_in_each_pixel(shrink):
    image, n = noise(64, 64), 64 // shrink
    means = image.reshape(n, shrink, n, shrink, 3).mean(axis=(1, 3))
    assert np.abs(facing(image, n, n, (n, n)) - means).max() <= 2


def test_between_two_mipmap_levels_both_are_mixed():
    image = noise(48, 48)
    uv = np.stack(np.meshgrid(*[(np.arange(16) + 0.5) / 16] * 2), axis=-1)
    fine, coarse = (bilinear(image.reshape(48 // k, k, -1, k, 3).mean(axis=(1, 3)), uv) for k in (2, 4))
    assert np.abs(facing(image, 16, 16, (16, 16)) - (fine + (coarse - fine) * np.log2(1.5))).max() <= 2.5


def test_a_strongly_magnified_texture_stays_within_two_levels():
    """Opposite corners alike are the worst case for the rounding of the weights."""
    image = np.uint8([[(0, 255, 90), (255, 0, 90)], [(255, 0, 90), (0, 255, 90)]])
    uv = (np.dstack(np.indices((300, 300))[::-1]) + 0.5) / 300
    pixels = facing(p3d.texture(image, smooth=True), 300, 300, (300, 300))
    assert np.abs(pixels[..., :3] - bilinear(image, uv)).max() <= 2


def test_a_distant_checker_is_grey_and_does_not_sparkle():
    floor = soup(FLOOR * 500, uvs=UVS * 2000, texture=p3d.checker("black", "white"))
    assert np.abs(draw(floor, p3d.camera((0, 2, 0), (0, 2, -1)))[38:48, :, :3] - 127.5).max() <= 2


@pytest.mark.parametrize("cell", [1, 5, 16])
@pytest.mark.parametrize("distance", [0.2, 1, 6])
def test_the_cells_of_an_atlas_never_mix(cell, distance):
    colors, camera = noise(2, 3) // 2, p3d.camera((distance, distance, 3 * distance), (0, 0, 0), fov=40)
    atlas = p3d.texture(colors.repeat(cell, 0).repeat(cell, 1), tiles=(3, 2))
    for row, column in np.ndindex(2, 3):
        pixels = draw(soup(FLOOR, uvs=(UVS + np.array([column, row])) / (3, 2), texture=atlas), camera)[
            ..., :3
        ]
        shown = pixels[(pixels != 255).any(axis=-1)]
        assert np.unique(shown, axis=0).tolist() == [colors[row, column].tolist()]


@pytest.mark.parametrize("step", [1, -1])
def test_cut_outs_show_what_is_behind_their_holes_and_hide_the_rest(step):
    def layer(color, holes, y):
        image = np.dstack([np.full((2, 2, 3), color), 255 * np.array(holes)]).astype(np.uint8)
        return soup(FLOOR, uvs=UVS, texture=p3d.texture(image, smooth=False)).move_y(y)

    glass = p3d.plane("black", 4, 4).fade(0.6).move_y(-2)
    shapes = [layer((255, 0, 0), [[1, 0], [1, 0]], 0), layer((0, 0, 255), [[1, 1], [0, 0]], -1), glass]
    pixels = draw(shapes[::step], p3d.camera((0, 5, 0), (0, 0, 0), up=(0, 0, -1), ortho=4), (2, 2))
    assert pixels[..., :3].tolist() == [[[255, 0, 0], [0, 0, 255]], [[255, 0, 0], [102, 102, 102]]]


def test_the_colour_of_a_hole_does_not_bleed_into_the_rim_of_a_cut_out():
    pixels = facing(np.array([[(255, 0, 0, 255), (0, 255, 0, 0)]], np.uint8), 40, 4, (40, 4))
    assert (pixels[:, :20] == (255, 0, 0)).all()
    assert (pixels[:, 20:] == 255).all()


def test_a_texture_with_partial_alpha_blends():
    pixels = facing(np.array([[(200, 100, 0, 102)]], np.uint8), 4, 4, (4, 4))
    assert np.abs(pixels - (0.4 * np.array([200, 100, 0]) + 0.6 * 255)).max() <= 1


def test_colour_vertex_colours_and_texture_multiply_and_are_lit():
    image, colors, hits = noise(3, 3), UVS[..., [0, 1, 0]] * 200 + 55, cast(FLOOR, ABOVE)
    shape = soup(FLOOR, (255, 128, 200), uvs=UVS, colors=colors, texture=p3d.texture(image, mipmaps=False))
    product = bilinear(image, hits.mix(UVS)) * hits.mix(colors) * (255, 128, 200) / 255**2
    hits.check(draw(shape, ABOVE, rendering=p3d.Rendering()), lit(product, np.eye(3)[1]), 2)
