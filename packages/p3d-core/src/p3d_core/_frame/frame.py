"""The `Frame`: one picture as plain, frozen, picklable data. It is all that a backend sees."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from p3d_core._frame.batch import Batch
from p3d_core._frame.bitmap import Bitmap, Sampler
from p3d_core._frame.light import Light
from p3d_core._geometry.area import Rect, Screen
from p3d_core._geometry.arrays import Doubles
from p3d_core._geometry.camera import Camera, ClippedCamera
from p3d_core._pbr.panorama import Environment
from p3d_core._scene.atmosphere import Background, Fog
from p3d_core._scene.rendering import Rendering
from p3d_core._scene2d.forms import Form
from p3d_core._scene2d.shape2d import Shape2d


class Leaf(NamedTuple):
    """What a sprite was drawn from: a form that is scaled, turned, and put at a pixel of the view."""

    form: Form
    x: float
    y: float
    cos: float
    sin: float
    scale: float
    image: Sampler | None = None


@dataclass(frozen=True, slots=True, eq=False)
class Sprite:
    """One leaf of the HUD, as antialiased pixels."""

    bitmap: Bitmap
    matrix: tuple[float, float, float, float, float, float]
    """(a, b, x, c, d, y) puts the bitmap's point (u, v) at (a u + b v + x, c u + d v + y) in the view.

    Both are in pixels from a top left corner, so the centre of the first pixel is (0.5, 0.5). Where this is
    more than a move by whole pixels, the bitmap is sampled bilinearly, and has a transparent rim if its edge
    should be soft.
    """
    alpha: float
    _leaf: Leaf | None = None


@dataclass(frozen=True, slots=True, eq=False)
class FrameView:
    """One camera's part of a frame."""

    rect: Rect
    """The pixels to draw into. It lies inside the frame, and is never empty."""
    screen: Screen
    """The same in logical pixels, which `hud` is laid out in."""
    camera: ClippedCamera
    """Its `near` and `far` are numbers. Where the program gave none, `far` may be a billion times `near`."""
    view_matrix: Doubles
    """float64 (4, 4): from the world to the camera's space, where it looks along −Z. Points are columns."""
    projection_matrix: Doubles
    """float64 (4, 4): from there to OpenGL's clip space, with x, y and z from −w to w, and y up."""
    rendering: Rendering
    """With `wireframe`, the batches are already thin ribbons along the edges, to be filled like any faces."""
    background: Background
    ambient: tuple[float, float, float]
    """Strength × colour / 255."""
    lights: tuple[Light, ...]
    """At most 4 suns, then at most 16 lamps: 256 with the feature `"many_lamps"`, and any number with `"all_lamps"`."""
    batches: tuple[Batch, ...]
    """In drawing order: opaque, cut out, translucent from back to front if `is_sorted`, additive."""
    culled: tuple[Batch, ...] = ()
    """The rest of the scene, which lies outside the view. Mirrors show it, and what is held for it stays."""
    fog: Fog | None = None
    """It covers unlit faces too, but not the background."""
    sprites: tuple[Sprite, ...] = ()
    """The HUD, to be blended over the view in this order."""
    hud: tuple[Shape2d, ...] = ()
    """The same HUD as shapes. Vector backends read it with `hud_figures`."""
    linear_ambient: tuple[float, float, float] = (0.25, 0.25, 0.25)
    """`ambient` for a path tracer, like `Light.linear_color`."""
    solids: tuple[Batch, ...] = ()
    """With `wireframe`, the faces whose edges `batches` show: for a viewer that moves the camera itself."""
    is_sorted: bool = True
    """If false, the translucent batches are in no order, and each pixel must blend its own from back to front. That
    happens only with the feature `"pixel_order"`."""
    given_camera: Camera | None = None
    """The camera as the program gave it, for a viewer that moves it: a `near` or `far` of `None` cuts off nothing."""
    default_light: bool = False
    """Whether the scene has no sun or lamp of its own. A viewer then turns the one sun along with the camera."""
    environment: Environment | None = None
    """Only with the feature `"pbr"` or `"pbr_by_face"`."""


@dataclass(frozen=True, slots=True, eq=False)
class Frame:
    """Everything needed to draw one picture."""

    size: tuple[int, int]
    """Width and height in pixels."""
    scale: float
    """Pixels to one logical pixel: more than 1 on a HiDPI screen, and when the core antialiases."""
    views: tuple[FrameView, ...]
    """Later ones go over earlier ones, on a frame that starts transparent."""
    gaps: tuple[Rect, ...] = ()
    """What no view covers. It is opaque black."""
    antialias: bool = False
    """Whether to smooth edges. It is true only for `export`, or a backend with the feature `"antialias"`."""
    title: str = ""
    """The app's, for a file that can hold one. Only an exported frame has it."""
    soundtrack: NDArray[np.int16] | None = None
    """The sound of a whole clip, (N, 2) at 48,000 samples a second. Only the last frame of `export_clip` has it, and
    only if there is any."""

    @property
    def see_through(self) -> bool:
        """Whether some pixel may be left without an opaque background."""
        whole = self.views and self.views[0].rect[2:] == self.size
        below = self.views[:1] if whole else self.views
        return not below or any(view.background.color is None for view in below)
