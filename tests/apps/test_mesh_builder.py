"""What the demos' models are made of."""

import math

import numpy as np
import pytest

import p3d
from p3d_apps._mesh_builder import turned
from p3d_apps._paint import merged


def test_a_turned_cone_is_closed_and_faces_outwards():
    triangles = turned((9, 9, 9), [(0, 0), (2, 0), (0, 3)], 6).triangles()
    hexagon = 6 * math.sqrt(3)
    assert len(triangles) == 12
    assert np.linalg.det(triangles).sum() / 6 == pytest.approx(hexagon * 3 / 3)


def test_only_the_rounded_parts_of_a_merged_shape_are_smooth():
    cube = p3d.cube(p3d.red, 2)
    for shape, axes in ((merged([cube]), 1), (merged([], [cube]), 3)):
        normals = np.vstack([face.normals for face in shape.polygons()])
        assert ((abs(normals) > 0.01).sum(axis=1) == axes).all()
