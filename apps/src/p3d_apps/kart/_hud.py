"""A player's HUD.

A HUD that is the same object as in the last frame costs next to nothing, so the clock and the map, which
would change in every frame, are updated only ten times a second.
"""

import functools
from typing import NamedTuple

import p3d
from p3d_apps._paint import Rgb
from p3d_apps.kart._controls import KeySet
from p3d_apps.kart._game import Game, deadline
from p3d_apps.kart._icons import item_icon
from p3d_apps.kart._karts import ITEMS, Item, Kart
from p3d_apps.kart._keycaps import key_card
from p3d_apps.kart._menus import Menu, is_upright
from p3d_apps.kart._race import LAPS, Race
from p3d_apps.kart._signs import (
    GOLD,
    GREEN,
    INK,
    MEDALS,
    PAPER,
    RED,
    chart,
    clock,
    color_of,
    lettering,
    ordinal,
    plate,
)

_MAP = 88
_POINTER_HINT = "Or hold here to drive, and slide to steer.\nA tap uses your item."


class Banner(NamedTuple):
    text: str = ""
    color: Rgb = PAPER
    size: float = 34
    note: str = ""
    age: float = 1
    """It pops up in its first moments."""


def hud(screen: p3d.Screen, game: Game, player: int, place: int) -> p3d.Shape3d:
    race, kart = game.race, game.race.karts[player]
    shown = ITEMS[int(race.time * 10) % len(ITEMS)] if kart.item and kart.roulette else kart.item
    banner = Banner() if game.phase == "paused" else banner_of(race, kart)
    return _laid_out(
        screen,
        player,
        race.players,
        _place(place),
        _lap(min(len(kart.lap_times) + 1, LAPS)),
        _clock(clock(kart.finish) if kart.finish else clock(max(int(race.time * 10) / 10, 0), 1)),
        _slot(player, shown, bool(kart.item and not kart.roulette)),
        _banner(banner._replace(age=min(round(banner.age * 20) / 20, 0.2))),
        chart(race.course, _MAP, game.dots, race.players),
        game.keys[player] if race.time < -0.8 and not game.autopilot else None,
        game.corner if game.by_pointer and game.phase == "race" else None,
    )


def banner_of(race: Race, kart: Kart) -> Banner:
    """The most pressing thing to tell that kart's player."""
    if race.time < 0:
        return Banner(str(int(-race.time - 1e-6) + 1), GOLD, 96, age=(race.time + 1e-6) % 1)
    if race.time < 0.9:
        return Banner("GO!", GREEN, 84, age=race.time)
    if kart.finish is not None:
        return Banner("FINISH!", GOLD, 50, age=race.time - kart.finish)
    if kart.wrong_way > 0.8:
        return Banner("WRONG WAY", RED, 38, "Turn around", (kart.wrong_way - 0.8) % 1)
    if (end := deadline(race)) is not None and end - race.time < 20:
        return Banner("HURRY!", RED, 28, f"{end - race.time:.0f} s left")
    if kart.lap_times and (since := race.time - kart.lap_times[-1]) < 2:
        done, took = len(kart.lap_times), kart.lap_times[-1] - (0, *kart.lap_times)[-2]
        return Banner("FINAL LAP!" if done == LAPS - 1 else f"LAP {done + 1}", GOLD, 36, clock(took), since)
    return Banner()


@functools.lru_cache(8)
def _laid_out(
    screen: p3d.Screen,
    player: int,
    players: int,
    place: p3d.Shape2d,
    lap: p3d.Shape2d,
    time: p3d.Shape2d,
    slot: p3d.Shape2d,
    banner: p3d.Shape2d,
    minimap: p3d.Shape2d,
    keys: KeySet | None,
    pause: Menu | None,
) -> p3d.Shape3d:
    # It grows and shrinks more slowly than the view, to be readable in a small one and modest in a large one.
    fit = min(screen.width / (400 if is_upright(screen) else 600), screen.height / 360)
    zoom = min(fit**0.7, screen.width / 420, screen.height / 250)
    right, top = screen.right / zoom, screen.top / zoom
    # A tall view has room in the sky, and on a phone its foot is under the thumbs.
    tall = top > 300
    parts = [
        slot.move(42 - right, top - 42),
        lap.move(right - 12, top - 25),
        time.move(right - 48, top - 57),
        place.move(14 - right, top - 130 if tall else 40 - top),
        minimap.move(right - 14 - _MAP / 2, top - 124 if tall else 14 + _MAP / 2 - top),
        banner.move_y(top * 0.4),
    ]
    if keys is not None:
        # Beside the kart, where the view is wide enough.
        place_of_card = (-150, 115 - top) if right > 260 else (0, 46 - top)
        card = key_card(player, keys, players == 1).scale(0.75)
        parts.append(card.move(*((0, 20) if tall else place_of_card)))
        if pause is not None:
            hint = p3d.words(PAPER, _POINTER_HINT, size=15, outline=INK)
            parts.append(hint.move_y(-45 if tall else 30 - top if right > 260 else 130 - top))
    button = [] if pause is None else [pause.shape(screen)]
    return p3d.hud(p3d.group([seams(screen, player, players), p3d.group(parts).scale(zoom), button]))


def seams(screen: p3d.Screen, part: int, players: int) -> list[p3d.Shape2d]:
    """This part's half of the lines between the views."""
    upper = part < (1 if players == 2 else 2)
    level = p3d.rectangle(INK, screen.width, 4).move_y(screen.bottom if upper else screen.top)
    upright = p3d.rectangle(INK, 4, screen.height).move_x(screen.left if part % 2 else screen.right)
    return [level, upright][: players - 1]


@functools.cache
def _place(place: int) -> p3d.Shape2d:
    color = MEDALS[place - 1] if place <= len(MEDALS) else (120, 196, 255)
    return p3d.group(
        [lettering(str(place), color, 66, 1), lettering(ordinal(place), color, 28, 1).move(46, -13)]
    )


@functools.cache
def _lap(lap: int) -> p3d.Shape2d:
    return p3d.group(
        [lettering("LAP", PAPER, 15, -1).move(-60, -4), lettering(f"{lap}/{LAPS}", PAPER, 28, -1)]
    )


@functools.lru_cache(8)
def _clock(text: str) -> p3d.Shape2d:
    return p3d.group([plate(INK, 72, 23, 11).fade(0.65), p3d.words(PAPER, text, size=16)])


@functools.cache
def _slot(player: int, item: Item | None, ready: bool) -> p3d.Shape2d:
    color = color_of(player)
    icon = [] if item is None else [item_icon(item).scale(0.48 if ready else 0.36)]
    frame = [p3d.circle(GOLD if ready else color, 31), p3d.circle(INK, 27.5).fade(1 if item else 0.75)]
    tag = p3d.group([plate(color, 36, 20, 9), lettering(f"P{player + 1}", PAPER, 15)])
    return p3d.group([frame, icon, tag.move_y(-32)])


@functools.lru_cache(8)
def _banner(banner: Banner) -> p3d.Shape2d:
    text, color, size, note, age = banner
    lines = [lettering(text, color, size).scale(1 + 10 * (0.2 - age) ** 2)] if text else []
    return p3d.group([lines, [lettering(note, PAPER, 17).move_y(-size * 0.6 - 12)] if note else []])
