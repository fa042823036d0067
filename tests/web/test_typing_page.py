"""A panel's text field in the live page, on a desktop and on a phone."""

import pytest

from support import panels
from support.pages import serving

pytestmark = pytest.mark.slow
FOCUSED = "document.activeElement.id"


@pytest.fixture
def game(tmp_path):
    with serving(tmp_path, panels.__file__, "web") as program:
        yield program


def expect(game, **values):
    game.wait_for(lambda: game.records() and values.items() <= game.records()[-1].items(), values)


def compose(page, text):
    change = {"text": text, "selectionStart": len(text), "selectionEnd": len(text)}
    page.context.new_cdp_session(page).send("Input.imeSetComposition", change)


def until_drawn(page):
    page.locator("canvas").wait_for()


def test_text_is_typed_composed_copied_and_pasted(game, visit):
    page = visit(game.address, permissions=["clipboard-read", "clipboard-write"])
    until_drawn(page)
    page.keyboard.press("Tab")
    game.wait_for(lambda: page.evaluate(FOCUSED) == "typing", "the unseen field")
    page.keyboard.type("Ab c")
    page.keyboard.press("Backspace")
    compose(page, "ni")
    expect(game, Name="Ab ", composing="ni")
    page.keyboard.insert_text("é\u200dß")
    expect(game, Name="Ab é\u200dß", composing="")
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+x")
    game.wait_for(lambda: page.evaluate("navigator.clipboard.readText()") == "Ab é\u200dß", "the cut")
    page.evaluate("navigator.clipboard.writeText('one\\ntwo' + 'x'.repeat(600))")
    page.keyboard.press("Control+v")
    expect(game, Name="one two" + "x" * 600)
    page.keyboard.press("Tab")
    game.wait_for(lambda: page.evaluate(FOCUSED) == "stage", "the stage")


def test_a_tap_focuses_an_input_at_once_so_that_a_phone_shows_its_keyboard(game, visit):
    page = visit(game.address, has_touch=True, is_mobile=True)
    until_drawn(page)
    page.evaluate(f"addEventListener('click', () => window.atTap = {FOCUSED})")
    page.touchscreen.tap(*panels.pixel_of("Name"))
    expect(game, focus="Name")
    assert page.evaluate("atTap") == "typing"
    page.keyboard.insert_text("Adx")
    # As a phone deletes: with no key.
    page.evaluate("document.execCommand('delete')")
    compose(page, "a")
    expect(game, Name="Ad", composing="a")
    page.touchscreen.tap(*panels.pixel_of("Volume"))
    expect(game, Name="Ada", composing="", Volume=0.5)
    assert page.evaluate(FOCUSED) == "stage"


def test_a_pinch_turns_the_wheel_by_as_much_as_zooms_along_with_the_fingers(game, visit):
    page = visit(game.address, has_touch=True, is_mobile=True)
    until_drawn(page)
    session = page.context.new_cdp_session(page)
    for kind, reach in [("touchStart", 40), ("touchMove", 60), ("touchMove", 80)]:
        fingers = [{"x": 200 + side * reach, "y": 10, "id": side + 1} for side in (-1, 1)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    game.wait_for(
        lambda: 0.87 ** sum(each["wheel"] for each in game.records()) == pytest.approx(0.5),
        "half the distance",
    )
