"""A real Chromium with no window, and Firefox on a display."""

import contextlib
import shutil

import pytest
from playwright.sync_api import sync_playwright

from p3d.backend import WindowSpec
from support.display import PATIENCE, headless_environment, wait_for
from support.firefox import SIZE, firefox_at
from support.pages import live_window


@pytest.fixture(scope="module")
def playwright(chromium):
    """For one module at a time, since it keeps an event loop running on the main thread."""
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright, chromium):
    launched = playwright.chromium.launch(
        executable_path=chromium, args=["--enable-unsafe-swiftshader"], env=headless_environment()
    )
    yield launched
    launched.close()


@pytest.fixture
def visit(browser):
    """Opens an address in a new page. An exception in a page's script fails the test."""
    errors = []
    with contextlib.ExitStack() as stack:

        def open_page(address, size=(400, 300), prepare=lambda page: None, **options):
            context = browser.new_context(viewport={"width": size[0], "height": size[1]}, **options)
            stack.callback(context.close)
            page = context.new_page()
            page.set_default_timeout(1000 * PATIENCE)
            page.on("pageerror", lambda error: errors.append(error))
            prepare(page)
            page.goto(address if isinstance(address, str) else address.as_uri())
            return page

        yield open_page
    assert errors == []


@pytest.fixture
def firefox(display, tmp_path):
    """Opens an address, and returns the window of `SIZE` once the page has its title."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        pytest.skip("needs Firefox")
    with contextlib.ExitStack() as stack:

        def open_page(address, title):
            stack.enter_context(firefox_at(program, address, display, tmp_path))
            window = wait_for(lambda: display.find_window(f"{title} .*Firefox.*"), "Firefox")
            window.resize(*SIZE)
            window.focus()
            return window

        yield open_page


@pytest.fixture
def window():
    """A window in this process, which no page has opened yet."""
    with live_window(WindowSpec("test", (400, 300))) as opened:
        yield opened
