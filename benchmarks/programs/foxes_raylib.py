"""The foxes in raylib: one model, which is skinned and drawn for each. It has no lights, so they are unlit."""

import time

import pyray as rl

from benchmarks.programs.foxes import CLIP, FILE, SCALE, heading, time_of
from benchmarks.programs.grid import BACKGROUND, EYE, FRAMES, SPOTS, report

# raylib resamples a glTF clip at this rate.
KEYFRAMES_A_SECOND = 60

rl.set_trace_log_level(rl.TraceLogLevel.LOG_WARNING)
rl.init_window(1280, 720, "foxes")
rl.rl_set_clip_planes(1, 1000)
camera = rl.Camera3D(EYE, (0, 0, 0), (0, 1, 0), 45, rl.CameraProjection.CAMERA_PERSPECTIVE)
fox, count = rl.load_model(FILE), rl.ffi.new("int *")
clips = rl.load_model_animations(FILE, count)
clip = next(clips[k] for k in range(count[0]) if rl.ffi.string(clips[k].name).decode() == CLIP)
axis, size = rl.Vector3(0, 1, 0), rl.Vector3(SCALE, SCALE, SCALE)
starts = []
for frame in range(FRAMES):
    starts.append(time.perf_counter())
    rl.begin_drawing()
    rl.clear_background((*BACKGROUND, 255))
    rl.begin_mode_3d(camera)
    for i, (x, z) in enumerate(SPOTS):
        rl.update_model_animation(fox, clip, KEYFRAMES_A_SECOND * time_of(i, frame) % clip.keyframeCount)
        rl.draw_model_ex(fox, (x, 0, z), axis, heading(i), size, rl.WHITE)
    rl.end_mode_3d()
    rl.end_drawing()
report(starts)
rl.close_window()
