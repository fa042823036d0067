"""What a backend needs: the contract that it keeps, and the `Frame` that it draws.

A plugin names one object in its `pyproject.toml`:

    [project.entry-points."p3d.backends"]
    blank = "p3d_blank:backend"

The smallest such object is below, and `Backend` lists the optional parts. p3d adds split screens, the HUD,
antialiasing, files, a window and the command line. `python -m p3d.backend.conformance NAME` checks its pixels.

>>> import numpy as np
>>> class BlankRenderer:
...     def render(self, frame):
...         width, height = frame.size
...         return np.full((height, width, 4), 255, np.uint8)
...     def close(self):
...         pass
>>> class Blank:
...     api_version = 1
...     def renderer(self):
...         return BlankRenderer()
>>> backend = Blank()
"""

from p3d._assets.hud_figures import Figure, hud_figures
from p3d._formats.pillow_image import image_pixels
from p3d._sound.files import sound_bytes, sound_parts
from p3d._system.install_advice import install_advice
from p3d._system.progress import progress
from p3d._system.waits import show_wait
from p3d._text.vector_text import Glyph, Text
from p3d_core._app.callback_events import MouseCrossing
from p3d_core._app.events import Event
from p3d_core._contract.backend import (
    API_VERSION,
    Backend,
    ClipExporter,
    Exporter,
    FullBackend,
    FullRenderer,
    PageBackend,
    PreviewBackend,
    Renderer,
    WindowBackend,
    all_features_except,
)
from p3d_core._contract.gamepads import PadTracker
from p3d_core._contract.options import Option
from p3d_core._contract.residency import Residency
from p3d_core._contract.typing_areas import TypingArea, TypingTracker
from p3d_core._contract.window import FullWindow, PageWindow, SoundWindow, Window, WindowSpec
from p3d_core._frame.batch import Batch, Instances
from p3d_core._frame.bitmap import Bitmap, Label, Sampler
from p3d_core._frame.frame import Frame, FrameView, Sprite
from p3d_core._frame.light import Light, ShadowMap
from p3d_core._frame.overlay import overlay
from p3d_core._frame.painter_sort.marks import FlatMark, flat_drawing
from p3d_core._frame.painter_sort.polygons import FlatPolygon, flat_polygons
from p3d_core._frame.shadows import casts_shadow
from p3d_core._frame.stats import Memory
from p3d_core._geometry.area import Rect
from p3d_core._geometry.deformer import Deformer
from p3d_core._geometry.marks import Marks
from p3d_core._geometry.mesh import MESH_ATTRIBUTES, Deformation, Mesh
from p3d_core._pbr.brdf import DIELECTRIC_F0, DIFFUSE_SHARE, MIN_LIGHT_ROUGHNESS, SPECULAR_FIT
from p3d_core._pbr.panorama import ORTHO_SKY_HALF, Environment, Panorama
from p3d_core._scene.atmosphere import Background, Fog
from p3d_core._sound.voice import Voice
from p3d_core._surface.material import MAP_SLOTS

__all__ = [
    "API_VERSION",
    "DIELECTRIC_F0",
    "DIFFUSE_SHARE",
    "MAP_SLOTS",
    "MESH_ATTRIBUTES",
    "MIN_LIGHT_ROUGHNESS",
    "ORTHO_SKY_HALF",
    "SPECULAR_FIT",
    "Backend",
    "Background",
    "Batch",
    "Bitmap",
    "ClipExporter",
    "Deformation",
    "Deformer",
    "Environment",
    "Event",
    "Exporter",
    "Figure",
    "FlatMark",
    "FlatPolygon",
    "Fog",
    "Frame",
    "FrameView",
    "FullBackend",
    "FullRenderer",
    "FullWindow",
    "Glyph",
    "Instances",
    "Label",
    "Light",
    "Marks",
    "Memory",
    "Mesh",
    "MouseCrossing",
    "Option",
    "PadTracker",
    "PageBackend",
    "PageWindow",
    "Panorama",
    "PreviewBackend",
    "Rect",
    "Renderer",
    "Residency",
    "Sampler",
    "ShadowMap",
    "SoundWindow",
    "Sprite",
    "Text",
    "TypingArea",
    "TypingTracker",
    "Voice",
    "Window",
    "WindowBackend",
    "WindowSpec",
    "all_features_except",
    "casts_shadow",
    "flat_drawing",
    "flat_polygons",
    "hud_figures",
    "image_pixels",
    "install_advice",
    "overlay",
    "progress",
    "show_wait",
    "sound_bytes",
    "sound_parts",
]
