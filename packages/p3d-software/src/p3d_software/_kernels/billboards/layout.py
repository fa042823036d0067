"""The records of billboards."""

from typing import Annotated, Any

from p3d_cpu.records import POINTER, Double, DoublesAt, Field, Float, Float4, FloatsAt, Int, Long, Record
from p3d_software._kernels.layout import Draw, Job


class BillboardDraw(Record):
    """A batch."""

    matrix: Annotated[Any, Field("d", 12)]
    """From a place to where `View.matrix` takes the world."""
    half_width: Double
    half_height: Double
    """In those units, at a scale of 1."""
    places: DoublesAt
    """Rows of x, y and z."""
    widths: DoublesAt
    heights: DoublesAt
    tints: FloatsAt
    first: Long
    end: Long
    """The numbers of its instances among those of all batches."""


class Rectangle(Record):
    """A billboard on the screen, in one cache line."""

    left: Int
    top: Int
    right: Int
    bottom: Int
    """The pixels that it covers, up to and without the last two."""
    u: Float
    v: Float
    """At its first pixel."""
    u_step: Float
    v_step: Float
    tint: Float4
    """Premultiplied."""
    depth: Float
    draw: Int
    padding: Long


class BillboardPass(Record):
    """The billboards of a view, in the order in which they are blended."""

    batches: Annotated[BillboardDraw, POINTER]
    draws: Annotated[Draw, POINTER]
    """The texture and the material of each batch."""
    jobs: Annotated[Job, POINTER]
    """Their blocks and their records are billboards."""
    rectangles: Annotated[Rectangle, POINTER]
    job_count: Int
    tickets: Annotated[Any, Field("i", 2)]
