"""Saved pages, opened from `file://` and handled as a user would."""

import math
import subprocess
import sys

import nbformat
import numpy as np
import pytest

import p3d
import p3d_kits
from support.display import headless_environment, wait_for
from support.pages import PAINTED, agreement, screenshot
from support.window_suite import box_of

pytestmark = pytest.mark.slow
RED, BLUE, SIZE = (250, 0, 0), (0, 0, 250), (400, 300)
# One world unit is 100 pixels.
FRONT = p3d.camera((0, 0, 5), (0, 0, 0), ortho=3)
MARKS = [p3d.cube(RED, 0.4).glowing().move_x(1), p3d.cube(BLUE, 0.4).glowing().move(0, 1, -1)]
DEGREES_PER_PIXEL = 0.4
HOSTILE = (
    '</script></title><script>window.owned = 1</script>"><img src=x onerror="window.owned = 1"> $title é'
)


@pytest.fixture
def view(visit, tmp_path):
    def open_saved(what, camera=None, window=SIZE, rendering=None, **options):
        p3d.save(tmp_path / "é 猫.html", what, camera, size=SIZE, antialias=False, rendering=rendering)
        page = visit(tmp_path / "é 猫.html", window, **options)
        page.wait_for_selector("canvas")
        return page

    return open_saved


def drag(page, dx, dy, button="left", start=(50, 60)):
    page.mouse.move(*start)
    page.mouse.down(button=button)
    page.mouse.move(start[0] + dx, start[1] + dy, steps=3)
    page.mouse.up(button=button)


def expect(page, color, box):
    wait_for(lambda: box_of(screenshot(page), color) == box, f"{color} at {box}")


def test_a_page_makes_no_request_and_keeps_text_as_text(view):
    requests, words = [], p3d.hud(p3d.words(p3d.black, HOSTILE, size=6))
    floor = p3d.textured_cube(p3d.checker(p3d.red, p3d.white), 1)
    app = p3d.picture3d(FRONT, [floor, words, p3d.label3d(p3d.black, HOSTILE, 0.1)], title=HOSTILE)
    page = view(app, prepare=lambda page: page.on("request", lambda request: requests.append(request.url)))
    drag(page, 30, 30)
    assert (requests, page.title(), page.evaluate("window.owned")) == ([page.url], HOSTILE, None)
    assert page.locator("img").count() == 0


def test_the_sky_and_its_reflections_follow_the_viewers_camera(view, tmp_path, gl):
    ball = p3d.sphere("gold", 1).material(
        metallic=1, normal_map=np.full((2, 2, 3), (160, 128, 240), np.uint8)
    )
    shapes = [ball, p3d.environment(p3d.sky((-1, 0.1, 0.3)), turn=10)]
    page = view(shapes, p3d.camera((0, 0, 5), (0, 0, 0)))
    assert (tmp_path / "é 猫.html").stat().st_size < 1_000_000
    drag(page, -90 / DEGREES_PER_PIXEL, 0, start=(300, 60))
    with p3d.Canvas(SIZE, gl) as canvas:
        expected = canvas.draw(shapes, p3d.camera((5, 0, 0), (0, 0, 0)))
    wait_for(lambda: agreement(screenshot(page), expected) > 0.98, "the view from the side")


def test_the_mouse_turns_pans_and_zooms_and_a_double_click_goes_back(view):
    page = view(MARKS, FRONT)
    expect(page, RED, (280, 130, 320, 170))
    drag(page, 90 / DEGREES_PER_PIXEL, 0)
    # The scene turns with the hand: what was at the back goes to the left.
    expect(page, BLUE, (80, 30, 120, 70))
    drag(page, 30, 50, "right")
    expect(page, BLUE, (110, 80, 150, 120))
    page.mouse.dblclick(5, 5)
    expect(page, RED, (280, 130, 320, 170))
    page.mouse.wheel(0, -100)
    expect(page, RED, tuple(round(c + d / 0.87) for c, d in [(200, 80), (150, -20), (200, 120), (150, 20)]))


def test_a_finger_turns_and_two_pinch_and_pan(view):
    page = view(MARKS, FRONT, has_touch=True)
    session = page.context.new_cdp_session(page)

    def swipe(*moves):
        for kind, points in [
            ("touchStart", moves[0]),
            *(("touchMove", each) for each in moves[1:]),
            ("touchEnd", []),
        ]:
            fingers = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    swipe([(50, 60)], [(150, 60)], [(275, 60)])
    expect(page, BLUE, (80, 30, 120, 70))
    swipe([(100, 150), (300, 150)], [(150, 150), (250, 150)])
    wait_for(lambda: np.ptp(box_of(screenshot(page), BLUE)[::2]) == 20, "half the size")
    left, top, *_ = box_of(screenshot(page), BLUE)
    swipe([(100, 100), (300, 100)], [(100, 140), (300, 140)])
    wait_for(lambda: np.allclose(box_of(screenshot(page), BLUE)[:2], (left, top + 40), atol=1), "a pan")


def turned(camera, degrees):
    """Where a drag to the right takes the camera."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    x, y, z = camera.eye
    return p3d.camera((x * cos - z * sin, y, z * cos + x * sin), (0, 0, 0))


def following_sun(degrees):
    """Where that drag takes the sun of a scene that has no lights."""
    return p3d.sun(shadows=False).rotate_y(-degrees)


PANES = [p3d.box(color, 3, 2, 0.1).fade(0.6).move_z(z) for color, z in [(RED, -1), (BLUE, 0), ("lime", 1)]]
PICTURE = p3d.checker(p3d.red, p3d.yellow, 2)
LAMP = [p3d.sun(strength=0), p3d.point_light(p3d.white, 9, shadows=True).move(1, 3, 0)]
TABLE = [p3d.plane(p3d.green, 12, 12), p3d.box(p3d.red, 1.5, 0.2, 1).move_y(1)]
SCENES = {
    "what was culled": [p3d.cube(RED, 2).move(-3, 0, 9), p3d.cube(BLUE, 1)],
    "translucent order": PANES,
    "a box on a glass floor": [
        p3d.plane(BLUE, 8, 8).fade(0.5),
        p3d.cube(RED, 1).fade(0.5).move(1.5, 0.6, 1.5),
    ],
    "billboards": [
        p3d.instances(p3d.billboard(PICTURE, 1, 1), [(1, 0, 0), (-1, 1, 1)]),
        p3d.instances(p3d.billboard(PICTURE, 1, 2), [(0, -1, 1), (2, 1, -2)]).fade(0.5),
        p3d.label3d(p3d.black, "Mars", 0.5).move_y(2),
    ],
    "a sun's shadows": [*TABLE, p3d.sun()],
    "a lamp's shadows": [*TABLE, *LAMP],
    "a lamp among its casters": [*TABLE, *LAMP, p3d.box(BLUE, 0.5, 6, 0.5).move(3, 3, 2)],
    "translucent instances under a sun": [
        p3d.sun(),
        TABLE[0],
        p3d.instances(p3d.cube(RED, 1).fade(0.6), [(0, 1, 0), (0.5, 1.3, 0.4)]),
    ],
    "many lamps": [
        *TABLE,
        p3d.sun(strength=0),
        p3d.instances(p3d.point_light("orange", 0.1), [(k % 8 - 4, 0.4, k // 8 - 4) for k in range(64)]),
    ],
    "instances far apart": [
        p3d.sun(),
        TABLE[0],
        p3d.instances(p3d.cube(RED, 1), [(0, 0.5, 0), (-1e6, -1e6, -1e6)]),
    ],
}
WITH_LIGHTS = {name for name in SCENES if "sun" in name or "lamp" in name or "far" in name}


@pytest.mark.parametrize("scene", SCENES)
def test_a_turned_page_shows_what_software_draws_from_there(view, scene):
    camera = p3d.camera((1, 3, 5), (0, 0, 0))
    page = view(SCENES[scene], camera)
    drag(page, 140 / DEGREES_PER_PIXEL, 0, start=(20, 60))
    sun = [] if scene in WITH_LIGHTS else following_sun(140)
    expected, before = (
        p3d.render(*each, size=SIZE, backend="software", antialias=False)
        for each in (([SCENES[scene], sun], turned(camera, 140)), (SCENES[scene], camera))
    )
    shot = screenshot(page)
    assert agreement(shot, expected) >= 0.99 > agreement(shot, before)


def test_with_no_lights_a_model_is_lit_alike_from_every_side(view):
    page = view(p3d.cube(RED, 2), p3d.camera((1, 3, 5), (0, 0, 0)))
    first = np.dstack([screenshot(page), np.full(SIZE[::-1], 255)])
    drag(page, 180 / DEGREES_PER_PIXEL, 0, start=(20, 60))
    page.get_by_text("Reset").wait_for()
    assert agreement(screenshot(page), first) >= 0.999


def test_a_camera_with_no_planes_cuts_nothing_off_as_it_turns(view):
    camera = p3d.camera((0, 0, 5), (0, 0, 0))
    # From behind, one is a speck at the eye, and the other is far beyond all that the first picture shows.
    near, far = p3d.cube(RED, 0.002).move(0.003, 0, -4.99), p3d.cube(BLUE, 2e5).move(-3e5, 0, 1e6)
    scene = p3d.group3d([p3d.cube("lime", 1), near, far]).glowing()
    page = view(scene, camera)
    drag(page, 180 / DEGREES_PER_PIXEL, 0, start=(20, 60))
    expected = p3d.render(scene, turned(camera, 180), size=SIZE, backend="software", antialias=False)
    assert all(box_of(np.array(expected)[..., :3], color) for color in (RED, BLUE))
    assert agreement(screenshot(page), expected) >= 0.998


def test_a_frame_with_more_translucent_depths_than_the_last_ends_in_order(view):
    camera = p3d.camera((0, 0, 5), (0, 0, 0), ortho=3)
    # Side by side at first, and then one behind another, with the nearest first in the list.
    boxes = [p3d.cube(color, 0.5).move_x(0.6 * k - 1.5) for k, color in enumerate([RED, BLUE, "lime"] * 2)]
    scene = p3d.group3d(boxes).fade(0.5).glowing()
    page = view(scene, camera)
    drag(page, 2, 0)
    screenshot(page)
    page.mouse.down()
    page.mouse.move(50 + 90 / DEGREES_PER_PIXEL, 60)
    side = p3d.camera((-5, 0, 0), (0, 0, 0), ortho=3)
    expected = p3d.render(scene, side, size=SIZE, backend="software", antialias=False)
    wait_for(lambda: agreement(screenshot(page), expected) >= 0.998, "all six boxes in order")


@pytest.mark.parametrize("scale", [1e-15, 1e13])
def test_a_scene_of_any_size_keeps_its_textures_and_shadows(view, scale):
    scene = p3d.group3d([*TABLE, p3d.textured_cube(PICTURE, 4).move(-4, 2, 2)])
    expected = p3d.render([scene, p3d.sun()], size=SIZE, backend="software", antialias=False)
    assert agreement(screenshot(view([scene.scale(scale), p3d.sun()])), expected) >= 0.99


KIT_CAMERAS = {
    "orbit": lambda yaw: p3d_kits.orbit_camera((0, 0, 0), yaw, 40, 6),
    "upside down": lambda yaw: p3d_kits.orbit_camera((0, 0, 0), -yaw, 140, 6),
    "isometric": lambda yaw: p3d_kits.isometric_camera((0, 0, 0), 5, yaw / 90),
    "top down": lambda yaw: p3d_kits.top_down_camera((0, 0, 0), 6, yaw),
    "first person": lambda yaw: p3d_kits.first_person_camera(-p3d_kits.heading(yaw, -30), yaw, -30, fov=120),
}


@pytest.mark.parametrize("kind", KIT_CAMERAS)
def test_a_sideways_drag_takes_a_camera_of_the_kits_round_the_vertical(view, kind):
    shapes, camera = [p3d.plane(p3d.green, 3, 2), *MARKS], KIT_CAMERAS[kind]
    page = view(shapes, camera(20))
    drag(page, 60 / DEGREES_PER_PIXEL, 0)
    expected = p3d.render(
        [shapes, following_sun(60)], camera(-40), size=SIZE, backend="software", antialias=False
    )
    assert agreement(screenshot(page), expected) >= 0.99


@pytest.mark.parametrize(("touch", "tip"), [(False, "Scroll to zoom"), (True, "Pinch to zoom")])
def test_a_hint_gives_way_to_a_button_that_goes_back(view, touch, tip):
    page = view(MARKS, FRONT, has_touch=touch, is_mobile=touch)
    hint, button = page.get_by_text(tip), page.get_by_role("button", name="Reset view")
    assert (hint.is_visible(), button.is_visible()) == (True, False)
    drag(page, 30, 0, "right")
    expect(page, RED, (310, 130, 350, 170))
    assert (hint.is_visible(), button.is_visible()) == (False, True)
    button.click()
    expect(page, RED, (280, 130, 320, 170))
    assert (hint.is_visible(), button.is_visible()) == (True, False)


@pytest.mark.parametrize(
    "cut_at", ["#stage {", "<noscript>", "<script id=", "</script>\n<script type", "class Viewer"]
)
def test_a_file_that_is_cut_short_says_so(visit, tmp_path, cut_at):
    p3d.save(file := tmp_path / "a.html", MARKS)
    whole = file.read_bytes()
    file.write_bytes(whole[: whole.index(cut_at.encode()) - 9])
    assert visit(file).inner_text("body") == "This file is cut short. Download or copy it again."


def test_a_file_whose_scene_is_damaged_says_so(visit, tmp_path):
    p3d.save(file := tmp_path / "a.html", MARKS)
    start, end = file.read_bytes().split(b"</script>\n<script type")
    file.write_bytes(start[:-40] + b"</script>\n<script type" + end)
    page = visit(file)
    wait_for(lambda: "this file is damaged" in page.get_by_role("status").inner_text(), "the message")


@pytest.mark.parametrize("clicked", ["nav button", "nav input", "nav span"])
def test_the_view_keys_of_a_clip_work_after_a_click_on_its_bar(visit, tmp_path, clicked):
    p3d.record(tmp_path / "a.html", p3d.animation3d(lambda time: (FRONT, MARKS), size=SIZE), seconds=1)
    page = visit(tmp_path / "a.html", (400, 344))
    page.click(clicked)
    page.keyboard.press("Shift+ArrowRight")
    expect(page, RED, (295, 130, 335, 170))
    page.keyboard.press("r")
    expect(page, RED, (280, 130, 320, 170))


def test_a_slider_that_was_reached_by_keyboard_keeps_the_arrows(visit, tmp_path):
    p3d.record(tmp_path / "a.html", p3d.animation3d(lambda time: (FRONT, MARKS), size=SIZE), seconds=1)
    page = visit(tmp_path / "a.html", (400, 344), reduced_motion="reduce")
    page.get_by_role("slider").press("ArrowRight")
    assert page.get_by_role("slider").input_value() == "1"
    assert box_of(screenshot(page), RED) == (280, 130, 320, 170)


def test_a_double_tap_goes_back(view):
    page = view(MARKS, FRONT, has_touch=True, is_mobile=True)
    drag(page, 30, 0, "right")
    expect(page, RED, (310, 130, 350, 170))

    def goes_back():
        """On a busy machine, the taps may come too far apart to be a pair."""
        for _ in range(2):
            page.touchscreen.tap(50, 50)
            page.evaluate(PAINTED)
        return box_of(screenshot(page), RED) == (280, 130, 320, 170)

    wait_for(goes_back, "the first view")


def test_a_turned_wireframe_shows_the_edges_that_were_hidden(view):
    page = view(p3d.box(RED, 2, 1, 1).glowing(), FRONT, rendering=p3d.Rendering(wireframe=True))
    drag(page, 90 / DEGREES_PER_PIXEL, 0)
    shot = screenshot(page)
    assert box_of(shot, RED) == pytest.approx((150, 100, 250, 200), abs=1)
    assert (shot == RED).all(axis=2).sum() == pytest.approx(400, abs=8)


def test_a_scene_fills_any_window_and_one_with_a_hud_keeps_its_shape(view):
    expect(view(MARKS, FRONT, window=(800, 300)), RED, (480, 130, 520, 170))
    expect(view(MARKS, FRONT, window=(200, 400)), RED, (140, 190, 160, 210))
    corner = p3d.hud(p3d.square("lime", 40).move(180, -130))
    expect(view([MARKS, corner], FRONT, window=(600, 300)), (0, 255, 0), (460, 260, 500, 300))
    expect(view(MARKS, FRONT, device_scale_factor=2), RED, (560, 260, 640, 340))


def test_a_drag_moves_only_the_view_under_it(view):
    top, bottom = p3d.split(2)
    page = view([p3d.View(FRONT, top, MARKS[0]), p3d.View(FRONT, bottom, MARKS[1])])
    drag(page, 40, 0, "right", start=(100, 250))
    expect(page, BLUE, (230, 165, 250, 185))
    expect(page, RED, (240, 65, 260, 85))


def test_a_still_comes_back_after_its_context_is_lost(view):
    page = view(MARKS, FRONT)
    page.evaluate("window.old = document.querySelector('canvas')")
    page.evaluate("old.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()")
    wait_for(lambda: not page.evaluate("old.isConnected"), "a new canvas")
    expect(page, RED, (280, 130, 320, 170))


def test_a_clip_plays_and_its_slider_goes_to_any_frame(visit, tmp_path):
    (tmp_path / "slide.py").write_text(
        "import p3d\napp = p3d.animation3d(lambda time: (p3d.camera((0, 0, 5), (0, 0, 0), ortho=3), "
        "p3d.cube((250, 0, 0), 0.4).glowing().move_x(time - 1)), size=(400, 300))"
    )
    command = [
        sys.executable,
        "-m",
        "p3d",
        "record",
        "slide.py",
        "-o",
        "clip.html",
        "--seconds",
        "2",
        "--fps",
        "10",
    ]
    subprocess.run(command, cwd=tmp_path, check=True)
    page = visit(tmp_path / "clip.html", (400, 344))
    slider = page.get_by_role("slider")
    wait_for(lambda: int(slider.input_value()) > 2, "the clip to play")
    assert slider.get_attribute("max") == "19"
    for frame in (15, 0, 7):
        slider.fill(str(frame))
        expect(page, RED, (80 + 10 * frame, 130, 120 + 10 * frame, 170))
    assert page.locator("nav span").inner_text() == "0.70 / 2.00 s"
    page.get_by_role("button", name="Play").click()
    wait_for(lambda: slider.input_value() != "7", "the clip to go on")


def test_show_puts_the_viewer_in_a_notebook(visit, tmp_path):
    cell = f"import p3d\np3d.show(p3d.cube({RED}, 1).glowing(), title={HOSTILE!r}, size=(300, 200))"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)]), tmp_path / "a.ipynb")
    run = (
        "import nbclient, nbformat; nbformat.write(nbclient.execute(nbformat.read('a.ipynb', 4)), 'a.ipynb')"
    )
    homes = dict.fromkeys(("IPYTHONDIR", "JUPYTER_DATA_DIR"), str(tmp_path))
    subprocess.run([sys.executable, "-c", run], cwd=tmp_path, env=headless_environment() | homes, check=True)
    [output] = nbformat.read(tmp_path / "a.ipynb", 4).cells[0].outputs
    (tmp_path / "book.html").write_text(f'<meta charset="utf-8">{output["data"]["text/html"]}', "utf-8")
    page = visit(tmp_path / "book.html")
    before = wait_for(lambda: box_of(screenshot(page), RED), "the cube")
    assert page.locator("iframe").get_attribute("title") == HOSTILE
    drag(page, 20, 0, "right")
    wait_for(lambda: box_of(screenshot(page), RED)[0] > before[0] + 15, "the cube to move")


def test_without_clip_control_far_faces_keep_their_order_behind_a_speck_at_the_eye(view):
    hiding = """{
      const { prototype } = WebGL2RenderingContext, get = prototype.getExtension;
      prototype.getExtension = function (name) { return name === "EXT_clip_control" ? null : get.call(this, name); };
    }"""
    panes = [p3d.box(color, 3, 2, 0.1).rotate_y(turn).fade(0.6) for color, turn in [(RED, 40), (BLUE, -40)]]
    ground = [p3d.plane("lime", 9, 9).move_y(-0.5), p3d.plane("black", 1, 9).move_y(-0.5)]
    far = p3d.group3d([panes, ground]).rotate_x(20).scale(1e6).move_z(-5e6)
    scene = p3d.group3d([p3d.cube("gold", 0.002).move(-0.004, 0.003, -0.008), far]).glowing()
    camera = p3d.camera((0, 0, 0), (0, 0, -1))
    page = view(scene, camera, prepare=lambda page: page.add_init_script(hiding))
    expected = p3d.render(scene, camera, size=SIZE, backend="software", antialias=False)
    assert agreement(screenshot(page), expected) >= 0.995
