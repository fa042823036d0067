"""Two players, each with a view of the same world. Red drives with WASD, and blue with the arrows."""

import math
from dataclasses import dataclass

import p3d

TREE = p3d.cone(p3d.dark_green, 1, 4, segments=12).move_y(2)
WORLD = p3d.cached3d(
    [
        p3d.background("white", top="skyblue"),
        p3d.plane(p3d.green, 400, 400),
        [TREE.move(x, 0, z) for x in range(-54, 55, 12) for z in range(-54, 55, 12)],
    ]
)


@dataclass
class Car:
    color: p3d.Color
    keys: tuple[str, str, str, str]
    x: float
    z: float = 0
    heading: float = 0

    @property
    def forward(self) -> p3d.Vec3:
        return p3d.Vec3(-math.sin(math.radians(self.heading)), 0, -math.cos(math.radians(self.heading)))


def body(car: Car) -> p3d.Shape3d:
    wheel = p3d.cylinder(p3d.dark_charcoal, 0.3, 0.25, segments=16).rotate(0, 0, 90)
    parts = [p3d.box(car.color, 1.2, 0.4, 2.2).move_y(0.5), p3d.box(p3d.white, 1, 0.4, 1).move(0, 0.9, 0.2)]
    parts += [wheel.move(x, 0.3, z) for x in (-0.65, 0.65) for z in (-0.7, 0.7)]
    return p3d.group3d(parts).rotate(0, car.heading, 0).move(car.x, 0, car.z)


def view(computer: p3d.Computer, cars: list[Car]) -> list[p3d.View]:
    scene = p3d.group3d([WORLD, *map(body, cars)])
    views = []
    for car, area in zip(cars, p3d.split(2), strict=True):
        place, screen = p3d.Vec3(car.x, 1.2, car.z), p3d.area_screen(computer.screen, area)
        camera = p3d.camera(eye=place - car.forward * 6 + (0, 1.8, 0), target=place, fov=50)
        keys = p3d.words(car.color, " ".join(car.keys), align="left").move(screen.left + 16, screen.top - 20)
        views.append(p3d.View(camera, area, [scene, p3d.hud(keys)]))
    return views


def update(computer: p3d.Computer, cars: list[Car]) -> list[Car]:
    for car in cars:
        ahead, left, back, right = (key in computer.keyboard.keys for key in car.keys)
        car.heading += 90 * (left - right) * computer.dt
        step = car.forward * (12 * (ahead - back) * computer.dt)
        car.x += step.x
        car.z += step.z
    return cars


players = [Car(p3d.red, ("w", "a", "s", "d"), x=-1.5), Car(p3d.blue, ("up", "left", "down", "right"), x=1.5)]
app = p3d.split3d(view, update, players, title="Split screen")

if __name__ == "__main__":
    p3d.run_app3d(app)
