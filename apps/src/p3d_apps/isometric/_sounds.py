"""What a game sounds like."""

import functools
import math
from collections.abc import Iterator

import p3d
from p3d_apps._music import CLICK, Part, bass, bell, jingle, noise, pad, pluck, sweep, tune
from p3d_apps.isometric import _level as level
from p3d_apps.isometric._rules import Game

_WATERFALL = (4, 5)
_PLANKS = frozenset([*level.ARMS, level.PIVOT, *level.LAND.find("=")])
_MELODY = """
    A4 - C5 - F5 - E5 C5 | D5 - - - A4 - . . | Bb4 - D5 - F5 - G5 F5 | E5 - - - C5 - . .
    A5 - G5 - F5 - C5 - | D5 - F5 - A5 - . G5 | F5 - D5 - Bb4 - D5 - | C5 - - - G4 - . .
"""
_HARP = "F3 C4 A4 C4 " * 2 + "D3 A3 F4 A3 " * 2 + "Bb2 F3 D4 F3 " * 2 + "C3 G3 E4 G3 " * 2

_GRASS = noise(0.09, 500, 2500, volume=0.16) & sweep(150, 80, 0.07, volume=0.16)
_WOOD = sweep(330, 210, 0.08, volume=0.3, bright=1)
_TURN = noise(0.5, 200, 900, volume=0.5, attack=0.2)
_REFUSAL = jingle(bass, "E3 C3 -", 0.09, volume=0.3)
_CHIME = jingle(bell, "F5 A5 C6 F6", 0.06, volume=0.4)
# Each light chimes a step higher in the scale than the last.
_SEMITONES = (-5, -3, 0, 2, 4, 7)
_RATCHET = sweep(260, 170, 0.07, volume=0.16, bright=2.5)
_WATER = noise(3, 500, 3500, volume=0.3, loop=True)


@functools.cache
def _theme() -> p3d.Sound:
    chords = Part(pad, "F3+A3+C4 D3+F3+A3 D3+F3+Bb3 E3+G3+C4", beats=4, volume=0.45)
    return tune(84, Part(bell, _MELODY), Part(pluck, _HARP, volume=0.45), chords, volume=0.4)


@functools.cache
def _fanfare() -> p3d.Sound:
    notes = Part(bell, "C5 F5 A5 C6 - A5 C6+F6 - - - - -", beats=0.25)
    return tune(100, notes, Part(pad, "F3+A3+C4+F4", beats=4), loop=False, volume=0.6)


def speakers(game: Game, time: float) -> Iterator[p3d.Shape3d]:
    speaker = functools.partial(p3d.speaker, volume=game.volume)
    # The music makes way for the fanfare.
    music = 1 if game.won_at is None else min(max((time - game.won_at - 2.5) / 2, 0), 1)
    yield speaker(_theme(), loop=True, volume=game.volume * music)
    distance = math.dist(game.cell, _WATERFALL)
    yield speaker(_WATER, loop=True, volume=game.volume / (1.5 + 0.6 * distance))
    step = _WOOD if game.cell in _PLANKS else _GRASS
    yield speaker(step, game.stepped_at, pitch=1 + 0.12 * (game.steps % 2))
    yield speaker(_TURN, game.turned_at)
    yield speaker(_REFUSAL, game.refused_at)
    yield speaker(CLICK, game.clicked_at)
    if game.bridge_turns % 1:
        yield speaker(_RATCHET, loop=True)
    for (_, when), semitones in zip(game.found, _SEMITONES, strict=False):
        yield speaker(_CHIME, when, pitch=2 ** (semitones / 12))
    if game.won_at is not None:
        yield speaker(_fanfare(), game.won_at)
