"""Threads, seeds, caches, progress, interruption and mistakes."""

import gc
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import time
import weakref
from concurrent.futures import ProcessPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest

import p3d
from p3d_raytrace import _bvh, _options, radiance
from support.tracing import picture

CAMERA = p3d.camera((2, 2, 4), (0, 0, 0))
BALL = p3d.sphere(p3d.red, 1)
SCENE = [
    BALL.glassy(1.5),
    p3d.plane(p3d.white, 9, 9).move_y(-1).shiny(0.3),
    BALL.move_x(-2).glowing(3).fade(0.5),
]


@pytest.mark.parametrize("options", [{}, {"aperture": 0.2, "samples": 4}, {"mode": "path", "samples": 4}])
def test_a_seed_gives_one_picture_on_any_number_of_threads(options):
    first, *others = (picture(SCENE, CAMERA, (70, 50), threads=n, seed=5, **options) for n in (1, 2, 7))
    assert all((other == first).all() for other in others)
    assert (picture(SCENE, CAMERA, (70, 50), seed=6, **options) != first).any() == bool(options)


def test_moving_uploads_nothing_and_what_is_no_longer_drawn_is_freed(monkeypatch):
    solids, build = [], _bvh.MeshBvh.__init__
    monkeypatch.setattr(
        _bvh.MeshBvh,
        "__init__",
        lambda self, *given: (solids.append(weakref.ref(self)), build(self, *given))[1],
    )
    cached = p3d.cached3d([p3d.torus(p3d.blue, 1, 0.2), p3d.textured_cube(p3d.checker("red", "blue"), 1)])
    places = np.random.default_rng(0).normal(0, 3, (200, 3))
    with p3d.Canvas((32, 32), "raytrace") as canvas:
        first = canvas.draw([cached, p3d.instances(BALL, places)], CAMERA)
        held, built = canvas.stats.resident_bytes, len(solids)
        assert canvas.stats.uploaded_bytes == held > 0
        assert (canvas.draw([cached.move_x(1), p3d.instances(BALL, places + 1)], CAMERA) != first).any()
        assert (canvas.stats.uploaded_bytes, canvas.stats.resident_bytes, len(solids)) == (0, held, built)
        canvas.draw([], CAMERA)
        gc.collect()
        assert canvas.stats.resident_bytes == 0
        assert not any(solid() for solid in solids)


@pytest.mark.parametrize("mode", ["ray", "path"])
def test_a_canvas_shows_every_change_as_a_new_one_would(mode):
    frames = [
        BALL,
        BALL,
        BALL.move_x(1),
        BALL.shiny(1),
        BALL.fade(0.5),
        [BALL, p3d.sun((0, 1, 0))],
        [],
        BALL.glowing(),
    ]
    with p3d.Canvas((20, 20), "raytrace", mode=mode, samples=2) as canvas:
        for shapes in frames:
            assert (
                canvas.draw(shapes, CAMERA) == picture(shapes, CAMERA, (20, 20), mode=mode, samples=2)
            ).all()


@pytest.mark.parametrize("mode", ["ray", "path"])
@pytest.mark.parametrize("shapes", [[], BALL.scale(0), p3d.instances(BALL.glowing(), np.zeros((0, 3)))])
def test_an_empty_scene_shows_its_background(mode, shapes):
    assert (picture([shapes, p3d.background((9, 99, 199))], mode=mode) == (9, 99, 199, 255)).all()
    assert not picture([shapes, p3d.background(None)], size=(1, 1), mode=mode)[..., 3].any()


def test_only_a_long_render_shows_a_bar(capsys, monkeypatch):
    monkeypatch.setattr("p3d._system.progress._QUIET_SECONDS", 600)
    picture(SCENE, CAMERA, mode="path", samples=600)
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr("p3d._system.progress._QUIET_SECONDS", 0)
    picture(SCENE, CAMERA, mode="path", samples=600)
    out, err = capsys.readouterr()
    assert (out, "Tracing" in err) == ("", True)


def test_a_long_render_needs_no_console(monkeypatch):
    wanted = picture(SCENE, CAMERA, mode="path", samples=600)
    monkeypatch.setattr("p3d._system.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", None)
    assert (picture(SCENE, CAMERA, mode="path", samples=600) == wanted).all()


ENDLESS = """
import p3d, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    p3d.render(p3d.sphere("red", 1), backend="raytrace", mode="path", samples=100_000)
except KeyboardInterrupt:
    print("stopped", flush=True)
print(p3d.render([], size=(2, 2), backend="raytrace").getpixel((0, 0)))
"""


@pytest.mark.skipif(os.name == "nt", reason="needs SIGINT")
def test_ctrl_c_stops_a_render_within_a_second_and_the_next_one_works():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", ENDLESS], **pipes) as child:
        try:
            assert child.stderr.read(8) == b"\rTracing"
            child.send_signal(signal.SIGINT)
            sent = time.perf_counter()
            assert child.stdout.readline() == b"stopped\n"
            assert time.perf_counter() - sent < 1
            assert child.communicate(timeout=60)[0] == b"(255, 255, 255, 255)\n"
        finally:
            child.kill()


@pytest.mark.skipif(os.name == "nt", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_process_traces_a_pickled_scene_the_same():
    keywords = {"size": (40, 40), "samples": 2, "bounces": 3}
    wanted = radiance(SCENE, CAMERA, **keywords)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        found = pool.submit(radiance, pickle.loads(pickle.dumps(SCENE)), CAMERA, **keywords).result(60)
    assert (found.dtype, found.shape) == (np.float32, (40, 40, 3))
    assert (found == wanted).all()


MISTAKES = {
    "samples": [0, -1, 1.5, "9", True, 2**40],
    "bounces": [-1, None, 0.5],
    "seed": [0.5, "a", None],
    "threads": [0, "2"],
    "denoise": ["yes", None, np.ones(2)],
    "shadows": ["no", 2],
    "aperture": [-1, np.nan, np.inf, "1", 10**400],
    "focus": [0, np.nan, "near"],
    "mode": ["paths", None],
    "quality": [1],
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_bad_option_is_named(name):
    for value in MISTAKES[name]:
        with pytest.raises((TypeError, ValueError), match=name):
            picture(BALL, **{name: value})


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *MISTAKES.items(),
        ("samples", [None]),
        ("size", [5, (0, 4)]),
        ("camera", [3]),
        ("shapes", [3, ["red"]]),
    ],
)
def test_radiance_names_itself_and_the_bad_argument(name, values):
    for value in values:
        arguments = {
            "shapes": BALL,
            "camera": CAMERA,
            "size": (4, 4),
            "samples": 1,
            "bounces": 1,
            name: value,
        }
        with pytest.raises((TypeError, ValueError), match=f"^radiance.*{name}") as caught:
            radiance(**arguments)
        assert "Canvas" not in str(caught.value)


@pytest.mark.parametrize(
    ("machine", "advice"),
    [(name, r"--extra denoise.*\.\[denoise\]") for name in ("x86_64", "AMD64", "arm64")]
    + [(name, "no build for this system: use more samples") for name in ("aarch64", "ARM64")],
)
def test_denoise_says_what_it_needs(monkeypatch, machine, advice):
    with pytest.raises(ValueError, match="mode='path'"):
        picture(BALL, denoise=True)
    monkeypatch.setattr(_options, "find_spec", lambda name: None)
    monkeypatch.setattr(_options, "platform", SimpleNamespace(machine=lambda: machine))
    with pytest.raises(p3d.BackendUnavailable, match=advice):
        picture(BALL, mode="path", denoise=True)
