"""The HUD: the crosshair, the hotbar, notices and the pause screen."""

import functools
import textwrap

import numpy as np

import p3d
from p3d_apps._paint import Array
from p3d_apps.minecraft._blocks import BLOCKS, HOTBAR, NAMES
from p3d_kits import Block, crosshair

# The layout needs this much room, and is scaled to suit the window.
_WIDTH, _HEIGHT = 640, 600
_SLOT, _ICON = 52, 40
_INK, _GOLD = (16, 18, 26), (255, 222, 140)
_CONTROLS = {
    "Mouse": "Look",
    "W A S D": "Walk",
    "Shift": "Sprint",
    "Space": "Jump; swim or fly up",
    "C": "Swim or fly down",
    "F, or Space twice": "Start or stop flying",
    "Left button": "Break a block",
    "Right button": "Place a block",
    "1 to 9, or the wheel": "Choose a block",
    "Escape, or a click": "Play on",
    "Q": "Quit",
}


@functools.lru_cache(1)
def hud(width: float, height: float, slot: int, paused: bool, notice: str) -> p3d.Shape3d:
    zoom = min(width / _WIDTH, height / _HEIGHT)
    edge = height / zoom / 2
    parts = [_controls() if paused else crosshair(), _hotbar(slot).move_y(10 + _SLOT / 2 - edge)]
    if notice:
        parts.append(_banner(notice).move_y(edge - 10))
    veil = [p3d.rectangle(_INK, width, height).fade(0.7)] if paused else []
    return p3d.hud(p3d.group([*veil, p3d.group(parts).scale(zoom)]))


def _hotbar(chosen: int) -> p3d.Shape2d:
    xs, half = [(k - (len(HOTBAR) - 1) / 2) * _SLOT for k in range(len(HOTBAR))], _SLOT / 2
    frame = [(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]
    name = NAMES[HOTBAR[chosen]]
    return p3d.group(
        [
            p3d.rectangle(_INK, len(HOTBAR) * _SLOT, _SLOT).fade(0.55),
            [p3d.image(_ICON, _ICON, icon).move_x(x) for x, icon in zip(xs, _ICONS, strict=True)],
            [p3d.words(p3d.white, str(k), size=11).move(x - 19, 18) for k, x in enumerate(xs, 1)],
            p3d.line(p3d.white, frame, 3).move_x(xs[chosen]),
            p3d.words(_INK, name, size=17).move(xs[chosen] + 1, half + 15),
            p3d.words(p3d.white, name, size=17).move(xs[chosen], half + 16),
        ]
    )


def _controls() -> p3d.Shape2d:
    return p3d.group(
        [
            p3d.words(p3d.white, "Paused", size=40).move_y(180),
            p3d.words(_GOLD, "\n".join(_CONTROLS), size=21, align="right").move(-12, -15),
            p3d.words(p3d.white, "\n".join(_CONTROLS.values()), size=21, align="left").move(12, -15),
        ]
    )


def _banner(text: str) -> p3d.Shape2d:
    """It hangs from the origin."""
    lines = textwrap.wrap(text, 66)
    height = 21 * len(lines) + 14
    plate = p3d.rectangle(_INK, _WIDTH - 20, height).fade(0.75)
    return p3d.group([plate, p3d.words(_GOLD, "\n".join(lines), size=16)]).move_y(-height / 2)


def _icon(block: Block, side: int = 96) -> p3d.Texture:
    """The block from above one corner."""
    y, x = (np.indices((side, side)) + 0.5) / side * 2 - 1
    x /= 0.88
    pixels = np.zeros((side, side, 4), np.uint8)
    faces: list[tuple[Array, Array, Array, float]] = [
        (block.look if block.top is None else block.top, y + 1 + x / 2, y + 1 - x / 2, 1),
        (block.look, x + 1, y - x / 2, 0.85),
        (block.look, x, y + x / 2, 0.65),
    ]
    for picture, u, v, light in faces:
        on = (np.minimum(u, v) >= 0) & (np.maximum(u, v) < 1)
        texels = picture[(v[on] * len(picture)).astype(int), (u[on] * len(picture)).astype(int)]
        pixels[on, :3], pixels[on, 3] = texels[:, :3] * light, texels[:, 3] if texels.shape[1] == 4 else 255
    return p3d.texture(pixels)


_ICONS = [_icon(BLOCKS[block - 1]) for block in HOTBAR]
