"""The tests of every topic, gathered in one class."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from typing import ClassVar

import pytest

from p3d.backend.conformance._atmosphere import Atmosphere
from p3d.backend.conformance._coplanar import Coplanar
from p3d.backend.conformance._geometry import Geometry
from p3d.backend.conformance._lighting import Lighting
from p3d.backend.conformance._marks import PointsAndLines
from p3d.backend.conformance._materials import Materials
from p3d.backend.conformance._models import Models
from p3d.backend.conformance._panoramas import Panoramas
from p3d.backend.conformance._pixel_order import PixelOrder
from p3d.backend.conformance._scale import Scale
from p3d.backend.conformance._shadows import Shadows
from p3d.backend.conformance._stage import Stage
from p3d.backend.conformance._textures import Textures
from p3d.backend.conformance._views import Views


class Conformance(
    Geometry,
    Views,
    Lighting,
    Atmosphere,
    Textures,
    Shadows,
    Coplanar,
    PixelOrder,
    Scale,
    Models,
    Materials,
    Panoramas,
    PointsAndLines,
):
    """The suite, to subclass in a test file.

    >>> class TestSoftware(Conformance):
    ...     backend = "software"
    ...     options = {"threads": 2}
    """

    backend: ClassVar[str | None] = None
    """The backend's name. `None` takes it from `P3D_BACKEND`."""
    options: ClassVar[Mapping[str, object]] = {}
    """The options for its renderer."""

    @pytest.fixture(scope="class", name="stage")
    @classmethod
    def _stage(cls) -> Iterator[Stage]:
        """The backend, whose canvases last from test to test as they do from frame to frame."""
        name = cls.backend or os.environ.get("P3D_BACKEND", "").strip()
        if not name:
            pytest.fail("name the backend: set P3D_BACKEND, or `backend` in the subclass", pytrace=False)
        with contextlib.closing(Stage(name, cls.options)) as stage:
            yield stage
