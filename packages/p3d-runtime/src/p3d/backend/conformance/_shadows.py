"""Tests of shadows, against exact shadow rays."""

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._formula import NIGHT, SUN, Source, lit
from p3d.backend.conformance._rays import SIZE, Size, expect, face_normals, inside, nearest
from p3d.backend.conformance._stage import COLOR, Stage
from p3d_core._geometry.arrays import Array

FLOOR = p3d.plane(COLOR, 12, 12)
CAMERA = p3d.camera((-1, 5, 4), (-0.5, 0, -0.3), fov=50)
LIGHTS = {
    "sun": SUN,
    "point": Source(12, (1.5, 3.5, 1)),
    "spot": Source(12, (1.5, 3.5, 1), (-0.6, -1, -0.4), angle=40),
    "wide spot": Source(12, (1.5, 3.5, 1), (0, -1, 0), angle=75),
}
each_light = pytest.mark.parametrize("light", LIGHTS.values(), ids=list(LIGHTS))
# Shadows are finer in a taller picture, and a narrow one is quick.
TALL = (40, 400)
# A shadow's edge may be this many pixels from the exact one.
_BLUR = 2


def _needs(stage: Stage, light: Source, *more: str) -> None:
    stage.needs("shadows", *more, *(() if light.position is None else ("lamps",)))


def _shining(light: Source, shadows: bool = True) -> list[p3d.Shape3d]:
    return [NIGHT, light.shape(shadows)]


def _check(
    stage: Stage,
    shapes: list[p3d.Shape3d],
    light: Source,
    camera: p3d.Camera,
    size: Size = SIZE,
    blur: int = _BLUR,
) -> None:
    triangles = p3d.group3d(shapes).triangles()
    hits = stage.cast(triangles, camera, size)
    normals = face_normals(triangles)[hits.face]
    way, distance, brightness = light.reaching(hits.point)
    hidden = nearest(triangles, hits.point + 1e-6 * normals, way, 0, distance, cull=False)[0] >= 0
    facing, reached = (normals * way).sum(axis=-1) > 0, brightness.any(axis=-1)
    dark = hidden | ~facing | ~reached
    clear = inside(dark, blur)
    assert (clear & hidden & facing & reached & (hits.face >= 0)).sum() > 30, "the shadow is out of sight"
    expected = np.where(
        dark[..., None], 0.25 * np.array(COLOR), lit(COLOR, normals, lights=[light], points=hits.point)
    )
    hits.check(stage.draw([shapes, _shining(light)], camera, size=size), expected, 2, where=clear)


def _from_above(x: float, z: float, ortho: float) -> p3d.Camera:
    """A camera that sees 4 units of floor from top to bottom."""
    return p3d.camera((x, 2, z), (x, 0, z), fov=90, ortho=ortho)


def _overhead(light: Source) -> Array:
    """A place between the light and the origin, higher than the eye of `_from_above`."""
    way = light.reaching(np.zeros(3))[0]
    return np.asarray(2.4 * way / way[1])


def _share_of_light(
    stage: Stage, shapes: list[p3d.Shape3d], light: Source, camera: p3d.Camera, size: Size
) -> Array:
    shadowed, open_ = (
        stage.draw([shapes, _shining(light, on)], camera, size=size)[..., 0] for on in (True, False)
    )
    result: Array = (shadowed - 0.25 * COLOR[0]) / (open_ - 0.25 * COLOR[0])
    return result


class Shadows:
    @each_light
    def test_a_shadow_falls_where_exact_rays_put_it(self, stage: Stage, light: Source) -> None:
        _needs(stage, light)
        _check(stage, [FLOOR, p3d.box(COLOR, 1.5, 0.3, 1.2).rotate(0, 25, 10).move_y(1.3)], light, CAMERA)

    def test_a_shadow_falls_right_under_an_orthographic_camera(self, stage: Stage) -> None:
        stage.needs("shadows")
        camera = p3d.camera(CAMERA.eye, CAMERA.target, ortho=5)
        _check(stage, [FLOOR, p3d.cube(COLOR, 1.2).move_y(1.3)], SUN, camera)

    @pytest.mark.parametrize("tower", [0, 300], ids=["flat", "with a tower"])
    def test_a_deep_orthographic_view_keeps_its_shadows(self, stage: Stage, tower: float) -> None:
        stage.needs("shadows")
        far_off = [p3d.box(COLOR, 1, 1 + tower, 1).move(0, 0.5, z) for z in (-900, 900)]
        shapes = [p3d.plane(COLOR, 2000, 2000), p3d.cube(COLOR, 1).move_y(0.5), *far_off]
        _check(stage, shapes, SUN, p3d.camera((-4, 1, -4), (0, 0, 0), ortho=2), (120, 100))

    @each_light
    def test_a_huge_thick_ground_takes_no_shadow_away(self, stage: Stage, light: Source) -> None:
        _needs(stage, light)
        ground = p3d.box(COLOR, 1e5, 1, 1e5).move_y(-0.5)
        _check(stage, [ground, p3d.box(COLOR, 1.5, 0.3, 1.2).move_y(1.3)], light, CAMERA)

    @pytest.mark.parametrize("beam", [None, (-0.4, -1, -0.3)], ids=["point", "spot"])
    def test_a_distant_lamp_casts_a_sharp_shadow(self, stage: Stage, beam: p3d.Vec3 | None) -> None:
        light = Source(5e4, (120, 300, 90), beam, angle=40)
        _needs(stage, light)
        _check(stage, [FLOOR, p3d.box(COLOR, 1.5, 0.3, 1.2).move_y(1.3)], light, CAMERA)

    def test_a_point_light_casts_shadows_all_around(self, stage: Stage) -> None:
        stage.needs("shadows", "lamps")
        posts = [p3d.cube(COLOR, 0.7).move(1.5, 0.35, 0).rotate(0, 72 * k + 45, 0) for k in range(5)]
        _check(stage, [FLOOR, *posts], Source(9, (0, 1.3, 0)), p3d.camera((0, 6, 0.5), (0, 0, 0)))

    @each_light
    def test_what_is_off_screen_still_casts_a_shadow(self, stage: Stage, light: Source) -> None:
        _needs(stage, light)
        slab = p3d.box(COLOR, 0.8, 0.1, 0.7).move(*_overhead(light))
        _check(stage, [FLOOR, slab], light, _from_above(0, 0, 0))

    @each_light
    def test_a_shadow_leaves_no_gap_at_the_feet(self, stage: Stage, light: Source) -> None:
        _needs(stage, light)
        wall = p3d.box(COLOR, 0.05, 1, 4).move_y(0.5)
        _check(stage, [FLOOR, wall], light, p3d.camera((-3, 2, 0), (0, 0, 0)), TALL, blur=8)

    @pytest.mark.parametrize("degrees", [4, 15])
    def test_a_floor_has_no_acne_under_a_low_sun(self, stage: Stage, degrees: float) -> None:
        stage.needs("shadows")
        rise = np.tan(np.radians(degrees))
        # Thick, and tilted, so that it has to be drawn among the casters.
        slab = p3d.box(COLOR, 40, 1, 40).move_y(-0.5).rotate(0.5, 0, 0)
        post = p3d.box(COLOR, 0.5, 3, 1.5).move(4, 1.4, 0)
        _check(stage, [slab, post], Source(0.6 / rise, direction=(1, rise, 0.1)), CAMERA)

    @each_light
    def test_a_sphere_has_no_acne(self, stage: Stage, light: Source) -> None:
        _needs(stage, light)
        ball, camera = p3d.sphere(COLOR, 1), p3d.camera((0.5, 1.5, 3), (0, 0, 0), fov=40)
        unshadowed = stage.draw([ball, _shining(light, False)], camera)
        # Where the light only grazes, the flat faces of a smooth shape do shade each other.
        bright = (unshadowed[..., 0] > 0.4 * COLOR[0]) & (unshadowed[..., 2] < 255)
        assert bright.sum() > 500
        expect(stage.draw([ball, _shining(light)], camera), unshadowed, 2, bright)

    def test_each_light_is_hidden_alone(self, stage: Stage) -> None:
        stage.needs("shadows", "chosen_shadows")
        roof, low = (
            p3d.box(COLOR, 30, 0.1, 30).move_y(3),
            Source(0.5, direction=(0, 1, 1), color=(0, 255, 255)),
        )
        pixels = stage.draw([FLOOR, roof, SUN.shape(True), low.shape(False)], _from_above(0, 0, 0))
        expect(pixels, lit(COLOR, np.array([0.0, 1, 0]), lights=[low]), 1.5)

    def test_what_glows_or_is_faint_casts_no_shadow(self, stage: Stage) -> None:
        stage.needs("shadows")
        roof = p3d.box(COLOR, 30, 0.1, 30).move_y(3)
        faint = [] if "tinted_shadows" in stage.features else [roof.fade(0.3)]
        for clear in (roof.glowing(), roof.material(additive=True), *faint):
            pixels = stage.draw([FLOOR, clear, SUN.shape(True)], _from_above(0, 0, 0))
            expect(pixels, lit(COLOR, np.array([0.0, 1, 0])), 1.5)

    def test_light_passes_through_the_holes_of_a_cut_out(self, stage: Stage) -> None:
        stage.needs("shadows", "textures")
        image = p3d.texture(np.array([[(9, 9, 9, 255), (9, 9, 9, 0)]], np.uint8), smooth=False)
        roof = p3d.textured_quad(image, (-5, 3, -5), (5, 3, -5), (5, 3, 5), (-5, 3, 5))
        pixels = stage.draw([FLOOR, roof, p3d.sun((0, 1, 0))], _from_above(0, 0, 0))
        expect(pixels[:, : 48 - _BLUR], 0.25 * np.array(COLOR), 1.5)
        expect(pixels[:, 48 + _BLUR :], COLOR, 1.5)

    @each_light
    def test_a_shadow_has_a_soft_edge(self, stage: Stage, light: Source) -> None:
        _needs(stage, light, "soft_shadows")
        slab = p3d.box(COLOR, 3, 0.05, 1).move_z(0.5).rotate(0, 10, 0).move(*_overhead(light))
        camera = p3d.camera((0, 2, 0), (0, 0, 0), fov=30)
        share = _share_of_light(stage, [FLOOR, slab], light, camera, TALL)
        assert share[0].min() > 0.98, "the shadow reaches too far"
        assert share[-1].max() < 0.02, "the shadow is missing"
        assert (((share > 0.1) & (share < 0.9)).sum(axis=0) >= 1).all(), "it goes from light to dark at once"

    @pytest.mark.parametrize("ortho", [0, 4])
    @each_light
    def test_a_shadow_does_not_shimmer_as_the_camera_moves(
        self, stage: Stage, light: Source, ortho: float
    ) -> None:
        _needs(stage, light)
        shapes = [
            FLOOR,
            p3d.box(COLOR, 0.6, 0.1, 0.5).rotate(0, 33, 0).move(*_overhead(light)),
            _shining(light),
        ]
        first = stage.draw(shapes, _from_above(0, 0, ortho))
        assert first[36, 48, 0] == pytest.approx(0.25 * COLOR[0], abs=1)
        floor = stage.cast(FLOOR.triangles(), _from_above(0, 0, ortho)).point
        off_the_rim = inside(light.reaching(floor)[2].any(axis=-1), 1)
        # By whole pixels, so that each shows a point of the floor that another did.
        for n in (1, 4, 11):
            moved = stage.draw(shapes, _from_above(n * 4 / 72, n * 4 / 72, ortho))
            expect(moved[:-n, :-n], first[n:, n:], 3, off_the_rim[n:, n:])

    @pytest.mark.parametrize("thickness", [0, 1])
    def test_a_small_thing_on_a_huge_floor_has_a_sharp_shadow(self, stage: Stage, thickness: float) -> None:
        stage.needs("any_scale")
        floor = p3d.box(COLOR, 1e4, 1, 1e4).move_y(-0.5) if thickness else p3d.plane(COLOR, 1e4, 1e4)
        things = [p3d.box(COLOR, 0.09, 0.03, 0.09).move_y(0.07), p3d.cube(COLOR, 50).move(900, 25, -3000)]
        _check(stage, [floor, *things], SUN, p3d.camera((-0.1, 0.12, 0.3), (-0.03, 0.03, 0)), (160, 200), 3)

    @pytest.mark.parametrize("distance", [1e4, 1e6])
    def test_the_far_end_of_a_cached_shape_does_not_shadow_itself(
        self, stage: Stage, distance: float
    ) -> None:
        stage.needs("any_scale", "shadows")

        def drawn(place: p3d.Vec3) -> Array:
            part = p3d.group3d([FLOOR, p3d.cube("red", 1).move_y(0.5)]).move(place)
            shapes = p3d.cached3d([part, p3d.cube("red", 1).move_y(-3)])
            return stage.draw([shapes, p3d.sun()], p3d.camera(place + p3d.Vec3(-2, 2.5, -3), place))

        near, far = drawn(p3d.Vec3(0, 0, 0)), drawn(p3d.Vec3(1, 1, 1) * distance)
        assert (np.abs(near - far).max(axis=2) > 40).mean() < 0.01

    def test_a_translucent_face_casts_a_tinted_shadow(self, stage: Stage) -> None:
        stage.needs("tinted_shadows")
        pane = p3d.plane((255, 0, 0), 2, 2).move(-3, 3, 0)
        scene = [p3d.plane("white", 12, 12), p3d.sun((-1, 1, 0), strength=1), p3d.ambient(0)]
        camera, full = p3d.camera((0, 2, 0), (0, 0, 0), ortho=1), 255 * np.sqrt(0.5)
        # The share 1 − alpha passes as it is. Of the rest, a clearer pane lets more of its own colour through.
        red, green, blue, _ = stage.draw([scene, pane.fade(0.6)], camera)[36, 48]
        assert green == blue == pytest.approx(0.4 * full, abs=2)
        assert 0.5 * full < red < 0.9 * full
        red, green, blue, _ = stage.draw([scene, pane.glassy(1.5)], camera)[36, 48]
        assert green == blue == 0
        assert 0.7 * full < red < full
