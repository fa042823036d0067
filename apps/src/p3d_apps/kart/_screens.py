"""The title, the pause, the results, and the spare quarter of a race for three."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import p3d
from p3d_apps.kart._controls import KeySet
from p3d_apps.kart._courses import Course
from p3d_apps.kart._game import MENUS, Game
from p3d_apps.kart._hud import seams
from p3d_apps.kart._kart_meshes import RACERS
from p3d_apps.kart._keycaps import CARD_HEIGHT, CARD_WIDTH, key_card
from p3d_apps.kart._race import LAPS, Race
from p3d_apps.kart._signs import (
    GOLD,
    INK,
    MEDALS,
    MIST,
    PAPER,
    RED,
    chart,
    clock,
    color_of,
    lettering,
    ordinal,
    plate,
)

# The menus need this much room, and are scaled to suit the window.
_WIDTH, _HEIGHT = 960, 540
_HINT = "Arrows choose, Enter starts, Escape pauses.     Gamepad: A accelerates, B brakes, RB drifts, X uses an item."


class Row(NamedTuple):
    number: int
    name: str
    ours: bool
    time: str
    best: str


def rows_of(race: Race) -> tuple[Row, ...]:
    """The standings."""
    rows = []
    for kart in race.standings():
        ours, ends = kart.number < race.players, kart.lap_times
        laps = [end - start for start, end in zip((0, *ends), ends, strict=False)]
        time = clock(kart.finish) if kart.finish else f"on lap {min(len(ends) + 1, LAPS)}"
        name = f"Player {kart.number + 1}" if ours else RACERS[kart.number].name
        rows.append(Row(kart.number, name, ours, time, clock(min(laps)) if laps else "–"))
    return tuple(rows)


def title(computer: p3d.Computer, game: Game) -> p3d.Shape3d:
    course = game.race.course
    values = {
        "Players": f"{game.players} player{'s' * (game.players > 1)}",
        "Track": course.title,
        "Keys": f"Keys of player {game.editing + 1}",
    }
    entries = tuple(values.get(entry, entry) for entry in MENUS["title"])
    chosen = MENUS["title"][game.row]
    cards = tuple(
        key_card(
            k,
            game.draft if game.draft is not None and k == game.editing else keys,
            k < game.players or chosen == "Keys",
            computer.gamepads[k].connected,
        )
        for k, keys in enumerate(game.keys)
    )
    prompt = "" if game.draft is None else f"Player {game.editing + 1}: press the key for {_next(game.draft)}"
    menu = _menu(entries, game.row, chosen in values)
    return _title(computer.screen, course, menu, cards, prompt, game.notice)


def _next(draft: Sequence[str]) -> str:
    return KeySet._fields[len(draft)].upper()


@functools.lru_cache(1)
def _title(
    screen: p3d.Screen,
    course: Course,
    menu: p3d.Shape2d,
    cards: tuple[p3d.Shape2d, ...],
    prompt: str,
    notice: str,
) -> p3d.Shape3d:
    zoom = _zoom(screen)
    right, top = screen.right / zoom, screen.top / zoom
    parts = [
        _logo().move(180 - right, top - 76),
        plate(INK, 140, 140, 14).fade(0.6).move(right - 85, top - 80),
        chart(course, 110).move(right - 85, top - 80),
        p3d.rectangle(INK, 2 * right, 26).fade(0.82).move_y(13 - top),
        p3d.words(MIST, _HINT, size=14).move_y(13 - top),
        *(
            card.move((k - 1.5) * (CARD_WIDTH + 12), 36 + CARD_HEIGHT / 2 - top)
            for k, card in enumerate(cards)
        ),
    ]
    if prompt:
        note = p3d.words(RED if notice else MIST, notice or "Escape keeps the old keys")
        parts += [plate(INK, 620, 104, 14), lettering(prompt, GOLD, 25).move_y(18), note.move_y(-24)]
    else:
        parts.append(menu.move(180 - right, top - 168))
    return p3d.hud(p3d.group(parts).scale(zoom))


def _logo() -> p3d.Shape2d:
    flag = [
        p3d.polygon(INK if (x + y) % 2 else PAPER, [(0, 0), (11, 0), (13.2, 11), (2.2, 11)]).move(
            11 * x + 2.2 * y - 62, 11 * y + 32
        )
        for x in range(18)
        for y in range(2)
    ]
    return p3d.group(
        [flag, lettering("P3D", RED, 36).move(-104, 46), lettering("KART", GOLD, 100).move_y(-16)]
    )


@functools.lru_cache(2)
def _menu(entries: tuple[str, ...], row: int, arrows: bool = False) -> p3d.Shape2d:
    """It hangs from its first entry."""
    arrow = p3d.polygon(INK, [(6, 0), (-5, 8), (-5, -8)])
    buttons = [
        [
            plate(GOLD, 284, 38, 19) if k == row else plate((40, 46, 88), 264, 35, 17).fade(0.92),
            lettering(entry, PAPER, 21) if k == row else p3d.words(PAPER, entry, size=19),
            *[arrow.move_x(124), arrow.rotate(180).move_x(-124)] * (arrows and k == row),
        ]
        for k, entry in enumerate(entries)
    ]
    return p3d.group([p3d.group(button).move_y(-42 * k) for k, button in enumerate(buttons)])


@functools.lru_cache(1)
def pause(screen: p3d.Screen, row: int, keys: tuple[KeySet, ...]) -> p3d.Shape3d:
    cards = [
        key_card(k, each).move((k - (len(keys) - 1) / 2) * (CARD_WIDTH + 12), -165)
        for k, each in enumerate(keys)
    ]
    parts = [lettering("PAUSED", GOLD, 64).move_y(140), _menu(MENUS["paused"], row).move_y(52), *cards]
    veil = p3d.rectangle(INK, screen.width, screen.height).fade(0.55)
    return p3d.hud(p3d.group([veil, p3d.group(parts).scale(_zoom(screen))]))


@functools.lru_cache(1)
def results(screen: p3d.Screen, course: Course, rows: tuple[Row, ...], row: int) -> p3d.Shape3d:
    table = [
        plate(INK, 470, 400, 14).fade(0.85).move_y(-44),
        p3d.words(GOLD, course.title, size=18, align="left").move(-216, 131),
        p3d.words(MIST, "Time", size=15, align="right").move(118, 130),
        p3d.words(MIST, "Best lap", size=15, align="right").move(214, 130),
    ]
    for k, each in enumerate(rows):
        time = "no time" if each.ours and each.time.startswith("on") else each.time
        times = [
            p3d.words(PAPER, time, size=19, align="right").move_x(118),
            p3d.words(MIST, each.best, size=19, align="right").move_x(214),
        ]
        table.append(p3d.group([_standing(k + 1, each, 450), times]).move_y(91 - 43 * k))
    winner = lettering(f"{rows[0].name.upper()} WINS!", color_of(rows[0].number), 48)
    heading = p3d.group([plate(INK, 470, 70, 14).fade(0.85), winner]).move_y(200)
    board, menu = p3d.group([heading, *table]), _menu(MENUS["results"], row)
    if screen.width >= screen.height:
        return p3d.hud(p3d.group([board.move_x(-218), menu.move(250, -138)]).scale(_zoom(screen)))
    # The table at the top, and under it the menu, to the left of the kart.
    zoom = min(screen.width / 490, screen.height / 650)
    right, top = screen.right / zoom, screen.top / zoom
    return p3d.hud(p3d.group([board.move_y(top - 245), menu.move(152 - right, 116 - top)]).scale(zoom))


@functools.lru_cache(1)
def spare(
    screen: p3d.Screen, course: Course, rows: tuple[Row, ...], dots: tuple[tuple[float, float], ...]
) -> p3d.Shape3d:
    parts = [
        lettering(course.title, GOLD, 22).move(-135, 148),
        chart(course, 250, dots, 3).move(-135, -20),
        *(_standing(k + 1, each, 250).move(170, 147 - 42 * k) for k, each in enumerate(rows)),
    ]
    zoom = min(screen.width / 620, screen.height / 360)
    return p3d.hud(p3d.group([seams(screen, 3, 4), p3d.group(parts).scale(zoom)]))


@functools.lru_cache(32)
def _standing(place: int, row: Row, width: float) -> p3d.Shape2d:
    color, left = color_of(row.number), -width / 2
    return p3d.group(
        [
            plate(color if row.ours else PAPER, width, 38).fade(0.42 if row.ours else 0.07),
            lettering(f"{place}{ordinal(place)}", (*MEDALS, MIST)[min(place, 4) - 1], 22).move_x(left + 36),
            p3d.circle(color, 9).move_x(left + 86),
            p3d.words(PAPER, row.name, size=20, align="left").move_x(left + 106),
        ]
    )


def _zoom(screen: p3d.Screen) -> float:
    return min(screen.width / _WIDTH, screen.height / _HEIGHT)
