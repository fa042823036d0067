"""The statements of MTL files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from p3d._formats.models.imported_mesh import BadModel
from p3d._formats.models.number_parser import plain_lines
from p3d._formats.models.sidecar_files import SidecarFiles
from p3d._formats.models.truncation import lacks_decimals

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
_OPTION = re.compile(
    rf"-(?P<name>[ost]|mm|bm)(?P<numbers>(?:\s+{_NUMBER}(?=\s)){{1,3}})\s+"
    r"|-(?P<other>blendu|blendv|bm|boost|cc|clamp|imfchan|texres|type|colorspace)\s+(?P<word>\S+)\s+",
    re.IGNORECASE,
)
_MAP_KEYWORD = re.compile(r"map_\w+|bump|decal|disp|norm|refl", re.IGNORECASE)


@dataclass
class MapStatement:
    name: str
    numbers: dict[str, list[float]] = field(default_factory=dict)
    words: dict[str, str] = field(default_factory=dict)
    """The options that have numbers, and the others."""


@dataclass(eq=False)
class Definition:
    """What follows one `newmtl`."""

    file: Path
    statements: dict[str, tuple[int, str]] = field(default_factory=dict)
    """By keyword in lower case, the line number and the text after the keyword."""

    def levels(self, keyword: str) -> list[float] | None:
        """Three numbers. One stands for three."""
        line, rest = self.statements.get(keyword, (0, ""))
        words = [word for word in rest.partition("#")[0].split() if word not in ("-halo", "xyz")]
        if not words or words[0] == "spectral":
            return None
        if not all(re.fullmatch(_NUMBER, word, re.IGNORECASE) for word in words):
            cause = "has a decimal comma: export it with decimal points" if "," in rest else "is not a number"
            raise BadModel(f"in {self.file.name}, line {line}: {rest[:40]!r} {cause}")
        if len(words) == 2 and keyword in ("kd", "ke"):
            raise BadModel(f"in {self.file.name}, line {line}: a colour needs 1 or 3 numbers, not 2")
        return [min(max(float(word), 0.0), 1e6) for word in (words if len(words) >= 3 else words[:1] * 3)[:3]]

    def hint(self, keyword: str) -> float | None:
        """The largest number of a statement that the model can do without, so that a damaged one is passed over."""
        try:
            return max(self.levels(keyword) or [], default=None)
        except BadModel:
            return None

    def map(self, *keywords: str) -> MapStatement | None:
        """The first of these statements that names a file."""
        found = (_map_statement(self.statements[each][1]) for each in keywords if each in self.statements)
        return next((each for each in found if each.name.strip(" .")), None)


def read_mtl(name: str, sidecars: SidecarFiles) -> list[tuple[str, Definition]]:
    """Each material, with its `plain_name`."""
    file = sidecars.find(name)
    text = plain_lines(sidecars.read(file), "MTL")
    if _looks_cut(text):
        sidecars.warn(f'has materials "{name}" that may be cut short, and their last colour wrong')
    definition, found = Definition(file), []
    for line, statement in enumerate(text.decode(errors="surrogateescape").split("\n")[:-1], 1):
        keyword, rest = [*statement.split(None, 1), "", ""][:2]
        if keyword.lower() == "newmtl":
            found.append((plain_name(rest), definition := Definition(file)))
        if rest:
            definition.statements[keyword.lower()] = line, rest.strip()
        if _MAP_KEYWORD.fullmatch(keyword):
            image = _map_statement(rest.strip()).name
            sidecars.protect({image, image.partition(" -")[0]}, file.parent)
    return found


def plain_name(name: str) -> str:
    return " ".join(name.partition(" # ")[0].strip().strip('"').split())


def _map_statement(text: str) -> MapStatement:
    found = MapStatement("")

    def after_options(rest: str) -> str:
        while option := _OPTION.match(rest):
            if option["name"]:
                values = [min(max(float(word), -1e9), 1e9) for word in option["numbers"].split()]
                found.numbers[option["name"].lower()] = values
            else:
                found.words[option["other"].lower()] = option["word"].lower()
            rest = rest[option.end() :]
        return rest

    found.name = after_options(text.partition(" # ")[0])
    # Some exporters write the options after the name.
    name, dash, options = found.name.partition(" -")
    if dash and not after_options(f"-{options} "):
        found.name = name.rstrip()
    return found


def _looks_cut(text: bytes) -> bool:
    """Whether the text ends in a colour whose blue has fewer decimals than its red and green."""
    last = re.fullmatch(rb"K[de] +(\S+) +(\S+) +([\d.]+)\n", text[text.rfind(b"\n", 0, -1) + 1 :])
    return last is not None and lacks_decimals(last[3], [last[1], last[2]])
