"""The depth range of a sun's shadow map, narrowed to what its 24 bits can resolve."""

from dataclasses import replace

import numpy as np

from p3d.backend import ShadowMap

# In a map that is no deeper than this many texels, the bias in shadows.glsl is an eighth of a texel.
_DEEPEST = 2**18


def with_tight_depths(shadow: ShadowMap) -> ShadowMap:
    """The core's range spans whole batches, whose instances may lie far apart. This spans those in the map."""
    if shadow.perspective or shadow.far - shadow.near <= _DEEPEST * shadow.texel:
        return shadow
    if all(len(batch.instances.colors) == 1 for batch in shadow.casters):
        return shadow
    nearest, farthest = shadow.far, shadow.near
    for batch in shadow.casters:
        ends = np.array([(column.min(), column.max()) for column in batch.mesh.positions.T], np.float64)
        matrices = shadow.matrix[:, :3] @ batch.matrices()
        centres = matrices @ (*ends.mean(axis=1), 1) + shadow.matrix[:, 3]
        halves = np.abs(matrices[..., :3]) @ np.ptp(ends, axis=1) / 2
        low, high = centres - halves, centres + halves
        inside = ((high[:, :2] >= 0) & (low[:, :2] <= shadow.size)).all(axis=1)
        nearest, farthest = low[inside, 2].min(initial=nearest), high[inside, 2].max(initial=farthest)
    if nearest > farthest:
        return shadow
    matrix = shadow.matrix.copy()
    matrix[2, 3] -= nearest - shadow.texel
    return replace(shadow, matrix=matrix, near=0, far=float(farthest - nearest) + 2 * shadow.texel)
