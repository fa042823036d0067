"""A pytest suite for any backend. It needs the extra `conformance`.

    python -m p3d.backend.conformance NAME

Expected pixels come from a ray caster and the lighting formula. A test is skipped only if it needs a feature that
the backend does not declare.
"""

from p3d._system.install_advice import install_advice as _install_advice

try:
    import pytest as _pytest
except ModuleNotFoundError as error:
    error.add_note(f"The conformance suite runs on pytest: {_install_advice('conformance')}.")
    raise

_pytest.register_assert_rewrite(
    *(
        f"{__name__}._{name}"
        for name in (
            "atmosphere",
            "geometry",
            "lighting",
            "marks",
            "materials",
            "panoramas",
            "rays",
            "shadows",
            "textures",
            "views",
        )
    )
)

from p3d.backend.conformance._suite import Conformance  # noqa: E402

__all__ = ["Conformance"]
