"""The renderer: one view in, finished pixels out."""

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Frame, FrameView, Memory, progress
from p3d_cpu import thread_count
from p3d_cpu.records import aligned
from p3d_raytrace._draws import Draws, same_batches, whole_batches, without_mipmaps
from p3d_raytrace._film import Film
from p3d_raytrace._kernels import layout
from p3d_raytrace._kernels.ray_layout import Worker
from p3d_raytrace._options import Options
from p3d_raytrace._radiance import light_sink
from p3d_raytrace._scene import Scene
from p3d_raytrace._stages import kernels
from p3d_raytrace._view_setup import ViewSetup, traces_paths, view_setup

_USUAL_SAMPLES = 64
# More would lose digits in a tile's float32 sums.
_LONGEST_RUN = 256


class Tracer:
    def __init__(self, options: Options) -> None:
        self.options, self.memory = options, Memory()
        self.workers = [aligned(Worker.size) for _ in range(thread_count(options.threads))]
        for worker in self.workers:
            worker.fill(0)
        self.antialiases = options.mode == "path" or options.samples is not None or options.aperture > 0
        """If not, each pixel gets one centred ray, and p3d supersamples as it does for a rasterizer."""
        self._draws, self._sink = Draws(len(self.workers)), light_sink.get()
        self._earlier: list[Scene] = []
        self._scenes: list[Scene] = []

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        (view,), options = frame.views, self.options
        scene = self.scene_of(view)
        setup = self.setup_of(view, scene, frame.size)
        paths = setup.fields["paths"]
        samples = options.samples or (_USUAL_SAMPLES if self.antialiases else 1)
        centred = samples == 1 and not paths
        # Added light saturates in each sample, not in their mean, so the film takes them one at a time.
        run = 1 if scene.fields["has_added"] and not paths else _LONGEST_RUN
        denoises, accumulates = paths and options.denoise, samples > run or self._sink is not None
        channels = layout.WITH_GUIDES if denoises else layout.ALBEDO * accumulates
        film = Film(scene, setup, self.workers, channels)
        with progress("Tracing", samples) as tick:
            while film.samples < samples:
                film.add(min(samples - film.samples, run), centred, tick=tick)
                tick(film.samples)
        if denoises:
            film.denoise()
        if self._sink is not None:
            self._sink.append(film.mean(layout.LIGHT))
        return film.pixels

    def scene_of(self, view: FrameView) -> Scene:
        """The same object as in the last frame, if nothing has changed."""
        # Not before the first frame, so that a window is open to say if they have to be compiled.
        kernels()
        batches, eye = whole_batches(view), view.camera.eye
        if traces_paths(view, self.options):
            batches = [without_mipmaps(batch) for batch in batches]
        scene = next(
            (each for each in self._earlier if each.eye == eye and same_batches(each.batches, batches)), None
        )
        if scene is None:
            scene = Scene(batches, [self._draws.of(batch) for batch in batches], eye, len(self.workers))
        self._draws.keep(batches)
        self._scenes.append(scene)
        return scene

    def setup_of(self, view: FrameView, scene: Scene, size: tuple[int, int]) -> ViewSetup:
        return view_setup(view, self.options, size, self._draws, scene.has_pbr, self._sink is not None)

    def end_frame(self) -> None:
        self._earlier, self._scenes = self._scenes, []
        self.memory = self._draws.end_frame()

    def close(self) -> None:
        self._earlier, self._scenes, self._draws, self.memory = [], [], Draws(len(self.workers)), Memory()
