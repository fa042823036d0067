"""What the player sees."""

import heapq
import itertools
import math

import p3d
from p3d_apps.minecraft import _sky
from p3d_apps.minecraft._blocks import WATER
from p3d_apps.minecraft._game import DAY, Game
from p3d_apps.minecraft._hud import hud
from p3d_kits import first_person_camera

_FOV = 70
# Each lamp that shines costs time at every pixel.
_MOST_LAMPS, _LAMP_RANGE = 4, 32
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
    day, underwater = round(game.clock * _SKY_RATE) / _SKY_RATE / DAY, land.voxels[player.eye] == WATER
    shapes = [
        land.shape(),
        _sky.atmosphere(day, land.distance, underwater),
        *_lamplight(game),
        hud(screen.width, screen.height, game.slot, game.paused, game.notice),
    ]
    if game.debris.alive:
        shapes.append(game.debris.shape())
    if hit := game.target():
        shapes.append(_OUTLINE.move(*hit.cell))
    near = p3d.View(player.camera(fov=_FOV, far=land.distance), p3d.whole, shapes)
    if underwater:
        return [near]
    clouds, lookout = _sky.clouds(day, game.clock, player.eye)
    upward = first_person_camera(lookout, player.yaw, player.pitch, fov=_FOV, near=10, far=_sky.FAR)
    return [p3d.View(upward, p3d.whole, [_sky.heavens(day).move(*lookout), clouds]), near]


def _lamplight(game: Game) -> list[p3d.Shape3d]:
    """A lamp dims before it leaves the range or a nearer lamp replaces it, so none pops out."""
    eye = game.player.eye - _MIDDLE
    nearest = heapq.nsmallest(_MOST_LAMPS + 1, [(math.dist(eye, cell), cell) for cell in game.land.lamps])
    limit = min(nearest.pop()[0], _LAMP_RANGE) if len(nearest) > _MOST_LAMPS else _LAMP_RANGE
    return [
        p3d.point_light((255, 190, 130), 4.5 * min((limit - away) / 2, 1)).move(*(_MIDDLE + cell))
        for away, cell in nearest
        if away < limit
    ]
