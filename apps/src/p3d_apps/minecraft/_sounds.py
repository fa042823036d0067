"""What the player hears: music, water nearby, and what has just happened."""

import math
from typing import NamedTuple

import numpy as np

import p3d
from p3d_apps._music import CLICK, Part, bell, jingle, noise, pad, pluck, sweep, tune
from p3d_apps.minecraft import _blocks as b
from p3d_kits import Voxels

_MUSIC = tune(
    66,
    Part(
        pluck,
        "E5 - G5 - | D5 - - . | C5 - E5 A4 | - - . . | A4 C5 F5 - | E5 - C5 - | D5 - - - | . . . . |"
        "G5 - E5 - | D5 E5 B4 - | C5 - - A4 | - - . . | F4 A4 E5 - | D5 - B4 - | C5 - - - | . . . .",
        beats=1,
    ),
    Part(pad, "C3+G3+E4 A2+E3+C4 F3+A3+C4 G3+B3+D4 E3+G3+B3 A2+E3+C4 F3+A3+D4 C3+G3+E4", beats=8, volume=0.7),
    echo=0.35,
    volume=0.22,
)
# For each material: the band of its noise, and the pitch of its knock, in hertz.
_MATERIALS = {
    "grass": (1200, 5000, 90),
    "earth": (150, 900, 100),
    "sand": (2500, 7000, 70),
    "snow": (600, 1500, 60),
    "stone": (700, 2800, 190),
    "wood": (250, 700, 290),
    "glass": (3500, 9000, 1500),
}
_MADE_OF = {
    **dict.fromkeys((b.GRASS, b.LEAVES), "grass"),
    **dict.fromkeys((b.LOG, b.PLANKS), "wood"),
    **dict.fromkeys((b.GLASS, b.LAMP), "glass"),
    **dict.fromkeys(b.WET, "water"),
    b.DIRT: "earth",
    b.SAND: "sand",
    b.SNOW: "snow",
}
_SPLASH = noise(0.7, 500, 4500, volume=0.5, attack=0.02) & sweep(180, 620, 0.18, volume=0.2)
_EFFECTS = {
    "click": CLICK,
    "splash": _SPLASH,
    "place water": _SPLASH,
    "step water": noise(0.4, 500, 2500, volume=0.2, attack=0.07) & sweep(350, 700, 0.1, volume=0.05),
}
for _name, (_low, _high, _knock) in _MATERIALS.items():
    _EFFECTS |= {
        f"step {_name}": noise(0.17, _low, _high, volume=0.2)
        & sweep(_knock, 0.7 * _knock, 0.07, volume=0.12),
        f"dig {_name}": noise(0.38, 0.6 * _low, _high) & sweep(1.2 * _knock, 0.5 * _knock, 0.14, volume=0.3),
        f"place {_name}": noise(0.17, _low / 2, _high / 2, volume=0.25)
        & sweep(1.5 * _knock, _knock, 0.12, volume=0.4),
    }
_EFFECTS["dig glass"] &= jingle(bell, "E7 B6 G7", 0.03, volume=0.2)
_STREAM, _SURF, _DEEP = (
    noise(2.3, low, high, volume=volume, loop=True)
    for low, high, volume in ((700, 3200, 0.35), (200, 1100, 0.2), (50, 260, 0.4))
)
# Water is heard from this many blocks away.
_EARSHOT = 10
_FALLOFF = 1 / (4 + (np.mgrid[(slice(-_EARSHOT, _EARSHOT + 1),) * 3] ** 2).sum(axis=0))


class Cue(NamedTuple):
    """An effect that began at a time."""

    name: str
    since: float


class Ambience(NamedTuple):
    """How loud the water is, from 0 to 1."""

    stream: float = 0
    surf: float = 0


def material(block: int) -> str:
    return _MADE_OF.get(block, "stone")


def cued(cues: tuple[Cue, ...], name: str, computer: p3d.Computer) -> tuple[Cue, ...]:
    """With one more, and without those that are over."""
    going = [cue for cue in cues if 0 <= computer.time + computer.dt - cue.since < _EFFECTS[cue.name].seconds]
    return (*going, Cue(name, computer.time + computer.dt))


def ambience(voxels: Voxels, ear: p3d.Vec3) -> Ambience:
    """Only water that touches the air makes a sound."""
    low = np.floor(ear).astype(int) - _EARSHOT
    blocks = voxels.read(low.tolist(), (low + 2 * _EARSHOT + 1).tolist())
    air = np.pad(blocks == b.AIR, 1)
    bare = air[1:-1, 2:, 1:-1] | air[2:, 1:-1, 1:-1] | air[1:-1, 1:-1, 2:]
    moving, still = (_FALLOFF[bare & kind].sum() for kind in (blocks >= b.FLOWING[0], blocks == b.WATER))
    return Ambience(math.tanh(moving), math.tanh(still / 3))


def speakers(
    cues: tuple[Cue, ...], water: Ambience, underwater: bool, time: float, volume: float
) -> p3d.Shape3d:
    above = 0.25 if underwater else 1
    loops = [
        (_MUSIC, 0.5 if underwater else 1),
        (_STREAM, above * water.stream * p3d.wave(0.8, 1, 0.37, time)),
        (_SURF, above * water.surf * p3d.wave(0.35, 1, 5, time)),
        (_DEEP, underwater),
    ]
    return p3d.group3d(
        [
            [p3d.speaker(sound, loop=True, volume=volume * share) for sound, share in loops if share],
            # No two steps sound quite alike.
            [
                p3d.speaker(_EFFECTS[name], since, volume=volume, pitch=0.92 + since * 37.1 % 0.16)
                for name, since in cues
                if 0 <= time - since + 1e-6 < _EFFECTS[name].seconds
            ],
        ]
    )
