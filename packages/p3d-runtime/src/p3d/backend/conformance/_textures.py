"""Tests of texture sampling, billboards, labels and view textures."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import NIGHT, lit
from p3d.backend.conformance._rays import expect, inside
from p3d.backend.conformance._stage import COLOR, CORNER, FRONT, UNLIT, Stage, sheet, soup
from p3d_core._geometry.arrays import Array

FLOOR = np.array([[(-2, 0, -2), (-2, 0, 2), (2, 0, 2)], [(-2, 0, -2), (2, 0, 2), (2, 0, -2)]], float)
UVS = FLOOR[..., ::2] / 4 + 0.5
# One unit is one pixel.
PIXELS = p3d.camera((0, 0, 5), (0, 0, 0), ortho=72)


def noise(height: int, width: int) -> Array:
    return np.random.default_rng(height).integers(0, 256, (height, width, 3), np.uint8)


def texel(image: Array, x: Array, y: Array, repeat: bool) -> Array:
    height, width = image.shape[:2]
    x, y = (x % width, y % height) if repeat else (x.clip(0, width - 1), y.clip(0, height - 1))
    result: Array = image[y.astype(int), x.astype(int)].astype(float)
    return result


def bilinear(image: Array, uv: Array, repeat: bool = False) -> Array:
    (x, y), (s, t) = np.divmod(np.moveaxis(uv * image.shape[1::-1] - 0.5, -1, 0), 1)
    corners = [(0, 0, (1 - s) * (1 - t)), (1, 0, s * (1 - t)), (0, 1, (1 - s) * t), (1, 1, s * t)]
    return np.asarray(sum(texel(image, x + i, y + j, repeat) * share[..., None] for i, j, share in corners))


def nearest(image: Array, uv: Array, repeat: bool = False) -> tuple[Array, Array]:
    """The nearest texels, and a mask of where rounding could not choose another."""
    at = uv * image.shape[1::-1]
    x, y = np.moveaxis(np.floor(at), -1, 0)
    return texel(image, x, y, repeat), np.asarray((np.abs(at % 1 - 0.5) < 0.48).all(axis=-1))


def _filling(source: p3d.Texture | Array) -> p3d.Shape3d:
    """A texture that just fills the view of `PIXELS`."""
    return p3d.textured_quad(source, (-48, 36, 0), (48, 36, 0), (48, -36, 0), (-48, -36, 0))


class Textures:
    @pytest.mark.parametrize("repeat", [False, True])
    def test_nearest_texels_are_right_in_perspective(self, stage: Stage, repeat: bool) -> None:
        stage.needs("textures")
        image, uvs, hits = noise(3, 5), UVS * 2 - 0.6, stage.cast(FLOOR, CORNER)
        source = p3d.texture(image, smooth=False, repeat=repeat, mipmaps=False)
        expected, clear = nearest(image, hits.mix(uvs), repeat)
        hits.check(stage.draw(soup(FLOOR, uvs=uvs, texture=source), CORNER, UNLIT), expected, where=clear)

    @pytest.mark.parametrize("repeat", [False, True])
    def test_a_smooth_texture_is_bilinear_on_a_clipped_face(self, stage: Stage, repeat: bool) -> None:
        stage.needs("textures")
        camera = p3d.camera((0.3, 0.6, 1), (0, 0, 0))
        image, uvs, hits = noise(4, 3), UVS * 2 - 0.6, stage.cast(FLOOR, camera)
        shape = soup(FLOOR, uvs=uvs, texture=p3d.texture(image, smooth=True, repeat=repeat, mipmaps=False))
        hits.check(stage.draw(shape, camera, UNLIT), bilinear(image, hits.mix(uvs), repeat), 3)

    def test_a_texture_at_its_own_size_is_copied_with_row_0_on_top(self, stage: Stage) -> None:
        stage.needs("textures", "sharp_edges")
        expect(stage.draw(_filling(noise(72, 96)), PIXELS, UNLIT), noise(72, 96), 2)

    def test_a_texture_multiplies_the_colour_and_is_lit(self, stage: Stage) -> None:
        stage.needs("textures")
        image, hits = noise(3, 3), stage.cast(FLOOR, CORNER)
        shape = soup(FLOOR, COLOR, uvs=UVS, texture=p3d.texture(image, mipmaps=False))
        expected = lit(bilinear(image, hits.mix(UVS)) * COLOR / 255, np.array([0.0, 1, 0]))
        hits.check(stage.draw(shape, CORNER), expected, 3)

    def test_a_cut_out_shows_what_is_behind_its_holes(self, stage: Stage) -> None:
        stage.needs("textures")
        image = np.array([[(255, 0, 0, 255), (0, 255, 0, 0)]], np.uint8)
        pixels = stage.draw([_filling(image), sheet("blue", -1).scale(30, 30, 1)], PIXELS, UNLIT)
        expect(pixels[:, :47], (255, 0, 0), 2)
        expect(pixels[:, 49:], (0, 0, 255))

    def test_a_texture_with_partial_alpha_blends(self, stage: Stage) -> None:
        stage.needs("textures", "translucency")
        pixels = stage.draw(_filling(np.array([[(*COLOR, 102)]], np.uint8)), PIXELS, UNLIT)
        expect(pixels, 0.4 * np.array(COLOR) + 0.6 * 255, 1.5)

    def test_a_shrunken_texture_shows_the_mean_of_the_texels_in_each_pixel(self, stage: Stage) -> None:
        stage.needs("textures", "mipmaps")
        image = noise(288, 384)
        means = image.reshape(72, 4, 96, 4, 3).mean(axis=(1, 3))
        expect(stage.draw(_filling(image), PIXELS, UNLIT), means, 3)

    def test_a_distant_checker_is_grey_and_does_not_sparkle(self, stage: Stage) -> None:
        stage.needs("textures", "mipmaps")
        floor = soup(FLOOR * 100, uvs=UVS * 400, texture=p3d.checker("black", "white"))
        expect(stage.draw(floor, p3d.camera((0, 2, 0), (0, 2, -1)), UNLIT)[38:48], (127.5,) * 3, 3)

    @pytest.mark.parametrize("smooth", [False, True])
    @pytest.mark.parametrize("cell", [(1, 1), (2, 0)], ids=str)
    def test_a_floor_tiled_from_one_cell_of_an_atlas_shows_no_other_at_a_low_angle(
        self, stage: Stage, cell: tuple[int, int], smooth: bool
    ) -> None:
        stage.needs("textures")
        cells = np.full((3, 3, 3), (0, 255, 255), np.uint8)
        cells[cell[::-1]] = COLOR
        atlas = p3d.texture(cells.repeat(16, 0).repeat(16, 1), smooth=smooth, tiles=(3, 3))
        tile = soup(FLOOR, uvs=(UVS + cell) / 3, texture=atlas)
        floor = p3d.instances(tile, [(4 * x, 0, 4 * z) for x in range(-5, 6) for z in range(-9, 2)])
        camera = p3d.camera((0.3, 0.7, 1), (1, 0, -6))
        hits = stage.cast(FLOOR * 11 + (0, 0, -16), camera)
        hits.check(stage.draw(floor, camera, UNLIT), COLOR)

    @pytest.mark.parametrize("eye", [(0, 0, 5), (-4, 2, -1), (0, 5, 0)], ids=str)
    def test_a_billboard_is_unlit_upright_and_faces_the_camera(
        self, stage: Stage, eye: tuple[float, float, float]
    ) -> None:
        stage.needs("textures")
        image = noise(2, 2)
        board = p3d.billboard(p3d.texture(image, smooth=False), 40, 20).rotate(30, 50, 10)
        expected = np.full((72, 96, 3), 255)
        expected[26:46, 28:68] = image.repeat(10, 0).repeat(20, 1)
        pixels = stage.draw([board, NIGHT], p3d.camera(eye, (0, 0, 0), ortho=72))
        expect(pixels, expected, where=inside(expected.sum(axis=-1), 1))

    def test_a_label_reads_the_same_from_every_side(self, stage: Stage) -> None:
        stage.needs("textures", "translucency")
        shapes = [p3d.label3d(COLOR, "L", 60), NIGHT]
        pixels = stage.draw(shapes, PIXELS)
        rows, columns = np.nonzero((np.abs(pixels[..., :3] - COLOR) <= 2).all(axis=-1))
        # A capital is about 0.7 of the font's size, and an L has its ink to the left and at the bottom.
        assert 36 <= np.ptp(rows) <= 46
        assert rows.mean() > (rows.min() + rows.max()) / 2 + 2
        assert columns.mean() < (columns.min() + columns.max()) / 2 - 2
        expect(stage.draw(shapes, p3d.camera((-3, 2, -4), (0, 0, 0), ortho=72)), pixels, 3)

    def test_a_view_texture_shows_what_its_camera_sees_in_each_frame(self, stage: Stage) -> None:
        stage.needs("textures")
        for camera in (CORNER, FRONT):
            cube = p3d.cube(COLOR, 1).move(0.7, 0.6, 0)
            monitor = _filling(p3d.view_texture(camera, [cube.glowing(), p3d.background("blue")], (96, 72)))
            pixels = stage.draw(monitor.glowing(), PIXELS)
            stage.cast(cube.triangles(), camera).check(pixels, COLOR, 2, background=(0, 0, 255))

    @pytest.mark.parametrize("wire", [2, 12])
    @pytest.mark.parametrize("pixels", [64, 24])
    def test_a_cut_out_covers_as_much_in_the_distance(self, stage: Stage, pixels: int, wire: int) -> None:
        stage.needs("cutout_coverage")
        fence = np.zeros((512, 512, 4), np.uint8)
        fence[..., 3] = 255 * (np.indices((512, 512)) % 16 < wire).any(axis=0)
        quad = p3d.textured_quad(fence, (-1, 1, 0), (1, 1, 0), (1, -1, 0), (-1, -1, 0))
        drawn = stage.draw(quad, p3d.camera((0, 0, 3), (0, 0, 0), ortho=2 * 72 / pixels), UNLIT)
        covered = (255 - drawn[..., 0]).sum() / 255 / pixels**2
        assert covered == pytest.approx(fence[..., 3].mean() / 255, abs=0.04)
