"""Compiling the CPU backends' kernels for every processor that a player may have."""

import pkgutil
from collections.abc import Iterable
from pathlib import Path

from p3d._plugins.discovery import Plugin

_COMPILED = ("p3d_software", "p3d_raytrace")


def kernel_archives(backends: Iterable[Plugin], folder: Path) -> list[Path]:
    """Writes the files for `p3d_cpu._bundled` into `folder`. Only kernels that are not cached are compiled."""
    packages = [plugin.entry.module for plugin in backends if plugin.entry.module in _COMPILED]
    # By name, since p3d-cpu is installed only with those backends.
    bundle = "p3d_cpu._build:bundle_kernels"
    return [path for package in packages for path in pkgutil.resolve_name(bundle)(package, folder)]
