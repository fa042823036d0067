"""Numbers, colours and shared definitions, as SVG writes them."""

import base64
import hashlib
import io
from collections.abc import Callable, Sequence

from PIL import Image

from p3d.backend import Bitmap


def number(x: float, places: int = 2) -> str:
    """`x` rounded to `places` decimals, with no zeros at its end and no minus on a zero."""
    text = f"{x:.{places}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def paint(rgb: Sequence[float]) -> str:
    """`#rrggbb` for red, green and blue from 0 to 1."""
    return "#" + bytes([0 if x < 0 else 255 if x > 1 else int(x * 255 + 0.5) for x in rgb[:3]]).hex()


class Definitions:
    """The contents of `<defs>`, each stored once.

    Ids come from content, so pictures that are inlined in one web page share an id only where it means the same.
    """

    def __init__(self) -> None:
        self._markup: dict[str, str] = {}
        self._images: dict[str, str] = {}

    def define(self, markup_for_id: Callable[[str], str]) -> str:
        """Keep the element that `markup_for_id(id)` writes, and return its id."""
        name = "p" + hashlib.blake2b(markup_for_id("").encode(), digest_size=5).hexdigest()
        if name not in self._markup:
            self._markup[name] = markup_for_id(name)
        return name

    def image(self, bitmap: Bitmap) -> str:
        """The id of an `<image>` of the bitmap, one unit to a pixel. Use it with `<use xlink:href="#id">`."""
        if bitmap.key not in self._images:
            height, width = bitmap.pixels.shape[:2]
            file = io.BytesIO()
            Image.fromarray(bitmap.pixels[..., :3] if bitmap.opacity == "opaque" else bitmap.pixels).save(
                file, "PNG"
            )
            address = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
            self._images[bitmap.key] = self.define(
                lambda name: f'<image id="{name}" width="{width}" height="{height}" xlink:href="{address}"/>'
            )
        return self._images[bitmap.key]

    def elements(self) -> list[str]:
        """Everything that was defined, in the order of first use."""
        return list(self._markup.values())
