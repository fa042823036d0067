"""Which of the installed backends, libraries and distributions a game's program gets."""

import contextlib
import re
from collections.abc import Iterable
from functools import cached_property
from importlib import metadata
from importlib.util import find_spec

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from p3d._plugins.discovery import Plugin, plugins
from p3d_build.game.contents import Game

# No backend of these is chosen for a window unasked, so each goes along only if a string in the game asks for it.
_ASKED_FOR = {"raytrace": "raytrace", "svg": r"svg|.*\.svg", "web": r"web|.*\.html"}
# Large libraries that are imported when a file needs them: its suffix, or a word in a glTF file's JSON.
_BY_SUFFIX = {"OpenEXR": ".exr", "lib3mf": ".3mf", "imageio_ffmpeg": ".mp4", "PIL.AvifImagePlugin": ".avif"}
_BY_EXTENSION = {"DracoPy": b"KHR_draco_mesh_compression", "meshopt": b"_meshopt_compression"}
_COMPILERS = {"numba", "llvmlite"}


class Needs:
    def __init__(self, game: Game) -> None:
        self.game = game
        self._code = "\n".join(path.read_text("utf-8", "replace") for path in game.modules.values())

    @cached_property
    def backends(self) -> list[Plugin]:
        return [
            plugin
            for plugin in plugins()
            if not plugin.taken_by and (plugin.name not in _ASKED_FOR or self._says(_ASKED_FOR[plugin.name]))
        ]

    @cached_property
    def libraries(self) -> list[str]:
        """The optional modules that p3d would import for this game, as far as they are installed."""
        suffixes = {path.suffix.lower() for path in self.game.assets.values()}
        wanted = {
            module
            for module, suffix in _BY_SUFFIX.items()
            if suffix in suffixes or self._says(f".*{re.escape(suffix)}")
        }
        for path in self.game.assets.values():
            if path.suffix.lower() in (".gltf", ".glb"):
                data = path.read_bytes()
                wanted |= {module for module, word in _BY_EXTENSION.items() if word in data}
        names = {plugin.name for plugin in self.backends}
        if "raytrace" in names and "denoise" in self._code:
            wanted.add("pyoidn")
        if "svg" in names:
            wanted.add("resvg_py")
        if not find_spec("uharfbuzz"):
            wanted.add("fontTools")
        if find_spec("miniaudio"):
            # Its compiled part imports the second.
            wanted |= {"miniaudio", "_cffi_backend"}
        return sorted(filter(find_spec, wanted))

    @cached_property
    def providers(self) -> dict[str, set[str]]:
        """The installed distributions that have each top-level module."""
        found = {
            module: {str(canonicalize_name(name)) for name in names}
            for module, names in metadata.packages_distributions().items()
        }
        # An editable install lists no modules.
        for module in self.game.libraries.keys() - found.keys():
            if module.startswith("p3d_"):
                found[module] = {canonicalize_name(module)}
        return found

    @cached_property
    def distributions(self) -> dict[str, metadata.Distribution]:
        """All that the program may take modules from. The game's own libraries come with their extras."""

        def providing(modules: Iterable[str]) -> set[str]:
            return {name for module in modules for name in self.providers.get(module.partition(".")[0], ())}

        imported = providing(self.game.libraries)
        own = {name for name in imported if name.startswith("p3d-")}
        own |= {"p3d-runtime", *(plugin.package for plugin in self.backends), *providing(self.libraries)}
        return _required(own, _COMPILERS, extras=False) | _required(imported - own, set(), extras=True)

    def _says(self, pattern: str) -> bool:
        return bool(re.search(f"""["']({pattern})["']""", self._code, re.IGNORECASE))


def _required(names: Iterable[str], without: set[str], *, extras: bool) -> dict[str, metadata.Distribution]:
    """Those that are installed of these distributions and, in turn, of their requirements."""
    found: dict[str, metadata.Distribution] = {}
    waiting = [(name, extras) for name in names]
    while waiting:
        name, with_extras = waiting.pop(0)
        if (name := canonicalize_name(name)) in found or name in without:
            continue
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[name] = distribution = metadata.distribution(name)
            offered = distribution.metadata.get_all("Provides-Extra", []) if with_extras else []
            for requirement in map(Requirement, distribution.requires or ()):
                marker = requirement.marker
                if not marker or any(marker.evaluate({"extra": extra}) for extra in ["", *offered]):
                    waiting.append((requirement.name, bool(requirement.extras)))
    return found
