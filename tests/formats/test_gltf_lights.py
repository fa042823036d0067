"""Expected values follow from the specification of KHR_lights_punctual."""

import numpy as np
import pytest

import p3d
from formats.test_gltf import Model, load
from p3d_raytrace import radiance
from support.frames import view_of

__all__ = ["load"]
# A quarter turn about X, which points a node's −Z downwards.
DOWNWARDS = [-(0.5**0.5), 0, 0, 0.5**0.5]


def lit(*lights, **node):
    """Each light is on a child of the square's node."""
    model = Model({})
    model["extensions"] = {"KHR_lights_punctual": {"lights": list(lights)}}
    model["nodes"][0]["children"] = list(range(1, len(lights) + 1))
    model["nodes"] += [
        {"extensions": {"KHR_lights_punctual": {"light": k}}} | node for k in range(len(lights))
    ]
    return model


def lights_of(shape):
    return view_of([shape, p3d.sun(strength=0)]).lights


def test_a_sun_shines_along_its_node_and_gives_its_lux_as_irradiance(load):
    given = {"type": "directional", "intensity": 3, "color": [1, 0.5, 0.1]}
    (light,) = lights_of(load(lit(given, rotation=DOWNWARDS, scale=[5, 5, 5])))
    assert (light.kind, light.direction) == ("sun", pytest.approx((0, 1, 0)))
    assert np.pi * np.array(light.linear_color) == pytest.approx((3, 1.5, 0.3), rel=1e-4)


def test_a_lamp_follows_its_node_and_the_model(load):
    model = lit({"type": "point", "intensity": 20}, translation=[0, 0, 2])
    model["nodes"][0]["translation"] = [1, 0, 0]
    channel = {"sampler": 0, "target": {"node": 0, "path": "translation"}}
    sampler = {
        "input": model.add(np.array([0, 2], "f4")),
        "output": model.add(np.array([(0, 0, 0), (8, 0, 0)], "f4")),
    }
    model["animations"] = [{"channels": [channel], "samplers": [sampler]}]
    shape = load(model)
    (light,) = lights_of(shape.move_y(3))
    assert (light.kind, light.position, light.strength) == ("point", (1, 3, 2), pytest.approx(20 / np.pi))
    assert lights_of(shape.pose(0, 1))[0].position == pytest.approx((4, 0, 2))


SOFT = {"type": "spot", "spot": {"innerConeAngle": 0.3, "outerConeAngle": 0.9}}
RANGED = {"type": "point", "range": 1.6}


@pytest.mark.parametrize("count", [1, 32])
@pytest.mark.parametrize("given", [SOFT, RANGED], ids=["soft", "ranged"])
@pytest.mark.parametrize("backend", ["software", "gl", "raytrace", "path", "flat"])
def test_a_lamp_fades_between_its_cones_and_towards_its_range(load, request, backend, given, count):
    """Many lamps in one place, which the backends cluster, light a wall as one would."""
    model = lit(*[given | {"intensity": np.pi / count}] * count, translation=[0, 0, 1])
    model["nodes"][0]["name"] = "all"
    for node in model["nodes"][1:]:
        node["name"] = "lamp"
    shape, x = load(model), (np.arange(40) - 19.5) / 10
    lamps = [shape.part(name) for name in shape.joints if name != "all"]
    wall = [p3d.plane("white", 0.1, 0.1).rotate_x(90).move_x(each) for each in x]
    scene = [wall, lamps, p3d.sun(strength=0), p3d.ambient(0)]
    camera = p3d.camera((0, 0, 5), (0, 0, 0), ortho=0.1)
    if backend == "path":
        found = 255 * radiance(scene, camera, size=(40, 1), samples=16, bounces=1)[0, :, 0]
    elif backend == "flat":
        faces = p3d.render3d_to_2d(camera, p3d.Screen(40, 1), scene).polygons()
        found = [face.color[0] for face in sorted(faces, key=lambda face: min(p[0] for p in face.points))]
    else:
        name = request.getfixturevalue("gl") if backend == "gl" else backend
        found = np.asarray(p3d.render(scene, camera, size=(40, 1), backend=name, antialias=False))[0, :, 0]
    distance = np.hypot(x, 1)
    beam = ((1 / distance - np.cos(0.9)) / (np.cos(0.3) - np.cos(0.9))).clip(0, 1) ** 2
    share = beam if given is SOFT else (1 - (distance / 1.6) ** 4).clip(0, 1)
    assert np.array(found, float) == pytest.approx(255 * share / distance**3, abs=2.5)


def test_the_cones_and_the_range_are_saved_again(load, tmp_path):
    p3d.save(tmp_path / "again.glb", load(lit(SOFT | {"range": 4})))
    (light,) = lights_of(p3d.load_model(tmp_path / "again.glb"))
    expected = np.degrees(0.9), np.cos(0.3) - np.cos(0.9), 1 / 4
    assert (light.angle, light.softness, light.inverse_range) == pytest.approx(expected)


def test_lights_are_dimmed_alike_only_if_they_would_burn_the_model_out(load):
    lamp, sun = {"type": "point", "intensity": 60_000}, {"type": "directional", "intensity": 600}
    assert lights_of(load(lit(lamp, translation=[0, 0, 100])))[0].strength == pytest.approx(60_000 / np.pi)
    far, near = lights_of(load(lit(lamp, sun, translation=[0.5, 0.5, 10])))
    assert (far.strength, near.strength / 10**2) == pytest.approx((0.25, 0.25), rel=0.01)


def test_lights_can_be_left_out_and_hidden_ones_are(load, tmp_path):
    model = lit({"type": "point"}, {"type": "point"})
    model["nodes"][2]["extensions"]["KHR_node_visibility"] = {"visible": False}
    assert len(lights_of(load(model))) == 1
    assert not lights_of(p3d.load_model(tmp_path / "m.glb", lights=False))


def test_metal_has_a_studio_to_reflect_until_the_program_gives_a_light(load):
    shape = load(lit({"type": "directional"}))
    assert view_of([shape]).environment.implied
    assert view_of([shape, p3d.sun()]).environment is None


def test_a_damaged_light_is_named(load):
    with pytest.raises(p3d.AssetError, match=r"lights\[0\] has the unknown type 'area'"):
        load(lit({"type": "area"}))
    model = lit({"type": "point"})
    model["extensions"] = {}
    with pytest.raises(p3d.AssetError, match=r"lights\[0\], an index out of range"):
        load(model)
