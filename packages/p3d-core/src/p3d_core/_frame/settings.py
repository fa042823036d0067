"""The lights, fog, background and HUD of a view, gathered from among its shapes."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from p3d_core._errors import MAX_SHADOWED_LAMPS, MAX_SUNS
from p3d_core._frame.assets import Assets
from p3d_core._frame.batch import Batch
from p3d_core._frame.light import Light
from p3d_core._frame.light_selection import PlacedLights, brightness, strongest
from p3d_core._geometry.affine import IDENTITY, Affine
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import ClippedCamera
from p3d_core._geometry.vec import Vec3
from p3d_core._pbr.panorama import Environment, Panorama
from p3d_core._pbr.sky import Sky, sky_panorama
from p3d_core._pbr.studio import studio
from p3d_core._scene.atmosphere import Background, BackgroundNode, Fog, FogNode, HudNode
from p3d_core._scene.environment import EnvironmentNode
from p3d_core._scene.lights import AmbientNode, Brightness, LightNode, in_linear_light
from p3d_core._scene.nodes import Shape
from p3d_core._scene.walk import walk
from p3d_core._scene2d.primitives import Shape2d, group
from p3d_core._surface.palette import white

_DEFAULT_SUN = Light("sun", (0.75, 0.75, 0.75), Vec3(1, 1.3, 0.6).normalized(), strength=0.75)
_WHITE = Background(white)
DARK = (0.0, 0.0, 0.0)
_IMPLIED_STRENGTH = 0.55

NOT_FINITE = "some geometry has NaN or infinity in its points or its place, and is not drawn"


@dataclass(slots=True)
class Settings:
    background: Background = _WHITE
    fog: Fog | None = None
    ambient: Brightness = (0.25, 0.25, 0.25)
    linear_ambient: Brightness = ambient
    has_ambient: bool = False
    environment: EnvironmentNode | None = None
    suns: list[PlacedLights] = field(default_factory=list)
    lamps: list[PlacedLights] = field(default_factory=list)
    hud: list[Shape2d] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """A message for each thing that was left out."""


def settings_of(shapes: Sequence[Shape]) -> Settings:
    settings, ambients = Settings(), []
    for leaf in walk(shapes, settings=True):
        node = leaf.node
        if isinstance(node, HudNode):
            shape = node.shape if leaf.m is IDENTITY else _on_screen(node.shape, leaf.m, settings.left_out)
            settings.hud.append(shape if leaf.alpha is None else shape.fade(float(np.max(leaf.alpha))))
        elif isinstance(node, BackgroundNode):
            settings.background = node.background
        elif isinstance(node, EnvironmentNode):
            settings.environment = node
        elif isinstance(node, FogNode):
            settings.fog = node.fog
        elif isinstance(node, AmbientNode):
            colors = np.asarray(brightness(node, leaf)).tolist()
            ambients += [(*color, *in_linear_light(color, node.strength)) for color in colors]
        elif isinstance(node, LightNode):
            (settings.suns if node.kind == "sun" else settings.lamps).append(PlacedLights.of(node, leaf))
    if ambients:
        r, g, b, x, y, z = map(sum, zip(*ambients, strict=True))
        settings.ambient, settings.linear_ambient = (r, g, b), (x, y, z)
        settings.has_ambient = True
    elif settings.environment:
        settings.ambient = settings.linear_ambient = DARK
    if settings.environment and settings.environment.show:
        # The panorama covers it, so the frame is opaque.
        settings.background = _WHITE
    return settings


def environment_of(settings: Settings, assets: Assets, batches: Iterable[Batch]) -> Environment | None:
    """With no light given, metal would have nothing to reflect, so it gets a studio in place of the ambient light."""
    if node := settings.environment:
        if isinstance(node.source, Sky):
            panorama, turn = sky_panorama(node.source)
            return Environment(panorama, node.strength, node.show, node.turn + turn)
        panorama = node.source if isinstance(node.source, Panorama) else assets.panorama(node.source)
        return Environment(panorama, node.strength, node.show, node.turn)
    if settings.has_ambient or not all(each.node.imported for each in (*settings.suns, *settings.lamps)):
        return None
    if all([each.material.metallic is None or each.material.glow for each in batches]):  # noqa: C419 (faster)
        return None
    return Environment(studio(), _IMPLIED_STRENGTH, show=False, implied=True)


def lights_of(
    settings: Settings, most_lamps: float, camera: ClippedCamera, aspect: float, seen: Callable[[], Doubles]
) -> list[Light]:
    """Suns, then lamps. `seen` gives the boxes of what is lit and in view."""
    found: list[Light | None] = [] if settings.suns or settings.environment else [_DEFAULT_SUN]
    for placed, limit, kind in ((settings.suns, MAX_SUNS, "suns"), (settings.lamps, most_lamps, "lamps")):
        count = sum([len(each.colors) for each in placed])
        if count > limit:
            settings.left_out.append(
                f"a view has more than {limit} {kind}, so those that add least are left out"
            )
        # Only the first lamps with shadows get maps, so then their order matters too.
        shadowed = sum([len(each.colors) for each in placed if each.node.shadows])
        if count > limit or shadowed > MAX_SHADOWED_LAMPS:
            placed = strongest(placed, int(min(count, limit)), camera, aspect, seen())
        found += [light for each in placed for light in each.lights()]
    if None in found:
        settings.left_out.append(NOT_FINITE)
    return list(filter(None, found))


def _on_screen(shape: Shape2d, m: Affine, left_out: list[str]) -> Shape2d:
    """A HUD shape under the transform that was given to `hud(...)` itself."""
    a, b, _, x, c, d, _, y = m[:8]
    size = math.hypot(a, c)
    if abs(a - d) + abs(b + c) > 1e-9 * size:
        left_out.append("a HUD is flat, so it can only be moved, turned by rotate_z and scaled by one factor")
        return group(shape).move(x, y)
    return group(shape).scale(size).rotate(math.degrees(math.atan2(c, a))).move(x, y)
