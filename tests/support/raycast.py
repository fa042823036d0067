"""Drawing on the software backend, beside the conformance suite's ray caster that says what to expect."""

import p3d
from p3d.backend.conformance._formula import lit
from p3d.backend.conformance._rays import cast, face_normals, rays, unit
from p3d.backend.conformance._stage import BOTH_SIDES, UNLIT, soup

__all__ = ["BOTH_SIDES", "UNLIT", "cast", "draw", "face_normals", "lit", "rays", "soup", "unit"]


def draw(shapes, camera=None, size=(96, 72), rendering=UNLIT, **options):
    with p3d.Canvas(size, "software", **options) as canvas:
        return canvas.draw(shapes, camera, rendering=rendering).astype(int)
