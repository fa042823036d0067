"""Models whose faces are wound backwards or doubled look as the clean ones do."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest

import p3d
from p3d.backend.conformance._rays import expect, inside
from p3d.backend.conformance._stage import COLOR, CORNER, UNLIT, Stage
from p3d_core._geometry.arrays import Array


def _backwards(faces: Array, share: float) -> Array:
    return np.where(np.random.default_rng(0).random((len(faces), 1)) < share, faces[:, ::-1], faces)


DOUBLES: dict[str, Callable[[Array], Array]] = {
    "back to back": lambda faces: np.vstack([faces[:, ::-1], faces]),
    "repeated": lambda faces: np.vstack([faces, faces[:, [1, 2, 0]]]),
}
FAULTS: dict[str, Callable[[Array], Array]] = {
    "some backwards": lambda faces: _backwards(faces, 0.4),
    "all backwards": lambda faces: _backwards(faces, 1),
    **DOUBLES,
}


def _indexed(shape: p3d.Shape3d) -> tuple[Array, Array]:
    points, faces = np.unique(shape.triangles().reshape(-1, 3).round(5) + 0.0, axis=0, return_inverse=True)
    return points, faces.reshape(-1, 3)


def _ring_and_ball() -> tuple[Array, Array]:
    return _indexed(
        p3d.group3d([p3d.torus(COLOR, 1.2, 0.4, segments=12), p3d.sphere(COLOR, 0.6, segments=12)])
    )


def _loaded(path: Path, points: Array, faces: Array) -> p3d.Shape3d:
    rows = [" ".join(map(str, point)) for point in points.tolist()]
    if path.suffix == ".obj":
        lines = [*(f"v {row}" for row in rows), *(f"f {a} {b} {c}" for a, b, c in faces + 1)]
    elif path.suffix == ".ply":
        lines = ["ply", "format ascii 1.0", f"element vertex {len(rows)}"]
        lines += [*(f"property float {axis}" for axis in "xyz"), f"element face {len(faces)}"]
        lines += ["property list uchar int vertex_indices", "end_header", *rows]
        lines += [f"3 {a} {b} {c}" for a, b, c in faces]
    else:
        loops = ("".join(f"vertex {rows[k]}\n" for k in face) for face in faces)
        lines = [
            "solid",
            *(f"facet normal 0 0 0\nouter loop\n{x}endloop\nendfacet" for x in loops),
            "endsolid",
        ]
    path.write_text("\n".join([*lines, ""]), encoding="ascii")
    return p3d.load_model(path, color=COLOR)


def _check_alike(stage: Stage, clean: p3d.Shape3d, faulty: p3d.Shape3d) -> None:
    expected, pixels = stage.draw(clean, CORNER), stage.draw(faulty, CORNER)
    assert (expected[..., 2] < 200).mean() > 0.15, "the model is out of sight"
    # A pixel on an edge may go to either face.
    assert (np.abs(pixels - expected).max(axis=2) > 8).mean() < 0.003


class Models:
    @pytest.mark.parametrize("suffix", ["obj", "ply", "stl"])
    @pytest.mark.parametrize("fault", FAULTS)
    def test_a_faulty_model_looks_as_the_clean_one(
        self, stage: Stage, tmp_path: Path, fault: str, suffix: str
    ) -> None:
        (points, faces), path = _ring_and_ball(), Path(tmp_path, f"model.{suffix}")
        _check_alike(stage, _loaded(path, points, faces), _loaded(path, points, FAULTS[fault](faces)))

    @pytest.mark.parametrize("fault", DOUBLES)
    def test_a_mesh_with_doubled_faces_looks_as_the_single_one(self, stage: Stage, fault: str) -> None:
        points, faces = _ring_and_ball()
        _check_alike(stage, p3d.mesh(COLOR, points, faces), p3d.mesh(COLOR, points, DOUBLES[fault](faces)))

    def test_a_box_with_doubled_faces_shows_from_inside_too(self, stage: Stage, tmp_path: Path) -> None:
        points, faces = _indexed(p3d.cube(COLOR, 20))
        box = _loaded(Path(tmp_path, "box.obj"), points, DOUBLES["back to back"](faces))
        walls = stage.cast(points[faces], CORNER, cull=False).face
        expect(stage.draw(box, CORNER, UNLIT), COLOR, 1, inside(walls, 1))
