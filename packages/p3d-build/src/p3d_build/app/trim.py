"""What `p3d build` leaves out, of all that PyInstaller would take."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from p3d_build.app.needs import Needs

# Modules that libraries import, and p3d never calls on. One goes along if the game imports its package.
_UNUSED = [
    *("PIL.AvifImagePlugin", "PIL.ImageTk", "PIL._avif", "PIL._imagingtk", "numpy.f2py", "numpy.testing"),
    *("pygame._freetype", "pygame.camera", "pygame.font", "pygame.freetype", "pygame.ftfont"),
    *("pygame.imageext", "pygame.mixer", "pygame.mixer_music", "pygame._sdl2.mixer", "pygame.sndarray"),
    *("readline", "tkinter", "zstandard.backend_cffi"),
]
# Every Linux desktop has these, and its graphics driver may need newer ones than the maker's computer has.
_DESKTOP_LIBRARIES = re.compile(r"lib(stdc\+\+|gcc_s|X11|Xau|Xdmcp|Xext|bsd|md|mvec)\.so[.\d]*")


def excluded_modules(needs: Needs) -> list[str]:
    """Libraries import whatever they find, as tqdm does IPython, so all that nothing requires is hidden."""
    imports = needs.game.libraries.keys()
    own = {module_name(name).partition(".")[0] for name in needs.game.modules}
    strangers = {
        module for module, names in needs.providers.items() if names.isdisjoint(needs.distributions)
    } - {*own, *sys.stdlib_module_names, "p3d_build"}
    unused = {module for module in _UNUSED if module.partition(".")[0] not in imports}
    if "PIL.AvifImagePlugin" in needs.libraries:
        unused -= {"PIL.AvifImagePlugin", "PIL._avif"}
    if any(not name.startswith("p3d") and name != "numpy" for name in imports & needs.providers.keys()):
        # There is no telling what another library uses.
        unused &= {"readline"}
    return sorted(filter(lambda name: name.replace(".", "_").isidentifier(), strangers | unused))


def module_name(file: str) -> str:
    """Of a module's path in the game's folder."""
    return file.partition(".")[0].removesuffix("/__init__").replace("/", ".")


def trim_for_linux(bundle: Path) -> None:
    for path in list(bundle.iterdir()):
        # A wheel's modules find its libraries without these links, which a zip file would turn into copies.
        spare = path.is_symlink() and path.readlink().parent.suffix == ".libs"
        if spare or _DESKTOP_LIBRARIES.fullmatch(path.name):
            path.unlink()
    # Python's own files may be mostly debugging symbols. Wheels' are left, since `strip` breaks some of them.
    python = [
        *bundle.glob("libpython*"),
        *bundle.glob("python3*/lib-dynload/*"),
        *bundle.glob("lib-dynload/*"),
    ]
    if python and shutil.which("strip"):
        subprocess.run(["strip", "--strip-debug", *python], check=False, capture_output=True)
