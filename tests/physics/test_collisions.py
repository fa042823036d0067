"""Bodies collide as they look, and say what they met."""

import math

import numpy as np
import pytest
from pytest import approx

import p3d
from p3d_physics import Body, Physics
from support.worlds import BALL, CUBE, FLOOR, G, bowl, down, history

SOLIDS = {
    "box": p3d.box("red", 1, 2, 3),
    "textured": p3d.textured_cube(p3d.checker("red", "blue"), 2),
    "sphere": p3d.sphere("red", 1, segments=128),
    "egg": p3d.sphere("red", 1).scale(1, 1.5, 0.7),
    "cylinder": p3d.cylinder("red", 1, 2, segments=128),
    "prism": p3d.cylinder("red", 1, 2, segments=5),
    "cone": p3d.cone("red", 1, 2, segments=128).scale(1, -1, 1),
    "pyramid": p3d.cone("red", 1, 2, segments=4),
    "torus": p3d.torus("red", 1, 0.3),
    "sheared": CUBE.transform([(2, 1, 0), (0, 2, 0), (0, 0, -2)]),
    "group": p3d.group3d([CUBE.move_x(1), p3d.instances(CUBE.rotate_y(30), [(-1, 0, 0), (0, 1, 1)])]),
}


@pytest.mark.parametrize("fixed", [False, True])
@pytest.mark.parametrize("name", SOLIDS)
def test_rays_meet_a_body_where_they_meet_its_picture(name, fixed):
    shape, rng = SOLIDS[name].rotate(10, 20, 30).move(0.1, 0.2, 0), np.random.default_rng(1)
    world = Physics([Body(shape, (3, 1, 2), rotation=(40, -70, 15), fixed=fixed, tag=name)])
    picture, hits = shape.rotate(40, -70, 15).move(3, 1, 2), 0
    assert world.shape().triangles() == approx(picture.triangles(), abs=1e-5)
    for aim in rng.uniform(-1, 1, (12, 3)):
        way = p3d.Vec3(*rng.normal(size=3)).normalized()
        ray = p3d.Ray(aim + (3, 1, 2) - way * 9, way)  # noqa: RUF005
        ours, seen = world.cast(ray), p3d.cast(ray, picture)
        assert (ours is None) == (seen is None)
        if seen:
            hits += 1
            assert (ours.tag, ours.point) == (name, approx(seen.point, abs=0.01))
            assert ours.normal == approx(seen.normal, abs=0.05)
    assert hits


@pytest.mark.parametrize(
    ("shape", "volume", "height"),
    [
        (CUBE, 1, 0.5),
        (BALL, math.pi / 6, 0.5),
        (p3d.cylinder("red", 1, 1), math.pi, 0.5),
        (p3d.cone("red", 1, 1), math.pi / 3, 0.5),
        (p3d.torus("red", 1, 0.25), 2 * math.pi**2 / 16, 0.25),
        (p3d.group3d([CUBE.move_x(-2), CUBE.move_x(2)]), 2, 0.5),
        (p3d.plane("red", 2, 2), 0.04, 0.01),
        (p3d.polygon3d("red", [(0, 0, 1), (1, 0, -1), (-1, 0, -1)]), 0.02, 0.01),
    ],
)
def test_a_body_weighs_its_volume_and_rests_on_a_plane(shape, volume, height):
    body = Physics([FLOOR, Body(shape, (0, 1, 0), tag=1)]).after(2)[1]
    assert body.mass == approx(volume, rel=0.04)
    assert body.position.y == approx(height, abs=0.007)


def test_a_cube_that_starts_half_in_a_plane_comes_up():
    assert Physics([FLOOR, Body(CUBE, tag=1)]).after(2)[1].position.y == approx(0.5, abs=0.01)


def test_a_fixed_mesh_is_hollow_and_a_moving_one_is_its_hull():
    world = Physics([Body(bowl(), fixed=True), Body(BALL, (2, 5, 1), drag=1, tag=1)])
    assert world.after(12)[1].position == approx((0, 0.5, 0), abs=0.1)
    assert Physics([Body(bowl())]).cast(down()).point.y == approx(7.5, abs=1e-3)


def test_a_loaded_model_collides(tmp_path):
    (tmp_path / "tent.obj").write_text(
        "v 0 0 1\nv 1 0 -1\nv -1 0 -1\nv 0 1 0\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 3 2\n"
    )
    tent = Physics([FLOOR, Body(p3d.load_model(tmp_path / "tent.obj"), (0, 2, 0), tag=1)]).after(2)
    assert (tent[1].mass, tent.cast(down(0, -0.5)).point.y) == approx((2 / 3, 0.5), abs=0.02)


def test_what_has_no_surface_rides_along():
    extras = [
        p3d.label3d("black", "name", 3).move_y(2),
        p3d.point_light((0, 3, 0)),
        p3d.speaker(p3d.tone(440, 1)),
    ]
    world = Physics([FLOOR, Body([CUBE, *extras], (0, 4, 0), tag=1)]).after(2)
    assert (world[1].mass, world.cast(down()).point.y) == approx((1, 1), abs=0.01)
    assert p3d.cast(p3d.Ray((0, 2.5, 9), (0, 0, -1)), world.shape()).distance == approx(9, abs=0.01)


def test_many_alike_are_instances_that_look_as_the_bodies_would():
    rng = np.random.default_rng(2)
    places, turns = rng.uniform(-5, 5, (2, 90, 3)) * [[[1]], [[30]]]
    pair = p3d.group3d([CUBE, CUBE.move_y(1).tint("gray")])
    shapes = [p3d.box(p3d.rgb(k, 200, 9), 1, 1 + k / 50, 0.5).move_x(0.2) for k in range(60)] + [pair] * 30
    world = Physics(Body(s, p, rotation=r) for s, p, r in zip(shapes, places, turns, strict=True))
    wanted = p3d.group3d(s.rotate(r).move(p) for s, p, r in zip(shapes, places, turns, strict=True))
    assert world.shape().triangles().sum(axis=1).sum(axis=0) == approx(
        wanted.triangles().sum(axis=(0, 1)), abs=0.01
    )
    for place in places[::9]:
        ours, seen = (p3d.cast(down(place[0], place[2]), each) for each in (world.shape(), wanted))
        assert (ours.point, ours.instance is None) == (approx(seen.point, abs=1e-4), False)
    assert sorted(face.color for face in world.shape().polygons()) == sorted(
        f.color for f in wanted.polygons()
    )


@pytest.mark.parametrize(
    "ground", [FLOOR.shape, p3d.group3d([CUBE.move_x(9), FLOOR.shape]), bowl().scale(9, 1e-6, 9)]
)
@pytest.mark.parametrize(
    "shape", [BALL, CUBE, p3d.group3d([CUBE.move_x(0.1), BALL.move(0.1, 1, 0)]).move_x(-0.1)]
)
def test_a_contact_begins_once_with_its_point_and_closing_speed(ground, shape):
    bodies = [Body(ground, (0, 1, 0), fixed=True), Body(shape, (2, 6.5, 3), tag="it")]
    for order in (bodies, bodies[::-1]):
        [contact] = [each for world in history(Physics(order), 64) for each in world.contacts]
        assert (set(contact.tags), contact.other("it")) == ({None, "it"}, None)
        assert contact.speed == approx(math.sqrt(2 * G * 5), rel=0.03)
        assert contact.point == approx((2, 1, 3), abs=0.2)


def test_a_glancing_blow_has_only_its_closing_speed():
    world = Physics([FLOOR, Body(BALL, (-10, 1, 0), velocity=(100, -5, 0), bounce=1, tag=1)], 0).after(0.2)
    [contact] = world.contacts
    assert (contact.speed, contact.point.x) == (approx(5, abs=0.01), approx(0, abs=1))


def test_touching_lasts_through_sleep_and_ends_with_a_jump_or_a_removal():
    world = Physics([FLOOR, Body(CUBE, (0, 0.5, 0), tag="low"), Body(CUBE, (0, 1.5, 0), tag="top")]).after(5)
    assert (world.touching("low"), world.touching("top")) == ({"floor", "top"}, {"low"})
    assert world.pushed("top", (0, 5, 0)).after(0.2).touching("low") == {"floor"}
    swapped = world.removed("top").added(Body(CUBE, (9, 9, 9), tag="new"))
    assert swapped.touching("low") == swapped.after(0.1).touching("low") == {"floor"}


@pytest.mark.parametrize("fixed", [False, True])
def test_a_sensor_stays_put_notices_and_stops_nothing(fixed):
    gate = Body(p3d.cube("gold", 2), sensor=True, fixed=fixed, tag="gate")
    world = Physics([gate, Body(BALL, (0, 5, 0), tag=1)])
    assert [world.after(t).touching("gate") for t in (0.5, 1, 1.5)] == [set(), {1}, set()]
    assert (world.after(2)[1].velocity.y, world.after(2)["gate"].position.y) == approx((-2 * G, 0), abs=1e-3)
    [contact] = Physics([gate, Body(BALL, (-7, 0, 0), velocity=(300, 0, 0), tag=1)], 0).after(0.1).contacts
    assert (set(contact.tags), contact.speed) == ({"gate", 1}, approx(300))
    assert world.cast(down(0.9)) is None


def test_a_sensor_notices_a_carried_body():
    world = Physics(
        [Body(CUBE, sensor=True, fixed=True, tag="gate"), Body(BALL, (5, 0, 0), fixed=True, tag=1)]
    )
    assert world.placed(1, (0, 0, 0)).after(0.5).touching("gate") == {1}


def test_a_ray_skips_what_holds_its_origin_what_is_ignored_and_what_is_too_far():
    world = Physics([FLOOR, Body(CUBE, (0, 3, 0), tag=("box", 1))])
    assert world.cast(down()) == p3d.Hit((0, approx(3.5), 0), (0, 1, 0), approx(16.5), ("box", 1))
    assert world.cast(down(), 16) is None
    assert world.cast(down(y=3)).tag == "floor"
    assert {world.cast(down(), ignore=each).tag for each in ([("box", 1)], ("box", 1))} == {"floor"}
    assert world.removed(("box", 1)).cast(down()).tag == "floor"
    assert world.placed(("box", 1), (5, 3, 0)).cast(down(5)).tag == ("box", 1)
    assert world.cast(down(y=0)).distance == approx(0, abs=1e-5)


def test_a_ray_bounces_from_wall_to_wall_of_one_body():
    world = Physics([Body([CUBE.move_x(-3), CUBE.move_x(3)], fixed=True)])
    first = world.cast(p3d.Ray((0, 0, 0), (1, 0, 0)))
    assert world.cast(p3d.Ray(first.point, first.normal)).distance == approx(5, abs=1e-3)
