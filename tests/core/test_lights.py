"""Lights, fog, culling and shadow maps as the core hands them to a backend."""

import itertools
import pickle
import warnings

import numpy as np
import pytest

import p3d
from p3d_core._frame.compiler import FrameCompiler
from support.frames import CAMERA, ArrayAssets, drawn, new_compiler

FLOOR = p3d.plane("white", 40, 40)
BLOCK = p3d.cube("red", 2).move_y(1)


def compiled(shapes, camera=CAMERA, compiler=None, rendering=p3d.default_rendering):
    views = [p3d.View(camera, p3d.whole, shapes)]
    return (compiler or new_compiler()).compile(views, (640, 480), rendering).views[0]


def test_a_view_with_no_lights_gets_the_default_sun_without_shadows():
    view = compiled([BLOCK, p3d.point_light("white")])
    sun, lamp = view.lights
    assert (sun.kind, sun.color, sun.shadows, lamp.kind) == ("sun", (0.75, 0.75, 0.75), False, "point")
    assert sun.direction == pytest.approx(np.array([1, 1.3, 0.6]) / np.linalg.norm([1, 1.3, 0.6]))
    assert (view.ambient, view.fog) == ((0.25, 0.25, 0.25), None)
    assert compiled([BLOCK, p3d.sun(strength=0)]).lights == ()


def test_ambients_add_up_and_the_last_fog_wins():
    inner = p3d.cached3d([p3d.ambient(0.5, (255, 0, 51)), p3d.fog("red", 3, 4)])
    view = compiled([p3d.fog("blue", 1, 2), p3d.ambient(0.1), inner])
    assert view.ambient == pytest.approx((0.6, 0.1, 0.2))
    assert (view.fog.color, view.fog.start, view.fog.end) == ((255, 0, 0), 3, 4)


@pytest.mark.parametrize("wrap", [p3d.group3d, p3d.cached3d, lambda s: p3d.instances(s, [(0, 0, 0)])])
def test_lights_move_and_turn_with_their_group(wrap):
    spot = p3d.spot_light((255, 51, 0), (1, 0, 0), 20, 5).move(2, 0, 0)
    sun, lamp = compiled(wrap([spot, p3d.sun((1, 0, 0))]).scale(3).rotate(0, 0, 90).move(0, 0, 1)).lights
    assert sun.direction == pytest.approx((0, 1, 0)) == lamp.direction
    assert lamp.position == pytest.approx((0, 6, 1))
    assert (lamp.color, lamp.angle) == (pytest.approx((5, 1, 0)), 20)


def test_the_colours_of_instances_replace_those_of_their_lights():
    lights = [p3d.point_light("black", 5), p3d.ambient(0.5, "red")]
    colors = [(255, 0, 51), *[(0, 0, 0)] * 20, (0, 255, 0)]
    view = compiled(p3d.instances(lights, [(k, 0, 0) for k in range(22)], colors=colors))
    shining = {lamp.position.x: lamp.color for lamp in view.lights[1:]}
    assert shining == {0: pytest.approx((5, 0, 1)), 21: (0, 5, 0)}
    assert view.ambient == pytest.approx((0.5, 0.5, 0.1))


def test_an_antialiased_picture_with_no_perspective_gets_finer_shadows():
    views = [p3d.View(p3d.camera((4, 5, 6), (0, 0, 0), ortho=8), p3d.whole, [FLOOR, BLOCK, p3d.sun()])]
    frames = [new_compiler().compile(views, (640, 480), p3d.default_rendering, samples=n) for n in (1, 3)]
    plain, fine = (frame.views[0].lights[0].shadow_maps[0].texel for frame in frames)
    assert fine == pytest.approx(plain / 2)


@pytest.mark.parametrize("instanced", [False, True])
@pytest.mark.parametrize(("features", "limit"), [(set(), 16), ({"many_lamps"}, 256)])
def test_past_the_limit_the_lamps_nearest_to_what_is_seen_win_with_one_warning(instanced, features, limit):
    heights = np.random.default_rng(1).permutation(np.linspace(3, 40, 300))
    lamp, compiler = p3d.point_light("white"), FrameCompiler(ArrayAssets(), features)
    lamps = (
        p3d.instances(lamp, heights[:, None] * (0, 1, 0)) if instanced else [lamp.move_y(y) for y in heights]
    )
    camera = p3d.camera((0, 45, 0), (0, 0, 0), fov=5)
    with pytest.warns(p3d.P3dWarning, match=f"more than {limit} lamps") as caught:
        views = [compiled([FLOOR, lamps], camera, compiler) for _ in range(3)]
    assert len(caught) == 1
    assert [light.position.y for light in views[-1].lights[1:]] == pytest.approx(np.sort(heights)[:limit])


def test_a_spot_that_shines_away_is_the_first_to_go():
    away = p3d.spot_light("white", (0, 1, 0), strength=2).move_y(1)
    with pytest.warns(p3d.P3dWarning, match="more than 16"):
        view = compiled([FLOOR, away, [p3d.point_light("white").move(k / 9, 1, 0) for k in range(16)]])
    assert {light.kind for light in view.lights} == {"sun", "point"}


def test_only_the_sixteen_strongest_lamps_get_shadow_maps():
    lamps = [p3d.point_light("white", 1 + k, shadows=True).move_y(9) for k in range(20)]
    with pytest.warns(p3d.P3dWarning, match="16 lamps .* cast shadows"):
        view = compiled([FLOOR, BLOCK, lamps], compiler=FrameCompiler(ArrayAssets(), {"many_lamps"}))
    assert len(view.lights) == 21
    assert sorted(light.strength for light in view.lights if light.shadow_maps) == list(range(5, 21))


def test_a_lamp_that_is_nowhere_is_skipped_with_a_warning():
    with pytest.warns(p3d.P3dWarning, match="NaN"):
        assert len(compiled(p3d.point_light("white").move(np.nan, 0, 0)).lights) == 1


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: p3d.sun((0, 0, 0)), ValueError, "sun: direction"),
        (lambda: p3d.sun(strength=-1), ValueError, "sun: strength"),
        (lambda: p3d.point_light(5, "red"), TypeError, "point_light: color"),
        (lambda: p3d.spot_light("red", (0, -1, 0), 200), ValueError, "spot_light: angle"),
        (lambda: p3d.ambient("red", 1), TypeError, "ambient: "),
        (lambda: p3d.fog("red", 5, 5), ValueError, "end must be more than start"),
        (lambda: p3d.label3d("red", 5, 1), TypeError, "label3d: text"),
        (lambda: p3d.view_texture(CAMERA, [], (0, 5)), ValueError, "view_texture: size"),
        (lambda: p3d.view_texture(CAMERA, [], 9000), p3d.LimitExceeded, "limit"),
        (lambda: p3d.view_texture([], CAMERA, 9), TypeError, "view_texture: camera"),
    ],
)
def test_a_wrong_argument_is_named(make, error, words):
    with pytest.raises(error, match=words):
        make()


def test_lights_have_no_bounds_and_survive_pickling():
    scene = p3d.group3d([p3d.sun(), p3d.point_light("red").move(9, 9, 9), p3d.fog("red", 1, 2), BLOCK])
    assert scene.bounds() == ((-1, 0, -1), (1, 2, 1))
    again = pickle.loads(pickle.dumps(compiled(pickle.loads(pickle.dumps(scene)))))
    assert [light.kind for light in again.lights] == ["sun", "point"]


@pytest.mark.parametrize("seed", range(12))
def test_no_batch_with_a_corner_in_view_is_culled(seed):
    random = np.random.default_rng(seed)
    count = [1, 5, 700][seed % 3]
    off_centre = p3d.mesh("red", random.uniform(1, 3, (3, 3)), [(0, 1, 2)])
    shapes = [
        p3d.instances(
            off_centre, random.normal(0, 1, (count, 3)), rotations=random.uniform(0, 360, (count, 3))
        )
        .material(diffuse=k + 1)
        .rotate(*random.uniform(0, 360, 3))
        .move(*random.uniform(-40, 40, 3))
        for k in range(30 if count < 700 else 6)
    ]
    view = compiled(shapes, p3d.camera((0, 0, 0), random.normal(size=3), ortho=30 * (seed % 2), far=40))
    assert view.culled and len(view.culled) + len(view.batches) == len(shapes)
    for batch in view.culled:
        points = np.einsum("nij,vj->nvi", batch.matrices(), np.insert(batch.mesh.positions, 3, 1, axis=1))
        clip = np.insert(points, 3, 1, axis=2) @ (view.projection_matrix @ view.view_matrix).T
        assert (np.abs(clip[..., :3]) > clip[..., 3:]).any(axis=2).all()


def test_a_billboard_faces_each_camera_and_keeps_its_size():
    sign = p3d.cached3d(p3d.billboard(np.zeros((2, 2, 3), np.uint8), 2, 1)).rotate(10, 20, 30).scale(2)
    for eye in [(0, 0, 9), (9, 0, 0), (0, 9, 0), (-3, -4, 5)]:
        camera = p3d.camera(eye, (0, 0, 0), ortho=480)
        corners = [point for triangle, *_ in drawn(compiled(sign, camera)) for point in triangle]
        seen = {tuple(np.round(p3d.project(camera, p3d.Screen(640, 480), point), 5)) for point in corners}
        assert seen == set(itertools.product((-2, 2), (-1, 1)))


def test_a_still_scene_keeps_its_shadow_maps_and_a_moved_caster_renews_them():
    compiler, lights = new_compiler(), [p3d.sun(), p3d.point_light("white", shadows=True).move(2, 5, 0)]

    def keys(block):
        view = compiled([FLOOR, block, lights], compiler=compiler)
        return {shadow.key for light in view.lights for shadow in light.shadow_maps}

    first = keys(BLOCK)
    assert len(first) >= 2 and keys(BLOCK) == first
    assert not keys(BLOCK.move_x(0.1)) & first


def test_the_suns_texels_stay_fixed_in_the_world_as_the_camera_moves():
    wood = p3d.instances(BLOCK, [(x, 0, z) for x in range(-60, 60, 6) for z in range(-60, 60, 6)])
    point, fractions = np.array([1.234, 0, 2.345, 1]), {}
    for k in range(20):
        camera = p3d.camera((0.37 * k, 3, 9 - 0.21 * k), (np.sin(k), 0, -20))
        for shadow in compiled([FLOOR, wood, p3d.sun()], camera).lights[0].shadow_maps:
            fraction = (shadow.matrix @ point)[:2] % 1
            assert fraction == pytest.approx(fractions.setdefault(shadow.texel, fraction), abs=1e-6)
    sizes = np.array(sorted(fractions))
    assert len(sizes) > 1 and sizes[1:] / sizes[:-1] == pytest.approx(3)


@pytest.mark.parametrize(
    "thing", [BLOCK.glowing(), BLOCK.fade(0.4), BLOCK.material(additive=True), p3d.group3d([])]
)
def test_what_glows_or_is_faint_needs_no_shadow_map(thing):
    assert compiled([FLOOR, thing, p3d.sun()]).lights[0].shadow_maps == ()


@pytest.mark.parametrize("seed", range(10))
def test_wild_scenes_get_usable_shadow_maps(seed):
    random = np.random.default_rng(seed)

    def wild(count):
        return random.normal(size=count) * 10.0 ** random.choice([-30, -6, 0, 0, 0, 1, 6, 14, 30, 200], count)

    for _ in range(10):
        shapes = [p3d.cube("red", 1).scale(*wild(3)).move(*wild(3)) for _ in range(2)]
        shapes += [
            FLOOR,
            p3d.sphere("red", 1),
            p3d.sun(wild(3)),
            p3d.point_light("red", 1, True).move(*wild(3)),
        ]
        shapes.append(p3d.spot_light("red", wild(3), random.choice([0, 1, 49, 90]), 1, True).move_y(4))
        fov, ortho = random.choice([1e-3, 60, 179.9]), random.choice([0, 0, 1e-9, 9, 1e20])
        camera = p3d.camera(
            wild(3).clip(-1e30, 1e30), (0, 0, 0), fov=fov, ortho=ortho, far=1 + abs(wild(1)[0])
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", p3d.P3dWarning)
            lights = compiled(shapes, camera).lights
        for light in lights:
            assert len(light.shadow_maps) <= 6
            for shadow in light.shadow_maps:
                assert 8 <= min(shadow.size) <= max(shadow.size) <= 2048
                assert np.isfinite(shadow.matrix).all() and shadow.near < shadow.far


def test_a_view_texture_carries_its_frame_and_nesting_is_limited():
    scene = BLOCK
    for depth in range(9):
        scene = p3d.textured_cube(p3d.view_texture(CAMERA, scene, (32, 16)), 1)
        if depth == 0:
            inner = compiled(scene).batches[0].texture.frame
            assert (inner.size, inner.views[0].batches[0].triangle_count) == ((32, 16), 12)
    with pytest.raises(p3d.LimitExceeded, match="nested more than 8"):
        compiled(scene)


def test_moving_a_cached_translucent_group_keeps_its_mesh():
    glass = p3d.cached3d([BLOCK.fade(0.5), BLOCK.move_x(3).fade(0.3), p3d.sphere("red", 1).fade(0.2)])
    compiler = new_compiler()
    views = [compiled(glass.move(x, 0, 0).rotate(0, 9 * x, 0), compiler=compiler) for x in (0, 1)]
    first, second = ({batch.mesh.key for batch in view.batches} for view in views)
    assert first == second
    corners = np.array([triangle for triangle, *_ in drawn(views[1])]).reshape(-1, 3)
    expected = glass.move(1, 0, 0).rotate(0, 9, 0).bounds()
    assert np.array([corners.min(axis=0), corners.max(axis=0)]) == pytest.approx(np.array(expected), abs=1e-5)
