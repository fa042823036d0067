"""Light that bounces: the walls lend their colours, and the glass gathers a bright spot. Press F7 twice, or:

p3d render 17_cornell_box.py -o box.png --backend raytrace -O mode=path -O denoise=true
"""

import p3d

CAMERA = p3d.camera(eye=(0, 1, 3.6), target=(0, 1, 0), fov=40)
CHALK, WARM = (228, 226, 220), (255, 243, 226)


def wall(color: tuple[int, int, int]) -> p3d.Shape3d:
    """The floor of a room about the origin, to be turned into place."""
    return p3d.plane(color, 2.8, 2).move_y(-1)


ROOM = p3d.group3d(
    [
        wall(CHALK),
        wall(CHALK).rotate(90, 0, 0),
        wall(CHALK).rotate(180, 0, 0),
        p3d.plane((208, 62, 48), 2, 2).rotate(0, 0, -90).move_x(-1.4),
        p3d.plane((62, 160, 130), 2, 2).rotate(0, 0, 90).move_x(1.4),
    ]
).move_y(1)
THINGS = [
    p3d.box(CHALK, 0.62, 1.2, 0.62).rotate(0, 22, 0).move(-0.5, 0.6, -0.4),
    p3d.box(CHALK, 0.6, 0.4, 0.6).rotate(0, -20, 0).move(0.8, 0.2, -0.45),
    p3d.sphere((245, 245, 245), 0.3, segments=96).shiny(1).move(0.8, 0.7, -0.45),
    p3d.sphere((245, 252, 255), 0.32, segments=96).glassy(1.5).move(0.25, 0.322, 0.35),
    p3d.sphere((255, 205, 110), 0.19, segments=96).shiny(0.85).move(-0.8, 0.19, 0.45),
]
PANEL = p3d.plane(WARM, 0.9, 0.6).rotate(180, 0, 0).move_y(1.99).glowing(11)
# The panel gives light only when path traced. Elsewhere this faint lamp shapes the room, and a high
# `material.ambient`, which paths ignore, stands in for the bounces.
LIGHTS = [p3d.sun(strength=0), p3d.ambient(0.02), p3d.point_light(WARM, 0.25).move(0, 1.4, 0.4)]
SCENE = [p3d.background((18, 18, 22)), *LIGHTS, PANEL, p3d.group3d([ROOM, THINGS]).material(ambient=28)]

app = p3d.picture3d(CAMERA, SCENE, title="Cornell box")

if __name__ == "__main__":
    p3d.run_app3d(app)
