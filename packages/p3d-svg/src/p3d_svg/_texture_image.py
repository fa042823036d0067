"""The embedded image that the patches of a textured face sample."""

import math
from typing import NamedTuple

from p3d_svg._edges import Array
from p3d_svg._markup import paint


class TextureImage(NamedTuple):
    """An image, a cell of an atlas or another camera's picture, in `<defs>`."""

    name: str
    size: Array
    margin: int
    """Texels added all round, which continue it as the sampler does."""
    pixels: Array | None = None

    def part(self, texels: Array, reach: Array | float) -> tuple[Array, int, int]:
        """The pixels within `reach` texels of these points' bounds, and their left and top."""
        assert self.pixels is not None
        left, top = (max(0, math.floor(each)) for each in (texels.min(axis=0) - reach).tolist())
        right, bottom = map(math.ceil, (texels.max(axis=0) + reach).tolist())
        return self.pixels[top:bottom, left:right], left, top

    def uniform_color(self, texels: Array, reach: Array | float) -> str | None:
        """The paint for a part in which all texels are alike, and opaque."""
        if self.pixels is None:
            return None
        part = self.part(texels, reach)[0]
        even = part.size and part[0, 0, 3] == 255 and (part == part[0, 0]).all()
        return paint((part[0, 0] / 255).tolist()) if even else None
