"""`p3d playground`, as a pupil uses it: from a plain file server, under a subpath, in real browsers."""

import base64
import functools
import io
import shutil
import subprocess
import sys
import threading
import zlib
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from p3d_build.playground.completions import completions
from p3d_build.playground.examples import examples
from support.display import PATIENCE, headless_environment, wait_for
from support.firefox import firefox_at

EXAMPLES = Path(__file__).parents[2] / "apps" / "examples"
MAGENTA = (255, 0, 255)
# On one line, since xdotool types no line break.
PICTURE = "import p3d; p3d.run_app3d(p3d.picture3d(p3d.camera((0, 0, 3), (0, 0, 0)), p3d.background({})))"
# It ends by showing magenta, but only if every door is shut.
TRIES_THE_DOORS = """
import js
def request():
    asked = js.XMLHttpRequest.new()
    asked.open("GET", "{address}leak", False)
    asked.send()
doors = [request, lambda: js.indexedDB.open("x"), lambda: js.localStorage, lambda: js.parent, lambda: js.document]
for door in doors:
    try:
        door()
    except Exception:
        continue
    raise SystemExit("a door is open")
assert js.origin == "null"
print("<img src=leak><b>bold</b>")
""" + PICTURE.format(MAGENTA)


def test_the_examples_are_those_that_need_no_other_backend():
    offered = {each["example"]: each["code"] for each in examples()}
    there = {path.stem: path.read_text("utf-8") for path in EXAMPLES.glob("*.py")}
    assert there.keys() - offered.keys() == {"15_shader", "16_glass_and_mirrors", "17_cornell_box"}
    assert offered.items() <= there.items()


def test_a_completion_has_the_signature_and_the_summary():
    info = next(each["info"] for each in completions() if each["label"] == "run_app3d")
    assert info.startswith("run_app3d(app, *, backend=None,")
    assert "Open a window and play the app" in info


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The playground's address, and the paths that the host was asked for."""
    root, asked = tmp_path_factory.mktemp("host"), []
    command = [
        shutil.which("p3d", path=Path(sys.executable).parent),
        "playground",
        "-o",
        root / "class" / "7b",
    ]
    subprocess.run(command, check=True)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/class/7b/", asked
        server.shutdown()


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags, env=headless_environment())


@pytest.fixture
def visit(browser, site):
    """Opens a tab. The tabs of one test share their storage, and without `python` they don't start Python."""
    context, errors = browser.new_context(viewport={"width": 900, "height": 560}), []
    context.set_default_timeout(1000 * PATIENCE)
    expect.set_options(timeout=1000 * PATIENCE)

    def open_tab(fragment="", python=True):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        if not python:
            page.route("**/library.zip", lambda route: route.abort())
        page.goto(site[0] + fragment)
        expect(page.locator("#name")).not_to_have_value("")
        return page

    yield open_tab
    context.close()
    assert errors == []


def link(code):
    return "#v=1&name=Gift&program=" + base64.urlsafe_b64encode(zlib.compress(code.encode())).decode().rstrip(
        "="
    )


def write(page, code):
    page.click(".cm-content")
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.insert_text(code)


def run(page, code, printed=None):
    write(page, code)
    page.click("#run")
    if printed:
        expect(page.locator("#output")).to_contain_text(printed)


def share_of(pixels, color):
    return (np.asarray(pixels)[..., :3] == color).all(axis=-1).mean()


def expect_picture(page, color):
    def shot():
        return Image.open(io.BytesIO(page.locator("#screen").screenshot()))

    wait_for(lambda: share_of(shot(), color) > 0.9, f"a picture in {color}")


def programs(page):
    """The text of each program in the list, by its name."""
    found = {}
    for name in page.locator("optgroup[label='Your programs'] option").all_text_contents():
        page.select_option("#programs", label=name)
        found[name] = page.inner_text(".cm-content")
    return found


@pytest.mark.slow
def test_programs_run_stop_print_and_fail_and_leave_nothing_behind(visit):
    page = visit(link("print('first')"))
    run(page, PICTURE.format(MAGENTA))
    expect_picture(page, MAGENTA)

    run(page, "def half(n):\n    return n / 0\n\nprint('before')\nhalf(1)", "ZeroDivisionError")
    expect(page.locator(".cm-lintRange-error")).to_have_text("return n / 0")
    page.get_by_role("button", name="Line 5").click()
    expect(page.locator(".cm-activeLine")).to_have_text("half(1)")
    run(page, "x = 1\nif x\n", "SyntaxError")
    expect(page.locator(".cm-lintRange-error")).to_have_text("if x")

    spoil = """import builtins, colorsys, math, os, random, sys, p3d
left = builtins.leftover = math.pi = p3d.red = p3d.Vec3.leftover = colorsys.ONE_THIRD = random.choice = 0
os.environ["LEFT"] = "1"; open("left.txt", "w").close(); random.seed(1); sys.path.append("left")
p3d.embedded_texture("left", "AAAA"); print("spoilt")"""
    check = """import builtins, colorsys, math, os, random, sys, p3d
assert "left" not in globals() and not hasattr(builtins, "leftover") and not hasattr(p3d.Vec3, "leftover")
assert math.pi > 3 and p3d.red and colorsys.ONE_THIRD and random.choice and not p3d.embedded("left")
assert "LEFT" not in os.environ and os.listdir() == ["main.py"] and "left" not in sys.path
assert random.random() != random.Random(1).random(); print("all", "clean")"""
    run(page, spoil, "spoilt")
    run(page, check, "all clean")

    run(page, "for n in range(300):\n    print('line', n)\nwhile True:\n    pass", "line 299")
    page.click("#stop")
    run(page, "while True:\n    print('on and on', 'x' * 5000)", "earlier output is not shown")
    assert len(page.inner_text("#output")) < 101_000
    page.click("#stop")

    falls = """from p3d_physics import Body, Physics
import p3d, p3d_kits
world = Physics([Body(p3d.sphere(p3d.red, 1), tag="ball")])
for _ in range(60):
    world = world.after(1 / 60)
print("fell", round(world["ball"].position.y))"""
    run(page, falls, "fell -5")

    counts = """import p3d
def update(computer, model):
    return model if model["counted"] else {"runs": model["runs"] + 1, "counted": True}
def view(computer, model):
    return p3d.camera((0, 0, 3), (0, 0, 0)), []
app = p3d.game3d(view, update, {"runs": 0, "counted": False}, title="Runs", keep=["runs"])
print("runs:", p3d.run_app3d(app, frames=5)["runs"])"""
    run(page, counts, "runs: 1")
    expect(page.locator("#status")).to_contain_text("ended")
    page.reload()
    page.click("#run")
    expect(page.locator("#output")).to_contain_text("runs: 2")


@pytest.mark.slow
def test_a_link_runs_only_when_asked_and_reaches_nothing(visit, site):
    page = visit(link(TRIES_THE_DOORS.format(address=site[0])))
    # The spare comes when the first Python is ready.
    expect(page.locator("iframe")).to_have_count(2)
    assert page.inner_text("#output") == "" and "Press Run" in page.inner_text("#status")
    page.click("#run")
    expect_picture(page, MAGENTA)
    assert page.inner_text("#output").strip() == "<img src=leak><b>bold</b>"
    for reach in ("parent.document", "localStorage.length", "top.location = 'leak'"):
        assert page.frames[1].evaluate(f"try {{ {reach}; 'open' }} catch (error) {{ error.name }}") != "open"

    run(page, "import js\njs.planted = 1\nprint('planted')", "planted")
    page.click("#new")
    run(page, "import js\nprint('found:', hasattr(js, 'planted'))", "found: False")
    assert not [path for path in site[1] if "leak" in path]


@pytest.mark.slow
def test_work_outlasts_a_reload_an_example_a_link_and_a_second_tab(visit):
    first = visit(python=False)
    expect(first.locator("#status")).to_contain_text("can't download library.zip")
    write(first, "mine = 'é😀'")
    first.wait_for_url("**/#mine=*")
    first.reload()
    expect(first.locator(".cm-content")).to_have_text("mine = 'é😀'")
    with first.expect_download() as download:
        first.click("#download")
    assert download.value.path().read_text("utf-8") == "mine = 'é😀'"

    first.click("#share")
    expect(first.locator("#sharing")).to_be_visible()
    shared = first.input_value("#link")
    first.keyboard.press("Escape")
    second = visit(python=False)
    write(second, "other = 2")
    expect(first.locator("#message")).to_contain_text("Another tab changed")
    second.select_option("#programs", label="Solids")
    write(second, "third = 3")
    second.goto(shared)
    expect(second.locator(".cm-content")).to_have_text("mine = 'é😀'")
    write(second, "fourth = 4")
    assert sorted(programs(second).values()) == ["fourth = 4", "mine = 'é😀'", "other = 2", "third = 3"]

    for address, cause in [
        (shared[:-6], "cut short"),
        (shared.split("#")[0] + link("#" * 10**7), "over 1 MB"),
    ]:
        second.goto(address)
        expect(second.locator("#message")).to_contain_text(cause)


@pytest.mark.slow
def test_firefox_runs_a_link_in_the_sandbox_and_stops_an_endless_loop(site, display, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("needs Firefox")

    def enter(code):
        window.point_at(200, 450)
        display.xdotool("click", 1, "key", "ctrl+a")
        display.xdotool("type", "--delay", 2, code)
        display.xdotool("key", "ctrl+Return")

    with firefox_at(program, site[0] + link(TRIES_THE_DOORS.format(address=site[0])), display, tmp_path):
        window = wait_for(lambda: display.find_window("p3d playground .*Firefox.*"), "Firefox")
        window.resize(780, 560)
        window.focus()
        wait_for(lambda: share_of(window.screenshot(), (0x4A, 0x3C, 0x14)) > 0.01, "the notice of a link")
        display.xdotool("key", "ctrl+Return")
        wait_for(lambda: share_of(window.screenshot(), MAGENTA) > 0.2, "the link's picture")
        enter("while True: pass")
        enter(PICTURE.format((0, 255, 255)))
        wait_for(lambda: share_of(window.screenshot(), (0, 255, 255)) > 0.2, "the next picture")
    assert not [path for path in site[1] if "leak" in path]
