"""A player's keys, drawn as they lie under the hand."""

import functools

import p3d
from p3d_apps.kart._signs import GOLD, INK, MIST, PAPER, color_of, lettering, plate

CARD_WIDTH, CARD_HEIGHT = 222, 108
_PLACES = ((-55, 7), (-55, -29), (-88, -29), (-22, -29), (38, 7), (38, -29))
_ARROWS = {"up": 0, "left": 90, "down": 180, "right": 270}


@functools.lru_cache(16)
def key_card(player: int, keys: tuple[str, ...], racing: bool = True, pad: bool = False) -> p3d.Shape2d:
    """With fewer than six keys, the next one is being asked for."""
    caps = [
        _cap(keys[k] if k < len(keys) else "?" if k == len(keys) else "", 30 if k < 4 else 54).move(*place)
        for k, place in enumerate(_PLACES)
    ]
    name = f"PLAYER {player + 1}" if racing else "COMPUTER"
    return p3d.group(
        [
            plate(INK, CARD_WIDTH, CARD_HEIGHT, 10).fade(0.82 if racing else 0.6),
            lettering(name, color_of(player), 16, 1).move(-102, 38),
            [p3d.words(MIST, f"or gamepad {player + 1}", size=12, align="right").move(103, 38)] * pad,
            p3d.group(caps).fade(1 if racing else 0.4),
            p3d.words(MIST, "drift", size=14, align="left").move(72, 7),
            p3d.words(MIST, "item", size=14, align="left").move(72, -29),
        ]
    )


def _cap(key: str, width: float) -> p3d.Shape2d:
    text = key.upper() if len(key) == 1 else key.replace("-", "\n").title()
    longest = max(map(len, text.split("\n")))
    size = min(12 if "\n" in text else 18, 1.55 * (width - 4) / max(longest, 1))
    face = p3d.words(INK, text, size=size * (1.3 if key in ".,'`" else 1))
    if key in _ARROWS:
        face = p3d.polygon(INK, [(0, 7), (-7, -5), (7, -5)]).rotate(_ARROWS[key])
    return p3d.group(
        [
            plate((128, 136, 168), width, 30, 5).move_y(-3),
            plate(GOLD if key == "?" else PAPER, width, 30, 5),
            face,
        ]
    )
