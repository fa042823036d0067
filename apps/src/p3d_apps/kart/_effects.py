"""Sparks, dust and smoke. They are only for show: nothing in the race depends on them."""

import math
import random

import p3d
from p3d_apps._paint import Rgb
from p3d_apps.kart._items import BOX_SECONDS
from p3d_apps.kart._karts import DRIFT_TIERS, SPIN_SECONDS, Kart
from p3d_apps.kart._models import heading
from p3d_apps.kart._race import Race
from p3d_kits import Particles

TIER_COLORS = ((255, 244, 200), (64, 190, 255), (255, 128, 24))
"""Of a drift that has earned nothing yet, a short boost, and a long one."""
_CONFETTI = ((255, 96, 120), (255, 220, 64), (80, 210, 255))
_DUST = {"meadow": (176, 190, 112), "canyon": (232, 184, 132)}
_BEAT = 1 / 30

_CORNERS = [(1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 0, 1), (0, 1, 0), (0, -1, 0)]
_FACES = [face for k in range(4) for face in ((k, (k + 1) % 4, 4), ((k + 1) % 4, k, 5))]
# Solid, so that they need no sorting and show against a bright road.
_SPARK = p3d.mesh(p3d.white, _CORNERS, _FACES).glowing()
_PUFF = p3d.sphere(p3d.white, 1, segments=6).material(ambient=1.5, diffuse=0.4)


class Effects:
    """Keep it in the model, and update it after each step of the race."""

    def __init__(self) -> None:
        self.sparks = Particles(
            160, lifetime=0.3, size=(0.11, 0.02), gravity=-16, additive=False, sprite=_SPARK
        )
        self.dust = Particles(48, lifetime=0.4, size=(0.32, 0.04), gravity=3, additive=False, sprite=_PUFF)
        self._chance, self._wait = random.Random(1), 0.0

    def update(self, race: Race, dt: float) -> None:
        self.sparks.update(dt)
        self.dust.update(dt)
        for (distance, offset), left in zip(race.course.boxes, race.items.boxes, strict=True):
            if left == BOX_SECONDS:
                for color in _CONFETTI:
                    self.sparks.burst(race.course.track.point(distance + 3, offset, 1.4), 4, 9, color)
        for kart in race.karts:
            if kart.spin == SPIN_SECONDS:
                self.sparks.burst((kart.x, kart.y + 1, kart.z), 16, 10, _CONFETTI[1])
                self.dust.burst((kart.x, kart.y + 0.6, kart.z), 8, 5, p3d.white)
        self._wait -= dt
        if self._wait <= 1e-9:
            self._wait = _BEAT
            self._trail(race)

    def shape(self) -> p3d.Shape3d:
        return p3d.group3d([self.sparks.shape(), self.dust.shape()])

    def _trail(self, race: Race) -> None:
        for kart in race.karts:
            side = self._chance.choice((-1, 1))
            if kart.bump:
                for _ in range(2):
                    self._throw(self.sparks, kart, self._chance.choice((-1, 1)), 6, _CONFETTI[1])
            if kart.airborne or kart.rescue:
                continue
            if kart.on_verge and abs(kart.speed) > 3:
                self._throw(self.dust, kart, side, 1.2, _DUST[race.course.name])
            elif kart.drift:
                tier = sum(kart.charge >= each for each in DRIFT_TIERS)
                for wheel in (-1, 1) if tier else (side,):
                    self._throw(self.sparks, kart, wheel, 3, TIER_COLORS[tier])
        for hazard in race.items.hazards:
            if hazard.kind == "rocket":
                self.dust.emit(
                    race.course.track.point(hazard.distance - 2, hazard.offset, 0.8), color=p3d.white
                )

    def _throw(self, pool: Particles, kart: Kart, side: int, speed: float, color: Rgb) -> None:
        """From a back wheel. It keeps most of the kart's speed, or it would be behind the camera at once."""
        turn, (vx, vz) = math.radians(heading(kart)), kart.velocity
        cos, sin, up = math.cos(turn), math.sin(turn), kart.road.up
        x, z = 0.75 * side * cos + 0.95 * sin, 0.95 * cos - 0.75 * side * sin
        out, rise = side * speed * self._chance.uniform(-0.2, 1), speed * self._chance.uniform(0.5, 1.4)
        pool.emit(
            (kart.x + x, kart.y + 0.15 - (up.x * x + up.z * z) / up.y, kart.z + z),
            (0.82 * vx + out * cos, kart.climb + rise, 0.82 * vz - out * sin),
            color,
        )
