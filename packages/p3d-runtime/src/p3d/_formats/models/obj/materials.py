"""MTL files. Of a material, p3d shows the diffuse colour and map, the opacity and its map, and emission."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from p3d._formats.models.imported_material import ImportedMaterial, with_alpha
from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import plain_lines
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d._formats.models.truncation import lacks_decimals
from p3d_core._geometry.arrays import Bytes

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?P<name>[ost]|mm)(?P<numbers>(?:\s+{_NUMBER}(?=\s)){{1,3}})\s+"
    r"|-(?P<other>blendu|blendv|bm|boost|cc|clamp|imfchan|texres|type|colorspace)\s+(?P<word>\S+)\s+",
    re.IGNORECASE,
)
_MAP_KEYWORD = re.compile(r"map_\w+|bump|decal|disp|norm|refl", re.IGNORECASE)


@dataclass
class _Definition:
    file: Path
    statements: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By keyword, the line number and the text after the keyword."""


class MaterialLibrary:
    def __init__(self, statements: list[str], sidecars: SidecarFiles) -> None:
        """`statements` is what follows each `mtllib`."""
        self._sidecars, self._complete = sidecars, bool(statements)
        self._materials: dict[str, _Definition] = {}
        for statement in dict.fromkeys(statements):
            # One name with spaces, or several names.
            for name in re.findall(
                r'"[^"]+"|\S.*?\.mtl(?=\s|$)|[^\s#].*', statement.partition(" # ")[0], re.IGNORECASE
            ):
                self._read(name)

    def material(self, name: str | None) -> ImportedMaterial:
        definition = None if name is None else self._materials.get(_plain(name))
        if definition is None:
            if name and name not in ("(null)", "None", "default") and self._complete:
                self._sidecars.warn(
                    f'is shown without its material "{name}", which no MTL file of it defines'
                )
            return ImportedMaterial()
        diffuse, emitted = self._levels(definition, "kd"), self._levels(definition, "ke")
        opacity, clearness = self._levels(definition, "d"), self._levels(definition, "tr")
        # Exporters disagree on which way Tr runs, but none intends a material to be invisible.
        alpha = opacity[0] if opacity else 1 - clearness[0] if clearness and clearness[0] < 1 else 1
        pixels, options = self._map(definition, "map_kd")
        mask = self._map(definition, "map_d")[0]
        if pixels is not None and not pixels[..., 3].any():
            # Many 32-bit BMP and TGA files leave their fourth channel at zero.
            pixels, mask = pixels | np.array([0, 0, 0, 255], np.uint8), None if mask is pixels else mask
        if diffuse and max(diffuse) > 2 and all(level.is_integer() for level in diffuse):
            diffuse = [level / 255 for level in diffuse]
        # Maya writes black where a map gives the colour.
        if "map_kd" in definition.statements and diffuse is not None and not any(diffuse):
            diffuse = None
        # A map of emission lights only some places, and a face glows all over or not at all.
        glow = max(emitted or [0]) if pixels is None and "map_ke" not in definition.statements else 0
        if emitted and glow >= max(diffuse or [0]) and glow:
            diffuse = [level / max(glow, 1) for level in emitted]
        else:
            glow = 0
        (su, sv), (ou, ov) = [*options.get("s", []), 1, 1][:2], [*options.get("o", []), 0, 0][:2]
        return ImportedMaterial(
            None if diffuse is None else (min(diffuse[0], 1), min(diffuse[1], 1), min(diffuse[2], 1)),
            min(alpha, 1),
            pixels if mask is None else with_alpha(pixels, mask),
            # The file's v runs up the image.
            np.array([(su, 0, ou), (0, sv, 1 - sv - ov)], float) if options.keys() & {"s", "o"} else None,
            repeat=False if "clamp" in options else None,
            glow=glow and max(glow, 1),
        )

    def _read(self, name: str) -> None:
        try:
            file = self._sidecars.find(name)
            text = plain_lines(self._sidecars.read(file), "MTL")
        except BadModel as error:
            self._sidecars.warn(f'is shown without its materials "{name}", as {error}')
            self._complete = False
            return
        lines = text.decode(errors="surrogateescape").split("\n")[:-1]
        if _looks_cut(text):
            self._sidecars.warn(f'has materials "{name}" that may be cut short, and their last colour wrong')
        definition = _Definition(file)
        for line, statement in enumerate(lines, 1):
            keyword, rest = [*statement.split(None, 1), "", ""][:2]
            if keyword.lower() == "newmtl":
                definition = _Definition(file)
                self._materials.setdefault(_plain(rest), definition)
            if rest:
                definition.statements[keyword.lower()] = line, rest.strip()
            if _MAP_KEYWORD.fullmatch(keyword):
                image = _split_options(rest.strip())[0]
                # Some exporters write the options after the name.
                self._sidecars.protect({image, image.partition(" -")[0]}, file.parent)

    def _levels(self, definition: _Definition, keyword: str) -> list[float] | None:
        line, rest = definition.statements.get(keyword, (0, ""))
        words = [word for word in rest.partition("#")[0].split() if word not in ("-halo", "xyz")]
        if not words or words[0] == "spectral":
            return None
        if not all(re.fullmatch(_NUMBER, word, re.IGNORECASE) for word in words):
            cause = "has a decimal comma: export it with decimal points" if "," in rest else "is not a number"
            raise BadModel(f"in {definition.file.name}, line {line}: {rest[:40]!r} {cause}")
        if len(words) == 2 and keyword in ("kd", "ke"):
            raise BadModel(f"in {definition.file.name}, line {line}: a colour needs 1 or 3 numbers, not 2")
        return [min(max(float(word), 0.0), 1e6) for word in (words if len(words) >= 3 else words[:1] * 3)[:3]]

    def _map(self, definition: _Definition, keyword: str) -> tuple[Bytes | None, dict[str, list[float]]]:
        name, options = _split_options(definition.statements.get(keyword, (0, ""))[1])
        return self._sidecars.image(name, definition.file.parent) if name.strip(" .") else None, options


def _split_options(statement: str) -> tuple[str, dict[str, list[float]]]:
    """The file name and the options of a map statement."""
    rest, options = statement.partition(" # ")[0], dict[str, list[float]]()
    while option := _OPTION.match(rest):
        if option["name"]:
            options[option["name"].lower()] = [
                min(max(float(word), -1e9), 1e9) for word in option["numbers"].split()
            ]
        elif (option["other"].lower(), option["word"].lower()) == ("clamp", "on"):
            options["clamp"] = []
        rest = rest[option.end() :]
    return rest, options


def _looks_cut(text: bytes) -> bool:
    """Whether the text ends in a colour whose blue has fewer decimals than its red and green."""
    last = re.fullmatch(rb"K[de] +(\S+) +(\S+) +([\d.]+)\n", text[text.rfind(b"\n", 0, -1) + 1 :])
    return last is not None and lacks_decimals(last[3], [last[1], last[2]])


def _plain(name: str) -> str:
    return " ".join(name.partition(" # ")[0].strip().strip('"').split())
