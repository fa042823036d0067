"""The camera behind a player's kart, and the one that films a race for the menus."""

import math
from dataclasses import dataclass, replace
from typing import Self

import p3d
from p3d_apps.kart._karts import TOP_SPEED, Kart
from p3d_apps.kart._menus import is_roomy, is_upright
from p3d_apps.kart._scenery import FAR
from p3d_kits import Chase

_CHASE = Chase(distance=6.3, height=3.5, aim=2.2, lag=0.13)
_SWOOP_SECONDS = 2.2


@dataclass(frozen=True)
class Rig:
    chase: Chase = _CHASE
    rush: float = 0
    """How fast it feels: 0 at rest, and 1 in a boost."""
    rescued: bool = False

    def after(self, kart: Kart, dt: float) -> Self:
        (x, z), (vx, vz), road = kart.nose, kart.velocity, kart.road.forward
        if kart.speed > 4:
            # Mostly along its velocity, so that a drift shows the kart's flank and a knock does not jerk the view.
            x, z = 0.4 * x + 0.6 * vx / math.hypot(vx, vz), 0.4 * z + 0.6 * vz / math.hypot(vx, vz)
        # A rescue is a cut, since a swing from the foot of a cliff would pass through it.
        chase = _CHASE if kart.rescue and not self.rescued else self.chase
        goal = 0.45 * min(abs(kart.speed) / TOP_SPEED, 1) + 0.55 * bool(kart.boost)
        return replace(
            self,
            chase=chase.after(kart.position, (x, 0.7 * road.y * (x * road.x + z * road.z), z), dt),
            rush=self.rush + (goal - self.rush) * (6 if goal > self.rush else 2.5) * dt,
            rescued=bool(kart.rescue),
        )

    def camera(self, screen: p3d.Screen, time: float) -> p3d.Camera:
        """During the countdown it swoops down from over the grid."""
        aloft = (max(-time - 0.8, 0) / _SWOOP_SECONDS) ** 2
        # A wide view sees less above and below, so it stands farther back and looks lower.
        wide = min(max(screen.width / screen.height / (16 / 9) - 1, 0), 1)
        chase = replace(
            self.chase,
            distance=_CHASE.distance - 1.1 * self.rush + 1.3 * wide + 5 * aloft,
            height=_CHASE.height - 0.3 * self.rush - 0.2 * wide + 3 * aloft,
            aim=_CHASE.aim - 0.35 * wide + aloft,
        )
        return chase.camera(fov=_field(55 + 19 * self.rush, screen), near=0.5, far=FAR)

    def film(self, screen: p3d.Screen, time: float) -> p3d.Camera:
        """Circling slowly, with the kart where no menu covers it: to the right, or low in an upright window."""
        behind = self.chase.camera()
        back, turn = behind.eye - behind.target, 0.55 * math.sin(time / 3.5 + 0.6)
        x = back.x * math.cos(turn) + back.z * math.sin(turn)
        z = back.z * math.cos(turn) - back.x * math.sin(turn)
        eye = behind.target + p3d.Vec3(1.45 * x, back.y - 0.3, 1.45 * z)
        aside, above = (0.0, 2.2) if is_upright(screen) else (0.42 if is_roomy(screen) else 0.8, -0.5)
        target = behind.target + p3d.Vec3(-aside * z, above, aside * x)
        return p3d.camera(eye, target, fov=_field(55, screen), near=0.5, far=FAR)


def _field(degrees: float, screen: p3d.Screen) -> float:
    """The vertical field of view that suits this screen as `degrees` suits 16:9."""
    half = math.tan(math.radians(degrees / 2)) * (16 / 9 * min(screen.height / screen.width, 1)) ** 0.6
    return 2 * math.degrees(math.atan(half))
