"""A font's name and style in markup."""

import re
from xml.sax.saxutils import quoteattr

from p3d.backend import Text
from p3d_svg._markup import number, writable

_ENDS_CSS_STRING = re.compile(r"['\\\n\r]")
# The first of these that a style's name holds gives its weight.
_WEIGHTS = {
    "thin": 100,
    "extralight": 200,
    "light": 300,
    "medium": 500,
    "semibold": 600,
    "extrabold": 800,
    "bold": 700,
    "black": 900,
}


def font_attributes(text: Text) -> str:
    family = _ENDS_CSS_STRING.sub(lambda found: f"\\{ord(found[0]):x} ", writable(text.family))
    generic = "monospace" if "mono" in family.lower() else "sans-serif"
    families = quoteattr(f"'{family}', {generic}")
    style = re.sub("[ -]", "", text.style.lower())
    weight = next((f' font-weight="{value}"' for name, value in _WEIGHTS.items() if name in style), "")
    slant = next((f' font-style="{name}"' for name in ("italic", "oblique") if name in style), "")
    return f' font-family={families} font-size="{number(text.size, 3)}"{weight}{slant}'
