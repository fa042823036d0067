"""Makes a cloud and draws it on software. It prints the process's peak memory, in bytes, which needs Linux."""

import re
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import p3d

COUNT, POINT_SIZE = 5_000_000, 3


def cloud_arrays(kind: str) -> tuple[NDArray[np.float32], NDArray[np.uint8]]:
    """In no order, which is the worst for caches: a scan of hills, or a ball that is full of points."""
    positions, colors = np.empty((COUNT, 3), np.float32), np.empty((COUNT, 3), np.uint8)
    random = np.random.default_rng(0)
    for rows in np.array_split(np.arange(COUNT, dtype=np.int32), 100):
        if kind == "scan":
            x, z = random.uniform(-4, 4, (2, len(rows)))
            points = np.column_stack([x, 0.5 * np.sin(2 * x) * np.cos(1.5 * z), z])
        else:
            points = random.normal(0, 0.9, (len(rows), 3))
        positions[rows], colors[rows] = points, 127 + 127 * np.sin(points * (0.4, 2, 0.4))
    return positions, colors


def camera_of(frame: int) -> p3d.Camera:
    return p3d.camera(p3d.Vec3(0, 4.5, 6.5).rotate(0, frame, 0), (0, 0, 0), near=0.5, far=50)


if __name__ == "__main__":
    positions, colors = cloud_arrays(sys.argv[1])
    cloud = p3d.point_cloud("white", positions, size=POINT_SIZE, colors=colors)
    with p3d.Canvas((1280, 720), "software") as canvas:
        for frame in range(3):
            canvas.draw(cloud, camera_of(frame))
    # `ru_maxrss` would start from that of the parent process.
    print(1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]))
