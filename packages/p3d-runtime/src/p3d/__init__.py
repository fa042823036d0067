"""p3d, the 3D playground: pictures, animations and games as plain functions.

>>> def view(time):
...     cube = p3d.cube(p3d.red, 1).rotate(0, p3d.spin(4, time), 0)
...     return p3d.camera(eye=(0, 2, 4), target=(0, 0, 0)), cube
>>> app = p3d.animation3d(view)

`p3d.run_app3d(app)` shows it in a window, and `p3d.save("cube.png", app)` writes a picture.
"""

import importlib as _importlib
import types as _types
import typing as _typing

import p3d_core as _core
from p3d._assets.loading import preload_texture
from p3d._assets.sources import connect_sources as _connect_sources
from p3d._assets.sources import embedded, embedded_texture
from p3d._formats.models.load import load_model
from p3d._hints.missing_names import missing_name as _missing_name
from p3d._hints.tracebacks import shorten_tracebacks as _shorten_tracebacks
from p3d._hints.unused_app import remind_of_unused_app as _remind_of_unused_app
from p3d._output.canvas import Canvas
from p3d._output.notebook import show_in_notebooks as _show_in_notebooks
from p3d._output.recording import record
from p3d._output.render import render, save
from p3d._output.to2d import render3d_to_2d
from p3d._plugins.discovery import backends
from p3d._runner.big_bang import big_bang3d
from p3d._runner.run_app import run_app3d
from p3d._runner.show import show
from p3d._sound.hooks import connect_sound as _connect_sound
from p3d_core import *  # noqa: F403

_connect_sources()
_connect_sound()
_show_in_notebooks()
_shorten_tracebacks()
_remind_of_unused_app()

# Hidden from type checkers, which would let every misspelt name pass.
if not _typing.TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "backend":
            return _importlib.import_module("p3d.backend")
        raise _missing_name(name, __all__)


__all__ = [
    "Canvas",
    "backends",
    "big_bang3d",
    "embedded",
    "embedded_texture",
    "load_model",
    "preload_texture",
    "record",
    "render",
    "render3d_to_2d",
    "run_app3d",
    "save",
    "show",
]
__all__ += _core.__all__

# A function is pickled by its module's name, and a worker that loads one needs the hooks that are set above.
for _function in map(vars(_core).get, _core.__all__):
    if isinstance(_function, _types.FunctionType):
        _function.__module__ = __name__
