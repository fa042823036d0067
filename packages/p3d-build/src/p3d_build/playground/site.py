"""The files of a playground."""

import base64
import html
import json
from concurrent.futures import ThreadPoolExecutor
from importlib import resources
from pathlib import Path
from string import Template

from p3d._system.atomic import writing
from p3d._system.console import tell
from p3d_build.archives import Files, read_folder, under, write_files
from p3d_build.game.contents import size_text
from p3d_build.npm import npm_files
from p3d_build.output import check_output, replacing_output
from p3d_build.playground.codemirror import CODEMIRROR
from p3d_build.playground.completions import completions
from p3d_build.playground.examples import examples
from p3d_build.site.licensing import is_licence, licence_files
from p3d_build.site.parts import OPTIONAL
from p3d_build.site.runtime import Runtime, runtime_files
from p3d_web._shaders import gpu_constants

# The editor's page hands these to the sandbox, with the runtime.
_HANDED = ("playground/handed_files.js", "playground/frame.js")


def build(output: Path) -> None:
    check_output(output)
    files = playground_files()
    with replacing_output(output) as folder, writing(output):
        write_files(folder, files)
    if output.is_dir():
        size = size_text(sum(map(len, files.values())))
        tell(f'Made {output}, {size}. To try it, run: python -m http.server -b 127.0.0.1 -d "{output}"')
    else:
        tell(f"Made {output}, {size_text(output.stat().st_size)}.")


def playground_files(runtime: Runtime | None = None, path: str = "index.html", game: str = "") -> Files:
    """A whole site, whose page is `path`. All its addresses are relative, so it can lie in any folder.

    Beside a game, it shares that one's `runtime`, and links to its page by the title `game`.
    """
    page = read_folder(Path(__file__).with_name("page"))
    index, frame, frame_start, starter = (
        page.pop(name).decode() for name in ("index.html", "frame.html", "frame_start.js", "starter.txt")
    )
    runtime = runtime or runtime_files(OPTIONAL)
    editor, imports = _editor()
    files = runtime.files | editor | under("playground", page)
    config = {
        "examples": examples(),
        "starter": starter.replace("\r\n", "\n"),
        "names": completions(),
        "sandbox": _sandbox(runtime, files, frame, frame_start),
    }
    text = Template(index).substitute(
        imports=_in_script({"imports": imports}),
        config=_in_script(config),
        link=game and f'<a href="index.html">← {html.escape(game)}</a>',
    )
    return files | {path: text.encode(errors="replace")}


def _editor() -> tuple[Files, dict[str, str]]:
    """CodeMirror's modules and licences, and the import map's address for each package."""
    # Each fetch mostly waits, for npm to start or for the network.
    with ThreadPoolExecutor(4) as pool:
        packages = list(zip(CODEMIRROR, pool.map(npm_files, CODEMIRROR), strict=True))
    files, imports = licence_files({}, packages), {}
    for package, found in packages:
        path = f"editor/{package.name.removeprefix('@').replace('/', '-')}.js"
        (files[path],) = (data for name, data in found.items() if not is_licence(name))
        imports[package.name] = f"./{path}"
    return files, imports


def _sandbox(runtime: Runtime, files: Files, frame: str, frame_start: str) -> dict[str, object]:
    """The frame is no page of the site. As one, it could be opened with no sandbox, and with the site's storage."""
    handed = [*_HANDED, *(name for name in runtime.files if not name.startswith("licenses/"))]
    styles = (
        resources.files("p3d_web") / "page.css",
        resources.files("p3d_build") / "page" / "touch_pad.css",
    )
    return {
        "html": Template(frame).substitute(
            style="\n".join(each.read_text("utf-8") for each in styles),
            start=f"data:text/javascript;base64,{base64.b64encode(frame_start.encode()).decode()}",
        ),
        "gpu": gpu_constants(),
        "sizes": {name: len(files[name]) for name in handed},
        "python": {
            "modules": runtime.modules,
            "game": False,
            "driver": "p3d_build.browser.playground_script",
        },
    }


def _in_script(value: object) -> str:
    """JSON that can't end the element that holds it."""
    return json.dumps(value).replace("<", "\\u003c")
