"""What smooth edges cost in the raster scenes: as a software window draws them, and with the GL backend's MSAA."""

import statistics
from contextlib import closing

import p3d
from benchmarks.scenes import Scene, all_scenes
from benchmarks.timing import SIZE, interleaved, print_table
from p3d._assets.loading import LoadedAssets
from p3d_core._frame.compiler import FrameCompiler
from p3d_software._renderer import SoftwareRenderer


def _race(scene: Scene) -> tuple[str, float, float, float, float, float]:
    shape, compiler = scene.shape(), FrameCompiler(LoadedAssets())

    def draw(renderer: SoftwareRenderer, frame: int) -> None:
        views = [p3d.View(scene.camera_at(frame), p3d.whole, shape)]
        renderer.render(compiler.compile(views, SIZE, p3d.Rendering()))

    with (
        closing(SoftwareRenderer()) as jagged,
        closing(SoftwareRenderer(antialias=True)) as smooth,
        p3d.Canvas(SIZE, "gl", msaa=0) as gl,
        p3d.Canvas(SIZE, "gl", msaa=4) as multisampled,
    ):
        off, on, gl_off, gl_on = interleaved(
            lambda k: draw(jagged, k),
            lambda k: draw(smooth, k),
            lambda k: gl.draw(shape, scene.camera_at(k)),
            lambda k: multisampled.draw(shape, scene.camera_at(k)),
        )
    return scene.name, off, on, on / off, gl_on, gl_on / gl_off


def main() -> None:
    rows = [_race(scene) for scene in all_scenes()]
    print_table(["scene", "jagged ms", "smooth ms", "× the time", "gl 4× MSAA ms", "× gl without"], rows)
    print(f"\nGeometric mean: {statistics.geometric_mean(row[3] for row in rows):.2f}× the time")
