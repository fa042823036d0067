"""The records of points and lines.

A projected mark is a run of words: the index of its `MarkDraw`, and then x, y, depth and colour for each end.
"""

from typing import Annotated, Any

from p3d_cpu.records import POINTER, Double, Field, Float, Float4, FloatsAt, Int, IntsAt, Long, Record
from p3d_software._kernels.layout import Job

END_WORDS = 4


class MarkDraw(Record):
    """One instance of a batch."""

    matrix: Annotated[Any, Field("d", 12)]
    """To (x × w, y × w, distance), in pixels; w is 1 or the distance."""
    positions: FloatsAt
    colors: IntsAt
    first: Long
    end: Long
    """The numbers of its marks among those of all draws."""
    lift: Double
    tint: Float4
    radius: Float
    ends: Int
    is_tinted: Int
    smooths: Int
    """Whether its edge fades over one pixel."""


class MarkPass(Record):
    """Some marks that blend alike."""

    draws: Annotated[MarkDraw, POINTER]
    jobs: Annotated[Job, POINTER]
    """Their blocks are marks, and their records words."""
    words: IntsAt
    job_count: Int
    blend: Int
    tickets: Annotated[Any, Field("i", 2)]
