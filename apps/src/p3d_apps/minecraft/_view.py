"""What the player sees."""

import p3d
from p3d_apps.minecraft._blocks import WATER
from p3d_apps.minecraft._game import DAY, Game
from p3d_apps.minecraft._sky import atmosphere
from p3d_kits import crosshair


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    land, eye = game.land, game.player.eye
    sky = atmosphere(game.clock / DAY, eye, land.distance, land.voxels[eye] == WATER)
    return game.player.camera(far=2 * land.distance), [
        land.shape(),
        game.debris.shape(),
        *sky,
        p3d.hud(crosshair()),
    ]
