"""The panels of each screen, and where they stand in a window of any shape.

A phone's own controls take the foot of an upright screen and the lower corners of a wide one. Panels avoid those.
"""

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


def is_roomy(screen: p3d.Screen) -> bool:
    """In a small window, the menus stand in the middle and need all the room."""
    return not is_upright(screen) and zoom_of(screen) >= 1


def title(screen: p3d.Screen, players: int, track: str) -> Menu:
    """Under the logo."""
    controls = [
        Button("Race"),
        Choice("Players", range(1, len(KEYS) + 1), players),
        Choice("Track", list(TRACKS), COURSES[track].title),
        Button("Controls"),
        Button("Quit"),
    ]
    style = _style(screen)
    anchor, left = ("top-left", 12) if is_roomy(screen) else ("top", 0)
    panel = Panel(controls, anchor, style=style, width=21 * style.size, default="Race", repeat=False)
    return Menu(panel, _below(screen, 130 if is_upright(screen) else 138, left))


def controls(screen: p3d.Screen, player: int, keys: Sequence[KeySet], volume: float) -> Menu:
    style = _style(screen, 0.9 if is_upright(screen) or is_roomy(screen) else 0.8)
    rows: list[Any] = [
        Label("Controls"),
        Choice("Player", range(1, len(keys) + 1), player + 1),
        *map(KeyChoice, ACTIONS, keys[player]),
        volume_slider(volume),
        Row([Button("Reset keys"), Button("Back")]),
        Label(_PADS, key="note"),
    ]
    return Menu(Panel(rows, "top-left" if is_roomy(screen) else "top", style=style, width=27 * style.size))


def with_keys(menu: Menu, keys: KeySet, note: str = "") -> Menu:
    """The page of controls, showing these."""
    for action, key in zip(ACTIONS, keys, strict=True):
        menu = menu.with_value(action, key)
    return menu.with_value("note", note or _PADS)


def pause(screen: p3d.Screen) -> Menu:
    style, buttons = _style(screen), map(Button, ("Resume", "Restart", "Title screen"))
    panel = Panel(buttons, "bottom", style=style, width=16 * style.size, repeat=False)
    return Menu(panel, p3d.Area(0, 0.43, 1, 0.57))


def results(screen: p3d.Screen) -> Menu:
    """Beside the table, or in a row under it."""
    style, buttons = _style(screen), [*map(Button, ("Race again", "Next track", "Title screen"))]
    if is_upright(screen):
        panel = Panel([Row(buttons)], "top", style=style, width=25 * style.size, repeat=False)
        return Menu(panel, _below(screen, 384))
    panel = Panel(buttons, "top", style=style, width=16 * style.size, repeat=False)
    return Menu(panel, p3d.Area(0.68, 0, 0.32, 0.97))


def corner(screen: p3d.Screen, phase: Phase, volume: float) -> Menu:
    """What the pointer works beside a screen's menu: the volume, or in a race the way to pause."""
    style = _style(screen)
    if phase == "race":
        panel = Panel([Button("Pause")], "top", style=replace(style, background=None), width=7 * style.size)
        return Menu(panel.with_focus(None))
    if phase == "paused":
        anchor, width, area = "top", 16, p3d.Area(0, 0, 1, 0.44)
    elif is_upright(screen):
        anchor, width, area = "top", 21, _below(screen, 374)
    else:
        anchor, width, area = "top-right", 14, p3d.whole
    slider = replace(volume_slider(volume), text="Volume  (− +)")
    return Menu(Panel([slider], anchor, style=style, width=width * style.size).with_focus(None), area)


def _below(screen: p3d.Screen, top: float, left: float = 0) -> p3d.Area:
    """The window without these margins, in the units of `zoom_of`."""
    x = left * zoom_of(screen) / screen.width
    return p3d.Area(x, 0, 1 - x, 1 - top * zoom_of(screen) / screen.height)


def _style(screen: p3d.Screen, scale: float = 1) -> Style:
    """On a phone the controls are large enough for a finger, whichever way it is held."""
    zoom = zoom_of(screen)
    size = 15 * (zoom if is_upright(screen) else max(zoom, min(screen.height / 400, screen.width / 720, 1)))
    return Style((*INK, 228), accent=GOLD, size=max(int(size * scale), 4), corner=size * 0.6)
