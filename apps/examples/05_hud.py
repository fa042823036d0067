"""The HUD: 2D shapes over the view, in pixels from its centre. `project` finds a 3D point there."""

import p3d

CAMERA = p3d.camera(eye=(0, 3, 7), target=(0, 1.2, 0))


def view(computer: p3d.Computer, height: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    screen = computer.screen
    bar = p3d.rectangle(p3d.green, 100 * height, 16).move_x(50 * height - 150)
    gauge = p3d.group([p3d.rectangle(p3d.dark_charcoal, 308, 24), bar]).move_y(screen.bottom + 40)
    overlay = [gauge, p3d.words(p3d.black, "A bouncing ball", size=36).move_y(screen.top - 40)]
    if place := p3d.project(CAMERA, screen, (0.6, height + 0.5, 0)):
        overlay.append(p3d.words(p3d.dark_red, f"{height:.1f} m", align="left").move(*place))
    ball = p3d.sphere(p3d.orange, 0.5).move_y(height + 0.5)
    return CAMERA, [p3d.plane(p3d.light_gray, 6, 4), ball, p3d.hud(p3d.group(overlay))]


def update(computer: p3d.Computer, height: float) -> float:
    return 3 - 3 * p3d.zigzag(0, 1, 1.6, computer.time) ** 2


app = p3d.game3d(view, update, 0.0, title="HUD")

if __name__ == "__main__":
    p3d.run_app3d(app)
