"""The game's music and effects."""

import functools

import numpy as np

import p3d
from p3d_apps import _music
from p3d_apps._music import Part, bass, bell, drums, jingle, lead, noise, pad, pluck, sweep, tune

_IDLE_HERTZ = 56


def _engine() -> p3d.Sound:
    """Two cylinders that fire a little unevenly. It has whole cycles, so it loops with no seam."""
    turn = np.arange(_music.RATE) * (np.pi * _IDLE_HERTZ / _music.RATE)
    phases = np.random.default_rng(1).uniform(0, 2, 28)
    wave = sum(np.sin(k * turn + phases[k]) * (0.4 if k % 2 else 1) / (k + 2) for k in range(1, len(phases)))
    return _music.finished(np.asarray(wave * (1 + 0.15 * np.sin(turn / 4)), np.float32))


ENGINE = _engine()
SKID = noise(1, 1500, 1900, volume=0.35, loop=True) & jingle(pad, "B5+C6 - - - -", volume=0.1)
GRAVEL = noise(1, 90, 700, loop=True)

BEEP, GO = jingle(lead, "A4 - -", 0.08, volume=0.3), jingle(lead, "A5+A4 - - - - - -", 0.1, volume=0.35)
LAP = jingle(bell, "G5 C6 E6", 0.09, volume=0.4)
FINAL_LAP = jingle(lead, "G5 . G5 . G5 A5 B5 D6 - -", 0.07, volume=0.35)
FINISH = jingle(lead, "C5 E5 G5 C6+E5 - G5 C6+G5+E5 - - - - -", 0.11, volume=0.45)

BOOST = noise(0.9, 300, 3500, volume=0.4, attack=0.06) & sweep(140, 620, 0.7, volume=0.2, bright=2)
CHARGED = (jingle(bell, "E6", 0.03, volume=0.2), jingle(bell, "E6 B6", 0.05, volume=0.25))
"""For each tier of a drift."""
BUMP = sweep(170, 50, 0.2, volume=0.28, bright=1.5) & noise(0.12, 300, 2500, volume=0.16)
LANDING = sweep(110, 45, 0.18, volume=0.4, bright=1)
SPIN = sweep(900, 140, 0.9, volume=0.35, bright=1) & noise(0.4, 100, 1800, volume=0.4)
RESCUE = sweep(260, 880, 0.5, volume=0.3)
BOX = jingle(pluck, "C5 E5 G5 D5 F5 A5 E5 G5 B5 . C6+G6", 0.095, volume=0.3)
"""Its last note comes as the item is ready."""
USED = {
    "banana": sweep(520, 160, 0.2, volume=0.4),
    "rocket": noise(0.7, 700, 6000, volume=0.35, attack=0.02) & sweep(1400, 400, 0.6, volume=0.2, bright=1),
}


@functools.cache
def music(name: str) -> p3d.Sound:
    """That of a track, or of the `menus`."""
    beat = Part(drums, "kick hat snare hat kick kick snare hat", volume=0.5)
    if name == "meadow":
        melody = """E5 . G5 E5 C6 - G5 . | A5 - G5 E5 - C5 D5 E5 | F5 . A5 F5 C6 - A5 . | G5 - F5 D5 - B4 C5 D5 |
            E5 . G5 E5 C6 - D6 E6 | C6 - A5 E5 - A5 B5 C6 | A5 - F5 A5 G5 - B5 D6 | C6 - - - . G5 F5 D5 |
            A5 - - C6 - - A5 . | B5 - - D6 - - B5 . | G5 - B5 - E6 - D6 B5 | C6 - B5 A5 - - . . |
            F5 G5 A5 - F5 G5 A5 C6 | D6 - C6 A5 - F5 - . | G5 . G5 A5 B5 - D6 - | B5 - G5 - F5 - D5 ."""
        roots = "C A F G C A F C F G E A F D G G"
        return tune(152, Part(lead, melody), _bass_line(roots), beat, echo=0.15)
    if name == "canyon":
        melody = """A4 . A4 C5 E5 - D5 C5 | D5 - B4 G4 - - . G4 | A4 . A4 C5 F5 - E5 D5 | E5 - - B4 - - G#4 B4 |
            A5 - E5 A5 - G5 E5 . | G5 - D5 G5 - F5 D5 . | F5 E5 D5 C5 D5 - C5 A4 | B4 - - - E5 - . . |
            D5 - F5 - A5 - G5 F5 | E5 - - C5 - - A4 . | D5 - F5 - A5 - B5 C6 | B5 - - G#5 - - E5 . |
            C6 - B5 A5 - - F5 . | B5 - A5 G5 - - D5 . | E5 G#5 B5 - G#5 - E5 D5 | E5 - - - . . . ."""
        roots = "A G F E A G F E D A D E F G E E"
        return tune(144, Part(pluck, melody, volume=1.1), _bass_line(roots), beat, echo=0.2)
    melody = """G5 - E5 G5 - C6 - . | A5 - E5 A5 - C6 - . | C6 - A5 F5 - A5 G5 F5 | G5 - - D5 - - . . |
        G5 - E5 G5 - C6 D6 E6 | C6 - A5 E5 - A5 - . | F5 - A5 C6 B5 - G5 B5 | C6 - - - . . . ."""
    chords = "C4+E4+G4 C4+E4+A4 C4+F4+A4 B3+D4+G4 C4+E4+G4 C4+E4+A4 D4+F4+A4 C4+E4+G4"
    return tune(
        116,
        Part(pluck, melody),
        Part(pad, chords, beats=4, volume=0.5),
        _bass_line("C A F G C A D C"),
        Part(drums, "kick hat . hat", volume=0.35),
    )


def _bass_line(roots: str) -> Part:
    """A bar for each root, which hops between two octaves."""
    return Part(bass, " ".join(f"{x}2 . {x}3 {x}2 . {x}2 {x}3 ." for x in roots.split()), volume=0.6)
