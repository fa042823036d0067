"""The demos of p3d."""

__all__: list[str] = []
