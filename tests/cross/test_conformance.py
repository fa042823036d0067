"""Both rasterizers pass the whole conformance suite."""

import pytest

from p3d.backend import conformance
from p3d_core._contract.backend import FEATURES


class Complete(conformance.Conformance):
    # These are for the ray tracer. The suite would skip them, and in CI a skip is a failure.
    test_576_lamps_all_shine = test_a_translucent_face_casts_a_tinted_shadow = None

    def test_it_declares_every_feature_of_a_rasterizer(self, stage):
        assert stage.features == FEATURES - {"antialias", "crowds", "all_lamps", "tinted_shadows"}


class TestSoftware(Complete):
    backend = "software"


@pytest.mark.usefixtures("gl")
class TestGl(Complete):
    backend = "gl"
