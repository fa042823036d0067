"""The index.html of a built game."""

import html
import json
from collections.abc import Mapping
from importlib import resources
from string import Template

from p3d_web._shaders import gpu_constants


def index_page(title: str, config: Mapping[str, object], *, playground: bool = False) -> bytes:
    """The page loads `p3d/game.js`, which needs the rest of `page/` beside it, and p3d_web's modules in `p3d/js/`.

    `config` has the `target`, with a script's path from the game's folder; `sizes`, the bytes of each download by
    its path in the site; `modules`, the path of each ES module by its name in Python; and `storage`, the name of
    the database for the game's files.
    """
    page = resources.files("p3d_build") / "page"
    styles = (resources.files("p3d_web") / "page.css", page / "game.css", page / "touch_pad.css")
    text = Template((page / "index.html").read_text("utf-8")).substitute(
        title=html.escape(title),
        link='<a id="playground" href="playground.html">Playground</a>' if playground else "",
        config=html.escape(json.dumps(config)),
        style="\n".join(each.read_text("utf-8") for each in styles),
        gpu=json.dumps(gpu_constants()).replace("</", "<\\/"),
    )
    return text.encode(errors="replace")
