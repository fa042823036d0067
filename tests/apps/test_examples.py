"""Each example draws what it says, and the games can be played."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import p3d

EXAMPLES = sorted((Path(__file__).parents[2] / "apps" / "examples").glob("*.py"))


def names(name):
    [path] = [path for path in EXAMPLES if name in path.stem]
    return runpy.run_path(str(path))


def load(name):
    return names(name)["app"]


def picture(app, at=0, size=(300, 210)):
    return np.asarray(p3d.render(app, at=at, size=size, antialias=False), int)[..., :3]


@pytest.mark.parametrize("name", [path.stem for path in EXAMPLES])
def test_an_example_shows_shaded_shapes_and_moves_if_it_is_an_animation(name):
    app = load(name)
    first = picture(app)
    assert len(np.unique(first.reshape(-1, 3), axis=0)) >= 4
    if app.kind in ("picture3d", "animation3d"):
        assert (picture(app, at=1) != first).any() == (app.kind == "animation3d")


def test_the_cube_shows_three_faces_lit_by_the_default_sun():
    sun = np.array([1, 1.3, 0.6]) / np.linalg.norm([1, 1.3, 0.6])
    reds = np.unique(picture(load("cube"))[..., 0])
    assert reds == pytest.approx([*sorted(204 * (0.25 + 0.75 * sun)), 255], abs=1)


def test_the_gauge_is_full_at_the_top_of_the_bounce():
    row = picture(load("hud"), at=0.8, size=(400, 300))[300 - 40]
    assert (row == p3d.green).all(axis=1).sum() == pytest.approx(300, abs=2)


def test_a_round_of_the_field_collects_every_coin_and_space_starts_again():
    app, events, step = load("keyboard"), {}, 0
    for key, units in [("right", 4), ("w", 4), ("a", 8), ("down", 8), ("d", 6)]:
        events.setdefault(step, []).append(p3d.KeyDown(key))
        step += 12 * units
        events[step] = [p3d.KeyUp(key)]
    assert len(p3d.simulate(app, 48, events).coins) == 4
    assert p3d.simulate(app, step, events).coins == ()
    assert p3d.simulate(app, step + 2, {**events, step + 1: [p3d.KeyDown("space")]}) == app.model


def test_the_ring_turns_only_while_it_is_dragged():
    move = p3d.MouseMove(0, 0, 40, 20)
    events = {0: [move], 1: [p3d.MouseDown(), move], 2: [p3d.Wheel(1), p3d.MouseDown("right")]}
    ring = p3d.simulate(load("mouse"), 4, events)
    assert (ring.yaw, ring.pitch, ring.distance, ring.color) == pytest.approx((20, 30, 3.6, 1))


def test_each_player_drives_their_own_car():
    red, blue = p3d.simulate(load("split"), 60, {0: [p3d.KeyDown("w"), p3d.KeyDown("left")]})
    assert (red.x, red.z, red.heading) == pytest.approx((-1.5, -12, 0))
    assert (blue.x, blue.z, blue.heading) == pytest.approx((1.5, 0, 90))


def test_each_half_of_the_screen_follows_its_own_car():
    pixels = picture(load("split"), size=(1000, 700))
    assert [pixels[top + 230, 500].argmax() for top in (0, 350)] == [0, 2]


def color_at(camera, point, pixels):
    """The colour where a point of the world shows."""
    height, width = pixels.shape[:2]
    x, y = p3d.project(camera, p3d.Screen(width, height), point)
    return pixels[int(height / 2 - y), int(width / 2 + x)]


def test_the_grass_behind_a_stone_has_only_ambient_light_until_the_sun_moves_on():
    example, towards_sun = names("sun"), p3d.Vec3(-1, 0.75, 0.4)
    lintel = p3d.Vec3(4.6 * np.sin(np.radians(38)), 2.42, 4.6 * np.cos(np.radians(38)))
    spot = lintel - towards_sun * (lintel.y / towards_sun.y)
    shade, noon = (
        color_at(example["CAMERA"], spot, picture(example["app"], time, (600, 420))) for time in (0, 12)
    )
    assert shade == pytest.approx(np.multiply(example["GRASS"], (190, 208, 255)) * 0.55 / 255, abs=2)
    assert noon[1] > 1.5 * shade[1]


def test_the_far_end_of_the_path_is_lost_in_the_fog_and_the_near_end_is_lamplit():
    example = names("lamps")
    far, near = (color_at(example["CAMERA"], (2, 0.05, z), picture(example["app"])) for z in (-45, -2))
    assert tuple(far) == example["DARK"]
    assert near[0] > 100


def test_the_halo_of_the_sun_stays_round_from_above_and_from_the_side():
    for time in (0, 8):
        pixels = picture(load("billboards"), time)
        rows, columns = np.nonzero(pixels[60:140, 110:190, 0] - pixels[60:140, 110:190, 2] > 40)
        assert np.std(rows) == pytest.approx(np.std(columns), rel=0.1)
        assert len(rows) > 1200


def test_the_monitor_shows_the_cone_in_its_middle():
    example = names("monitor")
    red, green, blue = color_at(example["CAMERA"], (0.15, 2.7, -2.5), picture(example["app"]))
    assert (green / red, blue) == pytest.approx((p3d.orange[1] / p3d.orange[0], 0), abs=0.03)


def test_the_shader_veins_the_ball_on_opengl_and_software_leaves_it_plain(gl):
    example = names("shader")
    camera, middle = example["CAMERA"], p3d.Vec3(-1.3, 1.1, 0)
    offsets = np.linspace(-0.7, 0.7, 20)

    def reds(backend):
        pixels = np.asarray(p3d.render(example["app"], size=(300, 210), backend=backend), int)
        return [color_at(camera, middle + p3d.Vec3(x, y, 0), pixels)[0] for x in offsets for y in offsets]

    # Teal has no red, so all that there is comes from the veins, or from the highlight: 255 × 0.4 × 0.65 at most.
    plain, veined = reds("software"), reds(gl)
    assert max(plain) <= 67
    assert np.percentile(veined, 20) < 30 < 120 < np.percentile(veined, 90)
