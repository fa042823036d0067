"""Whole frames of the kart race in software: four views against one."""

import p3d
from benchmarks.timing import SIZE, interleaved, print_table
from p3d_apps.kart._app import app_of
from p3d_apps.kart._courses import COURSES
from p3d_core._app.simulation import start_on_copy


class Playing:
    """A race on autopilot, from twelve seconds after the start of its countdown."""

    def __init__(self, canvas: p3d.Canvas, players: int, track: str) -> None:
        self._canvas, self._moment = canvas, start_on_copy(app_of(players, track, autopilot=True), SIZE)
        for _ in range(12 * 60):
            self._moment = self._moment.step([])

    def frame(self, _: int) -> None:
        self._moment = self._moment.step([])
        self._canvas.draw(self._moment.views())


def main() -> None:
    rows = []
    for track, course in COURSES.items():
        with p3d.Canvas(SIZE, "software") as first, p3d.Canvas(SIZE, "software") as second:
            rivals = Playing(first, 1, track).frame, Playing(second, 4, track).frame
            one, four = interleaved(*rivals, seconds=20)
        rows.append((course.title, one, four, four / one, round(1000 / four)))
    print_table(["Track", "One view, ms", "Four views, ms", "Four / one", "Frames a second, with four"], rows)
