"""The cubes in p3d. Two more arguments: the backend, and `shapes` or `instances`."""

import math
import sys
import time
from collections.abc import Callable

import numpy as np

import p3d
from benchmarks.programs.grid import BACKGROUND, COUNT, EYE, FRAMES, PALETTE, SPOTS, report
from benchmarks.programs.unpaced import run_unpaced

CAMERA = p3d.camera(EYE, (0, 0, 0), fov=45, near=1)
INDEX, (XS, ZS), ZEROS = np.arange(COUNT), np.array(SPOTS).T, np.zeros(COUNT)
COLORS = np.array(PALETTE)[INDEX % 7]
starts: list[float] = []


def shapes(t: float) -> list[p3d.Shape3d]:
    return [
        p3d.cube(PALETTE[i % 7], 1).rotate(0, 90 * t + 7 * i, 0).move(x, 0.5 * math.sin(2 * t + 0.1 * i), z)
        for i, (x, z) in enumerate(SPOTS)
    ]


def instances(t: float) -> list[p3d.Shape3d]:
    positions = np.column_stack([XS, 0.5 * np.sin(2 * t + 0.1 * INDEX), ZS])
    turns = np.column_stack([ZEROS, 90 * t + 7 * INDEX, ZEROS])
    return [p3d.instances(p3d.cube(p3d.white, 1), positions, rotations=turns, colors=COLORS)]


build: Callable[[float], list[p3d.Shape3d]] = {"shapes": shapes, "instances": instances}[sys.argv[4]]


def view(_: float) -> tuple[p3d.Camera, list[p3d.Shape3d]]:
    starts.append(time.perf_counter())
    return CAMERA, [*build(len(starts) / 60), p3d.background(BACKGROUND)]


run_unpaced(p3d.animation3d(view, size=(1280, 720)), sys.argv[3], FRAMES)
report(starts)
