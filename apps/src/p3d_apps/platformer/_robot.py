"""The hero's jointed model, and the poses that it blends. It stands at the origin, and faces −Z."""

import math
from typing import NamedTuple

import p3d
from p3d_apps.platformer._hero import SPEED, Hero
from p3d_apps.platformer._models import BRASS, STEEL, egg, enamel, metal

_RED, _CREAM, _GLASS, _EYES = (232, 72, 44), (246, 242, 232), (14, 20, 40), (110, 245, 255)


class Pose(NamedTuple):
    """Degrees at each joint, where a limb swings forward as they grow."""

    lift: float = 0
    """Of the hips, in metres."""
    lean: float = 0
    look: float = 0
    spread: float = 14
    left_arm: float = 0
    right_arm: float = 0
    elbows: float = 15
    left_leg: float = 0
    right_leg: float = 0
    left_knee: float = 0
    right_knee: float = 0

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(a + (b - a) * share for a, b in zip(self, other, strict=True)))


_RISING = Pose(0, -4, 0, 35, 150, -35, 20, 65, -20, -85, -25)
_FALLING = Pose(0, 8, 0, 105, 10, 10, 25, 25, -10, -25, -35)


def pose_of(hero: Hero, time: float) -> Pose:
    breath, swing, lift = (
        math.sin(2.4 * time),
        math.sin(math.tau * hero.strides),
        math.cos(math.tau * hero.strides),
    )
    idle = Pose(0.012 * breath - 0.012, look=22 * math.sin(0.8 * time) ** 3, spread=16 + 3 * breath)
    legs = 55 * swing + 10, 10 - 55 * swing, -45 - 40 * lift, 40 * lift - 45
    running = Pose(0.09 * abs(swing) - 0.02, 14, 0, 22, -60 * swing, 60 * swing, 70, *legs)
    pose = idle.towards(running, min(hero.velocity.length() / SPEED * 1.3, 1))
    pose = pose.towards(
        pose._replace(lean=22, spread=6, left_arm=105, right_arm=105, elbows=10), hero.pushing
    )
    return pose.towards(_FALLING.towards(_RISING, hero.rising), hero.airborne)


def cheering(time: float) -> Pose:
    hop = abs(math.sin(5 * time))
    return Pose(0.3 * hop, -6, 0, 125 + 20 * hop, 0, 0, 10, 25 * hop, 25 * hop, -60 * hop, -60 * hop)


def robot(pose: Pose, time: float) -> p3d.Shape3d:
    blink = 0.15 if time % 3.4 > 3.28 else 1
    head = p3d.group3d([_HEAD, _FACE.scale(1, blink, 1).move_y(0.27)]).rotate_y(pose.look).move_y(0.46)
    upper, legs = [_TORSO, head, _KEY.rotate_z(120 * time).move(0, 0.27, 0.22)], []
    limbs = (
        (-1, pose.left_arm, pose.left_leg, pose.left_knee),
        (1, pose.right_arm, pose.right_leg, pose.right_knee),
    )
    for side, shoulder, hip, knee in limbs:
        arm = p3d.group3d([_BONE, _FOREARM.rotate_x(pose.elbows).move_y(-0.18)])
        upper.append(arm.rotate(shoulder, 0, side * pose.spread).move(0.27 * side, 0.37, 0))
        leg = p3d.group3d([_BONE, _SHIN.rotate_x(knee).move_y(-0.19)])
        legs.append(leg.rotate_x(hip).move_x(0.13 * side))
    return p3d.group3d([p3d.group3d(upper).rotate_x(-pose.lean), legs]).move_y(0.44 + pose.lift)


def _limb(end: p3d.Shape3d) -> p3d.Shape3d:
    """It hangs from the origin."""
    return p3d.group3d([metal(egg(STEEL, 0.052, 0.14, 0.052)).move_y(-0.09), end])


_BONE = _limb(metal(egg(STEEL, 0.075, 0.075, 0.075)))
_FOREARM = _limb(enamel(egg(_CREAM, 0.095, 0.105, 0.095)).move_y(-0.17))
_SHIN = _limb(enamel(egg(_RED, 0.115, 0.095, 0.18)).move(0, -0.16, -0.04))
_TORSO = p3d.group3d(
    [
        enamel(egg(_RED, 0.27, 0.29, 0.24)).move_y(0.23),
        metal(egg(BRASS, 0.28, 0.06, 0.255)).move_y(0.1),
        egg(_EYES, 0.065, 0.065, 0.03).glowing().move(0, 0.29, -0.225),
    ]
)
_KEY = p3d.group3d(
    [
        metal(egg(BRASS, 0.035, 0.035, 0.16)).move_z(0.08),
        [metal(egg(BRASS, 0.11, 0.025, 0.09)).move(x, 0, 0.22) for x in (-0.1, 0.1)],
    ]
)
_HEAD = p3d.group3d(
    [
        enamel(egg(_CREAM, 0.37, 0.3, 0.32)).move_y(0.27),
        enamel(egg(_GLASS, 0.3, 0.2, 0.22)).move(0, 0.27, -0.13),
        [metal(egg(BRASS, 0.07, 0.12, 0.12)).move(x, 0.27, 0) for x in (-0.36, 0.36)],
        metal(egg(STEEL, 0.018, 0.16, 0.018)).move_y(0.64),
        egg((255, 214, 90), 0.06, 0.06, 0.06).glowing().move_y(0.78),
    ]
)
_FACE = p3d.group3d(egg(_EYES, 0.045, 0.075, 0.03).glowing().move(x, 0, -0.325) for x in (-0.105, 0.105))
