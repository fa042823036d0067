"""The title, the tally, a hint, the buttons that turn the view, and the pause menu."""

import functools
import math
from dataclasses import replace

import p3d
from p3d_apps.isometric import _level as level
from p3d_apps.isometric._models import CREAM, GOLD, INK
from p3d_apps.isometric._rules import STYLE, Game, buttons
from p3d_kits import Label, Panel

_DIAMOND = [(0, 13), (-9, 0), (0, -13), (9, 0)]


def hud(computer: p3d.Computer, game: Game) -> p3d.Shape3d:
    if game.menu is not None:
        return p3d.hud(game.menu.shape(computer.screen))
    ink = INK if game.won_at is None else CREAM
    return _laid_out(computer.screen, ink, len(game.found), _hint(game, computer.time))


@functools.lru_cache(1)
def _laid_out(screen: p3d.Screen, ink: str, found: int, text: str) -> p3d.Shape3d:
    """Kept, because a HUD that is the same object is not painted again."""
    tally = [
        p3d.group(
            [
                p3d.polygon(ink, _DIAMOND).scale(1.2),
                p3d.polygon(GOLD if k < found else "#cfe6f7", _DIAMOND),
            ]
        ).move(screen.left + 40 + 30 * k, screen.top - 84)
        for k in range(len(level.LIGHTS))
    ]
    title = p3d.words(ink, "Lantern Isles", size=30, align="left").move(screen.left + 28, screen.top - 42)
    turners = [_button(way).move(*at) for way, at in buttons(screen).items()]
    return p3d.hud(p3d.group([title, tally, _note(screen, text), turners]))


def _hint(game: Game, time: float) -> str:
    if game.won_at is not None:
        return f"The lighthouse shines again, after {game.steps} steps! Click to play again."
    if time < game.refused_at + 2.5:
        return "No way there from here. The bridge swings when you turn the view."
    if not game.lights:
        return "That is all of them. Now carry them to the lighthouse."
    if not game.found:
        return "Click to walk, and gather the six lost lights. Q and E turn the view, and Escape pauses."
    return f"{len(game.lights)} to go. Turn the view to look behind the cliffs, and to swing the bridge."


def _note(screen: p3d.Screen, text: str) -> p3d.Shape2d:
    """Beside the buttons, or on a narrow and tall screen above them."""
    anchor, room, lift = "bottom", screen.width - 330, 0
    if screen.width < min(600, screen.height):
        room, lift = screen.width, 80
    elif screen.width < 600:
        anchor, room = "bottom-left", max(screen.width - 170, 100)
    width = min(60 + 7.6 * len(text), room)
    note = Panel([Label(text, title=False)], anchor, style=replace(STYLE, size=15), width=width)
    return note.shape(screen).move_y(lift)


def _button(way: int) -> p3d.Shape2d:
    arc = [(way * 18 * math.cos(k / 4), 18 * math.sin(k / 4)) for k in range(4, 24)]
    tip = p3d.polygon(INK, [(way * 10, -8), (way * 24, -11), (way * 20, 3)])
    letter = p3d.words(INK, "E" if way > 0 else "Q", size=15)
    return p3d.group([p3d.circle(CREAM, 30), p3d.line(INK, arc, 3), tip, letter])
