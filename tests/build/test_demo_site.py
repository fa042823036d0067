"""`p3d-demo --site`, which is `p3d build --playground`, as a visitor uses it."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from p3d._cli.main import main
from p3d_apps import _menu, demo
from p3d_build.archives import read_folder, unzipped
from support.display import PATIENCE, headless_environment
from support.static_host import hosting

# The first voice of the menu and of Lantern Isles is the music, whose gain is the volume.
LISTENER = """
window.Worker = class extends Worker {
  constructor(...given) {
    super(...given);
    this.addEventListener("message", ({data: {data}}) => {
      const message = typeof data === "string" ? JSON.parse(data) : {};
      if (message.window) window.heard = null;
      if (message.sound) window.heard = message.sound;
    });
  }
};
"""


def test_a_program_has_no_playground(capsys):
    assert main(["build", "game.py", "--app", "--playground"]) == 2
    assert "--playground with --web" in capsys.readouterr().err


@pytest.mark.slow
def test_a_demo_leads_back_to_the_menu_the_volume_lasts_and_the_playground_runs(chromium, tmp_path, capfd):
    def hear(title, volume):
        state = "[document.title, window.heard?.voices[0].left.toFixed(2)]"
        page.wait_for_function(f"wanted => {state}.join() === wanted", arg=f"{title},{volume}", polling=50)

    if not shutil.which("npm"):
        pytest.skip("needs npm")
    assert demo.main(["--site", str(tmp_path / "site")]) == 0
    # With another target or name, a new build would lose the visitors' saves.
    assert "saves by p3d demos.py and the name 'p3d demos'" in "".join(capfd.readouterr())
    files = read_folder(tmp_path / "site")
    assert [name for name in files if name.endswith("pyodide.asm.wasm")] == ["pyodide/pyodide.asm.wasm"]
    modules = {f"{each.module.replace('.', '/')}.py" for each in _menu.DEMOS if each.module}
    assert modules <= unzipped(files["game.zip"]).keys()

    with hosting(tmp_path / "site") as address, sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader"]
        browser = playwright.chromium.launch(executable_path=chromium, args=flags, env=headless_environment())
        page = browser.new_page(viewport={"width": 240, "height": 160})
        page.set_default_timeout(1000 * PATIENCE)
        page.add_init_script(LISTENER)
        page.goto(f"{address}/demos/")
        hear("p3d demos", "0.70")
        page.keyboard.press("3")
        hear("Lantern Isles", "0.70")
        page.locator("#playground").wait_for(state="hidden")
        page.keyboard.press("Escape")
        page.wait_for_function("time => heard.time > time + 0.1", arg=page.evaluate("heard.time"), polling=50)
        for key in ("ArrowDown", "ArrowLeft", "ArrowDown", "Enter"):
            page.keyboard.press(key)
        hear("p3d demos", "0.65")
        page.reload()
        hear("p3d demos", "0.65")
        page.click("#playground")
        page.set_viewport_size({"width": 800, "height": 480})
        page.locator("#screen iframe:not([inert])").wait_for(state="attached")
        assert page.get_by_role("link", name="p3d demos").get_attribute("href") == "index.html"
