"""A view's panorama as the kernels read it, with the tables that sample it by importance."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Environment, Residency
from p3d_cpu.environment import pack_environment
from p3d_cpu.records import address
from p3d_cpu.uploads import in_range
from p3d_raytrace._kernels import layout

# Only the light above this many times the mean is sampled, since the BSDF's own samples find the rest. That is MIS
# compensation (Karlík and others, 2019). The tables start a little lower, as the kernels' texels are rounded.
_SAMPLED_ABOVE, _TABULATED_ABOVE = 1.05, 1.04
# What is this many times as bright as the mean is small, and counts as a sun.
_SUN_ABOVE = 30


@dataclass(frozen=True, slots=True)
class Sky:
    fields: dict[str, Any]
    """Values for a `layout.View`."""
    arrays: list[Any] = field(compare=False)
    """What they point into."""


class _Tables(NamedTuple):
    """The arrays of `layout.SkySampler`, the mean brightness, and the integral of what is sampled."""

    rows: NDArray[np.float32]
    columns: NDArray[np.float32]
    mean: float
    total: float


def sky_of(environment: Environment | None, held: Residency, paths: bool, reflected: bool) -> Sky:
    """`reflected` says whether the view has physically based surfaces."""
    if environment is None:
        return Sky({}, [])
    record, arrays = pack_environment(
        environment, held, pixels=paths or environment.show, reflections=reflected and not paths
    )
    fields: dict[str, Any] = {"environment": record, "panorama_lights_all": not environment.implied}
    if paths:
        panorama, strength = environment.panorama, environment.strength
        tables = held.get((panorama.key, "tables"), lambda: _tabulate(panorama.pixels))
        arrays.append(tables)
        fields["sky"] = layout.SkySampler.pack(
            rows=address(tables.rows),
            columns=address(tables.columns),
            sampled_above=in_range(_SAMPLED_ABOVE * tables.mean * strength),
            sun_above=in_range(_SUN_ABOVE * tables.mean * strength),
            density=in_range(1 / (tables.total * strength)) if tables.total * strength else 0,
        )
    return Sky(fields, arrays)


def _tabulate(pixels: NDArray[np.float32]) -> tuple[_Tables, int]:
    height, width = pixels.shape[:2]
    areas = -np.diff(np.cos(np.linspace(0, np.pi, height + 1))) * 2 * np.pi / width
    brightness = np.maximum(np.maximum(pixels[..., 0], pixels[..., 1]), pixels[..., 2])
    mean = float(brightness.sum(axis=1, dtype=np.float64) @ areas) / (4 * np.pi)
    excess = np.maximum(brightness - np.float32(in_range(_TABULATED_ABOVE * mean)), 0)
    running = excess.cumsum(axis=1, dtype=np.float64)
    columns, rows = np.zeros((height, width + 1), np.float32), np.append(0, (running[:, -1] * areas).cumsum())
    np.divide(running, running[:, -1:], columns[:, 1:], where=running[:, -1:] > 0, casting="same_kind")
    total = float(rows[-1])
    return _Tables((rows / (total or 1)).astype(np.float32), columns, mean, total), columns.nbytes
