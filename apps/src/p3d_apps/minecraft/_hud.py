"""The HUD: the crosshair, the hotbar, hints at the controls, and notices."""

import functools
import textwrap

import numpy as np

import p3d
from p3d_apps._paint import Array
from p3d_apps.minecraft._blocks import BLOCKS, HOTBAR, NAMES
from p3d_apps.minecraft._controls import CONTROLS
from p3d_kits import Block, crosshair

# The layout needs this much room, and is scaled to suit the window.
_WIDTH, _HEIGHT = 560, 600
_SLOT, _ICON = 52, 40
_INK, _GOLD = (16, 18, 26), (255, 222, 140)


@functools.lru_cache(1)
def hud(
    screen: p3d.Screen, slot: int, paused: bool, notice: str, hints: tuple[str, ...], on_gamepad: bool
) -> p3d.Shape3d:
    zoom = min(screen.width / _WIDTH, screen.height / _HEIGHT)
    edge = screen.top / zoom
    veil = [p3d.rectangle(_INK, screen.width, screen.height).fade(0.45)] if paused else []
    parts = [] if paused else [crosshair(), _hotbar(slot).move_y(10 + _SLOT / 2 - edge)]
    if notice:
        parts.append(_banner(notice).move_y(edge - 10))
    elif hints:
        parts.append(_hints(hints, on_gamepad).move(screen.left / zoom + 10, edge - 10))
    return p3d.hud([*veil, p3d.group(parts).scale(zoom)])


def _hotbar(chosen: int) -> p3d.Shape2d:
    xs, half = [(k - (len(HOTBAR) - 1) / 2) * _SLOT for k in range(len(HOTBAR))], _SLOT / 2
    frame = [(-half, -half), (half, -half), (half, half), (-half, half), (-half, -half)]
    name = NAMES[HOTBAR[chosen]]
    return p3d.group(
        [
            p3d.rectangle(_INK, len(HOTBAR) * _SLOT, _SLOT).fade(0.55),
            [p3d.image(_ICON, _ICON, icon).move_x(x) for x, icon in zip(xs, _ICONS, strict=True)],
            [p3d.words(p3d.white, str(k % 10), size=11).move(x - 19, 18) for k, x in enumerate(xs, 1)],
            p3d.line(p3d.white, frame, 3).move_x(xs[chosen]),
            p3d.words(_INK, name, size=17).move(xs[chosen] + 1, half + 15),
            p3d.words(p3d.white, name, size=17).move(xs[chosen], half + 16),
        ]
    )


def _hints(actions: tuple[str, ...], on_gamepad: bool) -> p3d.Shape2d:
    """It hangs to the right of the origin."""
    keys, height = [CONTROLS[action][on_gamepad] for action in actions], 22 * len(actions) + 14
    return p3d.group(
        [
            p3d.rectangle(_INK, 290, height, corner=4).fade(0.6),
            p3d.words(_GOLD, "\n".join(keys), size=17, align="right").move_x(-4),
            p3d.words(p3d.white, "\n".join(actions), size=17, align="left").move_x(10),
        ]
    ).move(145, -height / 2)


def _banner(text: str) -> p3d.Shape2d:
    """It hangs from the origin."""
    lines = textwrap.wrap(text, 58)
    height = 21 * len(lines) + 14
    plate = p3d.rectangle(_INK, _WIDTH - 20, height).fade(0.75)
    return p3d.group([plate, p3d.words(_GOLD, "\n".join(lines), size=16)]).move_y(-height / 2)


def _icon(block: Block, side: int = 96) -> p3d.Texture:
    """The block from above one corner."""
    y, x = (np.indices((side, side)) + 0.5) / side * 2 - 1
    x /= 0.88
    pixels = np.zeros((side, side, 4), np.uint8)
    look = block.look if np.ndim(block.look) == 3 else np.array([[block.look]])
    faces: list[tuple[Array, Array, Array, float]] = [
        (look if block.top is None else block.top, y + 1 + x / 2, y + 1 - x / 2, 1),
        (look, x + 1, y - x / 2, 0.85),
        (look, x, y + x / 2, 0.65),
    ]
    for picture, u, v, light in faces:
        on = (np.minimum(u, v) >= 0) & (np.maximum(u, v) < 1)
        texels = picture[(v[on] * len(picture)).astype(int), (u[on] * len(picture)).astype(int)]
        pixels[on, :3], pixels[on, 3] = texels[:, :3] * light, texels[:, 3] if texels.shape[1] == 4 else 255
    return p3d.texture(pixels)


_ICONS = [_icon(BLOCKS[block - 1]) for block in HOTBAR]
