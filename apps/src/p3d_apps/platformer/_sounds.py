"""A tune for each level, and an effect for each event."""

import functools

import p3d
from p3d_apps._music import CLICK, Part, bass, bell, drums, jingle, lead, noise, pad, pluck, sweep, tune
from p3d_apps.platformer._game import Game

# A tempo, the melody's instrument, eight bars of melody, and a chord for each bar.
_SCORES = (
    (
        132,
        pluck,
        "E5 . G5 C6 - G5 E5 G5 | D5 . G5 B5 - G5 D5 . | C5 . E5 A5 - G5 E5 C5 | F5 - A5 - G5 F5 E5 D5 |"
        "E5 . G5 C6 - D6 E6 C6 | D6 - B5 G5 - A5 B5 G5 | A5 - C6 A5 F5 - A5 F5 | G5 - - D5 E5 F5 D5 .",
        "C+E+G G+B+D A+C+E F+A+C C+E+G G+B+D F+A+C G+B+D",
    ),
    (
        112,
        bell,
        "A5 - - C6 A5 - F5 G5 | A5 - F5 - D5 - . . | D5 F5 Bb5 - A5 - F5 D5 | E5 - G5 - C6 - . . |"
        "A5 - - C6 F6 - C6 A5 | D6 - A5 - F5 - . A5 | Bb5 - A5 G5 F5 - D5 F5 | G5 - - - E5 - C5 .",
        "F+A+C D+F+A Bb+D+F C+E+G F+A+C D+F+A Bb+D+F C+E+G",
    ),
    (
        104,
        lead,
        "G4 . B4 D5 . B4 D5 E5 | G5 - E5 . B4 - . . | C5 . E5 G5 . E5 C5 E5 | D5 - F#5 . A5 - . . |"
        "B5 . G5 D5 . G5 B5 A5 | G5 - E5 . G5 - E5 D5 | C5 . E5 . G5 E5 D5 C5 | A4 - D5 - F#4 - . .",
        "G+B+D E+G+B C+E+G D+F#+A G+B+D E+G+B C+E+G D+F#+A",
    ),
    (
        120,
        bell,
        "A5 - E5 A5 C6 - B5 A5 | F5 - A5 - C6 - . . | G5 - E5 G5 C6 - D6 E6 | D6 - B5 - G5 - . . |"
        "E6 - C6 A5 E6 - D6 C6 | C6 - A5 - F5 - A5 C6 | D6 - A5 F5 D5 - F5 A5 | B5 - G#5 - E5 - . .",
        "A+C+E F+A+C C+E+G G+B+D A+C+E F+A+C D+F+A E+G#+B",
    ),
)
_EFFECTS = {
    "step": noise(0.05, 500, 2500, volume=0.07) & sweep(260, 150, 0.05, volume=0.07),
    "jump": sweep(300, 760, 0.18, volume=0.3, bright=0.8),
    "land": noise(0.1, 200, 1200, volume=0.15) & sweep(170, 60, 0.12, volume=0.25),
    "cog": jingle(bell, "B5 E6 -", 0.06, volume=0.32),
    "flag": jingle(pluck, "C5 E5 G5 C6+E6 -", 0.08, volume=0.4),
    "spring": sweep(130, 900, 0.45, volume=0.4, bright=1.6),
    "squash": noise(0.14, 400, 4000, volume=0.22) & sweep(620, 110, 0.2, volume=0.3, bright=1),
    "bite": sweep(420, 90, 0.35, volume=0.4, bright=3),
    "press": jingle(pluck, "G4 D5 G5", 0.06, volume=0.3) & sweep(70, 140, 0.9, volume=0.2, bright=2),
    "release": jingle(pluck, "D5 G4", 0.07, volume=0.25),
    "fall": sweep(900, 140, 0.6, volume=0.35),
    "return": jingle(bell, "G5 C6 G6", 0.05, volume=0.25),
    "finish": jingle(lead, "G4 C5 E5 G5 - E5 C5+G5+C6 - - - - -", 0.11, volume=0.45),
}
_SCRAPE = noise(1, 90, 700, volume=0.3, loop=True)


def speakers(game: Game) -> list[p3d.Shape3d]:
    run = game.run
    music, effects = (game.volume * game.preferences[name] for name in ("Music", "Effects"))
    playing = game.screen == "play" and run.finished is None
    return [
        p3d.speaker(_music(run.number), loop=True, volume=music * (1 if playing else 0.6)),
        p3d.speaker(_SCRAPE, loop=True, volume=effects * round(run.hero.pushing, 2) * playing),
        p3d.speaker(CLICK, game.clicked, volume=effects),
        *(p3d.speaker(_EFFECTS[event.kind], event.time, volume=effects) for event in run.events),
    ]


@functools.cache
def _music(number: int) -> p3d.Sound:
    tempo, instrument, melody, harmony = _SCORES[number]
    chords = [chord.split("+") for chord in harmony.split()]
    return tune(
        tempo,
        Part(instrument, f"{melody} {melody}"),
        # The second time round, a music box joins in.
        Part(bell, ". " * 64 + " ".join(f". {a}5 . {c}5 . {b}5 . {c}5" for a, b, c in chords), volume=0.3),
        Part(pad, " ".join(f"{a}3+{b}4+{c}4" for a, b, c in chords), beats=4, volume=0.5),
        Part(bass, " ".join(f"{a}2 - . {a}2 {c}2 - {a}2 ." for a, _, c in chords), volume=0.55),
        Part(drums, "kick hat snare hat kick kick snare hat", volume=0.28),
    )
