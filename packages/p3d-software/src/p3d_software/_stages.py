"""The compiled kernels, in the groups in which they are loaded. Each has the slowest to compile first."""

from p3d_cpu import Kernel, load_kernels

_FACES = (
    "shade",
    "geometry",
    "packets",
    "light",
    "tiles",
    "texels",
    "clusters",
    "clip",
    "translucency",
    "tile_copy",
)
FACES = {name: f"{name}:{name}" for name in _FACES}
ANTIALIASING = {name: f"antialias:{name}" for name in ("antialias", "antialias_seams")}
PHYSICAL = {
    "read_material": "physical.material:read_material",
    "light_physical": "physical.light:light_physical",
    "shade_physical": "physical.shade:shade_physical",
    "find_taps": "physical.taps:find_taps",
    "sky": "physical.panorama:sky",
    "panorama_light": "physical.panorama:panorama_light",
}
MARKS = {
    "tile_marks": "marks.raster:tile_marks",
    "set_up_marks": "marks.setup:set_up_marks",
    "draw_marks": "marks.raster:draw_marks",
    "tile_copy": FACES["tile_copy"],
}
BILLBOARDS = {
    "blend_billboards": "billboards.raster:blend_billboards",
    "set_up_billboards": "billboards.setup:set_up_billboards",
}
ALL = list((FACES | ANTIALIASING | PHYSICAL | MARKS | BILLBOARDS).values())
"""What a wheel or a frozen program carries."""


def load(group: dict[str, str]) -> dict[str, Kernel]:
    return dict(zip(group, load_kernels("p3d_software._kernels", list(group.values())), strict=True))
