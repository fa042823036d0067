"""What `pytest --pyargs p3d.backend.conformance` collects."""

from p3d.backend import conformance


class TestBackend(conformance.Conformance):
    """The backend that `P3D_BACKEND` names."""
