"""Quaternions (x, y, z, w), and the poses that they make with a position."""

import math

import numpy as np

import p3d
from p3d_physics._engine import POSITION, TURN, Array, Numbers, Pose


def product(outer: Numbers, inner: Numbers) -> tuple[float, ...]:
    """The turn `inner`, then `outer`."""
    (a, b, c, d), (x, y, z, w) = outer, inner
    return (
        d * x + a * w + b * z - c * y,
        d * y - a * z + b * w + c * x,
        d * z + a * y - b * x + c * w,
        d * w - a * x - b * y - c * z,
    )


def inverse(turn: Numbers) -> tuple[float, ...]:
    return -turn[0], -turn[1], -turn[2], turn[3]


def turned(turn: Numbers, vector: Numbers) -> p3d.Vec3:
    return p3d.Vec3(*product(product(turn, (*vector, 0.0)), inverse(turn))[:3])


def to_world(pose: Pose, point: Numbers) -> p3d.Vec3:
    return turned(pose[TURN], point) + pose[POSITION]


def to_local(pose: Pose, point: Numbers) -> p3d.Vec3:
    return turned(inverse(pose[TURN]), p3d.Vec3(*point) - pose[POSITION])


def from_degrees(rotation: Numbers) -> tuple[float, ...]:
    """About X, then Y, then Z, as shapes turn."""
    x, y, z = (math.radians(angle) / 2 for angle in rotation)
    about_y, about_z = (0.0, math.sin(y), 0.0, math.cos(y)), (0.0, 0.0, math.sin(z), math.cos(z))
    return product(about_z, product(about_y, (math.sin(x), 0.0, 0.0, math.cos(x))))


def to_degrees(matrix: Array) -> p3d.Vec3:
    (a, b, _), (d, e, _), (g, h, i) = matrix[:3, :3].tolist()
    level = math.hypot(a, d)
    # At a quarter turn about Y, the other two axes are one.
    x, z = (math.atan2(h, i), math.atan2(d, a)) if level > 1e-6 else (0.0, math.atan2(-b, e))
    return p3d.Vec3(math.degrees(x), math.degrees(math.atan2(-g, level)) + 0.0, math.degrees(z))


def from_matrix(rotation: Array) -> tuple[float, ...]:
    """By Shepperd's method. Each row below is the quaternion times one of its own parts, and the longest is best."""
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    rows = [
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    ]
    return _unit(rows[max(range(4), key=lambda k: rows[k][k])])


def from_x_axis(axis: p3d.Vec3) -> tuple[float, ...]:
    """A turn that lays X along a unit axis."""
    return _unit((0.0, -axis.z, axis.y, 1 + axis.x)) if axis.x > -1 + 1e-12 else (0.0, 1.0, 0.0, 0.0)


def between(start: Pose, end: Pose, share: float) -> Pose:
    """A share of the way from one pose to another, at an even speed and by the shorter turn."""
    *axis, w = product(end[TURN], inverse(start[TURN]))
    sine = math.hypot(*axis)
    half = share * math.atan2(sine, abs(w))
    scale = math.copysign(math.sin(half) / sine, w) if sine else 0.0
    turn = product((*(scale * each for each in axis), math.cos(half)), start[TURN])
    return (*turn, *p3d.Vec3(*start[POSITION]).lerp(end[POSITION], share))


def matrices(poses: Array) -> Array:
    """(N, 3, 4), from the first seven columns of N rows."""
    columns = poses.T[:7].astype(np.float64, order="C")
    x, y, z, w = columns[TURN] * np.sqrt(2 / np.square(columns[TURN]).sum(axis=0))
    xx, yy, zz, xy, xz, yz, wx, wy, wz = x * x, y * y, z * z, x * y, x * z, y * z, w * x, w * y, w * z
    rows = [
        (1 - yy - zz, xy - wz, xz + wy, columns[4]),
        (xy + wz, 1 - xx - zz, yz - wx, columns[5]),
        (xz - wy, yz + wx, 1 - xx - yy, columns[6]),
    ]
    return np.ascontiguousarray(np.array(rows).transpose(2, 0, 1))


def _unit(turn: Numbers) -> tuple[float, ...]:
    size = math.hypot(*turn)
    return tuple(each / size for each in turn)
