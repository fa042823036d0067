"""What the player sees."""

import functools
import itertools

import p3d
from p3d_apps.minecraft import _sky
from p3d_apps.minecraft._game import DAY, Game
from p3d_apps.minecraft._hud import hud
from p3d_apps.minecraft._sounds import speakers
from p3d_apps.minecraft._terrain import Cell
from p3d_kits import first_person_camera

_FOV = 70
# The sky is made anew this often in a second.
_SKY_RATE = 10
_MIDDLE = p3d.Vec3(0.5, 0.5, 0.5)
_EDGES = [
    p3d.box((16, 16, 20), 1.016, 0.016, 0.016).move(0, y, z).rotate(*turn)
    for y, z in itertools.product((-0.5, 0.5), repeat=2)
    for turn in ((0, 0, 0), (0, 90, 0), (0, 0, 90))
]
_OUTLINE = p3d.cached3d(p3d.group3d(_EDGES).move(*_MIDDLE).glowing())


def view(computer: p3d.Computer, game: Game) -> list[p3d.View]:
    """The last view is the land. Its fog would hide the sun and the stars, so the sky is a view behind it."""
    land, player, screen = game.land, game.player, computer.screen
    day, underwater = round(game.clock * _SKY_RATE) / _SKY_RATE / DAY, land.is_under_water(player.eye)
    hints = () if game.paused else game.hints.actions
    shapes = [
        land.shape(_sky.daylight(day)),
        _sky.murk(game.brightness(player.eye)) if underwater else _sky.air(_sky.haze(day), land.distance),
        hud(screen, game.slot, game.paused, game.notice, hints, computer.gamepads[0].connected),
    ]
    if game.menu is not None:
        shapes.append(p3d.hud(game.menu.shape(screen)))
    if game.debris.alive:
        shapes.append(game.debris.shape())
    if hit := game.target():
        shapes.append(_outline(hit.cell))
    camera = player.camera(fov=_FOV, far=land.distance)
    sound = speakers(game.cues, game.water, underwater, computer.time, game.volume)
    if underwater:
        return [p3d.View(camera, p3d.whole, [shapes, sound])]
    clouds, lookout = _sky.clouds(day, game.clock, player.eye)
    upward = first_person_camera(lookout, player.yaw, player.pitch, fov=_FOV, near=10, far=_sky.FAR)
    # The sound changes in every frame, and the land's long list is drawn faster while it stays the same.
    sky = [_sky.heavens(day).move(*lookout), clouds, sound]
    return [p3d.View(upward, p3d.whole, sky), p3d.View(camera, p3d.whole, shapes)]


@functools.lru_cache(1)
def _outline(cell: Cell) -> p3d.Shape3d:
    return _OUTLINE.move(*cell)
