"""The cubes in Ursina: an entity for each. It is left-handed, so z and the turn change sign."""

import math
import time

import ursina
from panda3d.core import load_prc_file_data

from benchmarks.programs.grid import BACKGROUND, EYE, FRAMES, PALETTE, SPOTS, report

load_prc_file_data("", "sync-video false")
app = ursina.Ursina(size=(1280, 720), vsync=False)
ursina.window.editor_ui.enabled = False
ursina.window.color = ursina.color.rgb32(*BACKGROUND)
ursina.camera.position = (EYE[0], EYE[1], -EYE[2])
ursina.camera.look_at(ursina.Vec3(0, 0, 0))
ursina.camera.perspective_lens.set_min_fov(45)
ursina.AmbientLight(color=ursina.color.rgb(0.25, 0.25, 0.25))
ursina.DirectionalLight(shadows=False).look_at(ursina.Vec3(-1, -1.3, 0.6))
cubes = [
    ursina.Entity(model="cube", x=x, z=-z, color=ursina.color.rgb32(*PALETTE[i % 7]))
    for i, (x, z) in enumerate(SPOTS)
]
starts = []
for frame in range(FRAMES):
    starts.append(time.perf_counter())
    t = frame / 60
    for i, cube in enumerate(cubes):
        cube.y, cube.rotation_y = 0.5 * math.sin(2 * t + 0.1 * i), -90 * t - 7 * i
    app.step()
report(starts)
