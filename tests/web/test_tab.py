"""A live page from before its first game to after its last: the wait, the errors, and the windows between."""

import time

import pytest

from support.display import wait_for
from support.pages import noting_browser, screenshot, serving

pytestmark = pytest.mark.slow
MARKUP = '</pre><img src=x onerror="window.owned = 1"> é'
PRELUDE = f"""
import p3d
def fail(*_):
    raise KeyError({MARKUP!r})
def scene(*_):
    return p3d.fit_camera([]), []
def play(title, color, **options):
    view = lambda *_: (p3d.fit_camera([]), [p3d.background(color)])
    app = p3d.game3d(view, lambda computer, _: "q" in computer.keyboard.pressed, False, title=title, stop=bool)
    p3d.run_app3d(app, backend="web", **options)
"""
CRASHES = {
    "first view": "p3d.run_app3d(p3d.game3d(fail, lambda *_: 0, 0), backend='web')",
    "first step": "p3d.run_app3d(p3d.game3d(scene, fail, 0), backend='web')",
    "later step": "p3d.run_app3d(p3d.game3d(scene, lambda _, n: fail() if n > 30 else n + 1, 0), backend='web')",
    "with no wait": "import p3d_web._tab as tab; tab._OPENING_SECONDS = 999\n"
    "p3d.run_app3d(p3d.game3d(scene, fail, 0), backend='web', wait=False)",
    "borrowed page": "p3d.run_app3d(p3d.game3d(scene, fail, 0), backend='svg', port=0)",
    "big bang": "p3d.big_bang3d(0, on_frame=fail, backend='web')",
    "after the game": "p3d.run_app3d(p3d.game3d(scene, lambda *_: 1, 0, stop=bool), backend='web'); fail()",
}


def running(folder, code):
    (folder / "game.py").write_text(PRELUDE + code, "utf-8")
    return serving(folder, "game.py", environment=noting_browser(folder))


def expect(page, title, color):
    wait_for(lambda: (page.title(), tuple(screenshot(page)[5, 5])) == (title, color), title)


@pytest.mark.parametrize("crash", CRASHES)
def test_a_crash_shows_its_traceback_as_text(visit, tmp_path, crash):
    with running(tmp_path, CRASHES[crash]) as program:
        page = visit(program.address)
        assert program.status() == 1
        page.get_by_role("alert").wait_for()
    lines = page.inner_text("pre").splitlines()
    assert "game.py" in lines[1] and any(line.endswith('game.py", line 4, in fail') for line in lines)
    assert lines[-1] == program.output("err").splitlines()[-1] == f"KeyError: {MARKUP!r}"
    assert (page.locator("img").count(), page.get_by_role("status").is_visible()) == (0, False)
    copying = "dispatchEvent(new KeyboardEvent('keydown', {key: 'c', ctrlKey: true, cancelable: true}))"
    assert page.evaluate(copying)


@pytest.mark.parametrize(
    "code",
    [
        "p3d.run_app3d(p3d.game3d(scene, lambda *_: note(), 0, stop=bool), backend='web')",
        "p3d.big_bang3d(0, on_frame=lambda *_: note(), stop_state=lambda state, *_: state, backend='web')",
    ],
)
def test_a_game_takes_no_step_before_its_page_has_opened(visit, tmp_path, code):
    note = "import os\ndef note():\n    print(os.path.exists('visiting'))\n    return 1\n"
    with running(tmp_path, note + code) as program:
        visit(*program.opened(), prepare=lambda page: (tmp_path / "visiting").touch())
        assert (program.status(), program.output().splitlines()[1:]) == (0, ["True"])


def test_a_game_that_is_told_not_to_wait_runs_with_no_page(tmp_path):
    code = "print(p3d.run_app3d(p3d.game3d(scene, lambda *_: 7, 0, stop=bool), backend='web', wait=False))"
    with running(tmp_path, code) as program:
        assert (program.status(), program.output().splitlines()[1:]) == (0, ["7"])


def test_windows_follow_each_other_in_one_tab_and_a_caught_error_goes_away(visit, tmp_path):
    code = f"""
play("first", (1, 2, 3))
try:
    {CRASHES["first step"]}
except KeyError:
    play({MARKUP!r}, (4, 5, 6), msaa=4)
"""
    with running(tmp_path, code) as program:
        page = visit(program.address)
        for title, color in [("first", (1, 2, 3)), (MARKUP, (4, 5, 6))]:
            expect(page, title, color)
            page.keyboard.press("q")
        assert (program.status(), program.output("err")) == (0, "")
    assert (program.output().count("http://"), program.output("opened").count("\n")) == (1, 1)
    page.get_by_text("The program has ended").wait_for()


def test_the_window_after_a_closed_page_opens_another_at_the_same_address(visit, tmp_path):
    code = "import p3d_web._window as w\nw._RELOAD_SECONDS = 0\nplay('a', (1, 2, 3))\nplay('b', (4, 5, 6))"
    with running(tmp_path, code) as program:
        page = visit(program.address)
        expect(page, "a", (1, 2, 3))
        page.goto("about:blank")
        page.goto(program.opened(2)[1])
        page.wait_for_url(program.address)
        expect(page, "b", (4, 5, 6))


def test_the_demos_are_reached_through_the_menu_and_lead_back_to_it(visit, tmp_path):
    def press_until(key, title):
        """The menu is deaf for a moment after a demo."""
        program.wait_for(lambda: page.title() == title or page.keyboard.press(key, delay=200), title)

    def quit_from_the_pause():
        """A held key would repeat. On a busy machine the keys may come in the step that opens the pause."""
        page.keyboard.press("ArrowUp")
        page.keyboard.press("Enter")
        again = time.monotonic() + 15
        program.wait_for(lambda: page.title() == "p3d demos" or time.monotonic() > again, "the menu")
        return page.title() == "p3d demos"

    command = "-m", "p3d_apps.demo", "--backend", "web"
    with serving(tmp_path, *command, environment=noting_browser(tmp_path)) as program:
        page = visit(program.address, (160, 100))
        press_until("3", "Lantern Isles")
        page.keyboard.press("Escape", delay=500)
        program.wait_for(quit_from_the_pause, "the menu")
        press_until("4", "The lighthouse")
        page.keyboard.press("Escape")
        program.wait_for(lambda: page.title() == "p3d demos", "the menu")
        assert (program.output().count("http://"), len(program.opened())) == (1, 1)
