"""Frames drawn on executors equal those drawn in place."""

import pickle
import subprocess
import sys
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import p3d
from p3d._output.canvas import CanvasSettings

SOFT = {"backend": "software", "size": (64, 48), "seconds": 1}
CAMERA = p3d.camera((0, 2, 5), (0, 0, 0))


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("p3d._output.parallel_render.os", SimpleNamespace(cpu_count=lambda: 2))


def contents(folder):
    return [file.read_bytes() for file in sorted(folder.iterdir())]


class Watched(Executor):
    """Two threads, which are replaced midway."""

    def __init__(self):
        self.pools, self.sizes = [ThreadPoolExecutor(2), ThreadPoolExecutor(2)], []

    def submit(self, function, *arguments):
        self.sizes.append(len(pickle.dumps(arguments)))
        return self.pools[len(self.sizes) > 30].submit(function, *arguments)

    def shutdown(self, wait=True):
        for pool in self.pools:
            pool.shutdown()


def test_large_things_are_sent_to_each_worker_and_not_with_each_frame(tmp_path, monkeypatch):
    random = np.random.default_rng(1)
    points = random.random((30_000, 3)) / 50 + random.random((10_000, 3)).repeat(3, axis=0)
    dust = p3d.mesh(p3d.red, points, np.arange(30_000).reshape(-1, 3))
    Image.fromarray(random.integers(0, 256, (300, 300, 3), np.uint8)).save(tmp_path / "skin.png")
    steps, ahead, canvases, canvas = [], [], [], CanvasSettings.canvas

    def view(computer, x):
        ahead.append(computer.step - len(list(tmp_path.glob("far/*.png"))))
        return CAMERA, [dust.move_x(x), p3d.textured_cube(tmp_path / "skin.png", 1).move_x(-x)]

    app = p3d.game3d(view, lambda computer, x: steps.append(computer.step) or x + 0.02, 0)
    monkeypatch.setattr(CanvasSettings, "canvas", lambda settings: canvases.append(1) or canvas(settings))
    with Watched() as executor:
        p3d.record(tmp_path / "far/%02d.png", app, fps=60, executor=executor, **SOFT)
    assert steps == list(range(59))
    # Four frames for each worker that has answered: two threads at first, and four in all.
    assert max(ahead[:16]) < 8 and max(ahead) < 16 and len(canvases) <= 4
    assert 2 <= sum(size > 20_000 for size in executor.sizes) <= 12
    p3d.record(tmp_path / "near/%02d.png", app, fps=60, **SOFT)
    assert contents(tmp_path / "far") == contents(tmp_path / "near")


def test_every_kind_of_shape_reaches_a_worker_unchanged(tmp_path):
    cube = p3d.cube(p3d.red, 1)
    deep = cube
    for _ in range(300):
        deep = p3d.cached3d([deep]).move_x(0.005)
    scene = [
        deep,
        p3d.instances(cube.scale(0.1).tag(lambda: 0), np.random.default_rng(0).random((900, 3))),
        p3d.textured_cube(p3d.view_texture(CAMERA, cube, 16), 1).move_x(-2),
        p3d.textured_cube(p3d.checker("red", "blue"), 1).move_y(-1).fade(0.5),
        p3d.hud(p3d.words(p3d.black, "Hi")),
    ]
    with ThreadPoolExecutor(2) as executor:
        p3d.record(tmp_path / "far.png", scene, fps=4, executor=executor, **SOFT)
    p3d.record(tmp_path / "near.png", scene, fps=4, **SOFT)
    assert (tmp_path / "far.png").read_bytes() == (tmp_path / "near.png").read_bytes()


ON_A_CLUSTER = """
import os, signal, sys
import p3d
from distributed import Client, LocalCluster
from p3d._cli.main import main

ring, victims = p3d.torus(p3d.orange, 1, 0.3), []

def view(time):
    if time > 0.3 and victims:
        os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return p3d.camera((0, 2, 5), (0, 0, 0)), ring.rotate(90 * time, 0, 0)

app = p3d.animation3d(view, size=(64, 48))

if __name__ == "__main__":
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster, Client(cluster) as client:
        first = set(client.run(os.getpid).values())
        victims.append(min(first))
        p3d.record("killed/%02d.png", app, seconds=1, backend="software", executor=client.get_executor())
        assert not victims and min(first) not in client.run(os.getpid, on_error="ignore").values()
        command = "record cluster.py --seconds 1 --backend software -o".split()
        assert main([*command, "command/%02d.png", "--scheduler", cluster.scheduler_address]) == 0
    assert main([*command, "near/%02d.png"]) == 0
"""


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker_draws_the_same_frames(tmp_path):
    (tmp_path / "cluster.py").write_text(ON_A_CLUSTER)
    subprocess.run([sys.executable, "cluster.py"], cwd=tmp_path, check=True, timeout=120)
    near = contents(tmp_path / "near")
    assert len(set(near)) == 30
    assert contents(tmp_path / "killed") == contents(tmp_path / "command") == near


@pytest.mark.parametrize(("before", "after"), [(1, 1), (5, 5), (1, 3)])
def test_two_frames_are_under_way_for_each_worker_that_has_answered(tmp_path, before, after):
    ahead = []

    class Cluster(Executor):
        def submit(self, function, task):
            ahead.append(task.number + 1 - len(list(tmp_path.iterdir())))
            worker = task.number % (before if task.number < 20 else after)
            future = Future()
            future.set_result((f"worker {worker}", np.zeros((48, 64, 4), np.uint8)))
            return future

    p3d.record(tmp_path / "%02d.png", p3d.cube(p3d.red, 1), fps=40, executor=Cluster(), **SOFT)
    assert (len(contents(tmp_path)), max(ahead[:20]), max(ahead)) == (40, 2 * before, 2 * after)
