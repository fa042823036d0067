"""The depth layers of the copies that `instances` makes of one shape."""

import numpy as np

from p3d_core._frame.batching import Part
from p3d_core._frame.coplanar.bodies import Bodies
from p3d_core._frame.coplanar.groups import GroupModel
from p3d_core._frame.coplanar.layers import MAX_LAYER, layers_of
from p3d_core._frame.coplanar.models import model_of
from p3d_core._geometry.arrays import Array
from p3d_core._scene.nodes import Copies
from p3d_core._surface.material import UNFINISHED

# More copies of one `instances` than this are not ordered among themselves.
_MOST_COPIES_ORDERED = 1000


def layers_of_copies(inner: list[Part], node: Copies, two_sided: bool) -> int | Array:
    """For all or for each of those that are present."""
    count = node.count - (0 if node.missing is None else np.count_nonzero(node.missing))
    if not 1 < count <= _MOST_COPIES_ORDERED or all(part.finish.material.additive for part in inner):
        return 0
    matrices, colors = node.present()
    # Where equal solids overlap in a plane, each face mostly meets its own twin.
    if colors is None and not any(part.texture or min(part.mesh._box[3:]) == 0 for part in inner):
        return 0
    # Shapes with no face along their own axes, such as balls and sparks, share a plane only by chance.
    if not any(len(part.mesh.faces) and any(model_of(part.mesh).inward(True)) for part in inner):
        return 0
    with np.errstate(all="ignore"):
        model, rgba = GroupModel(inner, two_sided), np.ones((len(matrices), 4))
        if not model.triangles:
            return 0
        if colors is not None:
            rgba[:, : colors.shape[1]] = colors
        return layers_of(
            [Bodies(model, matrices, np.arange(len(matrices)), [], rgba, UNFINISHED, two_sided)], 0
        )[0]


def raised(part: Part, layers: int) -> Part:
    return part._replace(layer=min(part.layer + layers, MAX_LAYER)) if layers else part
