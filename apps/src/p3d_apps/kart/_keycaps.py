"""A player's keys, drawn as they lie under the hand."""

import functools

import p3d
from p3d_apps.kart._signs import INK, MIST, PAPER, color_of, lettering, plate

CARD_WIDTH, CARD_HEIGHT = 222, 108
_PLACES = ((-55, 7), (-55, -29), (-88, -29), (-22, -29), (38, 7), (38, -29))
_ARROWS = {"up": 0, "left": 90, "down": 180, "right": 270}


@functools.lru_cache(16)
def key_card(player: int, keys: tuple[str, ...], alone: bool, pad: bool = False) -> p3d.Shape2d:
    caps = [_cap(keys[k], 30 if k < 4 else 54).move(*place) for k, place in enumerate(_PLACES)]
    others = ["arrows"] * (alone and _ARROWS.keys().isdisjoint(keys)) + [f"pad {player + 1}"] * pad
    return p3d.group(
        [
            plate(INK, CARD_WIDTH, CARD_HEIGHT, 10).fade(0.85),
            lettering(f"PLAYER {player + 1}", color_of(player), 16, 1).move(-102, 38),
            [p3d.words(MIST, f"or {', '.join(others)}", size=14, align="right").move(103, 38)] * bool(others),
            caps,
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
            plate(PAPER, width, 30, 5),
            face,
        ]
    )
