"""A pose is drawn as its own triangles would be, and costs only what moved."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d._cli.main import main
from p3d._cli.targets import load_target
from p3d._output.scene_pickle import ScenePickler, unpickle
from support.rigs import Rig, about_z, arm

SIZE, CAMERA = (160, 120), p3d.camera((0, 7, 9), (0, 0, 0), fov=50)
STAGE = [p3d.plane(p3d.white, 14, 14), p3d.sun()]
BACKENDS = ["software", "gl", pytest.param("web", marks=pytest.mark.slow)]


@pytest.fixture(params=BACKENDS)
def canvas(request):
    if request.param != "software":
        request.getfixturevalue("gl" if request.param == "gl" else "chromium")
    with p3d.Canvas(SIZE, request.param) as canvas:
        yield canvas


def crowd(model, count, time=0.0):
    poses = [
        model.pose(k % 2, time + k / count).rotate_y(50 * k).move(k % 4 * 2 - 3, 0, k // 4 * 2 - 3)
        for k in range(count)
    ]
    return [
        pose.scale(-1, 1, 1) if k in (2, 7) else pose.tint("cyan") if k == 5 else pose
        for k, pose in enumerate(poses)
    ]


@pytest.mark.parametrize("normals", [True, False])
@pytest.mark.parametrize("count", [3, 12])
def test_poses_and_their_shadows_are_drawn_alike_together_and_one_by_one(canvas, tmp_path, count, normals):
    poses = crowd(arm(normals).loaded(tmp_path), count)
    together = canvas.draw([poses, STAGE], CAMERA).astype(int)
    plain = [_with_plain_meshes(pose.part("body")) for pose in poses]
    assert (np.abs(canvas.draw([plain, STAGE], CAMERA) - together).max(axis=2) > 3).mean() < 0.002
    assert (np.abs(canvas.draw(STAGE, CAMERA) - together).max(axis=2) > 3).mean() > 0.01


def _with_plain_meshes(part):
    """The pickle for a worker leaves out how a mesh was deformed."""
    pickled = ScenePickler().dump(part)

    def blob(digest):
        return unpickle(pickled.blobs[digest], blob)

    return unpickle(pickled.data, blob)


def test_a_frame_uploads_only_what_moved(canvas, tmp_path):
    model = arm().loaded(tmp_path)
    sizes = []
    for pose in (model.pose(0, 0.1), model.pose(0, 0.2), model.pose(0, 0.2).move_x(1)):
        canvas.draw(pose, CAMERA)
        sizes.append(canvas.stats.uploaded_bytes)
    assert 0 == sizes[2] < sizes[1] < 0.65 * sizes[0]
    held = canvas.stats.resident_bytes
    for k in range(5):
        canvas.draw(model.pose(0, k / 7), CAMERA)
    assert canvas.stats.resident_bytes == held


def test_many_poses_take_few_draws_and_rigid_ones_upload_no_mesh(tmp_path):
    skinned = arm().loaded(tmp_path)
    rigid = Rig().clip("turn", (0, "rotation", [0, 1], [about_z(0), about_z(90)])).loaded(tmp_path)
    with p3d.Canvas(SIZE, "software") as canvas:
        canvas.draw([skinned.pose(0, k / 20).move_x(k) for k in range(20)])
        assert canvas.stats.draw_calls == 1
        canvas.draw([skinned.pose(0, k % 2 / 2).move_x(k) for k in range(20)])
        assert canvas.stats.draw_calls == 2
        for time in (0, 0.5):
            poses = [rigid.pose(0, time + k / 50).move_x(2 * k) for k in range(20)]
            picture = canvas.draw(poses, p3d.fit_camera(poses))
        assert (canvas.stats.draw_calls, canvas.stats.uploaded_bytes) == (1, 0)
        assert (canvas.draw([pose.part("body") for pose in poses], p3d.fit_camera(poses)) == picture).all()


def test_a_pose_in_the_plane_of_an_earlier_face_shows(tmp_path):
    rig = Rig().clip("go", (0, "weights", [0, 1], [0, 1]))
    rig.primitive["targets"] = [{"POSITION": rig.add([(0, 0, 0), (3, 0, 0), (0, 3, 0)])}]
    pose = rig.loaded(tmp_path).pose(0, 0.9).rotate_x(-90).glowing()
    over, alone = (
        np.asarray(p3d.render([floor, pose], CAMERA, size=SIZE, antialias=False))
        for floor in (p3d.plane(p3d.white, 14, 14).glowing(), [])
    )
    assert (over == alone).all()


def test_a_saved_clip_holds_the_mesh_once_and_a_worker_gets_it_once(tmp_path):
    model, sizes = arm().loaded(tmp_path), []
    app = p3d.animation3d(lambda time: (CAMERA, model.pose("swell", time / 2.1)), size=SIZE)
    for frames in (1, 61):
        p3d.record(tmp_path / "a.html", app, seconds=frames / 30, fps=30)
        sizes.append((tmp_path / "a.html").stat().st_size)
    assert (sizes[1] - sizes[0]) / 60 < 300
    first, second = (ScenePickler().dump(model.pose(0, time)) for time in (0.1, 0.2))
    assert first.blobs == second.blobs and first.data != second.data and len(second.data) < 1000


def test_the_viewer_plays_all_clips_in_turn_until_one_is_chosen(tmp_path):
    slide = 0, "translation", [0, 2], [(0, 0, 0), (2, 0, 0)]
    lift = 0, "translation", [0, 4], [(0, 0, 0), (0, 4, 0)]
    path = str(Rig().clip("slide", slide).clip("lift", lift).saved(tmp_path))

    def place(seconds, keys=None, clip=None):
        app = load_target(path, clip)
        state = p3d.simulate(
            app, round(60 * seconds), {60 * at: [p3d.KeyDown(key)] for at, key in (keys or {}).items()}
        )
        return app.view(p3d.Computer(p3d.Screen(80, 60)), state)[1][0].bounds()[0][:2]

    assert [place(1), place(3), place(5), place(9)] == [(1, 0), (1, 0), (0, 1), (1, 0)]
    assert place(5, clip="slide") == (1, 0) and place(1, clip="1") == (0, 1)
    assert place(3, {1: "2"}) == place(3, {1: "n"}) == pytest.approx((0, 2), abs=0.02)
    assert place(3, {1: "space"}, "lift") == (0, 1)


def test_the_command_records_one_clip_and_renders_a_moment_of_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shared = [str(arm().saved(tmp_path)), "--size", "40x30", "--backend", "software"]
    assert main(["record", *shared, "--clip", "swell", "--fps", "4", "-o", "clip.png"]) == 0
    assert main(["render", *shared, "--clip", "swell", "--at", "0.5", "-o", "still.png"]) == 0
    with Image.open("clip.png") as clip, Image.open("still.png") as still:
        first = np.asarray(clip.convert("RGB"))
        clip.seek(2)
        assert clip.n_frames == 4 and (np.asarray(clip.convert("RGB")) != first).any()
        assert (np.asarray(clip.convert("RGB")) == np.asarray(still.convert("RGB"))).all()
    assert main(["record", *shared, "--clip", "wave", "-o", "other.png"]) == 2
    assert "no clip 'wave': choose from 0 'bend', 1 'swell'" in capsys.readouterr().err


@pytest.mark.parametrize("alpha", [1, 0.3])
@pytest.mark.parametrize(
    "paint", [lambda m: m, lambda m: m.tint("orange").tag(1), lambda m: m.fade(0.5).glowing()]
)
def test_a_still_model_of_one_mesh_is_drawn_where_its_node_puts_it(tmp_path, paint, alpha):
    rig = Rig()
    rig["materials"][0]["alphaMode"] = "BLEND"
    rig["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = alpha
    rig["nodes"][0] |= {"translation": [1, 0, 0], "rotation": about_z(30), "scale": [2, 2, 2]}
    model = rig.loaded(tmp_path)

    def picture(shape):
        copies = [paint(shape).rotate_y(20).move_x(x) for x in (-3, 0)]
        faded = p3d.group3d([shape.move_x(-6)]).fade(0.8).tint("cyan")
        many = p3d.instances(shape, [(3, 0, 0), (3, 0, 3)], colors=["red", "blue"])
        return np.asarray(p3d.render([copies, p3d.cube("red", 1), faded, many], CAMERA, size=SIZE), int)

    assert np.abs(picture(model) - picture(model.part("body"))).max() <= 1
    assert (picture(model) != picture(model.fade(0))).any()


def test_a_watched_file_that_loses_the_chosen_clip_plays_the_others(tmp_path):
    rig = arm()
    before = load_target(str(rig.saved(tmp_path)), "swell")
    del rig["animations"][1]
    after = load_target(str(rig.saved(tmp_path)))
    kept = replace(after, model=before.model)
    assert p3d.render(kept, at=0.5, size=SIZE) == p3d.render(after, at=0.5, size=SIZE)


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize("gray", [0.2, 1])
def test_the_viewer_shows_lines_of_any_colour(tmp_path, gray, moves):
    rig = Rig()
    rig.primitive["mode"] = 2
    rig["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"] = [gray, gray, gray, 1]
    if moves:
        rig.clip("turn", (0, "rotation", [0, 1], [about_z(0), about_z(90)]))
    above_captions = np.asarray(p3d.render(load_target(str(rig.saved(tmp_path))), size=SIZE))[:50, :, :3]
    assert np.ptp(above_captions) > 50
    assert (above_captions[0, 0] == 255).all() == (gray < 1)
