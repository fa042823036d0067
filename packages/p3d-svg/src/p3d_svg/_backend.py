"""The entry point. It loads the drawing code only for a picture, and resvg only for pixels."""

from importlib.util import find_spec

from p3d import BackendUnavailable
from p3d.backend import Exporter, Frame, FullBackend, Renderer, install_advice


class SvgBackend(FullBackend, Exporter):
    """Writes `.svg` files. With the extra `pixels`, it also rasterizes them, for images and windows."""

    api_version = 1
    # Below every rasterizer, so that it is chosen for pixels only where nothing else can draw them.
    priority = 1
    # Fog (once for each face) and additive blending (as the blend mode "screen") are too rough to declare.
    features = frozenset(
        {"antialias", "compose", "depth", "vertex_colors", "textures", "translucency", "gradient"}
        | {"coplanar", "any_scale", "cutout_coverage", "pixel_order", "many_lamps", "all_lamps", "marks"}
        | {"pbr_by_face", "free_layers"}
    )
    suffixes = frozenset({".svg"})

    def probe(self) -> None:
        """Only pixels need the extra, and `export` works without it."""
        if find_spec("resvg_py") is None:
            raise BackendUnavailable(
                "it writes .svg files, but for pixels it needs resvg-py, which is not installed: "
                + install_advice("pixels")
            )

    def renderer(self) -> Renderer:
        """It rasterizes the same document that `export` writes."""
        from p3d_svg._pixels import SvgRenderer

        return SvgRenderer()

    def export(self, frame: Frame, suffix: str) -> bytes:
        """One self-contained file, in UTF-8."""
        from p3d_svg._document import document

        return document(frame).encode()
