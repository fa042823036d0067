"""The protocols of a backend, which is the object that an entry point names, and of its renderers."""

from collections.abc import Iterable, Sequence, Set
from typing import Protocol

from p3d_core._contract.options import Option
from p3d_core._contract.window import PageWindow, Window, WindowSpec
from p3d_core._frame.frame import Frame
from p3d_core._frame.stats import Memory
from p3d_core._geometry.arrays import Bytes

API_VERSION = 1
"""The `api_version` that a backend must declare."""

# Each is described in the docstring of `Backend`.
FEATURES = frozenset(
    {"compose", "antialias", "crowds", "depth", "sharp_edges", "vertex_colors", "smooth_shading", "specular"}
    | {"lamps", "shadows", "soft_shadows", "chosen_shadows", "textures", "mipmaps"}
    | {"translucency", "additive", "fog", "gradient", "pbr", "pbr_by_face", "marks"}
    | {"pixel_order", "many_lamps", "all_lamps", "coplanar", "any_scale", "cutout_coverage", "tinted_shadows"}
    | {"free_layers"}
)


def all_features_except(*lacking: str) -> frozenset[str]:
    """The `features` of a backend that lacks only these. The set grows when p3d gains a feature.

    >>> "fog" in all_features_except("antialias", "crowds")
    True
    """
    if unknown := set(lacking) - FEATURES:
        raise ValueError(f"all_features_except: there is no feature {min(unknown)!r}")
    return FEATURES.difference(lacking)


class Renderer(Protocol):
    """Turns frames into pixels. It may cache what it likes between frames, under the frame's keys.

    One thread uses it at a time, though not always the same one. `FullRenderer` has the optional members.
    """

    def render(self, frame: Frame) -> Bytes:
        """A new uint8 array (height, width, 4) for `frame.size`: row 0 on top, straight alpha.

        The caller keeps the array, so it must not be a buffer that the next frame is drawn into.
        """

    def close(self) -> None:
        """Free everything. It is called once, and nothing is called after it."""


class FullRenderer(Renderer, Protocol):
    """A `Renderer` with every optional member. A plugin may have any of them, and p3d fills in the rest."""

    @property
    def memory(self) -> Memory | None:
        """What it uploaded and holds, which is read after each frame for `Canvas.stats`. By default `None`."""

    @property
    def antialiases(self) -> bool:
        """False turns off the backend's feature `"antialias"` for this renderer. By default true."""

    @property
    def still_for(self) -> int | None:
        """For a preview: for how many earlier frames it was handed its last view. By default `None`."""

    def end_frame(self) -> None:
        """Called after the last view of each picture, unless the backend composes. Free unused resources here."""


class Backend(Protocol):
    """The object, or module, that an entry point in the group `p3d.backends` names.

    It is imported whenever a backend is chosen, so it should import heavy libraries only inside its functions.
    Only `api_version` and `renderer` are required. The optional members are those of `FullBackend`,
    `WindowBackend`, `PageBackend`, `PreviewBackend`, `Exporter` and `ClipExporter`. A backend need not inherit
    from these protocols, but a type checker verifies one that does.

    Every backend draws instanced triangles through either kind of camera, clipped at the near plane, with back
    faces culled and nearer shapes over farther ones, on a plain or transparent background. Each face has one
    colour, lit by suns and ambient light unless it glows. The conformance suite checks that, and these features:

    - `"compose"`: `render` draws whole frames, with several views, the gaps between them, their sprites, and view
      textures. Without it, each frame has one view that fills it, and no sprites.
    - `"antialias"`: it smooths edges itself where `Frame.antialias` is true. Without it, p3d asks for a
      larger frame and averages that.
    - `"crowds"`: its work hardly grows with the number of instances, so a `Canvas` does not limit their
      triangles.
    - `"free_layers"`: a higher `Batch.depth_layer` costs it nothing, as with a polygon offset. p3d then spends a
      few layers where that spares it a search for faces in one plane. It matters only with `"coplanar"`.
    - `"pixel_order"`: translucent faces are blended in each pixel's own order, so p3d need not sort them: see
      `FrameView.is_sorted`.
    - `"marks"`: it draws points and lines itself, from `Batch.marks`; translucent ones only with `"pixel_order"`.
      Without it, they come as triangles that face the camera.
    - `"pbr"`: materials with `metallic`, their maps, and `FrameView.environment`. `"pbr_by_face"`: it has
      `flat_polygons` light them, and gets a gradient for the sky. With neither, plain ones stand in.
    - `"many_lamps"`: a view may have 256 lamps, and not only 16. `"all_lamps"`: it may have any number, all with
      shadows. Only the features up to here change what a backend is handed.
    - `"depth"`: depth is decided for each pixel, so faces may cross each other and the far plane.
    - `"coplanar"`: of faces in one plane, that with the higher `Batch.depth_layer` shows.
    - `"any_scale"`: depth stays exact for scenes from 10⁻⁹ to 10⁹ units wide, with `far` a billion times `near`.
    - `"sharp_edges"`: a pixel shows what lies at its centre. Without it, edges may be smoothed.
    - `"vertex_colors"`: they are mixed across a face. Without it, a face takes the mean of its corners.
    - `"smooth_shading"`: so are normals.
    - `"specular"`: highlights.
    - `"lamps"`: point and spot lights.
    - `"shadows"`; `"soft_shadows"` if their edges are blurred; and `"chosen_shadows"` if only the lights that ask
      for them cast them. `"tinted_shadows"` if glass and translucent faces let coloured light through.
    - `"textures"`: in perspective, nearest and bilinear, with cut-outs and atlases. `"mipmaps"` if they are
      averaged where they shrink. `"cutout_coverage"` if cut-outs then still cover as much: see `Sampler`.
    - `"translucency"` and `"additive"`: batches whose `blend` is `"blend"` and `"add"`.
    - `"fog"`.
    - `"gradient"`: a background with a `top`.
    """

    @property
    def api_version(self) -> int:
        """`API_VERSION`, written out as a number."""

    def renderer(self) -> Renderer:
        """Start a renderer, or raise `BackendUnavailable` with the cause and the fix. Options come as keywords."""


class FullBackend(Backend, Protocol):
    """A `Backend` that says what it draws, how it ranks and which options it takes. Each member has a default."""

    @property
    def features(self) -> Set[str]:
        """The names, from those that `Backend` lists, of what it draws beyond the minimum."""
        return frozenset()

    @property
    def priority(self) -> float | None:
        """With no backend named, the highest that works is used. With `None`, it is used only by name.

        30 is a GPU, 20 the software rasterizer, and 10 a GPU's interface on a software driver.
        """
        return None

    @property
    def options(self) -> Sequence[Option] | None:
        """Its options. p3d checks their values, and refuses any other option.

        With `None`, the options of each function are its keyword parameters, and `**options` receives them all.
        """
        return None

    def probe(self) -> float | None:
        """Raise `BackendUnavailable` if it can't work here. It may return a number, to rank below `priority`.

        It is called at most once in a process if it succeeds, and not when a backend that ranks above `priority`
        works. If a backend has no `probe` at all, `backends()` starts a renderer to see whether it works.
        """
        return None


class WindowBackend(Backend, Protocol):
    """A backend with a window of its own. Any other backend borrows a window from one of these."""

    def window(self, spec: WindowSpec) -> Window:
        """Open a window, or raise `BackendUnavailable` if there is no display. Options come as keywords."""


class PageBackend(WindowBackend, Protocol):
    """A backend whose window is a page in a browser.

    A page opens whether or not anybody is there to look, so it is chosen automatically only if no other backend
    has a window. A backend with no window borrows the page when it is given one of the page's own options.
    """

    @property
    def page(self) -> Set[str]:
        """The suffixes of the files that its window's `show_file` takes. The set may be empty."""

    def window(self, spec: WindowSpec) -> PageWindow:
        """Start serving the page. Options come as keywords."""


class PreviewBackend(Backend, Protocol):
    """A backend that is too slow to draw a finished picture for each frame of a window."""

    def preview(self, renderer: Renderer) -> Renderer:
        """Wrap one of its renderers in a progressive one, for a borrowed window.

        The result answers at once with a rough picture, and refines it while it is handed the same view. It
        counts those frames in `FullRenderer.still_for`.
        """


class Exporter(Backend, Protocol):
    """A backend that writes files itself. `save` chooses it by suffix, and calls neither `probe` nor `renderer`."""

    @property
    def suffixes(self) -> Set[str]:
        """The files that it writes, in lower case, such as `{".svg"}`."""

    @property
    def export_scale(self) -> int:
        """Pixels to a logical pixel in antialiased exports, so that an enlarged HUD stays sharp. By default 1."""
        return 1

    def export(self, frame: Frame, suffix: str) -> bytes:
        """The contents of a file that shows a whole frame, as for `"compose"`. Options come as keywords."""


class ClipExporter(Exporter, Protocol):
    """An `Exporter` that also writes clips, for `record`."""

    def export_clip(self, frames: Iterable[Frame], fps: float, suffix: str) -> bytes:
        """The contents of a clip's file. `frames` is an iterator, which runs the app as it is read."""
