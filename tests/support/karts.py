"""Karts set down anywhere on a course."""

from p3d_apps.kart._karts import Kart, yaw_of
from p3d_kits import Laps, Place

DT = 1 / 60


def kart_at(course, distance, offset=0, *, turn=0, speed=0, number=0):
    """`turn` is in degrees to the left of the road's way."""
    track, road = course.track, course.track.at(distance)
    position = track.point(distance, offset, course.ramp(distance))
    yaw, place = yaw_of(road.forward.x, road.forward.z) + turn, Place(distance % track.length, offset, 0)
    return Kart(number, *position, yaw, place, road, Laps(track.length, distance), speed)
