"""Compiling the CPU backends' kernels for every processor that a player may have."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from p3d._plugins.discovery import Plugin

_COMPILED = ("p3d_software", "p3d_raytrace")


def kernel_archives(backends: Iterable[Plugin], folder: Path) -> list[Path]:
    """Writes the files for `p3d_cpu._bundled` into `folder`. Only kernels that are not cached are compiled."""
    packages = [plugin.entry.module for plugin in backends if plugin.entry.module in _COMPILED]
    if not packages:
        return []
    # Those backends bring p3d-cpu.
    from p3d_cpu._build import all_kernels
    from p3d_cpu._bundled import archive_name, players_processors
    from p3d_cpu._machine import processor

    paths = []
    for package in packages:
        for cpu in players_processors(processor()[0]):
            paths.append(folder / archive_name(f"{package}._kernels", cpu))
            with zipfile.ZipFile(paths[-1], "w", zipfile.ZIP_DEFLATED) as archive:
                for name, code in all_kernels(package, cpu).items():
                    archive.writestr(name, code)
    return paths
