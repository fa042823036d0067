"""Depth peeling, which blends translucent faces in each pixel's own order.

Passes with the flag `PEEL` draw only depth: each finds the nearest face behind that of the pass before. Then passes
with the flag `SLAB` blend the faces into the picture, from the last peel to the first. A slab reaches halfway to the
peels on either side, so each fragment is blended exactly once: those at equal depth, those behind the last peel, and
those that cover some of a pixel's samples but not its centre.
"""

import numpy as np

from p3d.backend import Batch

MOST_PEELS = 16
PEEL_TEXELS = 2**27
"""Of all peels together. A picture of more than 8 million pixels gets fewer peels."""
ENDS = (1e30, -1e30)
"""The depths that stand in for the peel before the first, and for that after the last."""

_MOST_TRIED = 64


def depth_complexity(batch: Batch) -> int:
    """An upper bound on the depths at which one ray meets a batch. Where that is 1, nothing need be peeled."""
    if batch.marks:
        return batch.mark_count
    positions, copies = batch.mesh.positions, len(batch.instances.colors)
    # Billboards in one plane leave it when a viewer turns them.
    if copies < MOST_PEELS and 0 < len(positions) <= (4 if batch.billboard else _MOST_TRIED):
        spreads = np.linalg.svd(positions - positions[0], compute_uv=False)
        if spreads[-1] <= 1e-6 * spreads[0]:
            return copies
    return copies * len(batch.mesh.faces)
