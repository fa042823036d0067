"""The body of p3d's hook: all that a program needs, and that PyInstaller can't tell from its imports."""

import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from PyInstaller import log
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, get_hook_config

from p3d._text.font_files import BUNDLED
from p3d_build.app.kernels import kernel_archives
from p3d_build.app.licensing import licence_files
from p3d_build.app.needs import Needs
from p3d_build.game.contents import find_game

# These load a library of their own through ctypes or cffi.
_WITH_LIBRARIES = {"glfw", "lib3mf", "pyoidn"}
_LIBRARY_NAMES = ["*.dll", "*.dylib", "*.so", "*.so.*"]

Files = Iterator[tuple[str, Path]]
"""Each file's path in the bundle, and where it is now."""


def collect(api: Any) -> None:
    """`p3d build` gives the arguments of `find_game` as the hook's option `game`."""
    given = get_hook_config(api, "p3d", "game")
    game = find_game(*given) if given else find_game(api.analysis.inputs[-1])
    needs = Needs(game)
    for name in game.assets:
        log.logger.info("p3d: the program carries %s", name)
    scratch = Path(tempfile.mkdtemp(prefix="p3d-", dir=CONF["workpath"]))
    files = [
        *game.assets.items(),
        # For the launcher, and for the lines of a traceback.
        *(game.modules.items() if given else ()),
        *_fonts(),
        *_entry_points(needs, scratch),
        *((f"p3d_cpu/kernels/{path.name}", path) for path in kernel_archives(needs.backends, scratch)),
        *((f"licenses/{name}", path) for name, path in licence_files(needs.distributions, scratch)),
    ]
    api.add_datas([(str(Path(name)), str(path), "DATA") for name, path in files])

    backends = [plugin.entry.module for plugin in needs.backends]
    api.add_imports("p3d.backend", *BUNDLED, *backends, *needs.libraries)
    packages = {module.partition(".")[0] for module in backends}
    for package in packages | ({"p3d_gpu"} if "p3d-gpu" in needs.distributions else set()):
        # The kernels that a wheel brings are for the maker's processor.
        api.add_datas(collect_data_files(package, excludes=["_kernels/**/*"]))
    for package in _WITH_LIBRARIES & needs.distributions.keys():
        api.add_binaries(collect_dynamic_libs(package, search_patterns=_LIBRARY_NAMES))


def _fonts() -> Files:
    for package, name in BUNDLED.items():
        spec = find_spec(package)
        assert spec is not None and spec.origin is not None
        yield f"{package}/files/{name}", Path(spec.origin).parent / "files" / name


def _entry_points(needs: Needs, scratch: Path) -> Files:
    """Metadata that names only the backends which go along. The installed copy holds the maker's paths."""
    for package in {plugin.package for plugin in needs.backends}:
        entries = [plugin.entry for plugin in needs.backends if plugin.package == package]
        version = entries[0].dist.version if entries[0].dist else "0"
        texts = {
            "METADATA": ["Metadata-Version: 2.1", f"Name: {package}", f"Version: {version}"],
            "entry_points.txt": [
                f"[{entries[0].group}]",
                *(f"{each.name} = {each.value}" for each in entries),
            ],
        }
        folder = scratch / f"{package.replace('-', '_')}-{version}.dist-info"
        folder.mkdir()
        for name, lines in texts.items():
            (folder / name).write_text("\n".join([*lines, ""]), "utf-8")
            yield f"{folder.name}/{name}", folder / name
