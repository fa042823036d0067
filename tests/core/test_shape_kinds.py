"""A kind of shape that the core has never heard of is drawn, measured and picked."""

from dataclasses import replace

import numpy as np
import pytest

import p3d
from p3d_core._frame.view_dependent import ViewDependent
from p3d_core._geometry.affine import IDENTITY
from p3d_core._geometry.solids import unit_cube
from p3d_core._scene.appearance import appearance_of
from p3d_core._scene.nodes import Geometry
from p3d_core._scene.shape3d import assemble

CAMERA = p3d.camera((0, 0, 50), (0, 0, 0), ortho=4)


class Marker(ViewDependent):
    """A cube that is 10 logical pixels wide in any orthographic view."""

    def prepare(self, batch):
        def for_view(camera, screen):
            matrices = batch.matrices().copy()
            matrices[..., :3] = np.eye(3) * 10 * camera.ortho / screen.height
            instances = replace(batch.instances, matrices=matrices)
            return replace(batch, instances=instances, transform=np.eye(3, 4))

        return for_view


def shape_of(node):
    return assemble(node, IDENTITY, appearance_of("marker", "black"))


MARKER = shape_of(Marker("marker", unit_cube()))


@pytest.mark.parametrize(
    "wrap", [list, p3d.group3d, p3d.cached3d, lambda each: p3d.instances(each, [(0, 0, 0)])]
)
@pytest.mark.parametrize("ortho", [4, 40])
def test_it_is_drawn_for_each_view(wrap, ortho):
    picture = p3d.render(wrap([MARKER]), replace(CAMERA, ortho=ortho), size=(40, 40), antialias=False)
    assert (np.asarray(picture)[..., 0] < 128).sum() == 100


def test_its_mesh_stands_in_for_it_elsewhere():
    placed = p3d.group3d(MARKER.move_x(3).tag("here"))
    assert placed.bounds() == ((2.5, -0.5, -0.5), (3.5, 0.5, 0.5))
    assert (len(placed.triangles()), len(placed.polygons())) == (12, 6)
    assert p3d.cast(p3d.Ray((3, 0, 5), (0, 0, -1)), placed).tag == "here"
    assert "marker" in repr(MARKER)


def test_a_kind_that_gives_no_triangles_is_never_dropped_in_silence():
    class Unfinished(Geometry):
        triangles = 1

    with pytest.raises(AttributeError, match="mesh"):
        p3d.render(shape_of(Unfinished()), CAMERA, size=(8, 8))
    with pytest.raises(NotImplementedError):
        shape_of(Unfinished()).bounds()
