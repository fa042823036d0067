"""Loading a model beside `trimesh.load`, and how time and memory grow with the file."""

import tempfile
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import trimesh

import p3d
from benchmarks import scenes
from benchmarks.scenes import Array
from benchmarks.timing import median_seconds, print_table

_COPIES = 10


def _lines(layout: str, rows: Array) -> bytes:
    return (layout * len(rows) % tuple(rows.ravel().tolist())).encode()


def _ply_header(form: str, points: Array, faces: Array) -> bytes:
    return (
        f"ply\nformat {form} 1.0\nelement vertex {len(points)}\n"
        "property float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()


def _text_ply(points: Array, normals: Array, faces: Array) -> bytes:
    return _ply_header("ascii", points, faces) + _lines("%g %g %g\n", points) + _lines("3 %d %d %d\n", faces)


def _binary_ply(points: Array, normals: Array, faces: Array) -> bytes:
    rows = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3)])
    rows["count"], rows["corners"] = 3, faces
    return (
        _ply_header("binary_little_endian", points, faces) + points.astype("<f4").tobytes() + rows.tobytes()
    )


def _obj(points: Array, normals: Array, faces: Array) -> bytes:
    return _lines("v %f %f %f\n", points) + _lines("f %d %d %d\n", faces + 1)


def _obj_with_normals(points: Array, normals: Array, faces: Array) -> bytes:
    corners = _lines("f %d//%d %d//%d %d//%d\n", faces.repeat(2, axis=1) + 1)
    return _lines("v %f %f %f\n", points) + _lines("vn %.4f %.4f %.4f\n", normals) + corners


def _text_stl(points: Array, normals: Array, faces: Array) -> bytes:
    facet = "facet normal 0 0 0\n outer loop\n" + "  vertex %e %e %e\n" * 3 + " endloop\nendfacet\n"
    return b"solid bunny\n" + _lines(facet, points[faces]) + b"endsolid bunny\n"


def _binary_stl(points: Array, normals: Array, faces: Array) -> bytes:
    rows = np.zeros(len(faces), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    rows["corners"] = points[faces]
    return bytes(80) + len(faces).to_bytes(4, "little") + rows.tobytes()


FORMATS: dict[str, tuple[str, Callable[[Array, Array, Array], bytes]]] = {
    "Text PLY": (".ply", _text_ply),
    "Binary PLY": (".ply", _binary_ply),
    "OBJ": (".obj", _obj),
    "OBJ with normals": (".obj", _obj_with_normals),
    "Text STL": (".stl", _text_stl),
    "Binary STL": (".stl", _binary_stl),
}


def main() -> None:
    if not scenes.BUNNY.exists():
        print(f"Left out. Set P3D_BUNNY to the bunny's bun_zipper.ply, which is not at {scenes.BUNNY}.")
        return
    bunny = scenes.bunny()
    one = bunny.positions, bunny.normals, bunny.faces
    # Each copy is sheared differently, as equal copies would look like the flat faces of a designed part.
    shears = np.eye(3) + np.random.default_rng(0).normal(0, 0.1, (_COPIES, 3, 3))
    many = (
        np.vstack([bunny.positions @ shear + (0.2 * k, 0, 0) for k, shear in enumerate(shears)]),
        np.tile(bunny.normals, (_COPIES, 1)),
        np.vstack([bunny.faces + k * len(bunny.positions) for k in range(_COPIES)]),
    )
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (suffix, write) in FORMATS.items():
            small, large = Path(folder, f"one{suffix}"), Path(folder, f"many{suffix}")
            small.write_bytes(write(*one))
            large.write_bytes(write(*many))
            rows.append((name, *_measure(small, large)))
    times = ["p3d, ms", "trimesh, ms", "× as fast"]
    print_table(["Format", "MB", *times, "Ten times the bytes, × the time", "Peak memory / file"], rows)


def _measure(small: Path, large: Path) -> tuple[float, ...]:
    assert len(p3d.load_model(small).triangles()) == len(trimesh.load(small).faces)
    loads = partial(p3d.load_model, small), partial(trimesh.load, small), partial(p3d.load_model, large)
    ours, theirs, longer = (1000 * each for each in median_seconds(*loads, turns=5))
    size = small.stat().st_size
    growth = longer / ours * _COPIES * size / large.stat().st_size
    return size / 1e6, ours, theirs, theirs / ours, growth, max(map(_memory, (small, large)))


def _memory(file: Path) -> float:
    """The most that is allocated at once, with the file's bytes and the finished shape, over the file's size."""
    tracemalloc.start()
    try:
        p3d.load_model(file)
        return tracemalloc.get_traced_memory()[1] / file.stat().st_size
    finally:
        tracemalloc.stop()
