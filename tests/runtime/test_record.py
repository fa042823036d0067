"""Clips as files: what they show, how long they last, and what a failure leaves."""

import json
import os
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageFont, ImageSequence

import p3d
from p3d._assets import loading
from p3d._cli.main import main
from p3d._formats import replays
from p3d._system.progress import progress_hidden
from p3d._text.font_files import load_font

SIZE = (41, 31)
CAMERA = p3d.camera((0, 2, 5), (0, 0, 0))
SOFT = {"backend": "software", "size": SIZE}


def sliding(*more, color=p3d.red):
    return p3d.animation3d(lambda time: (CAMERA, [p3d.cube(color, 1).move_x(3 * time - 1.5), *more]))


def read(path):
    with Image.open(path) as image:
        frames = [
            (np.array(each.convert("RGBA")), each.info["duration"]) for each in ImageSequence.Iterator(image)
        ]
    return [pixels for pixels, _ in frames], sum(duration for _, duration in frames)


def still(app, at):
    return np.array(p3d.render(app, at=at, **SOFT))


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
@pytest.mark.parametrize("fps", [7, 24, 30, 60])
def test_a_clip_lasts_as_long_as_asked(tmp_path, suffix, fps):
    p3d.record(tmp_path / f"a.{suffix}", sliding(), seconds=1, fps=fps, **SOFT)
    assert read(tmp_path / f"a.{suffix}")[1] == pytest.approx(1000)


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
@pytest.mark.parametrize(("seconds", "fps"), [(0.25, 10), (0.5, 7), (0.75, 30), (1, 2.4)])
def test_a_length_need_not_be_a_whole_number_of_frames(tmp_path, suffix, seconds, fps):
    p3d.record(tmp_path / f"a.{suffix}", sliding(), seconds=seconds, fps=fps, **SOFT)
    assert read(tmp_path / f"a.{suffix}")[1] == pytest.approx(1000 * seconds)


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
def test_a_picture_can_stand_still_for_longer_than_a_frame_can_last(tmp_path, suffix):
    app = p3d.picture3d(CAMERA, p3d.background(p3d.red))
    p3d.record(tmp_path / f"a.{suffix}", app, seconds=660, fps=0.1, **SOFT)
    frames, duration = read(tmp_path / f"a.{suffix}")
    assert duration == 660_000 and (np.array(frames) == still(app, 0)).all()


@pytest.mark.parametrize(("suffix", "shortest"), [("gif", 20), ("webp", 11), ("png", 11)])
@pytest.mark.parametrize(("seconds", "fps"), [(0.3, 95), (0.205, 100), (0.25, 1000)])
def test_no_frame_is_so_short_that_browsers_slow_it_down(tmp_path, suffix, shortest, seconds, fps):
    p3d.record(tmp_path / f"a.{suffix}", p3d.box(p3d.red, 4, 1, 2), seconds=seconds, fps=fps, **SOFT)
    with Image.open(tmp_path / f"a.{suffix}") as image:
        durations = [each.convert("RGB").info["duration"] for each in ImageSequence.Iterator(image)]
    assert min(durations) >= shortest and sum(durations) == pytest.approx(1000 * seconds, abs=shortest / 2)


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
def test_a_longer_clip_takes_no_more_memory(tmp_path, suffix):
    """Of arrays and Python's objects. The benchmark `clips` measures the whole process."""

    def peak(seconds):
        tracemalloc.start()
        try:
            settings = {"size": (320, 240), "backend": "software", "antialias": False}
            p3d.record(tmp_path / f"a.{suffix}", p3d.cube(p3d.red, 1), seconds=seconds, **settings)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    # On a busy machine a progress bar would appear, and its import would be counted.
    with progress_hidden():
        peak(0.1)
        assert peak(4) < 1.3 * peak(0.4)


@pytest.mark.parametrize("suffix", ["webp", "png"])
def test_translucent_frames_are_exact(tmp_path, suffix):
    app = sliding(p3d.background(None), p3d.sphere(p3d.blue, 1).fade(0.5).move_z(-1))
    p3d.record(tmp_path / f"a.{suffix}", app, seconds=1, fps=5, **SOFT)
    frames, wanted = (
        np.array(read(tmp_path / f"a.{suffix}")[0]),
        np.array([still(app, n / 5) for n in range(5)]),
    )
    assert (frames[..., 3] == wanted[..., 3]).all() and (frames == wanted)[wanted[..., 3] > 0].all()


@pytest.mark.parametrize("suffix", ["gif", "webp", "png"])
@pytest.mark.parametrize("paper", [p3d.white, None])
def test_frames_are_the_stills_and_leave_no_trail(tmp_path, suffix, paper):
    app, plain = sliding(p3d.background(paper)), {**SOFT, "antialias": False}
    p3d.record(tmp_path / f"a.{suffix}", app, seconds=1, fps=5, **plain)
    frames, _ = read(tmp_path / f"a.{suffix}")
    assert len(frames) == 5
    for number, pixels in enumerate(frames):
        wanted = np.array(p3d.render(app, at=number / 5, **plain))
        assert (pixels[..., 3] == wanted[..., 3]).all()
        assert (pixels == wanted)[wanted[..., 3] > 0].all()


def test_a_gif_of_many_colours_is_close_and_what_stands_still_does_not_flicker(tmp_path):
    app = sliding(
        p3d.background((31, 77, 133)),
        *(p3d.sphere(c, 1).move(x, 0, -1) for c, x in [("gold", -1), ("teal", 1)]),
    )
    large = {**SOFT, "size": (160, 120)}
    p3d.record(tmp_path / "a.gif", app, seconds=1, fps=4, **large)
    frames = np.array(read(tmp_path / "a.gif")[0], int)
    wanted = np.array([p3d.render(app, at=number / 4, **large) for number in range(4)], int)
    assert len(np.unique(wanted.reshape(-1, 4), axis=0)) > 256
    assert np.abs(frames - wanted).mean() < 1
    assert (frames == frames[0])[:, (wanted == wanted[0]).all(axis=(0, 3))].all()
    assert (frames[:, 0, 0] == (31, 77, 133, 255)).all()


def test_an_mp4_of_odd_size_has_every_frame_in_its_colours(tmp_path):
    p3d.record(tmp_path / "a.mp4", sliding(p3d.background((200, 90, 30))), seconds=0.5, fps=24, **SOFT)
    command = [
        imageio_ffmpeg.get_ffmpeg_exe(),
        "-i",
        tmp_path / "a.mp4",
        "-f",
        "rawvideo",
        "-pix_fmt",
        "rgb24",
        "-",
    ]
    done = subprocess.run(command, capture_output=True, check=True)
    frames = np.frombuffer(done.stdout, np.uint8).reshape(12, 32, 42, 3).astype(int)
    assert b"Duration: 00:00:00.50" in done.stderr
    assert np.abs(frames[:, [0, -1], [0, -1]] - (200, 90, 30)).max() <= 4


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.mp4"])
def test_the_same_bytes_come_again_and_a_failure_leaves_them(tmp_path, name):
    def failing(time):
        if time > 0.1:
            raise FileNotFoundError("mine")
        return CAMERA, []

    contents = []
    for _ in range(2):
        p3d.record(tmp_path / name, sliding(), seconds=0.2, **SOFT)
        contents.append((tmp_path / name).read_bytes())
    with pytest.raises(FileNotFoundError, match="mine"):
        p3d.record(tmp_path / name, p3d.animation3d(failing), seconds=1, **SOFT)
    assert [file.read_bytes() for file in tmp_path.iterdir()] * 2 == contents


def test_events_steer_and_stop_ends_the_clip(tmp_path):
    seen = []

    def view(computer, x):
        seen.append(x)
        return CAMERA, []

    app = p3d.game3d(view, lambda computer, x: x + computer.keyboard.x, 0, stop=lambda x: x >= 5)
    p3d.record(tmp_path / "%d.png", app, seconds=9, events={2: [p3d.KeyDown("right")]}, **SOFT)
    assert seen == [0, 0, 2, 4, 5]
    assert sorted(file.name for file in tmp_path.iterdir()) == [f"{number}.png" for number in range(5)]


def test_shapes_turn_once_and_stay_in_view(tmp_path):
    p3d.record(tmp_path / "a.png", p3d.box(p3d.red, 4, 1, 1).move(50, 9, 0), seconds=1, fps=12, **SOFT)
    frames = np.array(read(tmp_path / "a.png")[0], int)
    assert (frames[:, [0, -1]] == 255).all() and (frames[:, :, [0, -1]] == 255).all()
    assert np.abs(frames[0] - frames[6]).mean() < 0.1 < np.abs(frames[0] - frames[3]).mean()


def test_only_missing_damaged_and_foreign_frames_are_drawn_again(tmp_path):
    def record(app, folder="frames"):
        p3d.record(tmp_path / folder / "%04d.png", app, seconds=1, fps=6, **SOFT)
        return sorted((tmp_path / folder).iterdir())

    files = record(sliding())
    good = [file.read_bytes() for file in files]
    files[1].unlink()
    files[2].write_bytes(good[2][:-3])
    files[3].write_bytes(good[3][:-40] + bytes(8) + good[3][-32:])
    files[4].write_bytes(record(sliding(color=p3d.blue), "other")[4].read_bytes())
    for file in files[0], files[5]:
        os.utime(file, (9, 9))
    assert [file.read_bytes() for file in record(sliding())] == good
    assert [file.stat().st_mtime for file in (files[0], files[5])] == [9, 9]
    with pytest.warns(p3d.P3dWarning, match="0003.png"):
        p3d.record(tmp_path / "frames/%04d.png", sliding(), seconds=0.5, fps=6, **SOFT)


def test_a_changed_texture_file_is_a_different_recording(tmp_path):
    app = p3d.picture3d(CAMERA, p3d.textured_cube(tmp_path / "skin.bmp", 2))
    for color in "red", "blue":
        Image.new("RGB", (2, 2), color).save(tmp_path / "skin.bmp")
        p3d.record(tmp_path / "%d.png", app, seconds=1, fps=1, **SOFT)
        with Image.open(tmp_path / "0.png") as image:
            assert (np.array(image) == still(app, 0)).all()


SCRIPT = """
import p3d
ball = p3d.sphere(p3d.red, 1).material(specular=1, roughness=0.5, ambient=0.5).tag(lambda: 0)
app = p3d.animation3d(lambda time: (p3d.camera((0, 2, 5), (0, 0, 0)), ball.move_x(time)))
"""


@pytest.mark.slow
def test_the_command_writes_the_same_bytes_in_any_process_and_with_jobs(tmp_path):
    (tmp_path / "ball.py").write_text(SCRIPT)
    for seed, jobs in ("1", "1"), ("2", "2"):
        flags = f"ball.py -o {jobs}/%d.png --seconds 1 --fps 4 --size 41x31 --backend software --jobs {jobs}"
        command = [sys.executable, "-m", "p3d", "record", *flags.split()]
        subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONHASHSEED": seed}, check=True)
    one, two = ([file.read_bytes() for file in sorted((tmp_path / jobs).iterdir())] for jobs in "12")
    assert len(set(one)) == 4 and one == two


def test_the_command_turns_a_model(tmp_path):
    header = "ply|format ascii 1.0|element vertex 3|property float x|property float y|property float z|"
    body = "element face 1|property list uchar int vertex_indices|end_header|0 0 0|1 0 0|0 1 0|3 0 1 2|"
    (tmp_path / "a.ply").write_text((header + body).replace("|", "\n"))
    flags = ["--seconds", "1", "--fps", "12", "--size", "41x31", "--backend", "software"]
    assert main(["record", str(tmp_path / "a.ply"), "-o", str(tmp_path / "a.png"), *flags]) == 0
    frames, _ = read(tmp_path / "a.png")
    assert (frames[0] != frames[1]).any()


def test_the_command_records_all_of_a_replay(tmp_path):
    (tmp_path / "slide.py").write_text(
        "import p3d\n"
        "view = lambda computer, x: (p3d.camera((0, 2, 5), (0, 0, 0)), p3d.cube(p3d.red, 1).move_x(x))\n"
        "app = p3d.game3d(view, lambda computer, x: x + computer.keyboard.x / 20, 0)\n"
    )
    header = {"format": replays._FORMAT, "version": 1, "size": SIZE}
    lines = [header, {"step": 15, "events": [{"type": "KeyDown", "key": "right"}]}, {"step": 59}]
    (tmp_path / "run.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    flags = "slide.py -o frames/%d.png --replay run.jsonl --fps 4 --backend software"
    subprocess.run([sys.executable, "-m", "p3d", "record", *flags.split()], cwd=tmp_path, check=True)
    frames = [file.read_bytes() for file in sorted((tmp_path / "frames").iterdir())]
    assert [frames.index(frame) for frame in frames] == [0, 0, 2, 3]


@pytest.mark.parametrize("suffix", ["gif", "webp", "png", "mp4"])
@pytest.mark.parametrize("seconds", [0.01, 0.2])
def test_one_clear_pixel_can_be_recorded(tmp_path, suffix, seconds):
    p3d.record(
        tmp_path / f"a.{suffix}", p3d.background(None), seconds=seconds, size=(1, 1), backend="software"
    )
    if suffix == "mp4":
        assert (tmp_path / "a.mp4").read_bytes()[4:8] == b"ftyp"
    else:
        with Image.open(tmp_path / f"a.{suffix}") as image:
            assert image.convert("RGBA").getpixel((0, 0))[3] == 0


def test_the_tracer_shows_no_bar_inside_a_recording(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("p3d._system.progress._QUIET_SECONDS", 0)
    p3d.record(
        tmp_path / "a.gif", sliding(), seconds=0.1, size=(8, 8), backend="raytrace", mode="path", samples=600
    )
    shown = capsys.readouterr().err
    assert "Recording" in shown and "Tracing" not in shown


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("a.avi", {}, "must end in one of .gif"),
        ("%d.gif", {}, "like frames/%04d.png"),
        ("no/a.gif", {}, "does not exist"),
        ("a.gif", {"seconds": 0}, "seconds must be more than 0"),
        ("a.gif", {"fps": 0}, "fps must be from"),
        ("a.gif", {"executor": 2}, "executor must be a concurrent.futures.Executor"),
    ],
)
def test_a_mistake_is_named(tmp_path, name, given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        p3d.record(tmp_path / name, sliding(), **{"seconds": 1, **SOFT, **given})
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", ["fps", "seconds"])
def test_a_flag_given_as_an_option_of_the_backend_is_named(capsys, key):
    assert main(["record", "a.py", "-o", "a.gif", "--seconds", "1", "-O", f"{key}=3"]) == 2
    assert f"use --{key}" in capsys.readouterr().err


def test_a_camera_is_not_taken_for_an_option_of_the_backend(tmp_path):
    with pytest.raises(TypeError, match=r"takes no camera.*animation3d"):
        p3d.record(tmp_path / "a.gif", [], seconds=1, camera=p3d.camera((0, 0, 1), (0, 0, 0)))


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("100%done.png", ["100%done.png"]),
        ("50%discount.gif", ["50%discount.gif"]),
        ("9%dés.png", ["9%dés.png"]),
        ("100%done-%d.png", ["100%done-0.png", "100%done-1.png"]),
        ("a%02dleft.png", ["a00left.png", "a01left.png"]),
        ("%d_left.png", ["0_left.png", "1_left.png"]),
        ("第%d帧.png", ["第0帧.png", "第1帧.png"]),
    ],
)
def test_a_percent_sign_before_a_word_is_no_pattern(tmp_path, name, written):
    p3d.record(tmp_path / name, sliding(), seconds=1, fps=2, **SOFT)
    assert sorted(file.name for file in tmp_path.iterdir()) == written


@pytest.mark.parametrize("workers", [False, True])
def test_a_changed_font_is_a_different_recording(tmp_path, workers):
    def title(font):
        return p3d.picture3d(CAMERA, p3d.hud(p3d.words("black", "Ag", font=tmp_path / font)))

    fonts = Path(load_font(None).path).read_bytes(), ImageFont.load_default().font_bytes
    with ThreadPoolExecutor(1) as pool:
        for number, font in enumerate(fonts):
            for name in "title.ttf", f"{number}.ttf":
                (tmp_path / name).write_bytes(font)
            executor = pool if workers else None
            p3d.record(tmp_path / "%d.png", title("title.ttf"), seconds=1, fps=1, executor=executor, **SOFT)
            with Image.open(tmp_path / "0.png") as image:
                assert (np.array(image) == still(title(f"{number}.ttf"), 0)).all()
    assert (still(title("0.ttf"), 0) != still(title("1.ttf"), 0)).any()


def test_a_changed_download_is_a_different_recording(tmp_path, monkeypatch):
    app = p3d.picture3d(CAMERA, p3d.textured_cube("http://127.0.0.1/skin.png", 2))
    for color in "red", "blue":
        Image.new("RGB", (2, 2), color).save(tmp_path / "skin.bmp")
        monkeypatch.setattr("p3d._system.download.download", lambda url: (tmp_path / "skin.bmp").read_bytes())
        # As in a new process.
        loading._downloads.clear()
        loading._decoded.clear()
        p3d.record(tmp_path / "%d.png", app, seconds=1, fps=1, **SOFT)
        with Image.open(tmp_path / "0.png") as image:
            wanted = still(p3d.picture3d(CAMERA, p3d.textured_cube(tmp_path / "skin.bmp", 2)), 0)
            assert (np.array(image) == wanted).all()


def quitting(where, step, code=None):
    def view(computer, x):
        if where == "view" and x >= step:
            sys.exit(code)
        return CAMERA, p3d.cube(p3d.red, 1).move_x(x / 20)

    def update(computer, x):
        if where == "update" and x + 1 >= step:
            sys.exit(code)
        return x + 1

    return p3d.game3d(view, update, 0, size=SIZE)


@pytest.mark.parametrize("name", ["a.gif", "a.webp", "a.png", "a.mp4", "a.html", "%d.png"])
@pytest.mark.parametrize(("where", "code", "workers"), [("update", None, False), ("view", 3, True)])
def test_an_exit_follows_the_clip_so_far(tmp_path, name, where, code, workers):
    settings = {"fps": 10, "backend": None if name == "a.html" else "software"}
    for folder in "cut", "short":
        (tmp_path / folder).mkdir()
    with ThreadPoolExecutor(2) as pool, pytest.raises(SystemExit) as ending:
        executor = pool if workers else None
        p3d.record(
            tmp_path / "cut" / name, quitting(where, 30, code), seconds=9, executor=executor, **settings
        )
    p3d.record(tmp_path / "short" / name, quitting(None, 0), seconds=0.5, **settings)
    cut, short = ({f.name: f.read_bytes() for f in (tmp_path / each).iterdir()} for each in ("cut", "short"))
    assert ending.value.code == code and cut == short


@pytest.mark.parametrize("name", ["a.png", "a.svg"])
def test_a_picture_from_after_an_exit_shows_the_last_moment(tmp_path, name):
    backend = "software" if name == "a.png" else None
    p3d.save(tmp_path / name, quitting(None, 0), at=0.5, backend=backend)
    wanted = (tmp_path / name).read_bytes()
    (tmp_path / name).unlink()
    with pytest.raises(SystemExit):
        p3d.save(tmp_path / name, quitting("update", 31), at=9, backend=backend)
    assert (tmp_path / name).read_bytes() == wanted


def test_an_exit_before_any_picture_is_no_success(tmp_path):
    with pytest.raises(p3d.InvalidState, match=r"record: the app called sys\.exit"):
        p3d.record(tmp_path / "a.gif", quitting("view", 0), seconds=1, **SOFT)
    with pytest.raises(p3d.InvalidState, match=r"save: the app called sys\.exit"):
        p3d.save(tmp_path / "a.png", quitting("view", 0, 0), **SOFT)
    with pytest.raises(SystemExit, match="no level"):
        p3d.record(tmp_path / "a.gif", quitting("view", 0, "no level"), seconds=1, **SOFT)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("code", "jobs"), [(0, "1"), (3, "2")])
def test_the_command_ends_with_the_status_of_the_game(tmp_path, code, jobs):
    (tmp_path / "quits.py").write_text(
        "import sys, p3d\n"
        "view = lambda computer, x: (p3d.camera((0, 2, 5), (0, 0, 0)), p3d.cube(p3d.red, 1).move_x(x / 20))\n"
        f"app = p3d.game3d(view, lambda computer, x: x + 1 if x < 29 else sys.exit({code}), 0)\n"
        "sys.exit()\n"
    )
    flags = f"quits.py -o a.gif --seconds 9 --fps 10 --size 41x31 --backend software --jobs {jobs}"
    done = subprocess.run([sys.executable, "-m", "p3d", "record", *flags.split()], cwd=tmp_path)
    assert (done.returncode, read(tmp_path / "a.gif")[1]) == (code, 500)
