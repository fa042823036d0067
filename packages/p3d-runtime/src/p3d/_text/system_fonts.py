"""Finding a font of the system for characters that the bundled fonts lack.

Nothing is read until such a character comes. The files' names then say which to try first, so that few are opened.
"""

import contextlib
import functools
import os
import re
import sys
import unicodedata
from collections.abc import Container
from pathlib import Path

from p3d._text.font import Font
from p3d._text.font_files import REGULAR, font_class, load_font
from p3d_core._errors import AssetError

_EMOJI = re.compile("emoji|seguiemj")
# The sans serif fonts for Chinese, Japanese and Korean on Linux, macOS and Windows.
_CJK = "notosanscjk|sourcehansans|wqy|pingfang|hiraginosans|applesdgothic|msyh|yugoth|malgun"
_CJK_NAMES = ("cjk", "hiragana", "katakana", "hangul", "bopomofo", "ideographic", "fullwidth", "halfwidth")
# Sans serif fonts with many scripts or signs, or the system's own for one script.
_USUAL = re.compile("notosans|segoeui|seguisym|nirmala|leelaw|geeza|kohinoor|thonburi|applesymbols|arial")
_STYLED = re.compile("bold|italic|oblique|light|thin|black|medium|condensed|mono|serif")
# These have a placeholder for every character.
_PLACEHOLDERS = re.compile("lastresort|adobeblank")


def system_font(chars: str, emoji: bool = False) -> Font | None:
    """A font that has all of `chars`. With `emoji`, only fonts of emoji are tried."""
    if sys.platform == "emscripten":
        from p3d._text.canvas_font import canvas_font

        return canvas_font(emoji)
    script = unicodedata.name(chars[0], "unknown").replace("-", " ").split()[0].lower()
    for path in _candidates(None if emoji else _CJK if script in _CJK_NAMES else f"sans{script}|{script}$"):
        for index, codes in enumerate(_characters(path)):
            if all(ord(char) in codes for char in chars):
                with contextlib.suppress(AssetError):
                    return load_font(path, index, REGULAR)
    return None


def font_folders() -> list[str]:
    """`P3D_FONT_PATH` takes the place of the system's own folders."""
    if (given := os.environ.get("P3D_FONT_PATH")) is not None:
        return [folder for folder in given.split(os.pathsep) if folder]
    system = sys.platform
    if system == "win32":
        return [r"%WINDIR%\Fonts", r"%LOCALAPPDATA%\Microsoft\Windows\Fonts"]
    if system == "darwin":
        return ["/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"]
    shared = ["/usr/share", "/usr/local/share", *os.environ.get("XDG_DATA_DIRS", "").split(":")]
    own = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return [*dict.fromkeys(f"{folder.rstrip('/')}/fonts" for folder in (*shared, own) if folder), "~/.fonts"]


@functools.cache
def _files() -> dict[str, str]:
    """The name of each font file, in small letters with no signs, by its path."""
    names = {}
    for folder in font_folders():
        for parent, _, files in os.walk(os.path.expanduser(os.path.expandvars(folder))):  # noqa: PTH111
            for path in (Path(parent, file) for file in files):
                name = re.sub(r"[\W_]|regular", "", path.stem.lower())
                is_font = path.suffix.lower() in (".ttf", ".otf", ".ttc", ".otc")
                if is_font and not _PLACEHOLDERS.search(name) and path.is_file():
                    names[str(path)] = name
    return names


@functools.lru_cache(256)
def _candidates(likely: str | None) -> list[str]:
    """The files in the order to try them: plain styles, then names that match `likely`. `None` is for emoji."""
    names = _files()
    if likely is None:
        found = [path for path, name in names.items() if _EMOJI.search(name)]
        return sorted(found, key=lambda path: ("color" not in names[path], path))
    pattern = re.compile(likely)

    def rank(path: str) -> tuple[bool, bool, bool, bool, str, str]:
        name = names[path]
        unwanted = bool(_EMOJI.search(name)), bool(_STYLED.search(name))
        return *unwanted, not pattern.search(name), not _USUAL.match(name), name, path

    return sorted(names, key=rank)


@functools.cache
def _characters(path: str) -> list[Container[int]]:
    return font_class().characters(path)
