"""The renderer: one view in, finished pixels out."""

import numpy as np
from numpy.typing import NDArray

from p3d.backend import Frame, FrameView, Memory, progress
from p3d_cpu import thread_count
from p3d_cpu.records import aligned
from p3d_raytrace._draws import Draws, look_alike, whole_batches
from p3d_raytrace._exposure import Exposure
from p3d_raytrace._kernels import layout
from p3d_raytrace._options import Options
from p3d_raytrace._scene import Scene
from p3d_raytrace._setting import setting_of
from p3d_raytrace._stages import kernels

_USUAL_SAMPLES = 64
# More would lose digits in a tile's float32 sums.
_LONGEST_RUN = 256


class Tracer:
    def __init__(self, options: Options) -> None:
        kernels()
        self.options, self.memory = options, Memory()
        self.workers = [aligned(layout.Worker.size) for _ in range(thread_count(options.threads))]
        for worker in self.workers:
            worker.fill(0)
        self.antialiases = options.mode == "path" or options.samples is not None or options.aperture > 0
        """With one ray through each centre, the core smooths its pictures as it does a rasterizer's."""
        self._draws = Draws()
        self._earlier: list[Scene] = []
        self._scenes: list[Scene] = []

    def render(self, frame: Frame) -> NDArray[np.uint8]:
        (view,), options = frame.views, self.options
        setting, linear = setting_of(view, options, frame.size), options.linear
        paths = setting.fields["paths"]
        samples = options.samples or (_USUAL_SAMPLES if self.antialiases else 1)
        centred = samples == 1 and not paths
        scene = self.scene_of(view)
        # Added light saturates in each sample, not in their mean, so the film takes them one at a time.
        run = 1 if scene.fields["has_added"] and not paths else _LONGEST_RUN
        denoises, films = paths and options.denoise, samples > run or linear is not None
        channels = layout.GUIDED if denoises else layout.ALBEDO * films
        exposure = Exposure(scene, setting, self.workers, channels)
        with progress("Tracing", samples) as tick:
            while exposure.samples < samples:
                exposure.add(min(samples - exposure.samples, run), centred, tick=tick)
                tick(exposure.samples)
        if denoises:
            exposure.denoise()
        if linear is not None:
            linear.light = exposure.mean(layout.LIGHT)
        return exposure.pixels

    def scene_of(self, view: FrameView) -> Scene:
        """The same object as in the last frame, if nothing has changed."""
        batches, eye = whole_batches(view), view.camera.eye
        scene = next(
            (each for each in self._earlier if each.eye == eye and look_alike(each.batches, batches)), None
        )
        if scene is None:
            scene = Scene(batches, [self._draws.of(batch) for batch in batches], eye)
        self._draws.keep(batches)
        self._scenes.append(scene)
        return scene

    def end_frame(self) -> None:
        self._earlier, self._scenes = self._scenes, []
        self.memory = self._draws.end_frame()

    def close(self) -> None:
        self._earlier, self._scenes, self._draws, self.memory = [], [], Draws(), Memory()
