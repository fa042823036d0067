"""What a backend is: the object that its entry point names, and the renderers that it makes."""

from typing import Protocol

from p3d_core._frame.frame import Frame
from p3d_core._geometry.arrays import Bytes

API_VERSION = 1
"""The `api_version` that a backend must declare."""

# Each is described in the docstring of `Backend`.
FEATURES = frozenset(
    {"compose", "depth", "sharp_edges", "vertex_colors", "smooth_shading", "specular", "lamps", "shadows"}
    | {
        "soft_shadows",
        "chosen_shadows",
        "textures",
        "mipmaps",
        "translucency",
        "additive",
        "fog",
        "gradient",
        "antialias",
        "crowds",
    }
)


class Renderer(Protocol):
    """Turns frames into pixels. It may keep what it likes between frames, under the frame's keys.

    One thread uses it at a time, though not always the same one. It may have an attribute `memory`, a
    `Memory` that is read after each frame for `Canvas.stats`. One that does not compose may have `end_frame()`,
    which is called after the last view of each picture: that is the time to free what no view has used.
    """

    def render(self, frame: Frame) -> Bytes:
        """A new uint8 array (height, width, 4) for `frame.size`: row 0 on top, straight alpha.

        The caller keeps the array, so it must not be a buffer that the next frame is drawn into.
        """

    def close(self) -> None:
        """Free everything. It is called once, and nothing is called after it."""


class Backend(Protocol):
    """The object, or module, that an entry point in the group `p3d.backends` names.

    It is imported whenever a backend is chosen, so it should import heavy libraries only inside its
    functions. These parts are optional:

    `features`
        A set of the names below: what it draws beyond the least.
    `priority`
        A number. With no backend named, the highest that works is used: 30 is a GPU, 20 the software
        rasterizer, 10 a GPU's interface on a software driver. Without one, a backend is used only by name.
    `probe()`
        Raises `BackendUnavailable` if the backend can't work here. It may return a number, to rank lower
        than `priority` on this machine. It is called at most once in a process if it succeeds, and not when
        a backend that ranks above `priority` works.
    `window(spec, **options)`
        Opens a `Window` for a `WindowSpec`. Without it, a window is borrowed from another backend.
    `preview(renderer)`
        For a backend that is too slow for a window: turns one of its renderers into another, which answers at
        once with a rough picture, and improves it while it is handed the same view. A borrowed window uses it.
        Its attribute `still_for` counts the frames for which it had been handed its last view before.
    `suffixes`, and `export(frame, suffix, **options)`
        A set such as `{".svg"}`, in lower case, and a function that returns the bytes of such a file. `save`
        chooses the backend by these, and hands it the whole frame, as for `"compose"`. Neither `probe` nor
        `renderer` is called for that. Its keyword parameters are its options.
    `export_clip(frames, fps, suffix, **options)`
        The same for `record`. `frames` is an iterator, which runs the app as it is read.
    `export_scale`
        A whole number: that many pixels to a logical one in exported frames that are antialiased, so that the
        HUD's sprites stay sharp in a file that is shown larger.
    `page`
        Says that its window is a page in a browser, which opens whether or not anybody is there to look. Such a
        window is used unasked only if no other backend has one. The value is a set of suffixes, whose files
        the window shows as they are with `show_file(contents, suffix)`.

    Every backend draws instanced triangles through either kind of camera, clipped at the near plane, with back
    faces culled and nearer shapes over farther ones, on a plain or transparent background. Each face has one
    colour, lit by suns and ambient light unless it glows. The conformance suite checks that, and these features:

    - `"compose"`: `render` draws whole frames, with several views, the gaps between them, their sprites, and view
      textures. Without it, each frame has one view that fills it, and no sprites.
    - `"antialias"`: it smooths edges itself where `Frame.antialias` is true. Without it, the core asks for a
      larger frame and averages that, as it does for a renderer whose attribute `antialiases` is false.
    - `"crowds"`: its work hardly grows with the number of instances, so a `Canvas` does not limit their
      triangles. Only these first three change what a backend is handed.
    - `"depth"`: depth is decided for each pixel, so faces may cross each other and the far plane.
    - `"sharp_edges"`: a pixel shows what lies at its centre. Without it, edges may be smoothed.
    - `"vertex_colors"`: they are mixed across a face. Without it, a face takes the mean of its corners.
    - `"smooth_shading"`: so are normals.
    - `"specular"`: highlights.
    - `"lamps"`: point and spot lights.
    - `"shadows"`; `"soft_shadows"` if their edges are blurred; and `"chosen_shadows"` if only the lights that ask
      for them cast them.
    - `"textures"`: in perspective, nearest and bilinear, with cut-outs and atlases. `"mipmaps"` if they are
      averaged where they shrink.
    - `"translucency"` and `"additive"`: batches whose `blend` is `"blend"` and `"add"`.
    - `"fog"`.
    - `"gradient"`: a background with a `top`.
    """

    @property
    def api_version(self) -> int:
        """`API_VERSION`, written out as a number."""

    def renderer(self) -> Renderer:
        """Start a renderer, or raise `BackendUnavailable` with the cause and the mend.

        Its keyword parameters are the backend's options, and the core refuses any other. A `**options`
        parameter receives them all.
        """
