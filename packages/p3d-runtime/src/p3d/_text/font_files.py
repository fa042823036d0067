"""Loading font files, and the fonts that come with p3d."""

import functools
import os
import struct
from importlib.util import find_spec
from pathlib import Path

from p3d._system import file_tracking
from p3d._system.cache import SharedCache
from p3d._system.inputs import protect
from p3d._text.font import Font
from p3d_core._errors import AssetError

# Each package and its file, in the order in which they are tried. After the first, they are there for their signs.
BUNDLED = {
    "fontpkg_noto_sans": "NotoSans[wdth,wght].ttf",
    "fontpkg_inter": "Inter[opsz,wght].ttf",
    "fontpkg_source_sans_3": "SourceSans3[wght].ttf",
    "fontpkg_fira_code": "FiraCode[wght].ttf",
}
# The weight of a font that stands in. The default of many variable fonts is their thinnest.
REGULAR = 400

_loaded: SharedCache[tuple[file_tracking.Stamp, Font]] = SharedCache(64, lambda _: 1)


@functools.cache
def font_class() -> type[Font]:
    if find_spec("uharfbuzz") is None:
        from p3d._text.unshaped_font import UnshapedFont

        return UnshapedFont
    from p3d._text.harfbuzz_font import HarfBuzzFont

    return HarfBuzzFont


@functools.cache
def bundled_font(package: str = "fontpkg_noto_sans") -> Font:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise AssetError(f"can't load a built-in font, since {package} is missing: install p3d again")
    return load_font(str(Path(spec.origin).parent / "files" / BUNDLED[package]), 0, REGULAR)


def load_font(path: str | None, index: int = 0, weight: float | None = None) -> Font:
    """The font at a path, which is read again when another file is there; or the built-in font for `None`."""
    if path is None:
        return bundled_font()
    stamp, known = file_tracking.stamp(path), _loaded.get((path, index, weight))
    if known is not None and stamp in (None, known[0]):
        return known[1]
    try:
        if not Path(path).is_file():
            raise ValueError("there is no such file")
        protect(path)
        _check_tables(path, index)
        font = font_class()(path, index, weight)
    except (OSError, ValueError) as error:
        fix = "font must be the path of a .ttf or .otf file"
        raise AssetError(f"can't load the font {path}: {error} ({fix})") from None
    _loaded.put((path, index, weight), (stamp, font))
    return font


def _check_tables(path: str, index: int) -> None:
    """HarfBuzz would take a file that is cut short for a font with blank glyphs."""
    with Path(path).open("rb") as file:
        try:
            kind, count = struct.unpack(">4sH6x", file.read(12))
            if kind == b"ttcf":
                file.seek(4 * index, os.SEEK_CUR)
                file.seek(int.from_bytes(file.read(4)))
                kind, count = struct.unpack(">4sH6x", file.read(12))
            if kind not in (b"\0\1\0\0", b"OTTO", b"true"):
                raise ValueError("it is not a TrueType or OpenType font")
            ends = map(sum, struct.iter_unpack(">8xII", file.read(16 * count)))
            whole = max(ends, default=0) <= file.seek(0, os.SEEK_END)
        except struct.error:
            whole = False
    if not whole:
        raise ValueError("it is cut short")
