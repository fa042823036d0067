"""What stands round the menus of the title, the pause and the results, and the spare quarter of a race for three."""

import functools
from typing import NamedTuple

import p3d
from p3d_apps.kart._controls import KeySet
from p3d_apps.kart._courses import Course
from p3d_apps.kart._hud import seams
from p3d_apps.kart._kart_meshes import RACERS
from p3d_apps.kart._keycaps import CARD_HEIGHT, CARD_WIDTH, key_card
from p3d_apps.kart._menus import is_roomy, is_upright, zoom_of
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

_CARD_STEP = CARD_WIDTH + 9
_HINT = "Hold drift in a turn, and let go for a boost.     Escape pauses."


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


@functools.lru_cache(1)
def title(
    screen: p3d.Screen, course: Course, keys: tuple[KeySet, ...], pads: tuple[bool, ...]
) -> p3d.Shape3d:
    zoom = zoom_of(screen)
    right, top = screen.right / zoom, screen.top / zoom
    parts = [_logo().move(180 - right if is_roomy(screen) else 0, top - 76)]
    if is_roomy(screen):
        parts += [
            p3d.group([plate(INK, 140, 140, 14).fade(0.75), chart(course, 110)]).move(right - 82, top - 172),
            p3d.rectangle(INK, 2 * right, 26).fade(0.82).move_y(13 - top),
            p3d.words(MIST, _HINT, size=14).move_y(13 - top),
            _cards(keys, pads).move(22 + CARD_WIDTH / 2 - right, 34 + CARD_HEIGHT / 2 - top),
        ]
    return p3d.hud(p3d.group(parts).scale(zoom))


def _cards(keys: tuple[KeySet, ...], pads: tuple[bool, ...]) -> p3d.Shape2d:
    """In a row, with the first at the origin."""
    return p3d.group(
        [key_card(k, each, len(keys) == 1, pads[k]).move_x(k * _CARD_STEP) for k, each in enumerate(keys)]
    )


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


@functools.lru_cache(1)
def pause(screen: p3d.Screen, keys: tuple[KeySet, ...], pads: tuple[bool, ...]) -> p3d.Shape3d:
    parts = [
        lettering("PAUSED", GOLD, 64).move_y(145 if is_upright(screen) else 185 if is_roomy(screen) else 226)
    ]
    if is_roomy(screen):
        parts.append(_cards(keys, pads).move((1 - len(keys)) * _CARD_STEP / 2, -195))
    veil = p3d.rectangle(INK, screen.width, screen.height).fade(0.45)
    return p3d.hud(p3d.group([veil, p3d.group(parts).scale(zoom_of(screen))]))


@functools.lru_cache(1)
def results(screen: p3d.Screen, course: Course, rows: tuple[Row, ...]) -> p3d.Shape3d:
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
    board = p3d.group([heading, *table])
    if not is_upright(screen):
        return p3d.hud(board.scale(zoom_of(screen)).move_x(-218 * zoom_of(screen)))
    zoom = 0.795 * zoom_of(screen)
    return p3d.hud(board.scale(zoom).move_y(screen.top - 245 * zoom))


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
