"""Leaving out of a site what its game can't use."""

import re
from importlib.util import find_spec

from p3d._text.font_files import BUNDLED, REGULAR
from p3d_build import cache
from p3d_build.archives import Files

# Tests, stubs, and what serves to compile against a package.
_NEVER_RUN = re.compile(
    r"\.(pyi|pxd|pyx|a|h|c|pc)$|(^|/)py\.typed$"
    r"|^numpy/(.*/)?(tests|_examples|_pyinstaller|f2py|conftest\.py)(/|$)"
    r"|^numpy/_core/_(?!multiarray_)\w+_tests\.|^uharfbuzz/_harfbuzz_test\."
    r"|^p3d/backend/conformance/"
)
# Tools for programmers, and clients of protocols that a page has no sockets for.
_SPARE = (
    *("_pyrepl", "bdb", "doctest", "pdb", "pickletools", "pydoc", "trace", "unittest", "numpy/testing"),
    *("ftplib", "imaplib", "mailbox", "poplib", "smtplib", "wsgiref", "xmlrpc"),
)
_SPARE_FILE = re.compile(rf"({'|'.join(_SPARE)})[./]")
_SPARE_USE = re.compile(
    rf"""(import[ \w,]*|from) ({"|".join(_SPARE)})\b|["']({"|".join(_SPARE)})["'.]"""
    r"|\b(np|numpy)\.testing\b|\bnumpy import .*\btesting\b|\b(help|breakpoint)\(".encode()
)
# p3d draws these at one weight. The licence of Source Sans keeps its name for unchanged copies, so it stays whole.
_MADE_STATIC = ("fontpkg_noto_sans", "fontpkg_inter")


def without_unused(files: Files) -> Files:
    fonts = {f"{package}/files/{name}" for package, name in BUNDLED.items()}
    return {
        name: _static_font(data) if name in fonts and name.startswith(_MADE_STATIC) else data
        for name, data in files.items()
        if not _NEVER_RUN.search(name) and (name in fonts or not re.match(r"fontpkg_\w+/files/", name))
    }


def uses_spare_modules(code: Files) -> bool:
    return any(_SPARE_USE.search(data) for name, data in code.items() if name.endswith((".py", ".pyw")))


def without_spare_modules(files: Files) -> Files:
    return {name: data for name, data in files.items() if not _SPARE_FILE.match(name)}


def _static_font(font: bytes) -> bytes:
    """The one instance of a variable font that p3d draws, with all its glyphs, at a quarter of the size."""
    if not find_spec("uharfbuzz"):
        return font

    def make() -> Files:
        import uharfbuzz as hb

        face, wanted = hb.Face(font), hb.SubsetInput()
        wanted.keep_everything()
        wanted.pin_all_axes_to_default(face)
        wanted.pin_axis_location(face, "wght", REGULAR)
        return {"font": wanted.subset(face).blob.data}

    return cache.cached(f"font-{REGULAR}-{cache.digest({'font': font})}", make)["font"]
