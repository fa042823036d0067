"""The compiled kernels."""

import functools

from p3d_cpu import Kernel, load_kernels
from p3d_raytrace._kernels import layout

# Each function's module, the slowest to compile first.
_MODULES = {
    "shade_paths": "paths",
    "shade_whitted": "whitted",
    "stream_hits": "traverse.stream",
    "stream_shadows": "traverse.stream",
    "packet": "traverse.packet",
    "traverse": "traverse.dispatch",
    "describe": "surfaces",
    "layered_hit": "traverse.single",
    "closest_hit": "traverse.single",
    "shadow": "traverse.single",
    "transmit": "transmission",
    "trace": "tiles",
    "build_level": "bvh_build",
    "sample_emitters": "surfaces",
    "fill_tree": "bvh_build",
    "measure_triangles": "bvh_build",
}
_PLAIN = {name: f"{module}:{name}" for name, module in _MODULES.items()}
# What a view with physically based surfaces or a panorama uses beside those, or in their place.
_PBR_MAPS = {"describe_pbr": "pbr.maps:describe_pbr", "transmit": "pbr.maps:transmit_pbr"}
_PBR_PATHS = {"shade": "pbr.paths:shade_pbr_paths", **_PBR_MAPS, "tone_tile": "pbr.paths:tone_tile"}
_PBR_WHITTED = {"shade": "pbr.whitted:shade_pbr_whitted", **_PBR_MAPS}
ALL = list(dict.fromkeys([*_PBR_PATHS.values(), *_PBR_WHITTED.values(), *_PLAIN.values()]))
"""What a wheel or a frozen program carries."""


def _load(names: dict[str, str]) -> dict[str, Kernel]:
    return dict(zip(names, load_kernels("p3d_raytrace._kernels", list(names.values())), strict=True))


@functools.cache
def kernels() -> dict[str, Kernel]:
    return _load(_PLAIN)


@functools.cache
def stage_addresses(paths: bool, pbr: bool) -> dict[str, int]:
    """Values for a `layout.View`. The stages for `pbr` are loaded when a view first needs them."""
    stages = kernels() | {"shade": kernels()["shade_paths" if paths else "shade_whitted"]}
    if pbr:
        stages |= {"plain_transmit": stages["transmit"], **_load(_PBR_PATHS if paths else _PBR_WHITTED)}
    return {name: stage.address for name, stage in stages.items() if name in layout.View.offsets}
