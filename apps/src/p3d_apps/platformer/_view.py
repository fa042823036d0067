"""A frame: the camera, the level, the HUD and the sound."""

import math

import p3d
from p3d_apps.platformer import _sky, _stage
from p3d_apps.platformer._effects import sprays
from p3d_apps.platformer._game import CHEER_TIME, Game
from p3d_apps.platformer._hud import hud
from p3d_apps.platformer._parts import eased
from p3d_apps.platformer._run import UP
from p3d_apps.platformer._scenery import scenery_of
from p3d_apps.platformer._sounds import speakers
from p3d_kits import heading, orbit_camera


def view(computer: p3d.Computer, game: Game) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    run, time, theme = game.run, computer.time, game.run.level.theme
    camera, facing = _shot(game, computer.screen, time)
    # A cliff behind it can press the camera into the hero's head.
    hero = [_stage.hero(run, time, facing)] if camera.eye.distance(run.feet + UP * 1.3) > 1.3 else []
    return camera, [
        _sky.light_of(theme),
        scenery_of(run.level),
        *_stage.machines(run, time),
        *_stage.beetles(run),
        *_stage.goals(run, time),
        *hero,
        *_stage.shadows(run),
        *sprays(run.events, time),
        _sky.distance_of(theme),
        _sky.dome_of(theme).move(camera.eye),
        p3d.hud(hud(game, computer.screen, time)),
        *speakers(game),
    ]


def _shot(game: Game, screen: p3d.Screen, time: float) -> tuple[p3d.Camera, float | None]:
    """The camera, and for a portrait of the hero the way that it turns."""
    run, wide = game.run, screen.width > screen.height
    fov = 55 if wide else 75
    camera = run.orbit.camera(fov=fov)
    if run.finished is not None:
        share = eased((run.clock - run.finished) / CHEER_TIME)
    elif game.screen != "play" and game.home == "title":
        share = 1
    else:
        return camera, None
    yaw, distance = 5 * math.sin(time / 4) + 4, 3.6 if run.finished is None else 5.5
    aside = heading(yaw + 90) * 0.26 * screen.width / screen.height if wide else UP * -0.1
    portrait = orbit_camera(run.feet + UP * (1.1 if wide else 0.8) + aside * distance, yaw, 7, distance)
    eye, target = camera.eye.lerp(portrait.eye, share), camera.target.lerp(portrait.target, share)
    return p3d.camera(eye, target, fov=fov), run.hero.yaw + math.remainder(165 - run.hero.yaw, 360) * share
