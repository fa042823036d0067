"""The panel of each screen. A button that leads to another screen has that screen's name as its key."""

from collections.abc import Mapping
from typing import Any

from p3d_apps._music import volume_slider
from p3d_apps.platformer._levels import LEVELS
from p3d_apps.platformer._run import Run
from p3d_kits import Button, Label, Panel, Row, Slider, Style, Toggle

INK, GOLD = (24, 30, 62), (255, 200, 64)
SETTINGS = {"Music": 0.7, "Effects": 1.0, "Camera speed": 1.0, "Invert up and down": False, "Hints": True}

_STYLE = Style(background=INK, accent=(240, 124, 48), corner=14)
_BACK = Button("Back", key="back")
_CONTROLS = (
    "Run: WASD, the arrows or the left stick",
    "Jump: Space, or A on a gamepad",
    "Jump higher: hold it down",
    "Look: Q and E, a drag or the right stick",
    "Zoom: the wheel",
    "Pause: Escape or Start",
)


def clock_text(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    return f"{minutes}:{hundredths / 100:05.2f}"


def stars(number: int, seconds: float, cogs: int) -> tuple[bool, bool, bool]:
    """For reaching the gate, for all the cogs, and for beating the clock."""
    return True, cogs >= len(LEVELS[number].cogs), seconds <= LEVELS[number].par


def title_menu(begun: bool) -> Panel:
    buttons: list[Button | Row] = [
        Button("Continue" if begun else "Play", key="next"),
        Row([Button("Levels", key="levels"), Button("Settings", key="settings")]),
        Row([Button("Controls", key="controls"), Button("Quit", key="quit")]),
    ]
    return Panel(buttons, style=_STYLE, width=340)


def levels_menu(times: Mapping[str, float], cogs: Mapping[str, int]) -> Panel:
    buttons = []
    for k, level in enumerate(LEVELS):
        text = f"{k + 1}. {level.name}"
        if level.name in times:
            won = stars(k, times[level.name], cogs.get(level.name, 0))
            text += f"   {''.join('☆★'[each] for each in won)}   {clock_text(times[level.name])}"
        buttons.append(Button(text, key=k))
    return Panel([Label("Levels"), *buttons, _BACK], style=_STYLE, width=460)


def settings_menu(volume: float, settings: Mapping[str, Any]) -> Panel:
    controls = [
        Label("Settings"),
        volume_slider(volume),
        *(Slider(name, value=settings[name], step=0.05, format="{:.0%}") for name in ("Music", "Effects")),
        Slider("Camera speed", 0.4, 2, value=settings["Camera speed"], step=0.1, format="{:.0%}"),
        *(Toggle(name, settings[name]) for name in ("Invert up and down", "Hints")),
        _BACK,
    ]
    return Panel(controls, style=_STYLE, width=500)


def controls_menu() -> Panel:
    return Panel(
        [Label("Controls"), Label("\n".join(_CONTROLS), align="left"), _BACK], style=_STYLE, width=420
    )


def pause_menu() -> Panel:
    controls: list[Label | Button | Row] = [
        Label("Paused"),
        Button("Resume", key="play"),
        Button("Restart level", key="again"),
        Row([Button("Settings", key="settings"), Button("Controls", key="controls")]),
        Button("Main menu", key="title"),
    ]
    return Panel(controls, style=_STYLE, width=340)


def result_menu(run: Run, seconds: float, best: float | None) -> Panel:
    """`best` is the time that stood before this run."""
    level, last = run.level, run.number == len(LEVELS) - 1
    record = "A new best!" if best is None or seconds < best else f"Best: {clock_text(best)}"
    lines = (
        f"Finished in {clock_text(seconds)}. {record}",
        f"Every cog: {len(run.cogs)} of {len(level.cogs)}",
        f"Within {level.par:g} seconds",
    )
    won = stars(run.number, seconds, len(run.cogs))
    controls: list[Label | Button | Row] = [
        Label("Sprocket is home!" if last else f"{level.name} complete!"),
        *(Label(f"{'☆★'[star]}  {line}", align="left") for star, line in zip(won, lines, strict=True)),
        Button("See your stars", key="levels") if last else Button("Next level", key=run.number + 1),
        Row([Button("Try again", key="again"), Button("Main menu", key="title")]),
    ]
    return Panel(controls, style=_STYLE, width=440)
