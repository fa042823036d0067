"""A built game on a phone, in Chromium's emulation of one."""

import functools
import http.server
import subprocess
import sys
import threading

import pytest

pytestmark = pytest.mark.slow

GAME = """
import p3d

def view(computer, model):
    return p3d.camera((0, 0, 5), (0, 0, 0)), []

def tell(computer):
    for event in computer.events:
        if not isinstance(event, p3d.Resize):
            print(event)

def by_keys(computer, over):
    tell(computer)
    computer.keyboard.x, computer.keyboard.space
    return "escape" in computer.keyboard.pressed

def by_both(computer, model):
    tell(computer)
    pad = computer.gamepads[0]
    computer.keyboard.x, computer.keyboard.space, pad.left_stick, pad.right_stick, "a" in pad.pressed
    return model

p3d.run_app3d(p3d.game3d(view, by_keys, False, stop=bool))
p3d.run_app3d(p3d.game3d(view, by_both, 0, capture_mouse=lambda model: True))
"""


@pytest.fixture
def address(tmp_path):
    (tmp_path / "game.py").write_text(GAME)
    command = [sys.executable, "-m", "p3d", "build", "game.py", "--web", "-o", "site"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=600)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Hand:
    def __init__(self, page):
        self.page, self.session, self.fingers, self.heard = page, page.context.new_cdp_session(page), {}, []
        page.on("console", lambda said: said.type == "log" and self.heard.extend(said.text.splitlines()))

    def middle(self, selector):
        box = self.page.locator(selector).bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def put(self, finger, x, y):
        kind = "touchMove" if finger in self.fingers else "touchStart"
        self.fingers[finger] = {"id": finger, "x": x, "y": y}
        self.session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [*self.fingers.values()]})

    def lift(self, finger):
        self.session.send(
            "Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": [self.fingers.pop(finger)]}
        )

    def tap(self, x, y):
        self.put(9, x, y)
        self.lift(9)

    def events(self, last):
        """What the game has got since the last call, once that has an event that starts so."""
        while not any(each.startswith(last) for each in self.heard):
            self.page.wait_for_event("console")
        found, self.heard[:] = [*self.heard], []
        return found


def test_several_fingers_play_a_game_of_keys_and_then_one_that_also_reads_a_gamepad(visit, address):
    page = visit(address, (360, 640), has_touch=True, is_mobile=True)
    hand, stick = Hand(page), ".touch-pad .left .stick"
    page.wait_for_selector(stick, timeout=120_000)
    x, y = hand.middle(stick)
    hand.put(0, x, y)
    hand.put(0, x + 90, y)
    hand.tap(*hand.middle("text=Space"))
    hand.tap(200, 300)
    hand.lift(0)
    assert hand.events("KeyUp(key='right')") == [
        "KeyDown(key='right')",
        "KeyDown(key='space')",
        "KeyUp(key='space')",
        "MouseMove(x=20.0, y=20.0, dx=0.0, dy=0.0)",
        "MouseDown(button='left')",
        "MouseMove(x=20.0, y=20.0, dx=0.0, dy=0.0)",
        "MouseUp(button='left')",
        "KeyUp(key='right')",
    ]

    hand.tap(*hand.middle("text=Esc"))
    page.wait_for_selector("[data-pad=a]")
    page.set_viewport_size({"width": 640, "height": 360})
    hand.events("PadPlugged")
    assert (page.locator(".stick").count(), page.locator("#notice").is_visible()) == (1, False)
    x, y = hand.middle(stick)
    hand.put(0, x, y - 45)
    hand.put(1, 400, 100)
    hand.put(1, 440, 100)
    hand.lift(1)
    hand.tap(*hand.middle("[data-pad=a]"))
    events = hand.events("PadUp")
    assert events == [
        "PadAxis(pad=0, axis='left_y', value=1.0)",
        "MouseMove(x=20.0, y=20.0, dx=100.0, dy=0.0)",
        "PadDown(pad=0, button='a')",
        "PadUp(pad=0, button='a')",
    ]

    page.keyboard.press("w")
    hand.events("PadPlugged(pad=0, connected=False)")
    assert not page.locator(stick).is_visible()
