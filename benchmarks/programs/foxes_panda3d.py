"""The foxes in Panda3D: an actor for each, unlit. It is Z up, so the scene's (x, y, z) is (x, −z, y) here."""

import time

from direct.actor.Actor import Actor
from direct.showbase.ShowBase import ShowBase
from gltf import load_model
from panda3d.core import Filename, NodePath, load_prc_file_data

from benchmarks.programs.foxes import CLIP, FILE, SCALE, heading, time_of
from benchmarks.programs.grid import BACKGROUND, EYE, FRAMES, SPOTS, report

load_prc_file_data("", "win-size 1280 720\nsync-video false\naudio-library-name null")
app = ShowBase()
app.disable_mouse()
app.set_background_color(*(level / 255 for level in BACKGROUND))
app.camera.set_pos(EYE[0], -EYE[2], EYE[1])
app.camera.look_at(0, 0, 0)
app.camLens.set_min_fov(45)
app.camLens.set_near_far(1, 1000)
model = NodePath(load_model(Filename.from_os_specific(FILE)))
actors = [Actor(model) for _ in SPOTS]
for i, (actor, (x, z)) in enumerate(zip(actors, SPOTS, strict=True)):
    actor.reparent_to(app.render)
    actor.set_pos_hpr_scale((x, -z, 0), (heading(i), 0, 0), (SCALE, SCALE, SCALE))
    # Or it would be skinned only when it reaches another keyframe, and move in jerks.
    actor.setBlend(frameBlend=True)
controls = [actor.getAnimControl(CLIP) for actor in actors]
rate, length = controls[0].get_frame_rate(), controls[0].get_num_frames()
starts = []
for frame in range(FRAMES):
    starts.append(time.perf_counter())
    for i, control in enumerate(controls):
        control.pose(rate * time_of(i, frame) % length)
    app.task_mgr.step()
report(starts)
