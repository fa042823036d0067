"""Six cameras on one car. Drive with the arrows or WASD; Space, or 1 to 6, changes the camera."""

from dataclasses import dataclass, field, replace

import p3d
import p3d_kits as kits
from p3d_kits import Box

NAMES = ("Chase", "Cockpit", "First person", "Follow", "Orbit", "Top-down")
TOWERS = [(x, z) for x in (-16, -5, 8, 18) for z in (-17, -6, 6, 17)]
PAINTS = ("wheat", "salmon", "lightsteelblue", "thistle", "khaki")
TOWN = kits.BoxWorld(
    [
        Box((-26, -1, -26), (26, 0, 26), (150, 154, 160)),
        *(Box((-26, 0, edge), (26, 3, edge * 1.04), "linen") for edge in (-26, 26)),
        *(Box((edge, 0, -26), (edge * 1.04, 3, 26), "linen") for edge in (-26, 26)),
        *(
            Box((x - 2, 0, z - 2), (x + 2, 3 + k % 3, z + 2), PAINTS[k % 5])
            for k, (x, z) in enumerate(TOWERS)
        ),
    ]
)
LINES = p3d.cached3d(p3d.plane(p3d.white, 0.15, 1.5).move(1.5, 0, z) for z in range(-24, 25, 3))
WHEEL = p3d.cylinder(p3d.dark_charcoal, 0.3, 0.25, segments=12).rotate(0, 0, 90)
CAR = p3d.cached3d(
    [
        p3d.box(p3d.light_red, 1.1, 0.35, 2).move_y(0.45),
        p3d.box(p3d.dark_red, 0.9, 0.4, 0.2).move(0, 0.82, 0.6),
        [WHEEL.move(x, 0.3, z) for x in (-0.68, 0.68) for z in (-0.6, 0.6)],
    ]
)
SKY = [p3d.background("aliceblue", top="skyblue"), p3d.sun(strength=0.6), p3d.ambient(0.55)]


@dataclass(frozen=True)
class Game:
    # A wide, low character keeps the car out of the walls.
    car: kits.Character = field(default=kits.Character(p3d.Vec3(0, 0, 12), width=2, height=1, speed=10))
    chase: kits.Chase = field(default=kits.Chase().after((0, 0, 12), kits.heading(0), 0))
    follow: kits.Follow = field(default=kits.Follow((0, 14, 7)).after((0, 0, 12), 0))
    choice: int = 0


def camera(computer: p3d.Computer, game: Game) -> p3d.Camera:
    at, yaw = game.car.position, game.car.yaw
    match NAMES[game.choice]:
        case "Chase":
            return game.chase.camera(TOWN)
        case "Cockpit":
            return kits.cockpit_camera(at, kits.heading(yaw), seat=(0, 1.1, 0.4), fov=75)
        case "First person":
            x, y = computer.mouse.x / computer.screen.width, computer.mouse.y / computer.screen.height
            return kits.first_person_camera(at + p3d.Vec3(0, 1.7, 0), yaw - 240 * x, 120 * y)
        case "Follow":
            return game.follow.camera(fov=45)
        case "Orbit":
            return kits.orbit_camera(at, p3d.spin(12, computer.time), 45, 11)
    return kits.top_down_camera(at, 30, ortho=30)


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    car = CAR.rotate(0, game.car.yaw, 0).move(*game.car.position)
    text = p3d.words(p3d.black, f"{NAMES[game.choice]} camera. Space changes it, the arrows drive")
    label = p3d.group([p3d.rectangle(p3d.white, 580, 36).fade(0.8), text]).move_y(computer.screen.top - 36)
    return camera(computer, game), [*SKY, TOWN.shape(), LINES, car, p3d.hud(label)]


def update(computer: p3d.Computer, game: Game) -> Game:
    keys, dt = computer.keyboard, computer.dt
    car = game.car.turned(130 * keys.x * dt, 0).moved(TOWN, dt, forward=keys.y)
    choice = (game.choice + ("space" in keys.pressed)) % len(NAMES)
    return replace(
        game,
        car=car,
        chase=game.chase.after(car.position, kits.heading(car.yaw), dt),
        follow=game.follow.after(car.position, dt),
        choice=next((k for k in range(len(NAMES)) if str(k + 1) in keys.pressed), choice),
    )


app = p3d.game3d(view, update, Game(), title="Cameras")

if __name__ == "__main__":
    p3d.run_app3d(app)
