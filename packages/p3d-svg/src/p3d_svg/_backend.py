"""The entry point. It loads the drawing code only for a picture, and resvg only for pixels."""

from importlib.util import find_spec

from p3d import BackendUnavailable
from p3d.backend import Frame, Renderer


class SvgBackend:
    """Writes `.svg` files. With the extra `pixels`, it also rasterizes them, for images and windows."""

    api_version = 1
    # Below every rasterizer, so that it draws pixels unasked only where nothing else can.
    priority = 1
    # Fog is drawn too, but once for a face; and added light by the blend mode "screen", which is only near to a sum.
    features = frozenset(
        {"antialias", "compose", "depth", "vertex_colors", "textures", "translucency", "gradient"}
    )
    suffixes = frozenset({".svg"})

    def probe(self) -> None:
        """Only pixels need more than the core."""
        if find_spec("resvg_py") is None:
            raise BackendUnavailable(
                "it writes .svg files, but for pixels it needs resvg-py, which is not installed: "
                'in a clone of p3d, run `pip install ./packages/p3d-core "./packages/p3d-svg[pixels]"`'
            )

    def renderer(self) -> Renderer:
        """It rasterizes the same document that `export` writes."""
        from p3d_svg._pixels import SvgRenderer

        return SvgRenderer()

    def export(self, frame: Frame, suffix: str) -> bytes:
        """One self-contained file, in UTF-8."""
        from p3d_svg._document import document

        return document(frame).encode()
