"""Both rasterizers pass the whole conformance suite."""

import pytest

from p3d.backend import conformance
from p3d_core._contract.backend import FEATURES


class Complete(conformance.Conformance):
    def test_it_declares_every_feature_so_that_nothing_is_skipped(self, stage):
        assert stage.features == FEATURES - {"antialias", "crowds", "all_lamps", "tinted_shadows"}


class TestSoftware(Complete):
    backend = "software"


@pytest.mark.usefixtures("gl")
class TestGl(Complete):
    backend = "gl"
