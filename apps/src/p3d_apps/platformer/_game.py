"""The model, and the way from screen to screen."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import p3d
from p3d_apps._music import VOLUME, was_used
from p3d_apps.platformer import _menus
from p3d_apps.platformer._controls import Controls, controls_of, goes_back, pauses, uses_pad
from p3d_apps.platformer._levels import LEVELS
from p3d_apps.platformer._run import Run, new_run, stepped
from p3d_kits import Panel

CHEER_TIME = 1.2
"""Seconds from the gate to the result."""


@dataclass(frozen=True)
class Game:
    run: Run
    """It is also the backdrop of the menus."""
    menu: Panel
    screen: str = "title"
    home: str = "title"
    """The screen that Back leads to: the title, the pause or the result."""
    level_times: dict[str, float] = field(default_factory=dict)
    level_cogs: dict[str, int] = field(default_factory=dict)
    """The best time and the most cogs, by the name of the level."""
    volume: float = VOLUME
    preferences: dict[str, Any] = field(default_factory=_menus.SETTINGS.copy)
    old_best: float | None = None
    """The best time of this level before the run."""
    uses_pad: bool = False
    clicked: float = -math.inf
    """When a menu last answered the player."""


def new_game(level: int | None) -> Game:
    return Game(new_run(level or 0), _menus.title_menu(False), "title" if level is None else "play")


def update(computer: p3d.Computer, game: Game) -> Game:
    game = replace(game, uses_pad=uses_pad(computer, game.uses_pad))
    if game.screen == "play":
        return _played(computer, game)
    if game.home != "pause":
        game = replace(game, run=stepped(game.run, Controls(), computer.time, computer.dt))
    if game.screen == "title":
        # The kept times arrive after the first menu is made.
        game = replace(game, menu=game.menu.with_value("next", "Continue" if game.level_times else "Play"))
    menu = game.menu.after(computer, area=menu_area(game, computer.screen))
    if was_used(game.menu, menu):
        game = replace(game, clicked=computer.time)
    game = replace(game, menu=menu)
    if menu.changed:
        game = replace(game, volume=menu["Volume"], preferences={key: menu[key] for key in _menus.SETTINGS})
    if goes_back(computer):
        return _chosen(game, "back")
    return next((_chosen(game, key) for key in menu.clicked if key not in ("Volume", *_menus.SETTINGS)), game)


def menu_area(game: Game, screen: p3d.Screen) -> p3d.Area:
    """The title and the result leave room for the hero: beside the menu, or on an upright screen above it."""
    if game.home == "pause":
        return p3d.whole
    if screen.width <= screen.height:
        return p3d.Area(0, 0, 1, 0.45) if game.screen == game.home else p3d.whole
    if screen.width < 560 and game.screen != "title":
        return p3d.whole
    # On a phone, that is between the sticks.
    left, width = (0.19, 0.52) if screen.height < 500 else (0, 0.58)
    return p3d.Area(left, 0, width, 0.6 if game.screen == "title" else 1)


def _played(computer: p3d.Computer, game: Game) -> Game:
    if game.run.finished is None and (pauses(computer) or p3d.FocusLost() in computer.events):
        return _opened(game, "pause")
    controls = controls_of(computer, game.run.orbit.camera(), game.preferences)
    run, name = stepped(game.run, controls, computer.time, computer.dt), game.run.level.name
    if run.finished is None:
        return replace(game, run=run)
    if game.run.finished is None:
        times = game.level_times | {name: min(run.finished, game.level_times.get(name, math.inf))}
        cogs = game.level_cogs | {name: max(len(run.cogs), game.level_cogs.get(name, 0))}
        game = replace(game, level_times=times, level_cogs=cogs, old_best=game.level_times.get(name))
    game = replace(game, run=run)
    return _opened(game, "result") if run.clock > run.finished + CHEER_TIME else game


def _chosen(game: Game, key: str | int) -> Game:
    match key:
        case int():
            return replace(game, run=new_run(key), screen="play")
        case "again":
            return _chosen(game, game.run.number)
        case "next":
            return _chosen(
                game, next((k for k, each in enumerate(LEVELS) if each.name not in game.level_times), 0)
            )
        case "back" if game.screen == "title":
            return replace(game, menu=game.menu.with_focus("quit"))
        case "back" if game.screen == game.home:
            return _chosen(game, "play" if game.screen == "pause" else "title")
        case "back":
            home = _opened(game, game.home)
            return replace(home, menu=home.menu.with_focus(game.screen))
        case "title":
            return _opened(replace(game, run=new_run(game.run.number)), "title")
        case "play" | "quit":
            return replace(game, screen=key)
    return _opened(game, key)


def _opened(game: Game, screen: str) -> Game:
    menus = {
        "title": lambda: _menus.title_menu(bool(game.level_times)),
        "pause": _menus.pause_menu,
        "result": lambda: _menus.result_menu(game.run, game.run.finished or 0, game.old_best),
        "levels": lambda: _menus.levels_menu(game.level_times, game.level_cogs),
        "settings": lambda: _menus.settings_menu(game.volume, game.preferences),
        "controls": _menus.controls_menu,
    }
    home = screen if screen in ("title", "pause", "result") else game.home
    return replace(game, screen=screen, home=home, menu=menus[screen]())
