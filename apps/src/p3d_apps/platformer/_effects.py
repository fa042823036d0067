"""Dust, sparks and confetti. Each spray is a function of its event's age, so the model holds no particles."""

import itertools
from typing import NamedTuple

import numpy as np

import p3d
from p3d_apps._paint import Rgb, unit
from p3d_apps.platformer._models import CYAN, GREEN
from p3d_apps.platformer._run import Event


class _Spray(NamedTuple):
    colors: tuple[Rgb, ...]
    sparks: int
    seconds: float
    size: float
    reach: float
    rise: float = 1
    """How much of its reach is also up and down."""
    fall: float = 0


_DUST, _GOLD = ((244, 240, 228),), ((255, 214, 70), (255, 250, 200))
_SPRAYS = {
    "step": _Spray(_DUST, 3, 0.35, 0.1, 0.3, 0.3, -0.2),
    "jump": _Spray(_DUST, 7, 0.35, 0.12, 0.6, 0.1, -0.15),
    "land": _Spray(_DUST, 12, 0.4, 0.15, 1, 0.1, -0.2),
    "cog": _Spray(_GOLD, 14, 0.5, 0.1, 1.1),
    "flag": _Spray((GREEN, (255, 255, 255)), 26, 0.9, 0.11, 1.8, fall=1),
    "spring": _Spray(((255, 130, 170), (255, 255, 255)), 16, 0.5, 0.13, 1.6, 0.3, -1),
    "squash": _Spray(((190, 90, 230), (255, 255, 255)), 22, 0.6, 0.2, 1.7, 0.6, 0.4),
    "bite": _Spray(((255, 80, 60), (255, 220, 90)), 14, 0.45, 0.11, 1.2),
    "press": _Spray((GREEN,), 18, 0.6, 0.11, 1.9, 0.1, -0.8),
    "return": _Spray((CYAN, (255, 255, 255)), 22, 0.7, 0.12, 1.5),
    "finish": _Spray((*_GOLD, CYAN, GREEN, (255, 110, 150)), 90, 2.6, 0.08, 4.5, fall=2.5),
}
_SPARK = p3d.sphere(p3d.white, 1, segments=10).glowing()
_random = np.random.default_rng(3)
_WAYS = unit(_random.normal(size=(120, 3))) * _random.uniform(0.55, 1, (120, 1))


def sprays(events: tuple[Event, ...], now: float) -> list[p3d.Shape3d]:
    shapes = []
    for event in events:
        if (spray := _SPRAYS.get(event.kind)) and 0 <= (age := (now - event.time) / spray.seconds) < 1:
            flight = _WAYS[: spray.sparks] * (1, spray.rise, 1) * spray.reach * (1 - (1 - age) ** 3)
            places = flight + (event.at - (0, spray.fall * age * age, 0))
            spark = _SPARK.scale(spray.size * (1 - age * age))
            sparks = itertools.cycle([spark.tint(color) for color in spray.colors])
            shapes += [next(sparks).move(place) for place in places.tolist()]
    return shapes
