"""Numbers, colours and shared definitions, as SVG writes them."""

import base64
import hashlib
import io
import re
from collections.abc import Sequence

from PIL import Image

from p3d.backend import Bitmap

# XML 1.0 has no way to write these, not even as character references.
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def number(x: float, places: int = 2) -> str:
    """`x` rounded to `places` decimals, with no zeros at its end and no minus on a zero."""
    text = f"{x:.{places}f}".rstrip("0").rstrip(".")
    return "0" if text == "-0" else text


def paint(rgb: Sequence[float]) -> str:
    """`#rrggbb` for red, green and blue from 0 to 1."""
    return "#" + bytes([0 if x < 0 else 255 if x > 1 else int(x * 255 + 0.5) for x in rgb[:3]]).hex()


def transform(matrix: Sequence[float]) -> str:
    """The `transform` attribute, with a space before it, for a matrix that is written row by row."""
    a, b, x, c, d, y = matrix
    linear = " ".join(number(each, 6) for each in (a, c, b, d))
    move = f"{number(x)} {number(y)}"
    return (
        f' transform="translate({move})"' if linear == "1 0 0 1" else f' transform="matrix({linear} {move})"'
    )


def colored(color: Sequence[float], part: str = "fill") -> str:
    """The attributes, with a space before them, that paint the fill or the stroke in RGBA."""
    return f' {part}="{paint(color)}"' + (f' {part}-opacity="{number(color[3], 3)}"' if color[3] < 1 else "")


def writable(text: str) -> str:
    return _NOT_XML.sub("\N{REPLACEMENT CHARACTER}", text)


class Definitions:
    """The contents of `<defs>`, each stored once.

    Ids come from content, so pictures that are inlined in one web page share an id only where it means the same.
    """

    def __init__(self) -> None:
        self._markup: dict[str, str] = {}
        self._images: dict[str, str] = {}

    def define(self, element: str) -> str:
        """Keep an element whose first attribute is `id=""`, fill that in, and return the id."""
        name = "p" + hashlib.blake2b(element.encode(), digest_size=5).hexdigest()
        if name not in self._markup:
            self._markup[name] = element.replace('id=""', f'id="{name}"', 1)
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
                f'<image id="" width="{width}" height="{height}" xlink:href="{address}"/>'
            )
        return self._images[bitmap.key]

    def elements(self) -> list[str]:
        """Everything that was defined, in the order of first use."""
        return list(self._markup.values())
