"""Expected values follow from the glTF 2.0 specification, or come from three.js."""

import copy
import json
import math
import pickle
import random
import warnings

import numpy as np
import pytest

import p3d
from p3d._devtools.model_size import deep_size
from support.rigs import TRIANGLE, Rig, about_z, arm


def origin(model, name="body"):
    return model.joint(name)[:3, 3].tolist()


def angle(model, name="body"):
    return math.degrees(math.atan2(*model.joint(name)[[1, 0], 0]))


def test_every_pose_that_three_js_measured(shared_data):
    folder = shared_data / "assets"
    wanted = json.loads((folder / "poses.json").read_text())
    models = {file: p3d.load_model(folder / file) for file in {each["file"] for each in wanted}}
    for each in wanted:
        model = models[each["file"]]
        name, seconds = list(model.clips.items())[each["clip"]]
        assert (name, seconds) == (each["name"] or name, pytest.approx(each["duration"], abs=1e-4))
        pose, within = (
            model.pose(each["clip"], each["time"]),
            1e-3 * max(np.subtract(each["high"], each["low"])),
        )
        triangles = pose.triangles()
        assert len(triangles) == each["triangles"]
        found = np.array([*pose.bounds(), triangles.mean(axis=(0, 1))])
        assert found == pytest.approx(np.array([each["low"], each["high"], each["mean"]]), abs=within), each


@pytest.mark.parametrize(
    ("how", "wanted"), [("STEP", [1, 1, 1, 3, 3, 7, 7]), ("LINEAR", [1, 1, 2, 3, 4, 7, 7])]
)
def test_keyframes_are_held_or_joined_and_the_ends_are_clamped(tmp_path, how, wanted):
    channel = 0, "translation", [0.1, 0.3, 0.7], [(1, 0, 0), (3, 0, 0), (7, 0, 0)], how
    model = Rig().clip("go", channel).loaded(tmp_path)
    found = [origin(model.pose("go", time, loop=False))[0] for time in (-5, 0.1, 0.2, 0.3, 0.4, 0.7, 9)]
    assert (model.clips, found) == ({"go": 0.7}, pytest.approx(wanted))


def test_a_cubic_spline_follows_a_cubic(tmp_path):
    times = np.array([0, 0.5, 2])
    rows = [(value, 0, 0) for t in times for value in (3 * t * t - 1, t**3 - t, 3 * t * t - 1)]
    model = Rig().clip("go", (0, "translation", times, rows, "CUBICSPLINE")).loaded(tmp_path)
    for t in (0.2, 0.5, 1.3):
        assert origin(model.pose(0, t))[0] == pytest.approx(t**3 - t)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_turn_is_even_and_takes_the_short_way(tmp_path, sign):
    model = Rig().clip("turn", (0, "rotation", [0, 1], [about_z(0), np.multiply(about_z(160), sign)]))
    assert angle(model.loaded(tmp_path).pose(0, 0.25)) == pytest.approx(40)


def test_channels_keep_their_own_times_and_a_clip_loops_at_the_last(tmp_path):
    moves, grows = (
        (0, "translation", [0, 1], [(0, 0, 0), (4, 0, 0)]),
        (0, "scale", [1, 3], [(1, 1, 1), (3, 3, 3)]),
    )
    model = Rig().clip("go", moves, grows).loaded(tmp_path)
    for time, left, size in [(0.5, 2, 1), (2, 4, 2), (3.5, 2, 1), (-1, 4, 2), (3, 0, 1)]:
        assert model.pose("go", time).triangles()[0] == pytest.approx(TRIANGLE * size + (left, 0, 0))


def test_a_mix_blends_each_property_and_the_rest_pose_fills_in(tmp_path):
    rig = Rig().clip("move", (0, "translation", [0, 1], [(0, 0, 0), (8, 0, 0)]))
    rig.clip("turn", (0, "rotation", [0, 2], [about_z(0), about_z(160)]))["nodes"][0]["translation"] = [
        0,
        4,
        0,
    ]
    pose = rig.loaded(tmp_path).pose("move", 0.5, mix=("turn", 1, 0.25))
    assert (*origin(pose), angle(pose)) == pytest.approx((3, 1, 0, 20))


def test_a_node_with_a_matrix_keeps_what_the_clip_leaves_alone(tmp_path):
    rig = Rig().clip("go", (0, "translation", [0], [(5, 0, 0)]))
    rig["nodes"][0]["matrix"] = [0, 0, -2, 0, 3, 0, 0, 0, 0, 4, 0, 0, 9, 9, 9, 1]
    wanted = [(0, 3, 0, 5), (0, 0, 4, 0), (-2, 0, 0, 0), (0, 0, 0, 1)]
    assert rig.loaded(tmp_path).pose(0, 1).joint("body") == pytest.approx(np.array(wanted))


def test_morph_weights_replace_the_default_ones(tmp_path):
    rig = Rig().clip("go", (0, "weights", [0, 1], [0, 1, 1, 0]))
    rig.primitive["targets"] = [{"POSITION": rig.add([shift] * 3)} for shift in [(4, 0, 0), (0, 0, 8)]]
    rig["meshes"][0]["weights"], rig["nodes"][0]["translation"] = [0.5, 0], [0, 1, 0]
    model = rig.loaded(tmp_path)
    assert model.triangles()[0] == pytest.approx(np.add(TRIANGLE, (2, 1, 0)))
    assert model.pose(0, 0.25).triangles()[0] == pytest.approx(np.add(TRIANGLE, (1, 1, 6)))


@pytest.mark.parametrize("clip", ["bend", "swell"])
def test_a_skin_is_the_weighted_mean_of_its_joints_after_its_morph(tmp_path, clip):
    rig = arm()
    points = rig.points * ((1.5, 1, 1.5) if clip == "swell" else 1)
    turn = np.array([(1, -1, 0), (1, 1, 0), (0, 0, 2**0.5)]) / 2**0.5
    bent = (points - (0, 1, 0)) @ turn.T + (0, 1, 0)
    wanted = (points + rig.upper[:, None] * (bent - points))[rig.faces]
    pose = rig.loaded(tmp_path).pose(clip, 0.5)
    assert pose.triangles() == pytest.approx(wanted, abs=1e-5)
    assert np.array(pose.bounds()) == pytest.approx(
        np.array([wanted.min((0, 1)), wanted.max((0, 1))]), abs=1e-5
    )
    tip = max(pose.polygons(), key=lambda face: max(point.y - point.x for point in face.points))
    assert max(normal.dot((-(0.5**0.5), 0.5**0.5, 0)) for normal in tip.normals) == pytest.approx(1, abs=1e-5)


def test_a_ray_meets_the_pose_and_not_the_rest_pose(tmp_path):
    model, down = arm().loaded(tmp_path), p3d.Ray((-0.8, 5, 0), (0, -1, 0))
    hit = p3d.cast(down, model.pose("bend", 1, loop=False).tag("arm"))
    assert p3d.cast(down, model) is None
    assert (hit.tag, hit.point.y) == ("arm", pytest.approx(1 + 0.3 * 0.6, abs=0.02))


def test_a_mirrored_or_far_skin_keeps_its_winding_and_its_detail(tmp_path):
    rig = arm()
    rig["nodes"][1] |= {"scale": [-1, 1, 1], "translation": [3e7, 0, 0]}
    pose = rig.loaded(tmp_path).pose("bend", 0).move_x(-3e7)
    assert np.linalg.det(pose.triangles()).sum() / 6 == pytest.approx(4 / 3 * math.pi * 0.09, rel=0.05)
    assert pose.bounds()[1].x == pytest.approx(0.3)


def test_joints_parts_and_cameras_follow_the_pose_and_the_model(tmp_path):
    rig = Rig().clip("go", (0, "translation", [0, 1], [(0, 0, 0), (0, 2, 0)]))
    rig["cameras"] = [{"type": "perspective", "perspective": {"yfov": math.pi / 4, "znear": 0.1}}]
    rig["nodes"][0]["children"] = [1, 2]
    rig["nodes"] += [
        {"name": "body", "mesh": 0, "translation": [3, 0, 0]},
        {"camera": 0, "translation": [0, 0, 5]},
    ]
    pose = rig.loaded(tmp_path).scale(2).pose("go", 0.5).move_x(10).tint("red")
    assert pose.joints == ("body", "body_1")
    assert origin(pose, "body_1") == [16, 2, 0]
    assert pose.part("body_1").bounds() == ((16, 2, 0), (18, 4, 0))
    assert pose.part("body").bounds() == pose.bounds() == ((10, 2, 0), (18, 4, 0))
    assert pose.cameras == (p3d.camera((10, 2, 10), (10, 2, 8), fov=45, near=0.2),)


def test_a_light_goes_with_its_node(tmp_path):
    rig = Rig().clip("go", (1, "translation", [0, 1], [(0, 0, 0.5), (0, 0, -0.5)]))
    rig["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point"}]}}
    rig["nodes"].append({"extensions": {"KHR_lights_punctual": {"light": 0}}})
    model, camera = rig.loaded(tmp_path), p3d.camera((0.2, 0.2, 3), (0.2, 0.2, 0), ortho=0.1)
    dark = [p3d.sun(strength=0), p3d.ambient(0)]
    before, behind = (
        p3d.render([model.pose(0, t), dark], camera, size=(2, 2)).getpixel((0, 0))[0] for t in (0, 0.9)
    )
    assert before > behind + 100


def test_a_pose_is_small_to_keep_and_survives_a_pickle(tmp_path):
    model = arm().loaded(tmp_path)
    poses = [model.pose("swell", k / 10, mix=("bend", 0.2, 0.5)).move_x(k) for k in range(10)]
    wanted = [pose.triangles() for pose in poses]
    assert copy.deepcopy(poses)[3] is poses[3]
    assert deep_size(poses, deep_size([model], ()).met).size < 10 * 1000
    data = pickle.dumps(poses)
    assert len(data) < len(pickle.dumps(model)) + 10 * 300
    assert np.array_equal([pose.triangles() for pose in pickle.loads(data)], wanted)
    assert pickle.loads(data)[0].clips == {"bend": 1, "swell": 1}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.pose("Bend", 0), ValueError, "no clip 'Bend': did you mean 'bend'.*'bend', 'swell'"),
        (lambda m: m.pose(2, 0), ValueError, "no clip 2"),
        (lambda m: m.pose(0.5, 0), TypeError, "a name or a number"),
        (lambda m: m.pose(0, math.nan), ValueError, "time must be a finite"),
        (lambda m: m.pose(0, 0, mix=(1, 0.5)), TypeError, r"\(clip, time, share\)"),
        (lambda m: m.pose(0, 0, mix=(1, 0, 2)), ValueError, "share of mix must be from 0 to 1"),
        (lambda m: m.joint("knee"), ValueError, "no node 'knee'.*'shoulder'"),
    ],
)
def test_a_mistake_is_named(tmp_path, call, error, message):
    with pytest.raises(error, match=message):
        call(arm(shape=p3d.cube(p3d.white, 2)).loaded(tmp_path))


def test_a_format_with_no_nodes_gives_a_model_with_none(tmp_path):
    (tmp_path / "a.obj").write_text("v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n")
    model = p3d.load_model(tmp_path / "a.obj")
    assert (type(model), model.clips, model.joints, model.cameras) == (p3d.Model, {}, (), ())
    with pytest.raises(ValueError, match="has no clips"):
        model.pose(0, 0)


def test_a_damaged_clip_is_left_out_with_a_warning(tmp_path):
    rig = Rig().clip("back", (0, "scale", [1, 0], [(1, 1, 1)] * 2)).clip(None, (0, "scale", [1], [(1, 1, 1)]))
    with pytest.warns(p3d.P3dWarning, match="'back', as the times .* must rise"):
        assert rig.loaded(tmp_path).clips == {"animation_1": 1}


def test_random_damage_is_refused_or_can_be_posed_and_drawn(tmp_path):
    chance, sound, posed = random.Random(0), arm(shape=p3d.cube(p3d.white, 2)), 0
    odd = [
        None,
        -1,
        0,
        1,
        2,
        3,
        5,
        0.5,
        1e37,
        "VEC4",
        "weights",
        "CUBICSPLINE",
        [],
        [0],
        [1e37] * 3,
        [0] * 3,
        {},
    ]
    with p3d.Canvas((8, 8), "software") as canvas, warnings.catch_warnings():
        warnings.simplefilter("ignore", p3d.P3dWarning)
        for _ in range(150):
            rig = copy.deepcopy(sound)
            for _ in range(2):
                holder, key = rig, chance.choice(["animations", "animations", "nodes", "skins", "meshes"])
                while isinstance(holder[key], dict | list) and holder[key] and chance.random() < 0.95:
                    holder = holder[key]
                    key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
                holder[key] = copy.deepcopy(chance.choice(odd))
            try:
                model = rig.loaded(tmp_path)
            except p3d.AssetError:
                continue
            poses = [model.pose(clip, k / 9, mix=(0, 0, 0.5)) for clip in model.clips for k in range(9)]
            canvas.draw(poses, p3d.camera((0, 0, 5), (0, 0, 0)))
            posed += bool(poses and np.isfinite(poses[-1].bounds() or 0).all())
    assert posed > 30
