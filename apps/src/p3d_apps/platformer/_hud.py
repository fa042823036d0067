"""What is drawn over the scene: the score, hints, the title and the menus."""

import functools
import math

import p3d
from p3d_apps.platformer._controls import KEY_NAMES, PAD_NAMES
from p3d_apps.platformer._game import Game, menu_area
from p3d_apps.platformer._menus import GOLD, INK, clock_text
from p3d_apps.platformer._parts import eased
from p3d_apps.platformer._run import FADE_TIME, HEARTS, Run

_BANNER_TIME, _HINT_TIME = 2.5, 2.5


def hud(game: Game, screen: p3d.Screen, time: float) -> list[p3d.Shape2d]:
    run, shapes = game.run, []
    if game.screen == "play":
        if (dark := 1.1 - abs(run.clock - run.lost - FADE_TIME) / FADE_TIME) > 0:
            shapes.append(p3d.rectangle(INK, screen.width, screen.height).fade(min(dark, 1)))
        shapes += _score(run, screen)
        if run.clock < _BANNER_TIME:
            shapes.append(_banner(run, screen))
        return shapes + (_hint(run, screen, game.uses_pad) if game.preferences["Hints"] else [])
    area = menu_area(game, screen)
    x, y = screen.width * (area.x + area.w / 2 - 0.5), screen.height * (area.y + area.h / 2 - 0.5)
    if game.screen == "title":
        shapes.append(_logo(screen, time).move_x(x))
    return [*shapes, p3d.group([game.menu.shape(screen, area=area)]).move(x, y)]


def _cog(radius: float) -> p3d.Shape2d:
    corners = [
        (reach * radius * math.cos(angle), reach * radius * math.sin(angle))
        for tooth in range(8)
        for turn, reach in ((-0.3, 0.74), (-0.17, 1), (0.17, 1), (0.3, 0.74))
        for angle in [(tooth + turn) * math.tau / 8]
    ]
    return p3d.group([p3d.polygon(GOLD, corners), p3d.circle(INK, 0.32 * radius)])


@functools.lru_cache(8)
def _tally(hearts: int, cogs: int, total: int) -> p3d.Shape2d:
    """Its left end is at the origin."""
    row = [
        p3d.words((255, 96, 110) if k < hearts else (96, 102, 134), "♥", size=24).move_x(28 + 27 * k)
        for k in range(HEARTS)
    ]
    count = p3d.words(p3d.white, f"{cogs} / {total}", size=22).move_x(178)
    return p3d.group([_pill(226, 44).move_x(113), *row, _cog(13).move_x(122), count])


def _pill(width: float, height: float) -> p3d.Shape2d:
    return p3d.rectangle(INK, width, height, corner=22).fade(0.72)


def _score(run: Run, screen: p3d.Screen) -> list[p3d.Shape2d]:
    seconds = run.clock if run.finished is None else run.finished
    digits = p3d.words(GOLD if seconds <= run.level.par else p3d.white, clock_text(seconds)[:-1], size=22)
    tally, scale = _tally(run.hearts, len(run.cogs), len(run.level.cogs)), min(screen.width / 380, 1)
    return [
        tally.scale(scale).move(screen.left + 14 * scale, screen.top - 36),
        p3d.group([_pill(110, 44), digits]).scale(scale).move(screen.right - 69 * scale, screen.top - 36),
    ]


def _tag(text: str, size: float) -> p3d.Shape2d:
    """An outline would choke letters as small as these."""
    words = p3d.words(GOLD, text, size=size)
    (left, _), (right, _) = words.bounds() or ((0, 0), (0, 0))
    return p3d.group([p3d.rectangle(INK, right - left + 1.2 * size, 1.5 * size, corner=0.75 * size), words])


def _banner(run: Run, screen: p3d.Screen) -> p3d.Shape2d:
    size = min(54, screen.width / 9, screen.height / 10)
    lines = [
        _tag(f"Level {run.number + 1}", 0.44 * size).move_y(size),
        p3d.words(p3d.white, run.level.name, size=size, outline=INK),
    ]
    # Between the hint and the hero, or on a low screen below the hero.
    y = min(0.42 * screen.top, screen.top - 165) if screen.height >= 500 else 0.7 * screen.bottom
    return p3d.group(lines).move_y(y).fade(eased(2 * (_BANNER_TIME - run.clock)))


def _hint(run: Run, screen: p3d.Screen, uses_pad: bool) -> list[p3d.Shape2d]:
    """At the top, clear of a phone's controls. It stays for a while after the hero has run on."""
    left = run.hinted + _HINT_TIME - run.clock
    if run.hint is None or left <= 0:
        return []
    text = run.hint.text.format_map(PAD_NAMES if uses_pad else KEY_NAMES)
    # Between the score and the clock, or below them.
    x, below, room = (58, 14, screen.width - 430) if screen.width > 700 else (0, 66, screen.width - 70)
    card, height = _card(text, room, 21 if screen.width > 1100 else 16)
    return [card.move(x * (screen.width < 1250), screen.top - below - height / 2).fade(min(3 * left, 1))]


@functools.lru_cache(8)
def _card(text: str, width: float, size: float) -> tuple[p3d.Shape2d, float]:
    words = p3d.words(INK, text, size=size, width=max(width, size))
    (left, bottom), (right, top) = words.bounds() or ((0, 0), (0, 0))
    height = top - bottom + 17
    return p3d.group([p3d.rectangle((255, 250, 236), right - left + 40, height, corner=18), words]), height


def _logo(screen: p3d.Screen, time: float) -> p3d.Shape2d:
    wide = screen.width > screen.height
    size = min(screen.width / (13 if wide else 6.2), screen.height / 7)
    parts = [
        _cog(0.85 * size).rotate(-20 * time).move(-2.4 * size, 0.3 * size),
        p3d.words(INK, "Sprocket", size=size, outline=INK).move(0.03 * size, -0.06 * size),
        p3d.words(p3d.white, "Sprocket", size=size, outline=INK),
        _tag("The long way home", 0.26 * size).move(0.6 * size, -0.85 * size),
    ]
    return p3d.group(parts).move(0.3 * size, screen.top - 1.7 * size)
