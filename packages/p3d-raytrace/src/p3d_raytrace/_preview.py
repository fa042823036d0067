"""Tracing for a window: a coarse picture at once, and a better one in each frame while the view is still."""

import math
import time
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from p3d.backend import Frame, FrameView, Memory
from p3d_raytrace._film import Film
from p3d_raytrace._kernels import layout
from p3d_raytrace._renderer import Tracer
from p3d_raytrace._scene import Scene
from p3d_raytrace._view_setup import ViewSetup

_SECONDS_A_FRAME = 1 / 30
_FINAL_SAMPLES = {"ray": 17, "path": 1024}


@dataclass(slots=True)
class _Picture:
    scene: Scene
    setup: ViewSetup
    pixels: NDArray[np.uint8]
    film: Film | None = None
    still_for: int = 0


def _is_blank(scene: Scene, setup: ViewSetup) -> bool:
    return not scene.batches and setup.fields["behind"] != layout.SHOWN_PANORAMA


class Preview:
    """A renderer that spends a frame's time on each frame, whatever its size."""

    def __init__(self, tracer: Tracer) -> None:
        self._tracer = tracer
        self._earlier: list[_Picture] = []
        self._pictures: list[_Picture] = []
        self._rays_a_second = 3e5
        self.still_for = 0

    @property
    def memory(self) -> Memory:
        return self._tracer.memory

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        (view,) = frame.views
        scene = self._tracer.scene_of(view)
        setup = self._tracer.setup_of(view, scene, frame.size)
        # A view of nothing but a HUD is no work.
        seconds = _SECONDS_A_FRAME / max(
            sum(not _is_blank(each.scene, each.setup) for each in self._earlier), 1
        )
        picture = next((each for each in self._earlier if each.scene is scene and each.setup == setup), None)
        if picture is None:
            picture = _Picture(scene, setup, self._coarse(view, scene, _is_blank(scene, setup), seconds))
        else:
            picture.still_for += 1
            if not _is_blank(scene, setup):
                self._refine(picture, time.perf_counter() + seconds)
        self.still_for = picture.still_for
        self._pictures.append(picture)
        return picture.pixels.copy()

    def end_frame(self) -> None:
        self._earlier, self._pictures = self._pictures, []
        self._tracer.end_frame()

    def close(self) -> None:
        self._earlier, self._pictures = [], []
        self._tracer.close()

    def _coarse(self, view: FrameView, scene: Scene, blank: bool, seconds: float) -> NDArray[np.uint8]:
        """One ray for each of as many pixels as there is time for."""
        width, height = view.rect[2:]
        if blank:
            size = 1, height
        else:
            step = math.ceil(math.sqrt(width * height / (self._rays_a_second * seconds)))
            size = -(-width // step), -(-height // step)
        coarse = Film(scene, self._tracer.setup_of(view, scene, size), self._tracer.workers)
        started = time.perf_counter()
        coarse.add(1, centred=True)
        if not blank:
            self._rays_a_second = math.sqrt(
                self._rays_a_second * math.prod(size) / (time.perf_counter() - started)
            )
        return np.asarray(Image.fromarray(coarse.pixels).resize((width, height), Image.Resampling.NEAREST))

    def _refine(self, picture: _Picture, deadline: float) -> None:
        options = self._tracer.options
        denoises = options.denoise and picture.setup.fields["paths"]
        if picture.film is None:
            channels = layout.WITH_GUIDES if denoises else layout.ALBEDO
            picture.film = Film(picture.scene, picture.setup, self._tracer.workers, channels)
            picture.film.pixels[:] = picture.pixels
            picture.pixels = picture.film.pixels
        film = picture.film
        final = options.samples or _FINAL_SAMPLES["path" if film.paths or options.aperture else "ray"]
        while film.samples < final and time.perf_counter() < deadline:
            film.add(1, centred=not film.paths and not film.samples, deadline=deadline)
            if denoises and film.samples == final:
                film.denoise()
