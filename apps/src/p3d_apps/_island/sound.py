"""Music, surf and gulls, and the slider that sets their volume."""

import functools

import p3d
from p3d_apps._music import Part, bass, noise, pad, pluck, sweep, tune, volume_slider
from p3d_kits import Panel, Style

SLIDER = Panel([volume_slider()], "bottom-right", style=Style((34, 26, 62), accent=(255, 208, 112), size=14))

_MELODY = """
    D4 A4 D5 - F#5 - E5 D5 | B4 - - - F#4 B4 D5 - | G4 B4 D5 - G5 - F#5 D5 | E5 - - - A4 C#5 E5 -
    F#5 - A5 - F#5 - D5 - | D5 - F#5 - D5 - B4 - | B4 - D5 - E5 - G5 - | E5 - C#5 - A4 - . .
"""
_GULL_SECONDS = 11


@functools.cache
def _sounds() -> tuple[p3d.Sound, p3d.Sound, p3d.Sound]:
    chords = Part(pad, "F#3+A3+D4 F#3+B3+D4 G3+B3+D4 E3+A3+C#4", beats=4, volume=0.6)
    theme = tune(76, Part(pluck, _MELODY), chords, Part(bass, "D2 B1 G1 A1", beats=4, volume=0.4), volume=0.4)
    cry = sweep(1750, 1150, 0.22, volume=0.05, bright=1) + p3d.tone(0, 0.07)
    return theme, noise(4, 150, 1400, volume=0.3, loop=True), cry + cry + cry


def speakers(time: float, volume: float) -> list[p3d.Shape3d]:
    theme, surf, gull = _sounds()
    return [
        p3d.speaker(theme, loop=True, volume=volume),
        p3d.speaker(surf, loop=True, volume=volume * p3d.wave(0.15, 0.7, 7, time)),
        p3d.speaker(gull, time - time % _GULL_SECONDS + 4, volume=volume),
    ]
