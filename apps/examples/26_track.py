"""A slot car on a figure of eight: up and down change its speed."""

import math

import p3d
from p3d_kits import Laps, Track

ANGLES = [k * math.tau / 12 for k in range(12)]
POINTS = [(30 * math.sin(a), 3 + 3 * math.cos(a), 14 * math.sin(2 * a)) for a in ANGLES]
TRACK = Track(POINTS, width=6, banking=[15 * math.sin(a) for a in ANGLES])
ROAD = p3d.cached3d(
    [
        TRACK.shape(p3d.charcoal),
        TRACK.shape(p3d.red, [(-1, -0.7, 0.4), (-1, 0, 0)]),
        TRACK.shape(p3d.red, [(1, 0, 0), (1, 0.7, 0.4)]),
        TRACK.shape(p3d.white, [(-1, 0, 0.1), (1, 0, 0.1)], end=1),
    ]
)


def view(_: p3d.Computer, laps: Laps) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    ahead = TRACK.at(laps.progress).forward
    car = p3d.box(p3d.yellow, 2, 1, 4).rotate(0, math.degrees(math.atan2(-ahead.x, -ahead.z)), 0)
    count = p3d.hud(p3d.words(p3d.black, f"Lap {laps.done + 1}").move_y(-200))
    return p3d.camera((8, 36, 44), (0, 0, 0)), [ROAD, car.move(*TRACK.point(laps.progress, 0, 0.8)), count]


def update(computer: p3d.Computer, laps: Laps) -> Laps:
    return laps.after(laps.progress + (20 + 30 * computer.keyboard.y) * computer.dt)


app = p3d.game3d(view, update, Laps(TRACK.length), title="Track")

if __name__ == "__main__":
    p3d.run_app3d(app)
