"""A saved page and a live one in Firefox, with real keys and a real pointer."""

import pytest

import p3d
from support.display import wait_for
from support.firefox import SIZE
from support.pages import GAME, agreement, noting_browser, serving
from support.window_suite import GREEN, RED, box_of

pytestmark = pytest.mark.slow
SCENE = [
    p3d.plane(p3d.green, 6, 6),
    p3d.textured_cube(p3d.checker(p3d.red, p3d.yellow, 2), 1).move_y(1),
    p3d.sphere(p3d.blue, 0.6).fade(0.5).move(1.5, 0.7, 0),
    p3d.sun(),
]


def test_a_saved_page_shows_what_software_draws_and_turns_and_goes_back(firefox, display, tmp_path):
    def expect(eye):
        picture = p3d.render(
            SCENE, p3d.camera(eye, (0, 0, 0)), size=SIZE, backend="software", antialias=False
        )
        # The hint and the button are in the lowest 50 rows.
        above = picture.crop((0, 0, SIZE[0], 400))
        wait_for(lambda: agreement(window.screenshot()[:400], above) >= 0.99, f"the view from {eye}")

    app = p3d.picture3d(p3d.camera((1, 3, 5), (0, 0, 0)), SCENE, title="saved", size=SIZE)
    p3d.save(tmp_path / "a.html", app, antialias=False)
    window = firefox((tmp_path / "a.html").as_uri(), "saved")
    expect((1, 3, 5))
    window.point_at(100, 100)
    # A quarter turn.
    display.xdotool("mousedown", 1, "mousemove_relative", 225, 0, "sleep", 0.1, "mouseup", 1)
    expect((-5, 3, 1))
    window.point_at(SIZE[0] - 50, SIZE[1] - 28)
    display.xdotool("click", 1)
    expect((1, 3, 5))


def test_a_live_page_is_opened_played_and_reloaded(firefox, display, tmp_path):
    def expect(color, box):
        program.wait_for(lambda: box_of(window.screenshot(), color) == box, f"{color} at {box}")

    with serving(tmp_path, GAME, "web", environment=noting_browser(tmp_path)) as program:
        window = firefox(*program.opened(), "window game")
        expect(RED, (280, 205, 320, 245))
        window.point_at(60, 300)
        display.xdotool("click", 1)
        expect(GREEN, (55, 295, 65, 305))
        display.xdotool("key", "space", "click", 4)
        expect(RED, (380, 105, 420, 145))
        # Only a reload makes the game let go of a key that is still down.
        display.xdotool("keydown", "w", "key", "F5")
        try:
            program.wait_for(lambda: any("w" in step["released"] for step in program.records()), "a reload")
        finally:
            display.xdotool("keyup", "w")
        expect(RED, (380, 105, 420, 145))
        program.wait_for(lambda: display.xdotool("key", "Escape") or program.process.poll() == 0, "the end")


def test_a_crash_covers_the_live_page(firefox, tmp_path):
    game = "import p3d\np3d.big_bang3d(0, on_frame=lambda *_: 1 / 0, name='crash', backend='web')"
    with serving(tmp_path, "-c", game) as program:
        window = firefox(program.address, "crash")
        assert program.status() == 1
    heading = (0xFF, 0x8A, 0x80)
    assert wait_for(lambda: box_of(window.screenshot(), heading), "the error")
