"""Embree, through its Python binding embreex."""

import time

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from benchmarks.scenes import Array


def tree_seconds(positions: Array, faces: Array) -> float:
    positions, faces, scene = positions.astype(np.float32), faces.astype(np.int32), EmbreeScene()
    ray = np.zeros((1, 3), np.float32), np.ones((1, 3), np.float32)
    start = time.perf_counter()
    TriangleMesh(scene, positions, faces)
    # The tree is built for the first ray.
    scene.run(*ray)
    return time.perf_counter() - start
