"""A model's material, in terms that all formats share."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from p3d_core._surface.texture import Texture


@dataclass(frozen=True, slots=True, eq=False)
class ImportedMaterial:
    color: tuple[float, float, float] | None = None
    """sRGB, from 0 to 1. It multiplies vertex colours and the texture."""
    alpha: float = 1
    texture: Texture | None = None
    two_sided: bool = False
    fields: Mapping[str, object] = field(default_factory=dict)
    """Other fields of `Material`, with its maps."""

    @property
    def textures(self) -> list[Texture]:
        return [each for each in (self.texture, *self.fields.values()) if isinstance(each, Texture)]
