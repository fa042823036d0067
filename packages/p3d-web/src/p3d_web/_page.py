"""One self-contained HTML page, with the package's modules and shaders inside it."""

import base64
import functools
import hashlib
import html
import json
import posixpath
import re
from importlib import resources
from string import Template

from p3d_web._shaders import gpu_constants

_FILES = resources.files("p3d_web")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[\w./]+)";$', re.M)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.M)


def live_page(*, headless: bool = False) -> bytes:
    """It serves for any window, whose title and settings come over the socket."""
    return page("live.js", "p3d", {"headless": headless, "samples": 0}, live=True)


def page(
    module: str, title: str, settings: dict[str, object], scene: bytes = b"", *, live: bool = False
) -> bytes:
    """A page that runs a module. Its policy lets it run nothing else, and load nothing at all.

    A `live` one may connect to the server that it came from, and play the music that it is sent.
    """
    first, script = _text("js/truncation.js"), _script(module)
    digests = (base64.b64encode(hashlib.sha256(each.encode()).digest()).decode() for each in (first, script))
    scripts = " ".join(f"'sha256-{digest}'" for digest in digests)
    policy = f"default-src 'none'; script-src {scripts}; style-src 'unsafe-inline'; img-src data:"
    return (
        Template(_text("page.html"))
        .substitute(
            policy=policy + "; connect-src 'self'; media-src blob:" * live,
            title=html.escape(title),
            style=_text("page.css"),
            settings=html.escape(json.dumps(settings)),
            scene=base64.b64encode(scene).decode(),
            first=first,
            script=script,
        )
        .encode(errors="replace")
    )


def _text(path: str) -> str:
    return _FILES.joinpath(*path.split("/")).read_text("utf-8")


@functools.cache
def _script(module: str) -> str:
    """The module and those that it imports, each in a function of its own, since a file can import no other."""
    linked: dict[str, str] = {}

    def link(name: str) -> None:
        def imported(statement: re.Match[str]) -> str:
            other = posixpath.normpath(posixpath.join(posixpath.dirname(name), statement[2]))
            if other not in linked:
                link(other)
            return f'const {statement[1]} = modules["{other}"];'

        source = _text(f"js/{name}")
        names = ", ".join(exported for _, exported in _EXPORT.findall(source))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(imported, source))
        linked[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {names} }};\n}})();\n'

    link(module)
    return f"const modules = {{}};\nconst GPU = {json.dumps(gpu_constants())};\n" + "".join(linked.values())
