"""The pause menu, and its page of controls."""

from p3d_apps._music import volume_slider
from p3d_apps.minecraft._controls import CONTROLS
from p3d_kits import Button, Label, Panel, Row, Style

_STYLE = Style(accent=(84, 150, 58), corner=2)


def pause_menu(volume: float) -> Panel:
    buttons = [Button("Resume"), volume_slider(volume), Button("Controls"), Button("Quit")]
    return Panel([Label("Paused"), *buttons], style=_STYLE)


def controls_page(on_gamepad: bool) -> Panel:
    rows = [
        Row([Label(action, align="left"), Label(names[on_gamepad], align="right")])
        for action, names in CONTROLS.items()
    ]
    return Panel([Label("Controls"), *rows, Button("Back")], style=_STYLE, width=350)
