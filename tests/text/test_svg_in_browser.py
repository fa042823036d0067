"""SVG text in Chromium: it is seen as outlines, and selected as text."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

import p3d
from support.fonts import SCRIPTS, needs_system_fonts

pytestmark = [pytest.mark.slow, needs_system_fonts]


def test_the_text_is_invisible_and_a_drag_over_the_outlines_selects_it(chromium, tmp_path):
    size = (400, 300)
    shapes = [p3d.background("white"), p3d.hud(p3d.words("black", "\n".join(SCRIPTS), size=30, align="left"))]
    p3d.save(tmp_path / "x.svg", shapes, size=size)
    expected = np.asarray(p3d.render(shapes, size=size, backend="software"), int)[..., :3]
    rows, columns = np.nonzero(expected.min(axis=2) < 128)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": size[0], "height": size[1]})
        page.goto((tmp_path / "x.svg").as_uri())
        seen = page.screenshot()
        page.mouse.move(int(columns.min()), int(rows.min()) + 10)
        page.mouse.down()
        page.mouse.move(int(columns[rows > rows.max() - 25].max()), int(rows.max()) - 15, steps=4)
        page.mouse.up()
        selected = page.evaluate("getSelection().toString()")
        page.evaluate("getSelection().empty(); document.querySelector('text').remove()")
        assert page.screenshot() == seen
    assert selected.replace("\n", "") == "".join(SCRIPTS)
    pixels = np.asarray(Image.open(io.BytesIO(seen)).convert("RGB"), int)
    assert abs(pixels - expected).sum() < 0.2 * (255 - expected).sum()
