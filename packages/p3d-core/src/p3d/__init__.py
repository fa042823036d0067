"""p3d, the 3D playground: pictures, animations and games as plain functions.

>>> def view(time):
...     cube = p3d.cube(p3d.red, 1).rotate(0, p3d.spin(4, time), 0)
...     return p3d.camera(eye=(0, 2, 4), target=(0, 0, 0)), cube
>>> app = p3d.animation3d(view)

`p3d.run_app3d(app)` shows it in a window, and `p3d.save("cube.png", app)` writes a picture.
"""

import typing as _typing

from p3d._app.apps import App, animation3d, game3d, picture3d, split3d
from p3d._app.computer import Computer, Keyboard, Mouse
from p3d._app.events import (
    FocusLost,
    KeyDown,
    KeyUp,
    MouseDown,
    MouseMove,
    MouseUp,
    PadAxis,
    PadDown,
    PadPlugged,
    PadUp,
    Resize,
    Text,
    Wheel,
)
from p3d._app.gamepad import Gamepad
from p3d._app.play import simulate
from p3d._app.waves import spin, wave, zigzag
from p3d._errors import AssetError, BackendUnavailable, InvalidState, LimitExceeded, P3dError, P3dWarning
from p3d._files.models import load_model
from p3d._frame.picking import Hit, Ray, cast, pick, ray_at
from p3d._geometry.area import Area, Screen, area_point, area_screen, split, whole
from p3d._geometry.camera import Camera, camera, project
from p3d._geometry.vec import Vec3
from p3d._runtime.assets import preload_texture
from p3d._runtime.big_bang import big_bang3d
from p3d._runtime.canvas import Canvas
from p3d._runtime.loop import run_app3d
from p3d._runtime.missing_names import missing_name as _missing_name
from p3d._runtime.notebook import show_in_notebooks as _show_in_notebooks
from p3d._runtime.recording import record
from p3d._runtime.show import show
from p3d._runtime.stills import render, save
from p3d._runtime.to2d import render3d_to_2d
from p3d._runtime.tracebacks import shorten_tracebacks as _shorten_tracebacks
from p3d._runtime.unused_app import remind_of_unused_app as _remind_of_unused_app
from p3d._scene.atmosphere import background, fog, hud
from p3d._scene.billboards import billboard, label3d
from p3d._scene.color import Color, rgb
from p3d._scene.fit import fit_camera
from p3d._scene.groups import cached3d, group3d, instances
from p3d._scene.lights import ambient, point_light, spot_light, sun
from p3d._scene.lines import arrow3d, axes, line3d
from p3d._scene.material import Material, matte
from p3d._scene.meshes import mesh
from p3d._scene.palette import (
    black,
    blue,
    brown,
    charcoal,
    dark_blue,
    dark_brown,
    dark_charcoal,
    dark_gray,
    dark_green,
    dark_grey,
    dark_orange,
    dark_purple,
    dark_red,
    dark_yellow,
    gray,
    green,
    grey,
    light_blue,
    light_brown,
    light_charcoal,
    light_gray,
    light_green,
    light_grey,
    light_orange,
    light_purple,
    light_red,
    light_yellow,
    orange,
    purple,
    red,
    white,
    yellow,
)
from p3d._scene.polygons import polygon3d, smooth_polygon3d, textured_polygon3d, textured_quad
from p3d._scene.rendering import Rendering, Shading, default_rendering
from p3d._scene.shape2d import (
    Shape2d,
    circle,
    group,
    hexagon,
    image,
    line,
    octagon,
    oval,
    pentagon,
    polygon,
    rectangle,
    square,
    triangle,
    words,
)
from p3d._scene.shape3d import Shape3d
from p3d._scene.solids import box, cone, cube, cylinder, plane, sphere, textured_cube, torus
from p3d._scene.texture import Texture, checker, embedded, embedded_texture, texture
from p3d._scene.verbs import fade3d, glassy, move3d, move_x3d, move_y3d, move_z3d, rotate3d, scale3d, shiny
from p3d._scene.view import View, view_texture
from p3d.backend._discovery import backends

_show_in_notebooks()
_shorten_tracebacks()
_remind_of_unused_app()

# Hidden from type checkers, which would let every misspelt name pass.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        raise _missing_name(name, __all__)


__all__ = [
    "App",
    "Area",
    "AssetError",
    "BackendUnavailable",
    "Camera",
    "Canvas",
    "Color",
    "Computer",
    "FocusLost",
    "Gamepad",
    "Hit",
    "InvalidState",
    "KeyDown",
    "KeyUp",
    "Keyboard",
    "LimitExceeded",
    "Material",
    "Mouse",
    "MouseDown",
    "MouseMove",
    "MouseUp",
    "P3dError",
    "P3dWarning",
    "PadAxis",
    "PadDown",
    "PadPlugged",
    "PadUp",
    "Ray",
    "Rendering",
    "Resize",
    "Screen",
    "Shading",
    "Shape2d",
    "Shape3d",
    "Text",
    "Texture",
    "Vec3",
    "View",
    "Wheel",
    "ambient",
    "animation3d",
    "area_point",
    "area_screen",
    "arrow3d",
    "axes",
    "backends",
    "background",
    "big_bang3d",
    "billboard",
    "black",
    "blue",
    "box",
    "brown",
    "cached3d",
    "camera",
    "cast",
    "charcoal",
    "checker",
    "circle",
    "cone",
    "cube",
    "cylinder",
    "dark_blue",
    "dark_brown",
    "dark_charcoal",
    "dark_gray",
    "dark_green",
    "dark_grey",
    "dark_orange",
    "dark_purple",
    "dark_red",
    "dark_yellow",
    "default_rendering",
    "embedded",
    "embedded_texture",
    "fade3d",
    "fit_camera",
    "fog",
    "game3d",
    "glassy",
    "gray",
    "green",
    "grey",
    "group",
    "group3d",
    "hexagon",
    "hud",
    "image",
    "instances",
    "label3d",
    "light_blue",
    "light_brown",
    "light_charcoal",
    "light_gray",
    "light_green",
    "light_grey",
    "light_orange",
    "light_purple",
    "light_red",
    "light_yellow",
    "line",
    "line3d",
    "load_model",
    "matte",
    "mesh",
    "move3d",
    "move_x3d",
    "move_y3d",
    "move_z3d",
    "octagon",
    "orange",
    "oval",
    "pentagon",
    "pick",
    "picture3d",
    "plane",
    "point_light",
    "polygon",
    "polygon3d",
    "preload_texture",
    "project",
    "purple",
    "ray_at",
    "record",
    "rectangle",
    "red",
    "render",
    "render3d_to_2d",
    "rgb",
    "rotate3d",
    "run_app3d",
    "save",
    "scale3d",
    "shiny",
    "show",
    "simulate",
    "smooth_polygon3d",
    "sphere",
    "spin",
    "split",
    "split3d",
    "spot_light",
    "square",
    "sun",
    "texture",
    "textured_cube",
    "textured_polygon3d",
    "textured_quad",
    "torus",
    "triangle",
    "view_texture",
    "wave",
    "white",
    "whole",
    "words",
    "yellow",
    "zigzag",
]
