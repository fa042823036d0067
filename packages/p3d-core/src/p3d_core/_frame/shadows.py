"""Fitting shadow maps to a view: cascades for a sun, one map for a narrow spot, and a cube map for other lamps.

Shadows do not shimmer as the camera moves, because of texel snapping: each map is a window on a grid of texels that
is fixed in the world. The camera chooses which part of the grid is drawn, never where its lines lie.
"""

import math
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, pairwise, product
from typing import NamedTuple

import numpy as np

from p3d_core._errors import MAX_SHADOWED_LAMPS
from p3d_core._frame.batch import Batch
from p3d_core._frame.culling import boxes_of, touching
from p3d_core._frame.light import Light, ShadowMap
from p3d_core._frame.memo import Memo
from p3d_core._frame.pbr_fallback.materials import mean_material
from p3d_core._geometry.area import Screen
from p3d_core._geometry.arrays import Doubles, Flags, sealed
from p3d_core._geometry.camera import ClippedCamera, camera_axes, half_height
from p3d_core._geometry.vec import Vec3, upright_axes

# A sun's maps cover the depths between powers of 3, and each blends into the next over its last part.
_RATIO, _MOST_CASCADES, _FINE_CASCADES, _BLEND_FROM = 3.0, 6, 3, 0.85
# A texel is about this many logical pixels wide at the near end of a cascade; with no perspective, everywhere.
# A sun's is finer, or the steps along its long, straight edges would show.
_LAMP_TEXEL_PIXELS, _SUN_TEXEL_PIXELS, _ORTHO_TEXEL_PIXELS = 3.0, 1.5, 1.2
# With no perspective, a deep view is cut this many texels from the camera's target, and blends over the last few.
_ORTHO_CUTS, _ORTHO_BLEND = (-2800, -700, 700, 2800, 9100), 64
# Below this height a view gets no coarser shadows, since their error in the world would show.
_LOWEST_SCREEN = 400
# Texels across a lamp's right angle, with few shadowed lamps and with many.
_FINE_LAMP, _COARSE_LAMP, _FEW_LAMPS = 512, 256, 4
_WIDEST_SPOT = 50
# Where a lamp gives less light than this, its shadows can't be seen.
_FAINTEST = 1e-4
# Windows move in steps, so that a map lasts while the camera moves a little. Filtering needs the margin.
_STEP, _MARGIN, _LARGEST = 32, 6, 2048
_ENDLESS = (1e30, 2e30)
_FARTHEST = 1e15
_SIGNS = np.array(list(product((-1.0, 1.0), repeat=3)))
_FACES = [Vec3(*row) for row in np.vstack([np.eye(3), -np.eye(3)]).tolist()]


class VisibleVolume(NamedTuple):
    """What a view can see."""

    camera: ClippedCamera
    screen: Screen
    reach: float
    """Nothing shows beyond this depth."""
    receivers: Doubles
    """(B, 2, 3) boxes of what is in view and lit."""
    antialiased: bool
    """Then the coarser texels are half as wide, or their steps would show beside the smooth edges of shapes."""

    @property
    def half(self) -> Doubles:
        """Half its width and height; in perspective, at depth 1."""
        return np.multiply(half_height(self.camera), (self.screen.width / self.screen.height, 1))

    @property
    def pixel(self) -> float:
        """The width of the least detail, measured as `half` is. It goes in steps, so zooming seldom changes it."""
        exact = 2 * half_height(self.camera) / max(self.screen.height, _LOWEST_SCREEN)
        return math.exp2(round(2 * math.log2(exact)) / 2 - self.antialiased)

    def depths(self) -> tuple[float, float]:
        """Between which a receiver may be seen. The first is the larger if none can be."""
        camera, axes = self.camera, np.array(camera_axes(self.camera))
        boxes = self.receivers - np.array([camera.eye, (0, 0, 0)])
        low, high = (each[:, 2] for each in _ranges(boxes, axes))
        if camera.ortho:
            # Of a wide ground, only the stretch that the view's beam passes through counts.
            reach = boxes[:, 1] + self.half @ np.abs(axes[:2])
            ends = np.array([boxes[:, 0] - reach, boxes[:, 0] + reach]) / axes[2]
            low, high = (
                np.fmax(low, ends.min(axis=0).max(axis=1)),
                np.fmin(high, ends.max(axis=0).min(axis=1)),
            )
        return max(float(low.min()), camera.near), min(float(high.max()), self.reach)

    def corners(self, near: float, far: float) -> Doubles:
        """(8, 3): those of the part of the view between two depths."""
        depths = np.where(_SIGNS[:, 2:] < 0, near, far)
        across = _SIGNS[:, :2] * self.half * (1 if self.camera.ortho else depths)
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

    def fitted(self, lights: Sequence[Light], scene: Sequence[Batch], visible: VisibleVolume) -> list[Light]:
        """`scene` is all that is opaque, cut out or translucent, in view or not."""
        casters = [batch for batch in scene if casts_shadow(batch)]
        boxes, receivers = boxes_of(casters), visible.receivers
        sane = np.asarray((np.abs(boxes) < _FARTHEST).all(axis=(1, 2)))
        visible = visible._replace(receivers=receivers[(np.abs(receivers) < _FARTHEST).all(axis=(1, 2))])
        if not sane.any() or not len(visible.receivers) or not visible.camera.eye.length() < _FARTHEST:
            return list(lights)
        # A flat floor under everything has nothing to cast a shadow on, if the light is above it.
        ground = min((each[:, 0, 1] - each[:, 1, 1]).min() for each in (boxes[sane], visible.receivers))
        raised = sane & (boxes[:, 0, 1] + boxes[:, 1, 1] > ground)
        lamps = [k for k, light in enumerate(lights) if light.shadows and light.kind != "sun"]
        unmapped = set(lamps[MAX_SHADOWED_LAMPS:])

        def maps(light: Light) -> tuple[ShadowMap, ...]:
            above = light.direction.y > 0 if light.kind == "sun" else light.position.y > ground
            chosen = raised if above else sane
            if not chosen.any():
                return ()
            own = _Casters(list(compress(casters, chosen.tolist())), boxes[chosen])
            detail = _FINE_LAMP if len(lamps) <= _FEW_LAMPS else _COARSE_LAMP
            with np.errstate(all="ignore"):
                plans = (
                    _cascades(light, own, visible)
                    if light.kind == "sun"
                    else _lamp_maps(light, own, visible, detail)
                )
                return tuple([self._maps.get(plan, _new_map) for plan in plans])

        return [
            replace(light, shadow_maps=maps(light)) if light.shadows and k not in unmapped else light
            for k, light in enumerate(lights)
        ]

    def end_frame(self) -> None:
        self._maps.end_frame()


class _Casters(NamedTuple):
    batches: list[Batch]
    boxes: Doubles

    def only(self, chosen: Flags) -> tuple[Batch, ...]:
        return tuple(compress(self.batches, chosen.tolist()))


def casts_shadow(batch: Batch) -> bool:
    """Whether it belongs in shadow maps: it is lit, and some instance of it stops at least half of the light.

    >>> casters = [batch for batch in frame.views[0].batches if casts_shadow(batch)]  # doctest: +SKIP
    """
    if batch.material.glow or batch.blend == "add":
        return False
    if batch.blend != "blend":
        return True
    clear = 0.0
    if batch.material.transmission and batch.material.metallic is not None:
        mean = mean_material(batch)
        clear = mean.transmission * (1 - (mean.metallic or 0))
    return bool(batch.instances.colors[:, 3].max() * (1 - clear) >= 0.5)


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


def _cascade_splits(
    visible: VisibleVolume, reach: float
) -> Iterator[tuple[float, float, float, tuple[float, float]]]:
    """The near and far depth, texel and fade of each cascade, nearest first. No shadow falls beyond `reach`."""
    camera, pixel, (near, far) = visible.camera, visible.pixel, visible.depths()
    if near > (far := min(far, reach)):
        return
    if camera.ortho:
        texel, focus = pixel * _ORTHO_TEXEL_PIXELS, math.dist(camera.eye, camera.target)
        blend = _ORTHO_BLEND * texel
        cuts = [focus + texels * texel for texels in _ORTHO_CUTS if far - near > 2 * _ORTHO_CUTS[2] * texel]
        for start, end in pairwise([near, *[cut for cut in cuts if near < cut - blend < cut < far], far]):
            yield max(start - blend, near), end, texel, (end - blend, end) if end < far else _ENDLESS
        return
    last = math.floor(math.log(far, _RATIO))
    # What the camera looks at gets a fine cascade, however deep the view is. The far ones then grow longer.
    focus = math.floor(math.log(math.dist(camera.eye, camera.target), _RATIO))
    first = min(max(math.floor(math.log(near, _RATIO)), min(last - _MOST_CASCADES + 1, focus - 1)), last)
    powers = list(range(first, last + 2))
    if len(powers) > _MOST_CASCADES + 1:
        rest = np.linspace(powers[_FINE_CASCADES], last + 1, _MOST_CASCADES - _FINE_CASCADES + 1)
        powers[_FINE_CASCADES:] = rest.astype(int).tolist()
    for k, after in pairwise(powers):
        start, end = _RATIO**k, _RATIO**after
        fade = (_BLEND_FROM * end, end) if after <= last else _ENDLESS
        texel = pixel * 2**visible.antialiased * _SUN_TEXEL_PIXELS * _RATIO ** ((k + after - 1) / 2)
        yield near if k == first else _BLEND_FROM * start, min(end, far), texel, fade


def _shadow_reach(
    light: Light, casters: _Casters, world: tuple[Doubles, Doubles], camera: ClippedCamera
) -> float:
    """The greatest depth at which a sun's shadow can fall, inside the box around all receivers."""
    centres, halves, way = casters.boxes[:, 0], casters.boxes[:, 1], -np.array(light.direction)
    walls = np.where(way > 0, world[1], world[0])
    lengths = np.fmin.reduce((np.sign(way) * (walls - centres) + halves) / np.abs(way), axis=1).clip(0)
    forward = np.array(camera_axes(camera)[2])
    depths = (centres - camera.eye) @ forward + halves @ np.abs(forward) + lengths * max(way @ forward, 0)
    # With room for the soft edge.
    return float(depths.max() + 0.1 * abs(depths.max()))


def _cascades(light: Light, casters: _Casters, visible: VisibleVolume) -> Iterator[_Plan]:
    right, up = upright_axes(-light.direction)
    axes = np.array([right, -up, -light.direction])
    low, high = _ranges(casters.boxes, axes)
    lowest, highest = _ranges(visible.receivers, axes)
    world_low, world_high = _ranges(visible.receivers, np.eye(3))
    # Only where there is both something to cast a shadow and something to show it.
    limits = (
        np.maximum(low.min(axis=0), lowest.min(axis=0)),
        np.minimum(high.max(axis=0), highest.max(axis=0)),
    )
    world = world_low.min(axis=0), world_high.max(axis=0)
    for near, far, texel, fade in _cascade_splits(
        visible, _shadow_reach(light, casters, world, visible.camera)
    ):
        corners = visible.corners(near, far)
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


def _lamp_maps(light: Light, casters: _Casters, visible: VisibleVolume, detail: int) -> Iterator[_Plan]:
    """One map along a narrow spot's beam, or else one for each side of a cube."""
    if not light.position.length() < _FARTHEST:
        return
    narrow = light.angle <= _WIDEST_SPOT
    slope = math.tan(math.radians(max(light.angle, 1))) if narrow else 1
    coarsest = 2 * min(slope / _COARSE_LAMP, 1 / detail)
    shift = np.array([light.position, (0, 0, 0)])
    own, seen = casters.boxes - shift, visible.receivers - shift
    corners = own[:, None, 0] + _SIGNS * own[:, None, 1]
    in_view = visible.corners(visible.camera.near, min(visible.reach, _FARTHEST)) - light.position
    # For each caster, the texel that looks sharp on the screen.
    radii = np.linalg.norm(own[:, 1], axis=1)
    from_eye = np.linalg.norm(casters.boxes[:, 0] - visible.camera.eye, axis=1) + radii
    sharp = _LAMP_TEXEL_PIXELS * visible.pixel * (1 if visible.camera.ortho else from_eye)
    sharp /= np.linalg.norm(own[:, 0], axis=1) + radii
    reach = math.sqrt(max(light.color) / _FAINTEST)
    edge = slope + _MARGIN * coarsest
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
        low, high = spread.min(axis=0).clip(-slope, slope), spread.max(axis=0).clip(-slope, slope)
        # A distant lamp sees the scene in a small part of its map, which can then be finer.
        texel, finest = coarsest, max(sharp[chosen].min(), (high - low).max() / detail, coarsest / 256)
        while texel > 1.001 * finest:
            texel /= 2
        first, size = _window(low / texel, high / texel)
        rows = np.array([axes[0] / texel - first[0] * axes[2], axes[1] / texel - first[1] * axes[2], axes[2]])
        matrix, far = np.column_stack([rows, -rows @ light.position]), min(1.01 * float(depths.max()), reach)
        near = max(0.99 * float(depths.min()), far * 1e-4)
        if near < far:
            window = int(size[0]), int(size[1])
            yield _Plan(window, tuple(matrix.flat), True, near, far, texel, _ENDLESS, casters.only(chosen))
