"""The Python in the manual runs, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import p3d

ROOT = Path(__file__).parents[2]
PATTERNS = ("README.md", "docs/*.md", "apps/README.md", "packages/*/README.md")
PAGES = {page: page.read_text("utf-8") for pattern in PATTERNS for page in sorted(ROOT.glob(pattern))}
BLOCKS = [
    pytest.param(code, id=f"{page.relative_to(ROOT)}-{number}")
    for page, text in PAGES.items()
    for number, code in enumerate(re.findall(r"^```python\n(.*?)^```", text, re.S | re.M), 1)
]


def last_frame_of_a_big_bang(state, *, on_frame, on_key, on_draw, **_):
    state = on_key(on_frame(state, 1, 33.0), 1, 33.0, "space")
    camera, shapes = on_draw(state, 1, 33.0)
    p3d.render(shapes, camera, size=(64, 48))
    return state


@pytest.mark.parametrize("code", BLOCKS)
def test_a_code_block_runs(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A window would wait to be closed, so its app is played for a second and drawn instead.
    monkeypatch.setattr(p3d, "run_app3d", lambda app: p3d.render(app, at=1, size=(64, 48)))
    monkeypatch.setattr(p3d, "big_bang3d", last_frame_of_a_big_bang)
    exec(code, {"__name__": "__main__"})


def test_every_link_leads_to_a_file():
    links = [
        page.parent / to for page, text in PAGES.items() for to in re.findall(r"\]\(([^)#:]+)[)#]", text)
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_link_to_a_section_leads_to_its_heading():
    for page, text in PAGES.items():
        for to, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", text):
            headings = re.findall(r"^#+ (.*)", (page.parent / to if to else page).read_text("utf-8"), re.M)
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in anchors, page.name
