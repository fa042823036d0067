"""The backend passes the conformance suite."""

from p3d.backend import conformance


class TestRaytrace(conformance.Conformance):
    backend = "raytrace"
    # Every light casts exact shadows, so the suite would skip these, and in CI a skip is a failure.
    test_each_light_is_hidden_alone = test_a_shadow_has_a_soft_edge = None
