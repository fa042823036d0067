"""From a scene's light nodes to the `Light`s of a view. Past a limit, those that add least are left out."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from p3d_core._frame.light import Light
from p3d_core._geometry.arrays import Array, Doubles, unit_rows
from p3d_core._geometry.camera import ClippedCamera, camera_axes, half_height
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import WHITE, unpack_color
from p3d_core._scene.lights import AmbientNode, LightNode
from p3d_core._scene.walk import PlacedNode

# Rays across and down the view, whose points on the shapes' boxes stand for what is seen.
_RAYS = (12, 8)
_MOST_BOXES, _LAMPS_AT_ONCE = 256, 4096


class PlacedLights(NamedTuple):
    """One light node, with a transform and a brightness for each of its copies."""

    node: LightNode
    transforms: Sequence[Sequence[float]] | Doubles
    colors: Sequence[Sequence[float]] | Doubles

    @staticmethod
    def of(node: LightNode, leaf: PlacedNode) -> "PlacedLights":
        """Without the copies that give no light."""
        colors = brightness(node, leaf)
        if leaf.copies is None:
            return PlacedLights(node, [leaf.m], colors) if any(colors[0]) else PlacedLights(node, [], [])
        shining = np.any(colors, axis=1)
        return PlacedLights(node, leaf.matrices()[shining].reshape(-1, 12), np.asarray(colors)[shining])

    def lights(self) -> Iterator[Light | None]:
        """`None` for one that is not finite."""
        node, (x, y, z) = self.node, self.node.direction
        rows = (
            each.tolist() if isinstance(each, np.ndarray) else each for each in (self.transforms, self.colors)
        )
        for m, (r, g, b) in zip(*rows, strict=True):
            direction = Vec3(*[m[k] * x + m[k + 1] * y + m[k + 2] * z for k in (0, 4, 8)]).normalized()
            if not all(map(math.isfinite, (*m, *direction))):
                yield None
            elif any(direction) or node.kind == "point":
                place, fading = Vec3(m[3], m[7], m[11]), (node.softness, node.inverse_range)
                yield Light(
                    node.kind,
                    (r, g, b),
                    direction,
                    place,
                    node.angle,
                    node.shadows,
                    (),
                    node.strength,
                    *fading,
                )


def brightness(light: LightNode | AmbientNode, leaf: PlacedNode) -> Sequence[Sequence[float]] | Doubles:
    """That of each copy. The colours of `instances` replace the light's own."""
    if leaf.tints is not None:
        return np.asarray(leaf.tints, np.float64) * light.strength
    color: Sequence[float] = light.color
    if leaf.color != WHITE:
        color = [level * tint / 255 for level, tint in zip(color, unpack_color(leaf.color), strict=True)]
    return [color] if leaf.copies is None else np.broadcast_to(color, (len(leaf.copies), 3))


def strongest(
    placed: Sequence[PlacedLights], count: int, camera: ClippedCamera, aspect: float, boxes: Doubles
) -> list[PlacedLights]:
    """The `count` lights that add most to what is seen of these boxes, strongest first."""
    nodes = [each.node for each in placed for _ in range(len(each.colors))]
    transforms = np.concatenate([np.reshape(each.transforms, (-1, 3, 4)) for each in placed])
    colors = np.concatenate([np.reshape(each.colors, (-1, 3)) for each in placed])
    weights = colors.sum(axis=1)
    if nodes[0].kind != "sun":
        with np.errstate(all="ignore"):
            points = _seen_points(camera, aspect, boxes)
            for start in range(0, len(nodes), _LAMPS_AT_ONCE):
                part = slice(start, start + _LAMPS_AT_ONCE)
                weights[part] = _light_on(points, nodes[part], transforms[part], weights[part] / 3)
    chosen = np.argsort(-weights, kind="stable")[:count].tolist()
    return [PlacedLights(nodes[k], transforms[k].reshape(1, 12), colors[k : k + 1]) for k in chosen]


def _light_on(points: Doubles, nodes: Sequence[LightNode], transforms: Doubles, strengths: Array) -> Array:
    """What each lamp adds to the points. More than full light at one point does not show."""
    offsets = points - transforms[:, None, :, 3]
    squares = np.einsum("lpi,lpi->lp", offsets, offsets)
    beams = unit_rows(np.einsum("lij,lj->li", transforms[..., :3], [node.direction for node in nodes]))
    cosines = np.cos(np.radians([node.angle for node in nodes]))[:, None]
    in_beam = np.einsum("lpi,li->lp", offsets, beams) >= cosines * np.sqrt(squares) - 1e-9
    # A narrow beam may pass between the points, so it still counts for a little.
    result: Array = (np.minimum(strengths[:, None] / squares, 1) * np.where(in_beam, 1, 0.02)).sum(axis=1)
    return result


def _seen_points(camera: ClippedCamera, aspect: float, boxes: Doubles) -> Doubles:
    """Points along a grid of rays, in the first box that each meets; and the target, for where none does."""
    right, up, forward = np.array(camera_axes(camera))
    x, y = (each.reshape(-1, 1) for each in np.meshgrid(*[(np.arange(n) + 0.5) * 2 / n - 1 for n in _RAYS]))
    aside = half_height(camera) * (aspect * x * right + y * up)
    origins, rays = np.broadcast_arrays(*((aside, forward) if camera.ortho else (0.0, aside + forward)))
    boxes = boxes[np.argsort(-boxes[:, 1].max(axis=1))[:_MOST_BOXES]]
    centres = boxes[:, 0] - camera.eye - origins[:, None]
    ends = np.array([centres - boxes[:, 1], centres + boxes[:, 1]]) / rays[:, None]
    entries = np.fmax(np.fmax.reduce(ends.min(axis=0), axis=2), camera.near)
    exits = np.fmin(np.fmin.reduce(ends.max(axis=0), axis=2), camera.far)
    met = entries <= exits * (1 + 1e-9)
    if not met.any():
        return np.vstack([camera.target, boxes[:, 0]])
    # A box may be mostly empty, as that of scattered instances is, so the one that the ray leaves last counts too.
    hit, first = met.any(axis=1), np.where(met, entries, np.inf).min(axis=1)
    last = np.where(met, exits, -np.inf).max(axis=1)
    depths = first[hit, None] + (last - first)[hit, None] * (0, 0.1, 0.4, 1)
    result: Doubles = (origins[hit, None] + depths[..., None] * rays[hit, None]).reshape(-1, 3) + camera.eye
    return result
