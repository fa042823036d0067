"""The panels of each screen, and where they stand in a window of any shape."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import p3d
from p3d_apps._music import volume_slider
from p3d_apps.kart._controls import KEYS, KeySet
from p3d_apps.kart._courses import COURSES
from p3d_apps.kart._signs import GOLD, INK
from p3d_kits import Button, Choice, KeyChoice, Label, Panel, Row, Style

Phase = Literal["title", "controls", "race", "paused", "results"]

TRACKS = {course.title: name for name, course in COURSES.items()}
ACTIONS = ("Accelerate", "Brake", "Steer left", "Steer right", "Drift", "Use item")
_PADS = "On a gamepad, A accelerates, B brakes, the right bumper drifts, and X uses the item."


@dataclass(frozen=True)
class Menu:
    """A panel in its part of the window."""

    panel: Panel
    area: p3d.Area = p3d.whole

    def after(self, computer: p3d.Computer, **hears: Any) -> Self:
        return replace(self, panel=self.panel.after(computer, area=self.area, **hears))

    def with_value(self, key: str, value: object) -> Self:
        return replace(self, panel=self.panel.with_value(key, value))

    def with_focus(self, key: str | None) -> Self:
        return replace(self, panel=self.panel.with_focus(key))

    def centre(self, screen: p3d.Screen) -> tuple[float, float]:
        """Of its area."""
        area = self.area
        return (area.x + area.w / 2 - 0.5) * screen.width, (area.y + area.h / 2 - 0.5) * screen.height

    def shape(self, screen: p3d.Screen) -> p3d.Shape2d:
        return self.panel.shape(screen, area=self.area).move(*self.centre(screen))


def is_upright(screen: p3d.Screen) -> bool:
    return screen.width < screen.height


def zoom_of(screen: p3d.Screen) -> float:
    """Pixels for each unit of the screens' layouts."""
    width, height = (390, 660) if is_upright(screen) else (960, 540)
    return min(screen.width / width, screen.height / height)


def title(screen: p3d.Screen, players: int, track: str) -> Menu:
    """Under the logo."""
    controls = [
        Button("Race"),
        Choice("Players", range(1, len(KEYS) + 1), players),
        Choice("Track", list(TRACKS), COURSES[track].title),
        Button("Controls"),
        Button("Quit"),
    ]
    style, zoom = _style(screen), zoom_of(screen)
    anchor, left = ("top", 0.0) if is_upright(screen) else ("top-left", 12 * zoom / screen.width)
    panel = Panel(controls, anchor, style=style, width=21 * style.size, default="Race", repeat=False)
    return Menu(panel, p3d.Area(left, 0, 1 - left, 1 - 138 * zoom / screen.height))


def controls(screen: p3d.Screen, player: int, keys: Sequence[KeySet], volume: float) -> Menu:
    style = _style(screen, 0.9)
    rows: list[Any] = [
        Label("Controls"),
        Choice("Player", range(1, len(keys) + 1), player + 1),
        *map(KeyChoice, ACTIONS, keys[player]),
        volume_slider(volume),
        Row([Button("Reset keys"), Button("Back")]),
        Label(_PADS, key="note"),
    ]
    return Menu(Panel(rows, "top" if is_upright(screen) else "top-left", style=style, width=27 * style.size))


def with_keys(menu: Menu, keys: KeySet, note: str = "") -> Menu:
    """The page of controls, showing these."""
    for action, key in zip(ACTIONS, keys, strict=True):
        menu = menu.with_value(action, key)
    return menu.with_value("note", note or _PADS)


def pause(screen: p3d.Screen) -> Menu:
    return _buttons(screen, ("Resume", "Restart", "Title screen"), p3d.Area(0, 0.43, 1, 0.57))


def results(screen: p3d.Screen) -> Menu:
    area = p3d.whole if is_upright(screen) else p3d.Area(0.68, 0.02, 0.32, 0.98)
    return _buttons(screen, ("Race again", "Next track", "Title screen"), area)


def corner(screen: p3d.Screen, phase: Phase, volume: float) -> Menu:
    """What the pointer works beside a screen's menu: the volume, or in a race the way to pause."""
    style = _style(screen)
    if phase == "race":
        panel = Panel([Button("Pause")], "top", style=replace(style, background=None), width=7 * style.size)
        return Menu(panel.with_focus(None))
    anchor = "top" if phase == "paused" else "bottom" if is_upright(screen) else "top-right"
    slider = replace(volume_slider(volume), text="Volume  (− +)")
    panel = Panel([slider], anchor, style=style, width=16 * style.size).with_focus(None)
    return Menu(panel, p3d.Area(0, 0, 1, 0.44) if phase == "paused" else p3d.whole)


def _buttons(screen: p3d.Screen, texts: Sequence[str], area: p3d.Area) -> Menu:
    style = _style(screen)
    return Menu(Panel(map(Button, texts), "bottom", style=style, width=16 * style.size, repeat=False), area)


def _style(screen: p3d.Screen, scale: float = 1) -> Style:
    """On a phone the controls are large enough for a finger, whichever way it is held."""
    zoom = zoom_of(screen)
    size = (
        18 * zoom if is_upright(screen) else 15 * max(zoom, min(screen.height / 400, screen.width / 720, 1))
    )
    return Style((*INK, 228), accent=GOLD, size=max(int(size * scale), 4), corner=size * 0.6)
