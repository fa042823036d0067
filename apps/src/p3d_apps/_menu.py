"""The menu of `p3d-demo`: a card for each demo, in front of the island."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import p3d
from p3d_apps._island import scene

_INK, _CREAM, _GOLD, _RED = (34, 26, 62), (255, 246, 232), (255, 208, 112), (226, 62, 58)
_WIDTH, _HEIGHT, _PITCH = 350, 72, 82
"""The size of a card, on a screen of `_SIZE`."""
_SIZE = (1000, 560)


class Demo(NamedTuple):
    title: str
    blurb: str
    icon: p3d.Shape2d
    module: str | None
    """The module with its `main`. The island has none."""


def _flag() -> p3d.Shape2d:
    cells = [(x, y) for x in range(4) for y in range(4) if (x + y) % 2]
    dark = [p3d.square(p3d.black, 10).move(10 * x - 15, 10 * y - 15) for x, y in cells]
    return p3d.group([p3d.square(_RED, 46), p3d.square(p3d.white, 40), *dark])


def _block(top: str, left: str, right: str, depth: float) -> p3d.Shape2d:
    return p3d.group(
        [
            p3d.polygon(left, [(-23, 0), (0, -12), (0, -12 - depth), (-23, -depth)]),
            p3d.polygon(right, [(23, 0), (0, -12), (0, -12 - depth), (23, -depth)]),
            p3d.polygon(top, [(-23, 0), (0, 12), (23, 0), (0, -12)]),
        ]
    )


def _tower() -> p3d.Shape2d:
    bands = [
        p3d.polygon(color, [(-11 + k, 0), (11 - k, 0), (10 - k, 9), (-10 + k, 9)]).move_y(9 * k - 26)
        for k, color in enumerate((_RED, p3d.white) * 2)
    ]
    beams = p3d.polygon("orange", [(-25, 8), (25, 21), (25, 8), (-25, 21)])
    return p3d.group([*bands, beams, p3d.square(_GOLD, 9).move_y(14.5), p3d.triangle(_RED, 8).move_y(22)])


DEMOS = (
    Demo("p3d Kart", "A race for one to four, on a split screen", _flag(), "p3d_apps.kart._main"),
    Demo(
        "TinyMinecraft",
        "Dig and build in an endless world",
        p3d.group([_block("#6cb84a", "#96643c", "#6e482c", 26).move_y(13)]),
        "p3d_apps.minecraft._main",
    ),
    Demo(
        "Lantern Isles",
        "Gather the lost lights of floating islands",
        p3d.group(
            [_block("#68c8b0", "#8c78b4", "#645490", 9).move_y(-4), p3d.circle("orange", 8).move_y(14)]
        ),
        "p3d_apps.isometric._main",
    ),
    Demo("The lighthouse", "Just the view. F7 ray traces it", _tower(), None),
)


@dataclass(frozen=True)
class Menu:
    row: int = 0
    chosen: bool = False
    left: bool = False
    tilt: int = 0
    """The sticks' tilt at the last step, so that one push moves one row."""
    deaf: float = 0
    """Seconds for which it ignores input: the button that quit a game may still be down."""
    notice: str = ""


def _layout(screen: p3d.Screen) -> tuple[float, float]:
    """The scale of the column of cards, and the x of its middle."""
    scale = min(screen.height / _SIZE[1], screen.width / (_WIDTH + 80))
    return scale, scale * (_WIDTH / 2 + 40) - screen.width / 2


def _card_y(row: int) -> float:
    return 92 - _PITCH * row


def _update(computer: p3d.Computer, menu: Menu) -> Menu:
    tilt = round(min(max(sum(pad.left_stick.y for pad in computer.gamepads), -1), 1))
    if menu.deaf > 0:
        return replace(menu, deaf=menu.deaf - computer.dt, tilt=tilt)
    pressed = computer.keyboard.pressed
    buttons = frozenset().union(*(pad.pressed for pad in computer.gamepads))
    down = bool({"down", "s"} & pressed or "down" in buttons) - bool({"up", "w"} & pressed or "up" in buttons)
    row = (menu.row + down - tilt * (tilt != menu.tilt)) % len(DEMOS)
    chosen = bool({"enter", "numpad-enter", "space"} & pressed or {"a", "start"} & buttons)
    mouse, (scale, x) = computer.mouse, _layout(computer.screen)
    for k in range(len(DEMOS)):
        over = (
            abs(mouse.x - x) < scale * _WIDTH / 2 and abs(mouse.y - scale * _card_y(k)) < scale * _HEIGHT / 2
        )
        if (over and mouse.click) or str(k + 1) in pressed:
            row, chosen = k, True
        elif over and (mouse.dx or mouse.dy):
            row = k
    return replace(menu, row=row, chosen=chosen, left="escape" in pressed or "b" in buttons, tilt=tilt)


@functools.cache
def _column(row: int, notice: str) -> p3d.Shape2d:
    x, y = _WIDTH / 2, _HEIGHT / 2
    corners = [(-x, -y), (x - 14, -y), (x, 14 - y), (x, y), (14 - x, y), (-x, y - 14)]
    parts = [
        p3d.words(_CREAM, "p3d", size=72, align="left").move(-x, 204),
        p3d.words(_GOLD, "The 3D playground\nfor Python", size=20, align="left").move(148 - x, 198),
        p3d.words(_CREAM, notice or "Arrows and Enter, a click or a pad. Escape quits.", size=14).move_y(
            -216
        ),
        p3d.words(_CREAM, "Quit a demo to come back here.", size=14).move_y(-238),
    ]
    for k, demo in enumerate(DEMOS):
        paper, ink = (_CREAM, _INK) if k == row else (_INK, _CREAM)
        card = [
            p3d.polygon(paper, corners).fade(1 if k == row else 0.72),
            p3d.polygon(_INK, [(-x, -y), (72 - x, -y), (72 - x, y), *corners[-2:]]),
            demo.icon.move_x(37 - x),
            p3d.words(ink, demo.title, size=23, align="left").move(84 - x, 12),
            p3d.words(ink, demo.blurb, size=13, align="left").move(84 - x, -15),
        ]
        parts.append(p3d.group(card).move(12 * (k == row), _card_y(k)))
    return p3d.group(parts)


def _view(computer: p3d.Computer, menu: Menu) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    camera, shapes = scene.view(computer.time, aside=6)
    scale, x = _layout(computer.screen)
    return camera, [*shapes, p3d.hud(_column(menu.row, menu.notice).scale(scale).move_x(x))]


def app_of(menu: Menu) -> p3d.App[Menu]:
    return p3d.game3d(_view, _update, menu, title="p3d demos", size=_SIZE, stop=lambda m: m.chosen or m.left)
