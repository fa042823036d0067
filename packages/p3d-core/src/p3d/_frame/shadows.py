"""Fitting shadow maps to a view.

Shadows stay still as the camera moves because each map is a window on a grid of texels that is fixed in the
world. The camera chooses which part of the grid is drawn, never where its lines lie.
"""

import math
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, product
from typing import NamedTuple

import numpy as np

from p3d._frame.batch import Batch
from p3d._frame.culling import boxes_of, touching
from p3d._frame.light import Light, ShadowMap
from p3d._frame.memo import Memo
from p3d._geometry.area import Screen
from p3d._geometry.arrays import Doubles, Flags, sealed
from p3d._geometry.camera import Camera, camera_axes, half_height
from p3d._geometry.vec import Vec3, upright_axes

# A sun's maps cover the depths between powers of 3, and each blends into the next over its last part.
_RATIO, _MOST_CASCADES, _BLEND_FROM = 3.0, 6, 0.85
# A texel is about this many logical pixels wide at the near end of a cascade; with no perspective, everywhere.
_TEXEL_PIXELS, _ORTHO_TEXEL_PIXELS = 3.0, 1.2
# Below this height a view gets no coarser shadows, since their error in the world would show.
_LOWEST_SCREEN = 400
# Texels across a lamp's right angle, with few shadowed lamps and with many.
_FINE_LAMP, _COARSE_LAMP, _FEW_LAMPS = 512, 256, 4
_WIDEST_SPOT = 50
# Windows move in steps, so that a map lasts while the camera moves a little. Filtering needs the margin.
_STEP, _MARGIN, _LARGEST = 32, 6, 2048
_ENDLESS = (1e30, 2e30)
_FARTHEST = 1e15
_SIGNS = np.array(list(product((-1.0, 1.0), repeat=3)))
_FACES = [Vec3(*row) for row in np.vstack([np.eye(3), -np.eye(3)]).tolist()]


class Sight(NamedTuple):
    """What a view can see."""

    camera: Camera
    screen: Screen
    reach: float
    """Nothing shows beyond this depth."""
    receivers: Doubles
    """(B, 2, 3) boxes of what is in view and lit."""

    def corners(self, near: float, far: float) -> Doubles:
        """(8, 3): those of the part of the view between two depths."""
        depths = np.where(_SIGNS[:, 2:] < 0, near, far)
        half = half_height(self.camera) * np.array([self.screen.width / self.screen.height, 1])
        across = _SIGNS[:, :2] * half * (1 if self.camera.ortho else depths)
        result: Doubles = np.hstack([across, depths]) @ camera_axes(self.camera) + self.camera.eye
        return result


class _Plan(NamedTuple):
    """The fields of a `ShadowMap` after its key, as a value that compares."""

    size: tuple[int, int]
    matrix: tuple[float, ...]
    perspective: bool
    near: float
    far: float
    texel: float
    fade: tuple[float, float]
    casters: tuple[Batch, ...]


class Shadows:
    """Gives lights their maps. One that has not changed since the last frame keeps its key."""

    def __init__(self) -> None:
        self._maps: Memo[_Plan, ShadowMap] = Memo()

    def fitted(self, lights: Sequence[Light], scene: Sequence[Batch], sight: Sight) -> list[Light]:
        """`scene` is all that is opaque, cut out or translucent, in view or not."""
        casters = [batch for batch in scene if not batch.material.glow and _is_solid_enough(batch)]
        boxes, receivers = boxes_of(casters), sight.receivers
        sane = np.asarray((np.abs(boxes) < _FARTHEST).all(axis=(1, 2)))
        sight = sight._replace(receivers=receivers[(np.abs(receivers) < _FARTHEST).all(axis=(1, 2))])
        if not sane.any() or not len(sight.receivers) or not sight.camera.eye.length() < _FARTHEST:
            return list(lights)
        # A flat floor under everything has nothing to cast a shadow on, if the light is above it.
        ground = min((each[:, 0, 1] - each[:, 1, 1]).min() for each in (boxes[sane], sight.receivers))
        raised = sane & (boxes[:, 0, 1] + boxes[:, 1, 1] > ground)
        lamps = sum(light.shadows and light.kind != "sun" for light in lights)

        def maps(light: Light) -> tuple[ShadowMap, ...]:
            above = light.direction.y > 0 if light.kind == "sun" else light.position.y > ground
            chosen = raised if above else sane
            if not chosen.any():
                return ()
            own = _Casters(list(compress(casters, chosen.tolist())), boxes[chosen])
            detail = _FINE_LAMP if lamps <= _FEW_LAMPS else _COARSE_LAMP
            with np.errstate(all="ignore"):
                plans = (
                    _cascades(light, own, sight) if light.kind == "sun" else _faces(light, own, sight, detail)
                )
                return tuple([self._maps.get(plan, _new_map) for plan in plans])

        return [replace(light, shadow_maps=maps(light)) if light.shadows else light for light in lights]

    def end_frame(self) -> None:
        self._maps.end_frame()


class _Casters(NamedTuple):
    batches: list[Batch]
    boxes: Doubles

    def only(self, chosen: Flags) -> tuple[Batch, ...]:
        return tuple(compress(self.batches, chosen.tolist()))


def _is_solid_enough(batch: Batch) -> bool:
    return batch.blend != "blend" or bool(batch.instances.colors[:, 3].max() >= 0.5)


def _new_map(plan: _Plan) -> ShadowMap:
    matrix = sealed(np.reshape(plan.matrix, (3, 4)), np.float64)
    return ShadowMap(uuid.uuid4().hex, plan.size, matrix, *plan[2:])


def _ranges(boxes: Doubles, axes: Doubles) -> tuple[Doubles, Doubles]:
    """The lowest and highest (B, 3) that each box reaches along three axes."""
    centres, reach = boxes[:, 0] @ axes.T, boxes[:, 1] @ np.abs(axes).T
    return centres - reach, centres + reach


def _window(low: Doubles, high: Doubles) -> tuple[Doubles, Doubles]:
    """The first texel and the size of a window that covers x and y from `low` to `high` texels."""
    first = np.floor((low - _MARGIN) / _STEP) * _STEP
    return first, np.ceil((high + _MARGIN) / _STEP) * _STEP - first


def _slices(sight: Sight) -> Iterator[tuple[float, float, float, tuple[float, float]]]:
    """The near and far depth, texel and fade of each cascade, nearest first."""
    camera = sight.camera
    axes = np.array(camera_axes(camera))
    low, high = _ranges(sight.receivers, axes)
    ahead = float(axes[2] @ camera.eye)
    near, far = max(low[:, 2].min() - ahead, camera.near), min(high[:, 2].max() - ahead, sight.reach)
    if near > far:
        return
    pixel = 2 * half_height(camera) / max(sight.screen.height, _LOWEST_SCREEN)
    # In steps, so that zooming changes the grid only now and then.
    pixel = 2 ** (round(2 * math.log2(pixel)) / 2)
    if camera.ortho:
        yield near, far, pixel * _ORTHO_TEXEL_PIXELS, _ENDLESS
        return
    last = math.floor(math.log(far, _RATIO))
    first = max(math.floor(math.log(near, _RATIO)), last - _MOST_CASCADES + 1)
    for k in range(first, last + 1):
        start, end = _RATIO**k, _RATIO ** (k + 1)
        fade = (_BLEND_FROM * end, end) if k < last else _ENDLESS
        yield near if k == first else _BLEND_FROM * start, min(end, far), pixel * _TEXEL_PIXELS * start, fade


def _cascades(light: Light, casters: _Casters, sight: Sight) -> Iterator[_Plan]:
    right, up = upright_axes(-light.direction)
    axes = np.array([right, -up, -light.direction])
    low, high = _ranges(casters.boxes, axes)
    lowest, highest = _ranges(sight.receivers, axes)
    world_low, world_high = _ranges(sight.receivers, np.eye(3))
    # Only where there is both something to cast a shadow and something to show it.
    limits = (
        np.maximum(low.min(axis=0), lowest.min(axis=0)),
        np.minimum(high.max(axis=0), highest.max(axis=0)),
    )
    world = world_low.min(axis=0), world_high.max(axis=0)
    for near, far, texel, fade in _slices(sight):
        corners = sight.corners(near, far)
        a, b = np.maximum(corners.min(axis=0), world[0]), np.minimum(corners.max(axis=0), world[1])
        points, inner = corners @ axes.T, _ranges(np.array([[a + b, np.maximum(b - a, 0)]]) / 2, axes)
        start = np.maximum(np.maximum(points.min(axis=0), inner[0][0]), limits[0])
        end = np.minimum(np.minimum(points.max(axis=0), inner[1][0]), limits[1])
        if not (start[:2] <= end[:2] + 2 * _MARGIN * texel).all():
            continue
        while (window := _window(start[:2] / texel, np.maximum(start, end)[:2] / texel))[1].max() > _LARGEST:
            texel *= 2
        first, size = window
        chosen = ((high[:, :2] >= first * texel) & (low[:, :2] <= (first + size) * texel)).all(axis=1)
        chosen &= low[:, 2] <= points[:, 2].max()
        if chosen.any() and size.min() >= _STEP:
            nearest, farthest = low[chosen, 2].min() - texel, high[chosen, 2].max() + texel
            matrix = np.column_stack([axes / [[texel], [texel], [1]], [*-first, -nearest]])
            sides = int(size[0]), int(size[1])
            depth = float(farthest - nearest)
            yield _Plan(sides, tuple(matrix.flat), False, 0, depth, texel, fade, casters.only(chosen))


def _faces(light: Light, casters: _Casters, sight: Sight, detail: int) -> Iterator[_Plan]:
    """One map along a narrow spot's beam, or else one for each side of a cube."""
    if not light.position.length() < _FARTHEST:
        return
    narrow = light.angle <= _WIDEST_SPOT
    slope = math.tan(math.radians(max(light.angle, 1))) if narrow else 1
    texel = 2 * min(slope / _COARSE_LAMP, 1 / detail)
    shift = np.array([light.position, (0, 0, 0)])
    own, seen = casters.boxes - shift, sight.receivers - shift
    corners = own[:, None, 0] + _SIGNS * own[:, None, 1]
    in_view = sight.corners(sight.camera.near, min(sight.reach, _FARTHEST)) - light.position
    edge = slope + _MARGIN * texel
    sides = np.array([(1, 0, edge), (-1, 0, edge), (0, 1, edge), (0, -1, edge), (0, 0, 1)])
    for forward in [light.direction] if narrow else _FACES:
        right, up = upright_axes(forward)
        axes = np.array([right, -up, forward])
        planes = np.column_stack([sides @ axes, np.zeros(len(sides))])
        chosen = touching(own, planes)
        if not chosen.any() or not touching(seen, planes).any():
            continue
        if (in_view @ planes[:, :3].T < 0).all(axis=0).any():
            continue
        points = corners[chosen].reshape(-1, 3) @ axes.T
        depths = points[:, 2:]
        spread = points[:, :2] / depths if depths.min() > 0 else np.array([(-slope, -slope), (slope, slope)])
        spread = spread.clip(-slope, slope) / texel
        first, size = _window(spread.min(axis=0), spread.max(axis=0))
        rows = np.array([axes[0] / texel - first[0] * axes[2], axes[1] / texel - first[1] * axes[2], axes[2]])
        matrix, far = np.column_stack([rows, -rows @ light.position]), 1.01 * float(depths.max())
        near = max(0.99 * float(depths.min()), far * 1e-4)
        if far > 0:
            window = int(size[0]), int(size[1])
            yield _Plan(window, tuple(matrix.flat), True, near, far, texel, _ENDLESS, casters.only(chosen))
