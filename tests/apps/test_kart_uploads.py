"""The four views of the kart race share what they draw."""

import pytest

import p3d
from p3d_apps.kart._app import app_of
from p3d_apps.kart._courses import COURSES
from p3d_apps.kart._scenery import scenery
from p3d_core._app.simulation import start_on_copy

SIZE = (160, 90)


@pytest.mark.parametrize("track", COURSES)
def test_on_gl_the_track_is_uploaded_once_for_all_four_views(gl, track):
    world, above = scenery(COURSES[track]), p3d.camera((0, 900, 1), (0, 0, 0), ortho=3000, far=5000)
    moment = start_on_copy(app_of(4, track, autopilot=True), SIZE).step([])
    views = moment.views()
    assert len(views) == 4
    with p3d.Canvas(SIZE, gl) as cold, p3d.Canvas(SIZE, gl) as warm:
        warm.draw(world, above)
        once = warm.stats.uploaded_bytes
        cold.draw(views)
        warm.draw(views)
        # What a canvas that holds one copy of the track is spared. Some of it is out of everyone's sight.
        assert once / 4 < cold.stats.uploaded_bytes - warm.stats.uploaded_bytes <= once
        for _ in range(5):
            moment = moment.step([])
            warm.draw(moment.views())
            assert warm.stats.uploaded_bytes < once / 10
