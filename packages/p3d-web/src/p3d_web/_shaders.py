"""The shaders and their layouts, as the page's constant `GPU`."""

from p3d.backend import MESH_ATTRIBUTES, ORTHO_SKY_HALF
from p3d_gpu.depth import LAYER_STEPS, LAYER_SUBPIXELS, WIDEST_SIGNED_RANGE
from p3d_gpu.instances import MATRIX_ATTRIBUTES
from p3d_gpu.layout import BLOCK_BINDINGS, LAYOUTS, MAP_FIELDS
from p3d_gpu.peeling import ENDS, MOST_PEELS, PEEL_TEXELS
from p3d_gpu.shaders import (
    PEEL_UNITS,
    TEXTURE_UNITS,
    fragment_shader,
    sky_shader,
    source,
    vertex_inputs,
    vertex_shader,
)

_PRECISION = "precision highp float;\nprecision highp int;\n"


def gpu_constants() -> dict[str, object]:
    # These two blocks lie one after the other in a plain array.
    draw, pbr = LAYOUTS["Draw"], LAYOUTS["PbrMaterial"]
    types, offsets = (
        draw.types | pbr.types,
        draw.offsets | {name: draw.size + at for name, at in pbr.offsets.items()},
    )
    header = [
        _PRECISION,
        # P3D_FLAT_VARYINGS is left out: Direct3D and Metal take a flat value from another corner, and emulating
        # OpenGL's rule is expensive. The mip level is computed because each driver rounds it in its own way.
        "#define P3D_EXACT_MIP_LEVEL",
        # One call sets a plain array, which is cheaper in WebGL than refilling a buffer for each draw.
        "#define P3D_DRAW_ARRAY",
        f"#ifdef P3D_PBR\nuniform vec4 p3d_draw[{(draw.size + pbr.size) // 4}];",
        f"#else\nuniform vec4 p3d_draw[{draw.size // 4}];\n#endif",
        *(f"#define p3d_{name} {_from_array(types[name], at)}" for name, at in offsets.items()),
    ]
    return {
        "shaders": {
            "surface": ["\n".join([*header, stage]) for stage in (vertex_shader(), fragment_shader())],
            "quad": [_PRECISION + source(name) for name in ("quad.vert", "quad.frag")],
            "sky": [_PRECISION + each for each in (source("quad.vert"), sky_shader())],
        },
        "layouts": {name: {"offsets": each.offsets, "size": each.size} for name, each in LAYOUTS.items()},
        "blockBindings": {
            name: binding for name, binding in BLOCK_BINDINGS.items() if name not in ("Draw", "PbrMaterial")
        },
        "textureUnits": TEXTURE_UNITS,
        "mapOffsets": [offsets[field] for field in MAP_FIELDS.values()],
        "orthoSkyHalf": ORTHO_SKY_HALF,
        "vertexInputs": vertex_inputs(),
        "meshAttributes": {"positions": 3, **MESH_ATTRIBUTES},
        "matrixAttributes": MATRIX_ATTRIBUTES,
        "depth": {
            "layerSteps": LAYER_STEPS,
            "layerSubpixels": LAYER_SUBPIXELS,
            "widestSignedRange": WIDEST_SIGNED_RANGE,
        },
        "peeling": {"most": MOST_PEELS, "texels": PEEL_TEXELS, "ends": ENDS, "units": PEEL_UNITS},
    }


def _from_array(kind: str, offset: int) -> str:
    """The GLSL that reads a value of this type from `p3d_draw`."""
    if struct := LAYOUTS.get(kind):
        fields = (_from_array(struct.types[name], offset + at) for name, at in struct.offsets.items())
        return f"p3d_{kind}({', '.join(fields)})"
    if kind.startswith("mat"):
        columns = (_from_array(f"vec{kind[-1]}", offset + 4 * k) for k in range(int(kind[3])))
        return f"{kind}({', '.join(columns)})"
    width = 1 if kind == "float" else int(kind[-1])
    return f"p3d_draw[{offset // 4}].{'xyzw'[offset % 4 :][:width]}"
