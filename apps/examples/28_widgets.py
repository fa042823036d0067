"""A panel of controls that shapes the scene. Use the mouse, a finger, the arrows and Enter, or a gamepad."""

from dataclasses import dataclass

import p3d
from p3d_kits import Bar, Button, Choice, Label, Panel, Row, Slider, TextField, Toggle

MENU = Panel(
    [
        Label("Workshop"),
        Slider("Size", 0.5, 1.5, value=1),
        Choice("Paint", ["tomato", "gold", "teal", "orchid"]),
        Toggle("Spin", value=True),
        TextField("Name", "Donut", max_length=20),
        Bar(1, "Energy", color="mediumseagreen"),
        Row([Button("Jump"), Button("Reset")]),
    ],
    anchor="left",
)


@dataclass(frozen=True)
class Game:
    menu: Panel = MENU
    turn: float = 0
    since_jump: float = 1


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    menu, t = game.menu, min(game.since_jump, 1)
    donut = p3d.torus(menu["Paint"], 0.8, 0.3).scale(menu["Size"]).rotate(70, 0, 0).rotate_y(game.turn)
    name = p3d.label3d(p3d.dark_charcoal, menu["Name"], 0.35).move_y(-2)
    sky = [p3d.background("white", top="lightskyblue"), p3d.ambient(0.45)]
    camera = p3d.camera((-1.4, 0, 6), (-1.4, 0, 0))
    return camera, [*sky, donut.move_y(6 * t * (1 - t)), name, p3d.hud(menu.shape(computer.screen))]


def update(computer: p3d.Computer, game: Game) -> Game:
    menu = game.menu.after(computer)
    if "Reset" in menu.clicked:
        return Game()
    since_jump = 0 if "Jump" in menu.clicked else game.since_jump + computer.dt
    menu = menu.with_value("Energy", since_jump)
    return Game(menu, game.turn + 40 * computer.dt * menu["Spin"], since_jump)


app = p3d.game3d(view, update, Game(), title="Widgets")

if __name__ == "__main__":
    p3d.run_app3d(app)
