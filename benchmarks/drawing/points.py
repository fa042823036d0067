"""Five million points on software, beside `GL_POINTS` on llvmpipe; and the peak memory of a program that draws them."""

import contextlib
import itertools
import os

import numpy as np

import p3d
from benchmarks.peers.points_gl import PointsGL
from benchmarks.processes import run_program
from benchmarks.programs.cloud import POINT_SIZE, camera_of, cloud_arrays
from benchmarks.timing import SIZE, median_seconds, print_table


def row(kind: str) -> tuple[object, ...]:
    positions, colors = cloud_arrays(kind)
    cloud, frames = p3d.point_cloud("white", positions, size=POINT_SIZE, colors=colors), itertools.count()
    with (
        p3d.Canvas(SIZE, "software") as canvas,
        contextlib.closing(PointsGL(positions, colors, POINT_SIZE)) as peer,
    ):
        difference = np.abs(canvas.draw(cloud, camera_of(0)).astype(int) - peer.draw(camera_of(0))).max(
            axis=2
        )
        ours, theirs = median_seconds(
            lambda: canvas.draw(cloud, camera_of(next(frames))),
            lambda: peer.draw(camera_of(next(frames))),
            turns=5,
        )
        uploaded = canvas.stats.uploaded_bytes
    arrays, peak = positions.nbytes + colors.nbytes, run_program("cloud", kind, environment=dict(os.environ))
    same = f"{(difference <= 8).mean():.1%}"
    return kind, 1000 * ours, 1000 * theirs, theirs / ours, same, uploaded, peak / 1e6, peak / arrays


def main() -> None:
    header = ["Cloud", "software, ms", "`GL_POINTS`, ms", "Times as fast", "Pixels within 8/255"]
    print_table([*header, "Bytes uploaded again", "Peak, MB", "Peak / arrays"], [row("scan"), row("ball")])
