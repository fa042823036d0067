"""The entry point. It loads the kernels only for a picture."""

from p3d.backend import FullBackend, PreviewBackend, Renderer, all_features_except
from p3d_raytrace._options import OPTIONS, Options


class RaytraceBackend(FullBackend, PreviewBackend):
    """Follows rays through the scene, on the processor. Its options:

    `mode`
        `"ray"` lights as the other backends do, with exact shadows, mirrors and glass. `"path"` follows light
        as it bounces.
    `samples`
        Rays for each pixel. By default 1, or 9 with antialiasing; and 64 for paths or with an `aperture`.
    `bounces`
        The most times that a ray is reflected or refracted.
    `seed`
        Chooses the noise.
    `denoise`
        Clean a path-traced picture with Open Image Denoise. It needs the extra `denoise`.
    `threads`
        By default one for each core. The picture does not depend on it.
    `shadows`
        Whether every sun and lamp casts shadows, or none.
    `aperture`, `focus`
        The width of the lens, and the distance ahead that is sharp: by default that of the camera's target.
    """

    api_version = 1
    # Its pictures take longer than a rasterizer's, so it is chosen only where there is none.
    priority = 5
    features = all_features_except("compose", "soft_shadows", "chosen_shadows", "marks", "free_layers")
    options = OPTIONS

    def renderer(
        self,
        mode: str = "ray",
        samples: int | None = None,
        bounces: int = 8,
        seed: int = 0,
        denoise: bool = False,
        threads: int | None = None,
        shadows: bool = True,
        aperture: float = 0,
        focus: float | None = None,
    ) -> Renderer:
        from p3d_raytrace._renderer import Tracer

        return Tracer(Options(mode, samples, bounces, seed, denoise, threads, shadows, aperture, focus))

    def preview(self, renderer: Renderer) -> Renderer:
        from p3d_raytrace._preview import Preview
        from p3d_raytrace._renderer import Tracer

        assert isinstance(renderer, Tracer)
        return Preview(renderer)
