"""Writing a mesh as SVG, beside matplotlib's mplot3d; and how the time grows with the faces."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from mpl_toolkits import mplot3d

import p3d
from benchmarks import scenes
from benchmarks.timing import SIZE, median_seconds, print_table


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "p3d.svg"), Path(folder, "mplot3d.svg")
        if scenes.BUNNY.exists():
            bunny = scenes.bunny()
            a, b = median_seconds(partial(_p3d, bunny, ours), partial(_mplot3d, bunny, theirs), turns=3)
            x, y = (path.stat().st_size / 1e6 for path in (ours, theirs))
            print_table(
                ["Stanford bunny", "p3d", "mplot3d", "p3d / mplot3d"],
                [("Seconds", a, b, a / b), ("MB", x, y, x / y)],
            )
        else:
            print(
                f"Left out: the Stanford bunny. Set P3D_BUNNY to its bun_zipper.ply, which is not at {scenes.BUNNY}."
            )
        rows = []
        for name, make in (("A torus", _torus), ("Cubes that cut through each other", _cubes)):
            saves = [partial(p3d.save, ours, make(faces), size=SIZE) for faces in (6_000, 60_000)]
            few, many = median_seconds(*saves, turns=3)
            rows.append((name, few, many, many / few))
        print()
        print_table(["Scene", "6,000 faces, s", "60,000 faces, s", "× the time"], rows)


def _p3d(scene: scenes.Scene, path: Path) -> None:
    p3d.save(path, scene.shape(), scene.camera, size=SIZE)


def _mplot3d(scene: scenes.Scene, path: Path) -> None:
    figure = Figure((SIZE[0] / 100, SIZE[1] / 100), 100)
    axes = mplot3d.Axes3D(figure, (0, 0, 1, 1))
    figure.add_axes(axes)
    points = scene.positions[:, [2, 0, 1]]
    axes.add_collection3d(
        mplot3d.art3d.Poly3DCollection(points[scene.faces], facecolors=scene.colors, shade=True)
    )
    axes.set_axis_off()
    figure.savefig(path)


def _torus(faces: int) -> p3d.Shape3d:
    side = round(faces**0.5)
    u, v = np.indices((side, side))
    corners = [(u + i) % side * side + (v + j) % side for i, j in ((0, 0), (0, 1), (1, 1), (1, 0))]
    a, b = 2 * np.pi * u / side, 2 * np.pi * v / side
    points = np.dstack([(2 + np.cos(b)) * np.cos(a), np.sin(b), (2 + np.cos(b)) * np.sin(a)])
    return p3d.mesh("orange", points.reshape(-1, 3), np.dstack(corners).reshape(-1, 4))


def _cubes(faces: int) -> p3d.Shape3d:
    """The cloud grows with their number, so each meets as many others."""
    count, random = faces // 6, np.random.default_rng(0)
    places = random.uniform(-1.5, 1.5, (count, 3)) * count ** (1 / 3)
    return p3d.instances(p3d.cube("orange", 1), places, rotations=random.uniform(0, 90, (count, 3)))
