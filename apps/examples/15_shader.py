"""A shader of your own paints marble. It needs the OpenGL backend: the others draw the shapes in plain colours."""

import p3d
import p3d_gl

MARBLE = """
uniform float time;

void main() {
    vec3 p = 2.0 * position;
    for (float k = 1.0; k < 5.0; k++) {
        p += 0.8 / k * sin(k * p.yzx + 0.5 * time);
    }
    float vein = pow(abs(sin(1.75 * (p.x + p.y + p.z) + 0.8)), 8.0);
    frag_color = vec4(lit(mix(color.rgb, vec3(1.0, 0.95, 0.85), vein), normal), 1.0);
}
"""
CAMERA = p3d.camera(eye=(0, 3, 6.5), target=(0, 1.1, 0), fov=40)
STAGE = [p3d.plane(p3d.white, 200, 200), p3d.background("lavender"), p3d.fog("lavender", 6, 24)]
LIGHT = [p3d.sun((-0.8, 1.3, 0.9), strength=0.65), p3d.ambient(0.45)]


def view(time: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    ball = p3d.sphere("teal", 1.1, segments=64).move(-1.3, 1.1, 0)
    ring = (
        p3d.torus("crimson", 0.8, 0.35, segments=64).rotate(90, p3d.spin(12, time) - 25, 0).move(1.4, 1.15, 0)
    )
    marble = p3d.group3d([ball, ring]).material(shader=p3d_gl.Shader(MARBLE, time=time), specular=0.4)
    return CAMERA, [*STAGE, *LIGHT, marble]


app = p3d.animation3d(view, title="A shader")

if __name__ == "__main__":
    p3d.run_app3d(app, backend="gl")
