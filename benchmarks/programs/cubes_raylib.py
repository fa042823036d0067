"""The cubes in raylib: one call for each. It has no lights of its own, so a shader lights the vertices."""

import math
import time

import pyray as rl

from benchmarks.programs.grid import BACKGROUND, EYE, FRAMES, PALETTE, SPOTS, report

VERTEX = """#version 330
in vec3 vertexPosition, vertexNormal;
uniform mat4 mvp, matModel;
out float light;
void main() {
    light = 0.25 + 0.75 * max(0.0, dot(mat3(matModel) * vertexNormal, normalize(vec3(1, 1.3, 0.6))));
    gl_Position = mvp * vec4(vertexPosition, 1);
}"""
FRAGMENT = """#version 330
in float light;
uniform vec4 colDiffuse;
out vec4 color;
void main() { color = vec4(light * colDiffuse.rgb, 1); }"""

rl.set_trace_log_level(rl.TraceLogLevel.LOG_WARNING)
rl.init_window(1280, 720, "cubes")
rl.rl_set_clip_planes(1, 1000)
camera = rl.Camera3D(EYE, (0, 0, 0), (0, 1, 0), 45, rl.CameraProjection.CAMERA_PERSPECTIVE)
cube = rl.load_model_from_mesh(rl.gen_mesh_cube(1, 1, 1))
cube.materials[0].shader = rl.load_shader_from_memory(VERTEX, FRAGMENT)
colors, axis, size = [rl.Color(*rgb, 255) for rgb in PALETTE], rl.Vector3(0, 1, 0), rl.Vector3(1, 1, 1)
starts = []
for frame in range(FRAMES):
    starts.append(time.perf_counter())
    t = frame / 60
    rl.begin_drawing()
    rl.clear_background((*BACKGROUND, 255))
    rl.begin_mode_3d(camera)
    for i, (x, z) in enumerate(SPOTS):
        rl.draw_model_ex(
            cube, (x, 0.5 * math.sin(2 * t + 0.1 * i), z), axis, 90 * t + 7 * i, size, colors[i % 7]
        )
    rl.end_mode_3d()
    rl.end_drawing()
report(starts)
rl.close_window()
