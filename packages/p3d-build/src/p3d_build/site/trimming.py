"""Leaving out of a site what its game can't use."""

import re
from collections.abc import Iterable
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
# Modules that neither p3d nor the rest of a site imports as a game plays.
_SPARE = (
    # Tools for programmers.
    *(
        "_pyrepl",
        "bdb",
        "cProfile",
        "doctest",
        "optparse",
        "pdb",
        "pickletools",
        "profile",
        "pstats",
        "pydoc",
    ),
    *("trace", "unittest", "logging/config", "logging/handlers", "numpy/testing", "numpy/linalg/lapack_lite"),
    *("numpy/ma/testutils", "numpy/matlib"),
    # A page has no sockets and no processes.
    *("ftplib", "imaplib", "poplib", "smtplib", "socketserver", "wsgiref", "xmlrpc", "multiprocessing"),
    *(
        "http/cookiejar",
        "http/cookies",
        "http/server",
        "concurrent/futures/process",
        "concurrent/interpreters",
    ),
    "concurrent/futures/interpreter",
    # Formats.
    *(
        "configparser",
        "email/mime",
        "html/parser",
        "mailbox",
        "plistlib",
        "sqlite3",
        "tarfile",
        "tomllib",
        "xml",
    ),
    # Other systems' code, and twins in Python of modules that are compiled.
    *("asyncio/windows_events", "asyncio/windows_utils", "ctypes/macholib", "_pydatetime", "_pyio"),
    *("platformdirs/android", "platformdirs/macos", "platformdirs/windows"),
)
_SPARE_FILE = re.compile(rf"({'|'.join(_SPARE)})[./]")
_SPARE_PACKAGES = {name.partition("/")[0] for name in _SPARE} - {"numpy", "platformdirs"}
# What reaches one of them with no import of its package.
_SPARE_USE = re.compile(
    rb"\b(np|numpy)\.testing\b|\bnumpy import [^\n]*\btesting\b|lapack_lite|matlib|testutils|\b(help|breakpoint)\("
    rb"|import_module|__import__|_archive\("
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


def uses_spare_modules(imports: Iterable[str], code: Files) -> bool:
    """They import each other, so a game that may use one gets them all."""
    modules = (data for name, data in code.items() if name.lower().endswith((".py", ".pyw")))
    return not _SPARE_PACKAGES.isdisjoint(imports) or any(map(_SPARE_USE.search, modules))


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
