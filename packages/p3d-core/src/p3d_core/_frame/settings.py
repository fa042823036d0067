"""The lights, fog, background and HUD of a view, gathered from among its shapes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from p3d_core._errors import MAX_LAMPS, MAX_SUNS
from p3d_core._frame.light import Light
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.vec import Vec3
from p3d_core._scene.appearance import WHITE, unpack_color
from p3d_core._scene.atmosphere import Background, BackgroundNode, Fog, FogNode, HudNode
from p3d_core._scene.lights import AmbientNode, Brightness, LightNode, in_linear_light
from p3d_core._scene.nodes import Shape
from p3d_core._scene.walk import PlacedNode, walk
from p3d_core._scene2d.primitives import Shape2d, group
from p3d_core._surface.palette import white

_DEFAULT_SUN = Light("sun", (0.75, 0.75, 0.75), Vec3(1, 1.3, 0.6).normalized(), strength=0.75)
_WHITE = Background(white)

NOT_FINITE = "some geometry has NaN or infinity in its points or its place, and is not drawn"


@dataclass(slots=True)
class Settings:
    background: Background = _WHITE
    fog: Fog | None = None
    ambient: Brightness = (0.25, 0.25, 0.25)
    linear_ambient: Brightness = ambient
    lights: list[Light] = field(default_factory=list)
    hud: list[Shape2d] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """What was left out."""


def settings_of(shapes: Sequence[Shape], eye: Vec3) -> Settings:
    settings, ambients, has_sun = Settings(), [], False
    suns: list[Light] = []
    lamps: list[Light] = []
    for leaf in walk(shapes, settings=True):
        node = leaf.node
        if isinstance(node, HudNode):
            shape = node.shape if leaf.m is IDENTITY else _on_screen(node.shape, leaf.m, settings.left_out)
            settings.hud.append(shape if leaf.alpha is None else shape.fade(float(np.max(leaf.alpha))))
        elif isinstance(node, BackgroundNode):
            settings.background = node.background
        elif isinstance(node, FogNode):
            settings.fog = node.fog
        elif isinstance(node, AmbientNode):
            colors = [_brightness(node, leaf)] if leaf.copies is None else _colors(node, leaf).tolist()
            ambients += [(*color, *in_linear_light(color, node.strength)) for color in colors]
        elif isinstance(node, LightNode):
            has_sun |= node.kind == "sun"
            if any(node.color) or leaf.tints is not None:
                (suns if node.kind == "sun" else lamps).extend(_lights(node, leaf, eye, settings.left_out))
    if ambients:
        r, g, b, x, y, z = map(sum, zip(*ambients, strict=True))
        settings.ambient, settings.linear_ambient = (r, g, b), (x, y, z)
    if len(suns) > MAX_SUNS:
        settings.left_out.append(f"a view has more than {MAX_SUNS} suns, so only the brightest shine")
        suns.sort(key=lambda light: -sum(light.color))
    if len(lamps) > MAX_LAMPS:
        settings.left_out.append(
            f"a view has more than {MAX_LAMPS} point and spot lights, so only the nearest shine"
        )
        lamps.sort(key=lambda light: math.dist(light.position, eye))
    settings.lights = [*(suns[:MAX_SUNS] if has_sun else [_DEFAULT_SUN]), *lamps[:MAX_LAMPS]]
    return settings


def _on_screen(shape: Shape2d, m: Affine, left_out: list[str]) -> Shape2d:
    """A HUD shape under the transform that was given to `hud(...)` itself."""
    a, b, _, x, c, d, _, y = m[:8]
    size = math.hypot(a, c)
    if abs(a - d) + abs(b + c) > 1e-9 * size:
        left_out.append("a HUD is flat, so it can only be moved, turned by rotate_z and scaled by one factor")
        return group(shape).move(x, y)
    return group(shape).scale(size).rotate(math.degrees(math.atan2(c, a))).move(x, y)


def _brightness(light: LightNode | AmbientNode, leaf: PlacedNode) -> Sequence[float]:
    if leaf.color == WHITE:
        return light.color
    return [level * tint / 255 for level, tint in zip(light.color, unpack_color(leaf.color), strict=True)]


def _colors(light: LightNode | AmbientNode, leaf: PlacedNode) -> Doubles:
    """(N, 3): the brightness of each instance. Their colours replace the light's own."""
    if leaf.tints is None:
        return np.broadcast_to(_brightness(light, leaf), (1 if leaf.copies is None else len(leaf.copies), 3))
    return np.asarray(leaf.tints, np.float64) * light.strength


def _lights(source: LightNode, leaf: PlacedNode, eye: Vec3, left_out: list[str]) -> Iterator[Light]:
    """Of very many instances, only enough to pass the limit."""
    transforms: Sequence[Sequence[float]] = [leaf.m]
    colors: Sequence[Sequence[float]] = [_brightness(source, leaf)]
    if leaf.copies is not None:
        levels = _colors(source, leaf)
        shining = levels.any(axis=1)
        matrices = leaf.matrices()[shining]
        with np.errstate(all="ignore"):
            nearest = np.argsort(((matrices[..., 3] - eye) ** 2).sum(axis=1))[: MAX_LAMPS + 1]
        transforms, colors = matrices[nearest].reshape(-1, 12).tolist(), levels[shining][nearest].tolist()
    x, y, z = source.direction
    for m, (r, g, b) in zip(transforms, colors, strict=True):
        direction = Vec3(*[m[k] * x + m[k + 1] * y + m[k + 2] * z for k in (0, 4, 8)]).normalized()
        if not all(map(math.isfinite, (*m, *direction))):
            left_out.append(NOT_FINITE)
        elif any(direction) or source.kind == "point":
            place = Vec3(m[3], m[7], m[11])
            yield Light(
                source.kind, (r, g, b), direction, place, source.angle, source.shadows, (), source.strength
            )
