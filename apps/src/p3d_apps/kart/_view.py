"""The game as views: one for each player, or a single one behind the title and the results."""

import functools

import p3d
from p3d_apps.kart import _models, _scenery, _screens
from p3d_apps.kart._game import Game
from p3d_apps.kart._hud import hud
from p3d_apps.kart._menus import Menu

_FLAT = p3d.camera((0, 0, 1), (0, 0, 0))
"""For a view that has only a HUD."""
_CLEAR, _NIGHT = p3d.background(None), p3d.background((30, 34, 66))


def view(computer: p3d.Computer, game: Game) -> list[p3d.View]:
    race, screen = game.race, computer.screen
    # Every view gets these very objects, so they are prepared once.
    world = [
        _scenery.scenery(race.course),
        *_scenery.moving(race.course, race.time),
        *_models.items(race),
        game.effects.shape(),
    ]
    karts, order = _models.Karts(race), [kart.number for kart in race.standings()]
    if game.phase not in ("race", "paused"):
        best = min(range(race.players), key=order.index)
        camera = game.rigs[best].film(screen, race.time)
        [sounds] = game.audio.speakers(race, game.phase, game.volume, [race.karts[best]])
        [seen] = karts.seen({best: camera})
        return [p3d.View(camera, p3d.whole, [*world, *seen, *sounds, *_signs(computer, game)])]
    areas = p3d.split(race.players)
    parts = [p3d.area_screen(screen, area) for area in areas]
    cameras = {k: game.rigs[k].camera(part, race.time) for k, part in enumerate(parts)}
    views, speakers = [], game.audio.speakers(race, game.phase, game.volume, race.karts[: race.players])
    for k, seen in enumerate(karts.seen(cameras)):
        overlay = hud(parts[k], game, k, order.index(k) + 1)
        views.append(p3d.View(cameras[k], areas[k], [*world, *seen, *speakers[k], overlay]))
    if race.players == 3:
        area = p3d.split(4)[3]
        board = _screens.spare(p3d.area_screen(screen, area), race.course, _screens.rows_of(race), game.dots)
        views.append(p3d.View(_FLAT, area, [_NIGHT, board]))
    if game.phase == "paused":
        views.append(p3d.View(_FLAT, p3d.whole, [_CLEAR, *_signs(computer, game)]))
    return views


def _signs(computer: p3d.Computer, game: Game) -> list[p3d.Shape3d]:
    """A screen's menus, over what goes with them."""
    screen, race, keys = computer.screen, game.race, game.keys[: game.players]
    menu = _drawn(game.menu, screen)
    if game.phase == "controls":
        return [menu]
    if game.phase == "results":
        return [_screens.results(screen, race.course, _screens.rows_of(race)), menu]
    pads = tuple(pad.connected for pad in computer.gamepads)
    back = (
        _screens.title(screen, race.course, keys, pads)
        if game.phase == "title"
        else _screens.pause(screen, keys, pads)
    )
    return [back, menu, _drawn(game.corner, screen)]


@functools.lru_cache(4)
def _drawn(menu: Menu, screen: p3d.Screen) -> p3d.Shape3d:
    return p3d.hud(menu.shape(screen))
