"""The game as views: one for each player, or a single one behind the title and the results."""

import p3d
from p3d_apps.kart import _models, _scenery, _screens
from p3d_apps.kart._game import Game
from p3d_apps.kart._hud import hud

_FLAT = p3d.camera((0, 0, 1), (0, 0, 0))
"""For a view that has only a HUD."""
_CLEAR, _NIGHT = p3d.background(None), p3d.background((30, 34, 66))


def view(computer: p3d.Computer, game: Game) -> list[p3d.View]:
    race, screen = game.race, computer.screen
    # Every view gets these very objects, so they are prepared once.
    world = [
        _scenery.scenery(race.course),
        *_scenery.moving(race.course, race.time),
        *_models.racers(race),
        game.effects.shape(),
    ]
    order = [kart.number for kart in race.standings()]
    if game.phase in ("title", "results"):
        menu = (
            _screens.title(computer, game)
            if game.phase == "title"
            else _screens.results(screen, race.course, _screens.rows_of(race), game.row)
        )
        best = game.rigs[min(range(race.players), key=order.index)]
        low = game.phase == "results" and screen.width < screen.height
        return [p3d.View(best.film(screen, race.time, low), p3d.whole, [*world, menu])]
    views = []
    for player, area in enumerate(p3d.split(race.players)):
        part = p3d.area_screen(screen, area)
        overlay = hud(part, game, player, order.index(player) + 1)
        views.append(p3d.View(game.rigs[player].camera(part, race.time), area, [*world, overlay]))
    if race.players == 3:
        area = p3d.split(4)[3]
        board = _screens.spare(p3d.area_screen(screen, area), race.course, _screens.rows_of(race), game.dots)
        views.append(p3d.View(_FLAT, area, [_NIGHT, board]))
    if game.phase == "paused":
        menu = _screens.pause(screen, game.row, game.keys[: race.players])
        views.append(p3d.View(_FLAT, p3d.whole, [_CLEAR, menu]))
    return views
