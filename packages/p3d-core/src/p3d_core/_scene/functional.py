"""The methods of `Shape3d` as functions that take the shape last."""

from p3d_core._scene.shape3d import Shape3d, not_a_shape


def _last(function: str, shape: object) -> Shape3d:
    if not isinstance(shape, Shape3d):
        raise not_a_shape(function, "the last argument must be one 3D shape", shape)
    return shape


def move3d(x: float, y: float, z: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.move(x, y, z)`."""
    return _last("move3d", shape).move(x, y, z)


def move_x3d(d: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.move_x(d)`."""
    return _last("move_x3d", shape).move_x(d)


def move_y3d(d: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.move_y(d)`."""
    return _last("move_y3d", shape).move_y(d)


def move_z3d(d: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.move_z(d)`."""
    return _last("move_z3d", shape).move_z(d)


def rotate3d(x: float, y: float, z: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.rotate(x, y, z)`."""
    return _last("rotate3d", shape).rotate(x, y, z)


def scale3d(s: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.scale(s)`."""
    return _last("scale3d", shape).scale(s)


def fade3d(alpha: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.fade(alpha)`."""
    return _last("fade3d", shape).fade(alpha)


def shiny(s: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.shiny(s)`."""
    return _last("shiny", shape).shiny(s)


def glassy(n: float, shape: Shape3d) -> Shape3d:
    """The same as `shape.glassy(n)`."""
    return _last("glassy", shape).glassy(n)
