"""Karts set down anywhere on a course, and the kart game played by script."""

from dataclasses import replace

import p3d
from p3d_apps import kart
from p3d_apps.kart._app import app_of
from p3d_apps.kart._karts import Kart, yaw_of
from p3d_kits import Laps, Place

DT = 1 / 60


def kart_at(course, distance, offset=0, *, turn=0, speed=0, number=0):
    """`turn` is in degrees to the left of the road's way."""
    track, road = course.track, course.track.at(distance)
    position = track.point(distance, offset, course.ramp(distance))
    yaw, place = yaw_of(road.forward.x, road.forward.z) + turn, Place(distance % track.length, offset, 0)
    return Kart(number, *position, yaw, place, road, Laps(track.length, distance), speed)


def taps(*keys, at=0):
    return {at + k: [p3d.KeyDown(key), p3d.KeyUp(key)] for k, key in enumerate(keys)}


def play(game, steps, events=None):
    app = replace(kart.app, model=game, size=(game.screen.width, game.screen.height))
    return p3d.simulate(app, steps, events or {})


def views(game, size=(1280, 720)):
    return kart.app.view(p3d.Computer(p3d.Screen(*size)), game)


def alone(players):
    """On the grid as the countdown ends, with the computer's karts far up the road."""
    game = app_of(players).model
    game.race.time, track = 0, game.race.course.track
    for other in game.race.karts[players:]:
        other.x, other.y, other.z = track.point(200 + 5 * other.number)
        other.place = track.locate(other.position)
    return game
