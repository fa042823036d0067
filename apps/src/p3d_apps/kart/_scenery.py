"""All that is seen round the karts."""

from functools import cache

import p3d
from p3d_apps.kart._courses import Course

FAR = 420


@cache
def scenery(course: Course) -> p3d.Shape3d:
    return course.track.shape(p3d.charcoal)


def moving(course: Course, time: float) -> list[p3d.Shape3d]:
    return []
