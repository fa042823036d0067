"""MTL materials. One is physically based if it has what only that kind can show, and else keeps Blinn-Phong."""

import math
import re

from p3d._formats.models import texels
from p3d._formats.models.image_maps import ImageMap, Textures, aligned
from p3d._formats.models.imported_material import ImportedMaterial
from p3d._formats.models.imported_mesh import BadModel, Indexed
from p3d._formats.models.obj.mtl import Definition, MapStatement, plain_name, read_mtl
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d_core._geometry.arrays import Bytes
from p3d_core._surface.color import Color

_ROUGH_METAL = ("map_pr", "map_pm")
_CHANNELS = {"r": 0, "g": 1, "b": 2, "m": 3}
# The `Ns` of a material that gives none. Broader highlights are made fainter, or they would bleach the colour.
_USUAL_EXPONENT = 30


class MaterialLibrary:
    def __init__(self, statements: list[str], sidecars: SidecarFiles) -> None:
        """`statements` is what follows each `mtllib`."""
        self._sidecars, self._textures, self._complete = sidecars, Textures(sidecars), bool(statements)
        self._materials: dict[str, Definition] = {}
        for statement in dict.fromkeys(statements):
            # One name with spaces, or several names.
            for name in re.findall(
                r'"[^"]+"|\S.*?\.mtl(?=\s|$)|[^\s#].*', statement.partition(" # ")[0], re.IGNORECASE
            ):
                try:
                    self._materials = dict(reversed(read_mtl(name, sidecars))) | self._materials
                except BadModel as error:
                    sidecars.warn(f'is shown without its materials "{name}", as {error}')
                    self._complete = False

    def material(
        self, name: str | None, uvs: Indexed | None
    ) -> tuple[ImportedMaterial, Indexed | None, Indexed | None]:
        """With the `uvs` and `uvs2` that its maps need."""
        definition = None if name is None else self._materials.get(plain_name(name))
        if definition is None:
            if name and name not in ("(null)", "None", "default") and self._complete:
                self._sidecars.warn(
                    f'is shown without its material "{name}", which no MTL file of it defines'
                )
            return ImportedMaterial(), None, None
        normal, normal_scale = self._normal_map(definition)
        rough, metal = (self._image(definition, definition.map(each), stored=True) for each in _ROUGH_METAL)
        found = {
            "color": self._color_map(definition),
            "emission": self._image(definition, definition.map("map_ke")),
            "normal": normal,
            "metal_rough": self._metal_rough_map(definition, rough, metal),
        }
        maps = {slot: image for slot, image in found.items() if image and uvs}
        mapped = {*maps, *(name for name, image in (("pr", rough), ("pm", metal)) if image and uvs)}
        material, first, second = self._textures.bound(
            _material(definition, mapped, normal_scale), maps, lambda _: uvs.values if uvs else None
        )
        own = [
            None if uvs is None or each is None else Indexed(each, uvs.corners) for each in (first, second)
        ]
        return material, own[0], own[1]

    def _image(
        self, definition: Definition, given: MapStatement | None, stored: bool = False
    ) -> ImageMap | None:
        """`stored` is for a map of numbers, which a colour profile must not change."""
        if (
            not given
            or (pixels := self._sidecars.image(given.name, definition.file.parent, stored=stored)) is None
        ):
            return None
        (su, sv), (ou, ov) = [*given.numbers.get("s", []), 1, 1][:2], [*given.numbers.get("o", []), 0, 0][:2]
        # The file's v runs up the image.
        image = ImageMap(pixels, matrix=(su, 0, ou, 0, sv, 1 - sv - ov))
        return image._replace(wraps=("clamp", "clamp")) if given.words.get("clamp") == "on" else image

    def _color_map(self, definition: Definition) -> ImageMap | None:
        color, mask = (self._image(definition, definition.map(each)) for each in ("map_kd", "map_d"))
        if color and mask and color.pixels is mask.pixels:
            mask = None
        if not (first := color or mask):
            return None

        def make() -> Bytes:
            pixels = color.pixels if color else texels.resized(texels.WHITE, *first.pixels.shape[:2])
            if mask:
                # A mask's alpha counts; or if it has none, its brightness.
                channel = 3 if mask.pixels[..., 3].min() < 255 else 1
                return texels.with_alpha(
                    pixels, texels.resized(mask.pixels[..., channel, None], *pixels.shape[:2])[..., 0]
                )
            # Many 32-bit BMP and TGA files leave their fourth channel at zero.
            return pixels if pixels[..., 3].any() else texels.with_alpha(pixels, 255)

        return first._replace(pixels=self._textures.derived("color", [color, mask], make))

    def _normal_map(self, definition: Definition) -> tuple[ImageMap | None, float]:
        """With its scale. Blender writes a normal map as a bump map, so only the picture tells which it is."""
        given = definition.map("norm", "map_kn", "map_bump", "bump")
        image = self._image(definition, given, stored=True)
        if not (given and image):
            return None, 1
        channel, scale = _channel(given), given.numbers.get("bm", [1])[0]
        if definition.map("norm", "map_kn") or texels.is_normal_map(image.pixels):
            return image, scale
        pixels = self._textures.derived(
            ("bump", channel, scale),
            [image],
            lambda: texels.normals_from_heights(image.pixels, channel, scale),
        )
        return image._replace(pixels=pixels), 1

    def _metal_rough_map(self, definition: Definition, *maps: ImageMap | None) -> ImageMap | None:
        if not any(maps):
            return None
        (first, images), (rough, metal) = (
            aligned(maps),
            (_channel(definition.map(each)) for each in _ROUGH_METAL),
        )

        def make() -> Bytes:
            roughness, metalness = images()
            white = texels.resized(texels.WHITE, *roughness.shape[:2]), 0, None
            return texels.packed(white, (roughness, rough, None), (metalness, metal, None), white)

        return first._replace(pixels=self._textures.derived((rough, metal), maps, make))


def _channel(given: MapStatement | None) -> int:
    """Green stands for the brightness."""
    return _CHANNELS.get(given.words.get("imfchan", ""), 1) if given else 1


def _material(definition: Definition, mapped: set[str], normal_scale: float) -> ImportedMaterial:
    """`mapped` has the slots that have maps, and `pr` and `pm` if those do."""
    diffuse, emitted = definition.levels("kd"), definition.levels("ke") or [0, 0, 0]
    opacity, clearness = definition.levels("d"), definition.levels("tr")
    # Exporters disagree on which way Tr runs, but none intends a material to be invisible.
    alpha = opacity[0] if opacity else 1 - clearness[0] if clearness and clearness[0] < 1 else 1
    if diffuse and max(diffuse) > 2 and all(level.is_integer() for level in diffuse):
        diffuse = [level / 255 for level in diffuse]
    # Exporters write black, or zero, where a map gives the value.
    if "map_kd" in definition.statements and diffuse is not None and not any(diffuse):
        diffuse = None
    if "map_ke" in definition.statements:
        emitted = [0, 0, 0] if "emission" not in mapped else emitted if any(emitted) else [1, 1, 1]
    strength, physical = (
        max(*emitted, 1),
        bool(mapped - {"color"} or definition.statements.keys() & {"pr", "pm"}),
    )
    fields: dict[str, object]
    if any(emitted) and max(emitted) >= max(diffuse or [0]) and not (physical or mapped):
        diffuse, fields = [level / strength for level in emitted], {"glow": strength}
    elif physical or any(emitted):
        fields = {**_metal_and_roughness(definition, mapped), "normal_scale": normal_scale}
        if any(emitted):
            fields |= {
                "emission": Color(*(255 * each / strength for each in emitted)),
                "emission_strength": strength,
            }
    else:
        fields = {**_highlight(definition)}
    color = None if diffuse is None else (min(diffuse[0], 1), min(diffuse[1], 1), min(diffuse[2], 1))
    return ImportedMaterial(color, min(alpha, 1), fields=fields)


def _highlight(definition: Definition) -> dict[str, float]:
    """`Ks` and `Ns`, for Blinn-Phong. Illumination models 0 and 1 have no highlight."""
    exponent, model = definition.hint("ns"), definition.hint("illum")
    exponent = _USUAL_EXPONENT if exponent is None else exponent
    specular = min(definition.hint("ks") or 0, 1) * min(exponent / _USUAL_EXPONENT, 1)
    # Where a map says what shines, most does not.
    if not specular or model in (0, 1) or definition.map("map_ks"):
        return {}
    return {"specular": specular, "roughness": math.sqrt(2 / (exponent + 2))}


def _metal_and_roughness(definition: Definition, mapped: set[str]) -> dict[str, object]:
    roughness, metallic = (max(definition.levels(each) or [], default=None) for each in ("pr", "pm"))
    if "pr" in mapped:
        roughness = roughness or 1
    elif roughness is None:
        # The width of a Blinn-Phong highlight is GGX's alpha, which is the square of the roughness.
        roughness = math.sqrt(_highlight(definition).get("roughness", 1))
    return {"metallic": min(metallic or float("pm" in mapped), 1), "roughness": min(roughness, 1)}
