"""All that is seen round the karts."""

from functools import cache

import p3d
from p3d_apps.kart._courses import Course
from p3d_apps.kart._scenery import canyon, meadow

FAR = 1100
"""The cameras' far plane."""
_SETTINGS = {"meadow": meadow, "canyon": canyon}


@cache
def scenery(course: Course) -> p3d.Shape3d:
    """All that stands still, with its light and sky."""
    return p3d.cached3d(_SETTINGS[course.name].still(course))


def moving(course: Course, time: float) -> list[p3d.Shape3d]:
    shapes: list[p3d.Shape3d] = _SETTINGS[course.name].moving(course, time)
    return shapes
