"""F7 in real windows, on a mirror: only a traced picture shows what is in it."""

import subprocess
import sys

import pytest

from support.display import PATIENCE, wait_for

# A mirror that fills the view shows the cyan wall behind the camera. Paths tint that with its magenta.
GAME = """
import sys, p3d
shapes = [
    p3d.cube((255, 0, 255), 4).shiny(1).move(0, 0, -2),
    p3d.cube((0, 255, 255), 20).glowing().move(0, 0, 14),
]
view = lambda computer, over: (p3d.camera((0, 0, 2), (0, 0, 0)), shapes)
update = lambda computer, over: "escape" in computer.keyboard.pressed
app = p3d.game3d(view, update, False, stop=bool, title="mirror", size=(320, 240))
p3d.run_app3d(app, backend=sys.argv[1])
"""
RAY, PATH = (0, 255, 255), (0, 0, 255)


@pytest.mark.parametrize(("backend", "key"), [("software", "F7"), ("gl", "F7"), ("raytrace", "F7")])
def test_the_key_goes_round_the_modes_through_a_resize(display, request, backend, key):
    if backend == "gl":
        request.getfixturevalue("gl")
    command = [sys.executable, "-c", GAME, backend]
    with subprocess.Popen(command, env=display.environment, stderr=subprocess.PIPE, text=True) as process:

        def expect(condition, what):
            def while_alive():
                assert process.poll() is None, process.stderr.read()
                return condition()

            return wait_for(while_alive, what)

        def color():
            return tuple(window.screenshot()[80, -40])

        try:
            window = expect(lambda: display.find_window("mirror"), "the window")
            window.focus()
            own = expect(lambda: any(found := color()) and found, "the first frame")
            assert (own == RAY) == (backend == "raytrace")
            if own != RAY:
                display.xdotool("key", key)
                expect(lambda: color() == RAY, "rays")
            window.resize(400, 300)
            expect(lambda: color() == RAY, "rays at the new size")
            display.xdotool("key", key)
            expect(lambda: color() == PATH, "paths")
            display.xdotool("key", key)
            expect(lambda: abs(sum(color()) - sum(own)) < 30 and color()[1] == own[1], "the first mode")
            display.xdotool("key", "Escape")
            assert process.wait(PATIENCE) == 0
        finally:
            process.kill()
