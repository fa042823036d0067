"""The menu of `p3d-demo`: a card for each demo, in front of the island."""

import functools
import importlib
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import p3d
from p3d_apps._island import scene, sound
from p3d_apps._launch import Failure
from p3d_apps._music import CLICK, STORE, VOLUME
from p3d_kits import Button, Label, Panel

_INK, _CREAM, _GOLD, _RED = (34, 26, 62), (255, 246, 232), (255, 208, 112), (226, 62, 58)
_WIDTH, _HEIGHT, _PITCH = 350, 66, 74
"""The size of a card, on a screen of `_SIZE`."""
_SIZE = (1000, 560)


class Demo(NamedTuple):
    title: str
    blurb: str
    icon: p3d.Shape2d
    module: str | None
    """The module with its `main`. The island has none."""

    def main(self, argv: Sequence[str]) -> int:
        """As its own command would, so that a world is saved in the same place. Returns the exit status."""
        assert self.module
        try:
            # `p3d build` finds these modules because their names are in the same file as this call.
            status: int = importlib.import_module(self.module).main(argv)
        except (ImportError, p3d.P3dError) as error:
            return Failure(str(error))
        return status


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


def _robot() -> p3d.Shape2d:
    eyes = [p3d.circle("#8cf0ff", 3.5).move_x(x) for x in (-7, 7)]
    head = p3d.group([p3d.rectangle(_CREAM, 40, 32), p3d.rectangle(_INK, 30, 16), eyes]).move_y(-8)
    return p3d.group([p3d.rectangle(_CREAM, 3, 12).move_y(12), p3d.circle(_RED, 5).move_y(19), head])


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
    Demo(
        "The lighthouse",
        "Just the view" + (sys.platform != "emscripten") * ". F7 ray traces it",
        _tower(),
        None,
    ),
    Demo("Sprocket", "A platformer with a wind-up robot", _robot(), "p3d_apps.platformer._main"),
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
    notice: Panel | None = None
    volume: float = VOLUME
    slider: Panel = sound.SLIDER
    clicked_at: float = -math.inf


def menu_after(row: int, status: int) -> Menu:
    """When a demo has ended with this status."""
    if not status:
        return Menu(row, deaf=0.4)
    reason = status.reason if isinstance(status, Failure) else f"it ended with the status {status}"
    text = f"{DEMOS[row].title} can't be played: {reason}"
    return Menu(
        row, deaf=0.4, notice=Panel([Label(text, align="left", title=False), Button("OK")], width=520)
    )


@functools.lru_cache(1)
def _layout(screen: p3d.Screen) -> tuple[float, float, float]:
    """The scale of the column of cards, and its middle. It stands beside the slider, or else above it."""
    (left, _), (_, top) = sound.SLIDER.bounds(screen)
    scale = min(screen.height / _SIZE[1], screen.width / (_WIDTH + 40))
    if screen.left + scale * (_WIDTH + 60) < left:
        return scale, screen.left + scale * (_WIDTH / 2 + 40), 0
    # The corner above is left free for a site's link to its playground.
    ceiling = screen.top - min(36, screen.height / 15)
    return min(scale, max(ceiling - top, 1) / _SIZE[1]), 0, (ceiling + top) / 2


def card_place(screen: p3d.Screen, row: int) -> tuple[float, float]:
    scale, x, y = _layout(screen)
    return x, y + scale * _card_y(row)


def _card_y(row: int) -> float:
    return 122 - _PITCH * row


def _update(computer: p3d.Computer, menu: Menu) -> Menu:
    # From the events, since a phone would cover the cards with a control for each key and stick that is asked about.
    pressed, buttons, tilt = set(), set(), menu.tilt
    for event in computer.events:
        match event:
            case p3d.KeyDown(key=key):
                pressed.add(key)
            case p3d.PadDown(button=button):
                buttons.add(button)
            case p3d.PadAxis(axis="left_y", value=value):
                tilt = round(value)
    back = "escape" in computer.keyboard.pressed or "b" in buttons
    slider = menu.slider.with_value("Volume", menu.volume)
    push, menu = tilt * (tilt != menu.tilt), replace(menu, tilt=tilt, slider=slider)
    if menu.deaf > 0:
        return replace(menu, deaf=menu.deaf - computer.dt)
    if menu.notice is not None:
        notice = menu.notice.after(computer)
        return replace(menu, notice=None if back or notice.clicked else notice)
    down = bool({"down", "s"} & pressed or "down" in buttons) - bool({"up", "w"} & pressed or "up" in buttons)
    row = (menu.row + down - push) % len(DEMOS)
    chosen = bool({"enter", "numpad-enter", "space"} & pressed or {"a", "start"} & buttons)
    mouse, scale, slider = computer.mouse, _layout(computer.screen)[0], slider.after(computer)
    for k in range(len(DEMOS)):
        x, y = card_place(computer.screen, k)
        over = abs(mouse.x - x) < scale * _WIDTH / 2 and abs(mouse.y - y) < scale * _HEIGHT / 2
        if (over and mouse.click) or str(k + 1) in pressed:
            row, chosen = k, True
        elif over and (mouse.dx or mouse.dy) and not slider.wants_mouse:
            row = k
    clicked_at = computer.time if row != menu.row or slider.changed else menu.clicked_at
    # Left and Right always set the volume, also after a click elsewhere.
    slider = slider.with_focus("Volume")
    return replace(
        menu, row=row, chosen=chosen, left=back, volume=slider["Volume"], slider=slider, clicked_at=clicked_at
    )


@functools.cache
def _column(row: int) -> p3d.Shape2d:
    x, y = _WIDTH / 2, _HEIGHT / 2
    corners = [(-x, -y), (x - 14, -y), (x, 14 - y), (x, y), (14 - x, y), (-x, y - 14)]
    parts = [
        p3d.words(_CREAM, "p3d", size=72, align="left").move(-x, 218),
        p3d.words(_GOLD, "The 3D playground\nfor Python", size=20, align="left").move(148 - x, 212),
        p3d.rectangle(_INK, _WIDTH, 50).fade(0.6).move_y(-240),
        p3d.words(_CREAM, "Arrows and Enter, a click or a pad. Escape quits.", size=14).move_y(-228),
        p3d.words(_CREAM, "Quit a demo to come back here.", size=14).move_y(-250),
    ]
    for k, demo in enumerate(DEMOS):
        paper, ink = (_CREAM, _INK) if k == row else (_INK, _CREAM)
        card = [
            p3d.polygon(paper, corners).fade(1 if k == row else 0.82),
            p3d.polygon(_INK, [(-x, -y), (72 - x, -y), (72 - x, y), *corners[-2:]]),
            demo.icon.move_x(37 - x),
            p3d.words(ink, demo.title, size=23, align="left").move(84 - x, 12),
            p3d.words(ink, demo.blurb, size=13, align="left").move(84 - x, -15),
        ]
        parts.append(p3d.group(card).move(12 * (k == row), _card_y(k)))
    return p3d.group(parts)


def _view(computer: p3d.Computer, menu: Menu) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    screen = computer.screen
    scale, x, y = _layout(screen)
    camera, shapes = scene.view(computer.time, aside=6 if x else 0)
    shapes += [
        *sound.speakers(computer.time, menu.volume),
        p3d.speaker(CLICK, menu.clicked_at, volume=menu.volume),
    ]
    if menu.notice is not None:
        return camera, [*shapes, p3d.hud(menu.notice.shape(screen))]
    return camera, [
        *shapes,
        p3d.hud(_column(menu.row).scale(scale).move(x, y)),
        p3d.hud(menu.slider.shape(screen)),
    ]


def app_of(menu: Menu) -> p3d.App[Menu]:
    return p3d.game3d(
        _view,
        _update,
        menu,
        title="p3d demos",
        size=_SIZE,
        stop=lambda menu: menu.chosen or menu.left,
        store=STORE,
        keep=["volume"],
    )
