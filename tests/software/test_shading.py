"""The colour of a face: the lighting formula, sides, translucency and wireframe."""

import numpy as np
import pytest

import p3d
from support.raycast import cast, draw, face_normals, lit, soup, unit

CAMERA = p3d.camera((2, 2, 3), (0, 0, 0), fov=40)
FRONT = p3d.camera((0, 0, 5), (0, 0, 0), ortho=4)
SMOOTH, FLAT = p3d.Rendering(), p3d.Rendering(p3d.Shading.FLAT)
COLOR = (200, 120, 40)
TRIANGLES = p3d.sphere("white", 1, segments=8).triangles()
BALL = soup(TRIANGLES, COLOR, normals=TRIANGLES)
MATERIALS = [
    {},
    {"ambient": 2, "diffuse": 0.4},
    {"diffuse": 5},
    {"specular": 0.8},
    {"specular": 0.3, "roughness": 0.7},
    {"specular": 1, "roughness": 0.15},
]


def sheet(color, z):
    return p3d.plane(color, 9, 9).rotate(90, 0, 0).move_z(z)


def test_no_lighting_shows_the_colour_as_given():
    cast(TRIANGLES, CAMERA).check(draw(BALL.material(specular=1), CAMERA), COLOR, 0)


@pytest.mark.parametrize("camera", [CAMERA, p3d.camera((2, 2, 3), (0, 0, 0), ortho=2.5)])
@pytest.mark.parametrize("material", MATERIALS, ids=str)
def test_flat_and_smooth_shading_follow_the_formula(camera, material):
    hits, ball = cast(TRIANGLES, camera), BALL.material(**material)
    for rendering, normals in [
        (FLAT, face_normals(TRIANGLES)[hits.face]),
        (SMOOTH, unit(hits.mix(TRIANGLES))),
    ]:
        hits.check(draw(ball, camera, rendering=rendering), lit(COLOR, normals, hits.to_eye, **material), 1.5)


@pytest.mark.parametrize("scale", [1e-4, 1e6])
def test_lighting_is_the_same_at_any_scale(scale):
    camera = p3d.camera(CAMERA.eye * scale, (0, 0, 0), fov=40, near=scale / 10, far=scale * 10)
    hits = cast(TRIANGLES, CAMERA)
    expected = lit(COLOR, face_normals(TRIANGLES)[hits.face], hits.to_eye, specular=1)
    for shape in (BALL.scale(scale), soup(TRIANGLES * scale, COLOR)):
        hits.check(draw(shape.material(specular=1), camera, rendering=FLAT), expected, 1.5)


@pytest.mark.parametrize("scale", [(1.4, 0.5, 1), (-1, 1, 1), (1, -0.6, 1.2), (-1, -1, 1), (-1, -1, -1)])
def test_a_stretched_or_mirrored_shape_keeps_its_outside_and_its_normals(scale):
    order = slice(None, None, 1 if np.prod(scale) > 0 else -1)
    triangles = (TRIANGLES * scale)[:, order]
    hits, shape = cast(triangles, CAMERA), BALL.scale(*scale)
    hits.check(draw(shape, CAMERA, rendering=FLAT), lit(COLOR, face_normals(triangles)[hits.face]))
    hits.check(draw(shape, CAMERA, rendering=SMOOTH), lit(COLOR, unit(hits.mix(TRIANGLES[:, order] / scale))))


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_back_face_is_hidden_unless_two_sided_and_then_lit_with_its_normal_flipped(mirror):
    away = sheet(COLOR, 0).rotate(0, 180, 0).scale(mirror, 1, 1)
    assert (draw(away, FRONT, rendering=SMOOTH) == 255).all()
    for shape, rendering in [
        (away.material(two_sided=True), SMOOTH),
        (away, p3d.Rendering(backface_culling=False)),
    ]:
        assert np.abs(draw(shape, FRONT, rendering=rendering)[..., :3] - lit(COLOR, np.eye(3)[2])).max() < 0.6


@pytest.mark.parametrize("specular", [0, 0.7])
def test_glowing_and_lit_faces_keep_their_own_looks_side_by_side(specular):
    moved = TRIANGLES + np.array([0.6, 0, -0.3])
    shapes = [BALL.material(specular=specular), soup(moved, (10, 200, 90)).glowing(3)]
    hits = cast([*TRIANGLES, *moved], CAMERA)
    shaded = lit(COLOR, unit(hits.mix([*TRIANGLES, *TRIANGLES])), hits.to_eye, specular=specular)
    expected = np.where(hits.face[..., None] < len(TRIANGLES), shaded, (10, 200, 90))
    hits.check(draw(shapes, CAMERA, rendering=SMOOTH), expected, 1.5)


@pytest.mark.parametrize("specular", [0, 0.7])
def test_a_translucent_face_is_lit_and_then_mixed(specular):
    hits = cast(TRIANGLES, CAMERA)
    shaded = lit(COLOR, unit(hits.mix(TRIANGLES)), hits.to_eye, specular=specular)
    pixels = draw(BALL.material(specular=specular).fade(0.6), CAMERA, rendering=SMOOTH)
    hits.check(pixels, 0.6 * shaded + 0.4 * 255, 1.5)


@pytest.mark.parametrize("step", [1, -1])
def test_translucent_sheets_mix_back_to_front_in_either_list_order(step):
    shapes = [
        sheet("lime", -1).fade(0.5),
        sheet("white", 0),
        sheet("red", 1).fade(0.5),
        sheet("blue", 2).fade(0.25),
    ]
    expected = 0.75 * np.array([255, 127.5, 127.5]) + 0.25 * np.array([0, 0, 255])
    assert np.abs(draw(shapes[::step], FRONT)[..., :3] - expected).max() <= 1


def test_additive_faces_add_last_saturate_and_hide_behind_solid_ones():
    def light(color, z):
        return sheet(color, z).material(additive=True)

    shapes = [
        light((200, 40, 0), 1),
        light((200, 40, 0), 2).fade(0.5),
        light("white", -1),
        sheet((10, 20, 30), 0),
    ]
    assert (draw([*shapes, sheet("black", 3).fade(0.5)], FRONT) == (255, 70, 15, 255)).all()


def test_each_instance_has_its_own_place_and_colour():
    rng = np.random.default_rng(0)
    places, colors = rng.uniform(-1, 1, (9, 3)), rng.integers(0, 256, (9, 3))
    cube = p3d.cube("white", 0.5)
    triangles = (cube.triangles() + places[:, None, None]).reshape(-1, 3, 3)
    hits = cast(triangles, CAMERA)
    pixels = draw(p3d.instances(cube, places, colors=colors), CAMERA, rendering=SMOOTH)
    hits.check(pixels, lit(colors[hits.face // 12], face_normals(triangles)[hits.face]))


def test_wireframe_shows_the_outline_of_a_face_with_no_diagonal():
    square = p3d.plane("black", 11, 11).rotate(90, 0, 0)
    wires = p3d.Rendering(p3d.Shading.NO_LIGHTING, wireframe=True)
    expected = np.full((20, 20), 255)
    expected[4:16, 4:16], expected[5:15, 5:15] = 0, 255
    assert (
        draw(square, p3d.camera((0, 0, 5), (0, 0, 0), ortho=20), (20, 20), wires)[..., 0] == expected
    ).all()
